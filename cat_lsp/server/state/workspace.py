"""The open buffers and the pairs that they are in. All state changes here, on the main loop."""

import asyncio
import gc
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.decisions import Decision, applied
from cat_lsp.bitext.links import Side, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import tracker
from cat_lsp.checks.drift import is_marked
from cat_lsp.formats.document import FORMATS
from cat_lsp.project import project_root
from cat_lsp.project.baselines import local_store
from cat_lsp.project.files import atomic, disk
from cat_lsp.project.git_history import baselines_from_git, git
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.settings import Settings, SettingsError, settings_for
from cat_lsp.server.state.open_pair import Buffer, HistoryKey, OpenPair
from cat_lsp.server.state.pair_search import Sources
from cat_lsp.text.positions import Lines

_FEW_TARGETS = 3  # of one source, that are followed even while they are closed
_LARGE = 50_000  # characters of a file, past which it is opened in a thread


class Workspace:
    def __init__(
        self,
        warn: Callable[[str], None],
        changed: Callable[[OpenPair], None],
        look_around: Callable[[OpenPair], None],
        spawn: Callable[[Awaitable[None]], object],
        expect: Callable[[Pairing, Settings], None],
        fence: Callable[[Path], Path | None],
    ) -> None:
        """`look_around` is to find out what has happened elsewhere, and to answer with `caught_up`.

        `expect` hears of a pair that will take a while to open. `fence` gives a file's untrusted folder.
        """
        self.buffers: dict[Path, Buffer] = {}
        self.sessions: dict[tuple[Path, Path], OpenPair] = {}
        self._warn, self._changed, self._check_external_changes, self._spawn = warn, changed, look_around, spawn
        self._expect, self._fence = expect, fence
        self._sources = Sources(self._text_or_nothing, self._source_of, spawn, self._pair_up_if_open, warn)
        self._opening: set[Pairing] = set()
        self._noted: set[Path] = set()  # sources with many targets, whose baselines have been stored

    def sessions_of(self, path: Path | None) -> list[OpenPair]:
        return [session for paths, session in self.sessions.items() if path in paths]

    def open(self, path: Path, buffer: Buffer) -> None:
        self.buffers[path] = buffer
        self.pair_up(path)
        for session in self.sessions_of(path):
            self._follow(session)

    def edited(self, path: Path) -> None:
        for session in self.sessions_of(path):
            session.awake = True
            self._follow(session, saved=[session.side(path)])

    def saved(self, path: Path) -> None:
        self.pair_up(path)
        for session in self.sessions_of(path):
            text, files = self.buffers[path].lines.text, zip(session.pairing.paths, session.on_disk, strict=True)
            session.on_disk, session.pulled = [text if own == path else old for own, old in files], False
            self._follow(session, saved=[session.side(path)])
            session.acted = True
            self._check_external_changes(session)

    def close(self, path: Path) -> None:
        self.buffers.pop(path, None)
        self._sources.forget(path)
        for session in self.sessions_of(path):
            self.reread(session)
            if not any(p in self.buffers for p in session.pairing.paths):
                self._end(session)
            elif session.is_one_of_many and session.side(path) is Side.TARGET:
                self.pair_up(session.pairing.paths[Side.SOURCE])

    def update(self, session: OpenPair, pair: Pair) -> None:
        session.pair = pair
        if [document.text for document in pair.documents] == session.on_disk:
            session.clean = pair
        self._changed(session)

    def decide(self, session: OpenPair, decisions: Sequence[Decision], pair: Pair | None = None) -> None:
        """`pair` is the session's, with whatever the decisions alone would not do to it."""
        session.decisions += tuple(decisions)
        self.update(session, pair or applied(session.pair, decisions))
        self.store(session)
        session.acted = True
        self._check_external_changes(session)

    def caught_up(self, session: OpenPair, origin: HistoryKey, past: History | None, pair: Pair | None) -> None:
        """`pair` has the texts that are on disk, and better baselines than the session."""
        session.origin, session.past = origin, past or session.past
        if pair:
            session.pair = session.clean = applied(pair, session.decisions)
            session.pulled = False
            self._follow(session)
        decided = applied(session.pair, session.decisions)  # perhaps in another editor
        if past or decided is not session.pair:
            self.update(session, decided)
        self.share(session)
        if session.acted:
            session.acted, session.witnessed = False, (session.clean or session.pair).links

    def reread(self, session: OpenPair) -> None:
        """Takes in what is on disk."""
        try:
            now = self._on_disk(session.pairing, session.settings)
        except disk.Unreadable:
            return  # deleted or being replaced: the baselines stay as they are
        if not all(map(os.path.exists, session.pairing.paths)):
            return
        written = [side for side in Side if now[side] != session.on_disk[side]]
        session.on_disk = now
        session.pulled |= len(written) == 2 and not session.pairing.is_one_file
        self._follow(session, saved=written)
        if written:
            self._check_external_changes(session)

    def pair_up(self, path: Path) -> None:
        """Brings the sessions of an open file in line with the files and settings that exist now."""
        if path.suffix.lower() not in FORMATS:
            return
        try:
            settings = settings_for(path, self._fence(path))
            wanted = self._sources.pairings(path, settings)
        except SettingsError as error:
            self._warn(f"Nothing in this project is paired until its settings are fixed. {error}")
            settings, wanted = Settings(), []
        if wanted is None:
            return
        is_one_of_many = len(wanted) > 1
        if len(wanted) > _FEW_TARGETS:
            wanted = self._worth_following(wanted, settings)
        for session in self.sessions_of(path):
            # A partner that is gone may be a checkout in progress. Its text stays until its buffer closes.
            same_files = any(session.pairing.paths[Side.TARGET] in p.paths for p in wanted)
            all_open = all(p in self.buffers for p in session.pairing.paths)
            if session.pairing in wanted:
                session.settings = session.pairing.under(settings)
                session.awake |= settings.root is not None
            elif same_files or not all_open or session.pairing.under(settings) != session.settings:
                self._end(session)
        for pairing in wanted:
            if pairing.paths not in self.sessions and pairing not in self._opening:
                try:
                    _refuse_links(
                        pairing, [*filter(None, (settings.root, project_root.outermost_root_of(path.parent)))]
                    )
                    source, target = self._on_disk(pairing, settings)
                except disk.Unreadable as error:
                    self._warn(str(error))
                    continue
                if max(len(source), len(target)) > _LARGE:
                    self._opening.add(pairing)
                    self._spawn(self._open_aside(path, pairing, pairing.under(settings), (source, target)))
                else:
                    self._take_up(*_begun(pairing, pairing.under(settings), (source, target)))
        for session in self.sessions_of(path):
            session.is_one_of_many |= is_one_of_many

    def _worth_following(self, wanted: list[Pairing], settings: Settings) -> list[Pairing]:
        """Of a source's many pairs, those whose targets are open, or else the first.

        The others are left to git. Where there is none, their baselines are stored before the source can change.
        """
        followed = [pairing for pairing in wanted if pairing.paths[Side.TARGET] in self.buffers] or wanted[:1]
        source = wanted[0].paths[Side.SOURCE]
        if source not in self._noted and not git.root_of(source.parent):
            self._noted.add(source)
            self._spawn(self._note_baselines([x for x in wanted if x not in followed], settings))
        return followed

    async def _note_baselines(self, pairings: list[Pairing], settings: Settings) -> None:
        source = self._text_or_nothing(pairings[0].paths[Side.SOURCE]) if pairings else ""
        for pairing in pairings:
            try:
                if not atomic.is_file(local_store.location(*pairing.paths)):
                    texts = source, self._on_disk(pairing, settings)[Side.TARGET]
                    local_store.save(*pairing.paths, await asyncio.to_thread(History(pairing, (texts,)).pair))
            except (disk.Unreadable, OSError) as error:
                self._warn(f"The baselines of {pairing.paths[Side.TARGET]} cannot be kept: {error}")

    def store(self, session: OpenPair) -> None:
        is_behind = local_store.saves(*session.pairing.paths) > session.saves
        if session.may_store and (is_behind or session.acted or session.stored is not session.pair):
            try:
                session.decisions = local_store.decide(*session.pairing.paths, session.decisions)
                if is_behind:  # another editor has seen more
                    return self._check_external_changes(session)
                if session.is_borrowed and not session.acted and session.pair is not session.clean:
                    return
                session.saves, session.is_borrowed = session.saves + session.acted, False
                local_store.save(*session.pairing.paths, session.pair, session.saves)
                session.stored = session.pair
            except OSError as error:
                self._warn(f"Baselines cannot be saved, and will be lost when the editor closes: {error.strerror}.")

    def share(self, session: OpenPair) -> None:
        """Only after the user has acted, and only what holds for the files as they are saved."""
        stamp = baselines_from_git.stamp_in(session.on_disk[Side.TARGET], session.settings)
        is_current = session.origin and session.origin.commit == (stamp.commit if stamp else None)
        if session.acted and is_current and session.past and session.clean and session.origin:
            try:
                text = baselines_from_git.share(
                    session.past, session.settings, applied(session.clean, session.decisions), session.decisions
                )
                session.origin = replace(session.origin, shared=text)
            except (OSError, local_store.StoreError) as error:
                self._warn(f"The team's baselines cannot be written: {error}")

    async def _open_aside(self, path: Path, pairing: Pairing, settings: Settings, texts: Texts) -> None:
        """A collection of cycles would stop the main loop for as long as it walks the file's many objects."""
        self._expect(pairing, settings)
        gc.disable()
        try:
            session, problem = await asyncio.to_thread(_begun, pairing, settings, texts)
            await asyncio.to_thread(session.pair.where, is_marked)  # works out every link's state
        finally:
            gc.freeze()
            gc.enable()
            self._opening.remove(pairing)
        if buffers := [self.buffers[p] for p in pairing.paths if p in self.buffers]:
            session.awake |= any(buffer.typed for buffer in buffers)
            self._take_up(session, problem)
            self.reread(session)
            self.pair_up(path)

    def _take_up(self, session: OpenPair, problem: str | None) -> None:
        if problem:
            self._warn(problem)
        self.sessions[session.pairing.paths] = session
        self._follow(session)
        self._check_external_changes(session)

    def _end(self, session: OpenPair) -> None:
        self.store(session)
        self.share(session)
        del self.sessions[session.pairing.paths]
        for buffer in filter(None, map(self.buffers.get, session.pairing.paths)):
            buffer.folders |= {path.parent for path in session.pairing.paths}
        gc.unfreeze()
        self._changed(session)

    def _follow(self, session: OpenPair, saved: Sequence[Side] = ()) -> None:
        """Takes in the present texts. A side among `saved` counts as saved if it reads as its file does."""
        lines = [self._lines(session, side) for side in Side]
        texts = [each.text for each in lines]
        try:
            for path, text in zip(session.pairing.paths, texts, strict=True):
                disk.within_limits(path, text)
        except disk.PastLimit as error:
            self._warn(str(error))
            return self._end(session)
        pair, two_way, clean = session.pair, session.settings.two_way, texts == session.on_disk
        # Both buffers may show another branch, and then this one again, before the disk is looked at.
        session.pulled |= not session.pairing.is_one_file and all(map(str.__ne__, texts, session.on_disk))
        follow: Callable[..., Pair] = tracker.edited
        if clean and session.pulled and session.clean:  # as one change, in whichever order the buffers followed
            pair, saved, session.pulled = applied(session.clean, session.decisions), list(Side), False
            follow = tracker.edited_elsewhere
        source, target = (document.following(own) for document, own in zip(pair.documents, lines, strict=True))
        pair = follow(pair, (source, target), two_way=two_way)
        if texts == session.awaited:  # it may have made new links, which only the decisions know
            pair, session.awaited = applied(pair, session.decisions), None
        for side in saved:
            if texts[side] == session.on_disk[side]:
                pair = baseline_rules.saved(pair, side)
        self.update(session, pair)

    def _lines(self, session: OpenPair, side: Side) -> Lines:
        """A buffer that reads as its document does shares that text, so the two need not be compared again."""
        known = session.pair.documents[side].lines
        if not (buffer := self.buffers.get(session.pairing.paths[side])):
            return Lines(session.on_disk[side])
        if buffer.lines.text == known.text:
            buffer.lines = known
        return buffer.lines

    def _source_of(self, a: Path, b: Path) -> Path | None:
        """What is stored for an open pair need not be read."""
        session = self.sessions.get((a, b)) or self.sessions.get((b, a))
        return session.pairing.paths[0] if session and session.stored else local_store.source_of(a, b)

    def _pair_up_if_open(self, path: Path) -> None:
        if path in self.buffers:
            self.pair_up(path)

    def _on_disk(self, pairing: Pairing, settings: Settings) -> list[str]:
        """A file that holds both sides is read once."""
        for path in pairing.paths:
            if not settings.allows(path):
                raise disk.Unreadable(f"{path} is not paired, because it is outside a folder that is not trusted.")
        return [*map(cache(self._disk), pairing.paths)]

    def _disk(self, path: Path) -> str:
        try:
            return disk.read(path)
        except disk.Unreadable:
            if path not in self.buffers:
                raise
            return disk.within_limits(path, self.buffers[path].lines.text) if path.exists() else ""

    def _text_or_nothing(self, path: Path) -> str:
        with suppress(disk.Unreadable):
            return self.buffers[path].lines.text if path in self.buffers else disk.read(path)
        return ""


def _refuse_links(pairing: Pairing, roots: list[Path]) -> None:
    """A fix would edit that file, and `.cat/` would get its text."""
    for path in pairing.paths:
        if roots and not any(disk.is_inside(path, root) for root in roots):
            raise disk.Unreadable(f"{path} is reached through a link that leaves the project, so it is not paired.")


def _begun(pairing: Pairing, settings: Settings, texts: Texts) -> tuple[OpenPair, str | None]:
    """From the files on disk, so that a buffer's unsaved text counts as a change. With what is wrong with its store."""
    stored, problem = None, None
    try:
        stored = local_store.recall(*pairing.paths, texts, local_store.abandoned())
    except local_store.StoreError as error:
        problem = str(error)
    links, decisions = (stored.links, stored.decisions) if stored else ((), ())
    pair, awake = History(pairing, (texts,)).pair(links, decisions), settings.root is not None
    session = OpenPair(
        pairing, settings, pair, None, not problem, awake, [*texts], decisions=decisions, witnessed=links
    )
    session.saves = stored.saves if stored else 0
    return session, problem
