"""The open buffers and the pairs that they are in. All state changes here, on the main loop."""

import asyncio
import gc
import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.decisions import Decision, applied
from cat_lsp.bitext.link_status import is_marked
from cat_lsp.bitext.links import Link, Side, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import tracker
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.formats.registry import FORMATS
from cat_lsp.project import project_root
from cat_lsp.project.baselines import local_store
from cat_lsp.project.files import atomic, disk
from cat_lsp.project.git_history import baselines_from_git, git
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.settings import Settings, SettingsError, settings_for
from cat_lsp.server.state.buffer import Buffer
from cat_lsp.server.state.open_pair import FileState, HistoryState, OpenPair, UserActions, pair_texts
from cat_lsp.server.state.pair_search import Sources
from cat_lsp.services import find_pairs, load_pairs
from cat_lsp.services.history_changes import HistoryChange, recorded_commit
from cat_lsp.services.pair_store import Ownership
from cat_lsp.text.positions import Lines

_FEW_TARGETS = 3  # of one source, that are followed even while they are closed
_LARGE = 50_000  # characters of a file, past which it is opened in a thread


class Workspace:
    """Holds the open buffers, pairs them, and keeps each pair in line with its buffers and files."""

    def __init__(
        self,
        warn: Callable[[str], None],
        changed: Callable[[OpenPair], None],
        check_external_changes: Callable[[OpenPair], None],
        spawn: Callable[[Awaitable[None]], object],
        expect: Callable[[Pairing, Settings], None],
        fence: Callable[[Path], Path | None],
    ) -> None:
        """`check_external_changes` is to find out what has happened elsewhere, and to answer with `caught_up`.

        `expect` hears of a pair that will take a while to open. `fence` gives a file's untrusted folder.
        """
        self.buffers: dict[Path, Buffer] = {}
        self.pairs: dict[tuple[Path, Path], OpenPair] = {}
        self._warn, self._changed, self._spawn = warn, changed, spawn
        self._check_external_changes = check_external_changes
        self._expect, self._fence = expect, fence
        self._sources = Sources(self.text_of, self._source_of, spawn, self._pair_up_if_open, warn)
        self._opening: set[Pairing] = set()
        self._noted: set[Path] = set()  # sources with many targets, whose baselines have been stored

    def pairs_of(self, path: Path | None) -> list[OpenPair]:
        return [open_pair for paths, open_pair in self.pairs.items() if path in paths]

    def is_open(self, open_pair: OpenPair) -> bool:
        return self.pairs.get(open_pair.pairing.paths) is open_pair

    def text_of(self, path: Path) -> str:
        """Gives a file's buffer, or else what can be read of it from the disk."""
        return self.buffers[path].lines.text if path in self.buffers else find_pairs.text_or_nothing(path)

    def open(self, path: Path, buffer: Buffer) -> None:
        self.buffers[path] = buffer
        self.pair_up(path)
        for open_pair in self.pairs_of(path):
            self._follow(open_pair)

    def edited(self, path: Path) -> None:
        for open_pair in self.pairs_of(path):
            open_pair.activate()
            self._follow(open_pair, saved=[open_pair.side(path)])

    def saved(self, path: Path) -> None:
        self.pair_up(path)
        for open_pair in self.pairs_of(path):
            sides = [side for side in Side if open_pair.pairing.paths[side] == path]
            open_pair.files.saved(sides, self.buffers[path].lines.text)
            self._follow(open_pair, saved=[open_pair.side(path)])
            open_pair.user.acted()
            self._check_external_changes(open_pair)

    def close(self, path: Path) -> None:
        self.buffers.pop(path, None)
        self._sources.forget(path)
        for open_pair in self.pairs_of(path):
            self.reread(open_pair)
            if not any(p in self.buffers for p in open_pair.pairing.paths):
                self._end(open_pair)
            elif open_pair.is_one_of_many and open_pair.side(path) is Side.TARGET:
                self.pair_up(open_pair.pairing.paths[Side.SOURCE])

    def update(self, open_pair: OpenPair, pair: Pair) -> None:
        """Makes a snapshot the pair's newest."""
        open_pair.pair = pair
        open_pair.files.followed(pair)
        self._changed(open_pair)

    def decide(self, open_pair: OpenPair, decisions: Sequence[Decision], pair: Pair | None = None) -> None:
        """Takes the user's decisions. `pair` is the newest snapshot, with whatever they alone would not do to it."""
        open_pair.store.add_decisions(decisions)
        self.update(open_pair, pair or applied(open_pair.pair, decisions))
        self.store(open_pair)
        open_pair.user.acted()
        self._check_external_changes(open_pair)

    def expect_edit(self, open_pair: OpenPair, batch: Batch) -> list[Link]:
        """Notes that the editor is asked to make a batch's edits, and gives the links that settle once they arrive."""
        baselines = batch.baselines()
        waiting = {x: replace(x, expected=baselines[x.id]) for x in open_pair.pair.links if x.id in baselines}
        open_pair.pair = open_pair.pair.with_links(waiting)
        open_pair.store.add_decisions(batch.decisions())
        open_pair.awaited_texts = pair_texts(batch.pair)
        return list(waiting.values())

    def edit_refused(self, open_pair: OpenPair, waiting: list[Link]) -> None:
        """Stops the links from `expect_edit` waiting."""
        open_pair.pair = open_pair.pair.with_links({link: replace(link, expected=None) for link in waiting})

    def caught_up(self, open_pair: OpenPair, change: HistoryChange, newer: local_store.Stored | None) -> None:
        """Takes in what was found in the pair's history, and the `newer` baselines of another editor."""
        if newer:
            open_pair.store.borrow(newer)
            open_pair.user.acted_in_other_editor(newer.links)
        open_pair.past = HistoryState(change.key, change.history or open_pair.past.history)
        if change.pair:
            open_pair.pair = applied(change.pair, open_pair.store.decisions)
            open_pair.files.rebuilt(open_pair.pair)
            self._follow(open_pair)
        decided = applied(open_pair.pair, open_pair.store.decisions)  # perhaps in another editor
        if change.history or decided is not open_pair.pair:
            self.update(open_pair, decided)
        self.share(open_pair)
        open_pair.user.settled((open_pair.files.clean or open_pair.pair).links)

    def reread(self, open_pair: OpenPair) -> None:
        """Takes in what is on disk."""
        try:
            now = self._on_disk(open_pair.pairing, open_pair.settings)
        except disk.Unreadable:
            return  # deleted or being replaced: the baselines stay as they are
        if not all(map(os.path.exists, open_pair.pairing.paths)):
            return
        written = open_pair.files.reread(now, is_one_file=open_pair.pairing.is_one_file)
        self._follow(open_pair, saved=written)
        if written:
            self._check_external_changes(open_pair)

    def pair_up(self, path: Path) -> None:
        """Brings the pairs of an open file in line with the files and settings that exist now."""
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
        for open_pair in self.pairs_of(path):
            # A partner that is gone may be a checkout in progress. Its text stays until its buffer closes.
            same_files = any(open_pair.pairing.paths[Side.TARGET] in p.paths for p in wanted)
            all_open = all(p in self.buffers for p in open_pair.pairing.paths)
            if open_pair.pairing in wanted:
                open_pair.settings = open_pair.pairing.under(settings)
                if settings.root:
                    open_pair.activate()
            elif same_files or not all_open or open_pair.pairing.under(settings) != open_pair.settings:
                self._end(open_pair)
        for pairing in wanted:
            if pairing.paths not in self.pairs and pairing not in self._opening:
                self._begin(path, pairing, settings)
        for open_pair in self.pairs_of(path):
            open_pair.is_one_of_many |= is_one_of_many

    def _begin(self, path: Path, pairing: Pairing, settings: Settings) -> None:
        try:
            _refuse_links(pairing, [*filter(None, (settings.root, project_root.outermost_root_of(path.parent)))])
            texts = self._on_disk(pairing, settings)
        except disk.Unreadable as error:
            return self._warn(str(error))
        if max(map(len, texts)) > _LARGE:
            self._opening.add(pairing)
            self._spawn(self._open_aside(path, pairing, pairing.under(settings), texts))
        else:
            self._take_up(*_begun(pairing, pairing.under(settings), texts))

    def _worth_following(self, wanted: list[Pairing], settings: Settings) -> list[Pairing]:
        """Picks among a source's many pairs those whose targets are open, or else the first.

        The others are left to git. Where there is none, their baselines are stored before the source can change.
        """
        followed = [pairing for pairing in wanted if pairing.paths[Side.TARGET] in self.buffers] or wanted[:1]
        source = wanted[0].paths[Side.SOURCE]
        if source not in self._noted and not git.root_of(source.parent):
            self._noted.add(source)
            self._spawn(self._note_baselines([x for x in wanted if x not in followed], settings))
        return followed

    async def _note_baselines(self, pairings: list[Pairing], settings: Settings) -> None:
        source = self.text_of(pairings[0].paths[Side.SOURCE]) if pairings else ""
        for pairing in pairings:
            try:
                if not atomic.is_file(local_store.location(*pairing.paths)):
                    texts = source, self._on_disk(pairing, settings)[Side.TARGET]
                    local_store.save(*pairing.paths, await asyncio.to_thread(History(pairing, (texts,)).pair))
            except (disk.Unreadable, OSError) as error:
                self._warn(f"The baselines of {pairing.paths[Side.TARGET]} cannot be kept: {error}")

    def store(self, open_pair: OpenPair) -> None:
        """Stores the pair's decisions and baselines, unless another editor has better ones."""
        store, acted = open_pair.store, open_pair.user.user_saved_or_decided
        is_behind = store.is_behind()
        if store.ownership is Ownership.UNREADABLE or not (is_behind or acted or store.written is not open_pair.pair):
            return
        try:
            store.write_decisions()
            if is_behind:
                self._check_external_changes(open_pair)
            elif acted or store.ownership is Ownership.OWN or open_pair.pair is open_pair.files.clean:
                store.write_snapshot(open_pair.pair, user_saved_or_decided=acted)
        except OSError as error:
            self._warn(f"Baselines cannot be saved, and will be lost when the editor closes: {error.strerror}.")

    def share(self, open_pair: OpenPair) -> None:
        """Writes the team's baselines after the user has acted, as they hold for the saved files."""
        key, history, clean = open_pair.past.key, open_pair.past.history, open_pair.files.clean
        if not (open_pair.user.user_saved_or_decided and key and history and clean):
            return
        if key.commit != recorded_commit(open_pair.files.on_disk[Side.TARGET], open_pair.settings):
            return  # the history is about to be read again
        decisions = open_pair.store.decisions
        try:
            text = baselines_from_git.share(history, open_pair.settings, applied(clean, decisions), decisions)
            open_pair.past = HistoryState(replace(key, shared=text), history)
        except (OSError, local_store.StoreError) as error:
            self._warn(f"The team's baselines cannot be written: {error}")

    async def _open_aside(self, path: Path, pairing: Pairing, settings: Settings, texts: Texts) -> None:
        """Opens a large pair in a thread. Collecting cycles meanwhile would stop the main loop for long."""
        self._expect(pairing, settings)
        gc.disable()
        try:
            open_pair, problem = await asyncio.to_thread(_begun, pairing, settings, texts)
            await asyncio.to_thread(open_pair.pair.where, is_marked)  # works out every link's state
        finally:
            gc.freeze()
            gc.enable()
            self._opening.remove(pairing)
        if buffers := [self.buffers[p] for p in pairing.paths if p in self.buffers]:
            if any(buffer.typed for buffer in buffers):
                open_pair.activate()
            self._take_up(open_pair, problem)
            self.reread(open_pair)
            self.pair_up(path)

    def _take_up(self, open_pair: OpenPair, problem: str | None) -> None:
        if problem:
            self._warn(problem)
        self.pairs[open_pair.pairing.paths] = open_pair
        self._follow(open_pair)
        self._check_external_changes(open_pair)

    def _end(self, open_pair: OpenPair) -> None:
        self.store(open_pair)
        self.share(open_pair)
        del self.pairs[open_pair.pairing.paths]
        for buffer in filter(None, map(self.buffers.get, open_pair.pairing.paths)):
            buffer.folders |= {path.parent for path in open_pair.pairing.paths}
        gc.unfreeze()
        self._changed(open_pair)

    def _follow(self, open_pair: OpenPair, saved: Sequence[Side] = ()) -> None:
        """Takes in the present texts. A side among `saved` counts as saved if it reads as its file does."""
        lines = [self._lines(open_pair, side) for side in Side]
        texts = lines[Side.SOURCE].text, lines[Side.TARGET].text
        try:
            for path, text in zip(open_pair.pairing.paths, texts, strict=True):
                disk.within_limits(path, text)
        except disk.PastLimit as error:
            self._warn(str(error))
            return self._end(open_pair)
        pair = open_pair.pair
        follow: Callable[..., Pair] = tracker.edited
        if before_reload := open_pair.files.shown(texts, is_one_file=open_pair.pairing.is_one_file):
            # It counts as one change, in whichever order the buffers followed.
            pair, saved = applied(before_reload, open_pair.store.decisions), list(Side)
            follow = tracker.edited_elsewhere
        source, target = (document.following(own) for document, own in zip(pair.documents, lines, strict=True))
        pair = follow(pair, (source, target), two_way=open_pair.settings.two_way)
        if texts == open_pair.awaited_texts:  # it may have made new links, which only the decisions know
            pair, open_pair.awaited_texts = applied(pair, open_pair.store.decisions), None
        for side in saved:
            if texts[side] == open_pair.files.on_disk[side]:
                pair = baseline_rules.saved(pair, side)
        self.update(open_pair, pair)

    def _lines(self, open_pair: OpenPair, side: Side) -> Lines:
        """Gives a side's present text. A buffer that reads as its document does shares its lines from then on."""
        known = open_pair.pair.documents[side].lines
        if not (buffer := self.buffers.get(open_pair.pairing.paths[side])):
            return Lines(open_pair.files.on_disk[side])
        if buffer.lines.text == known.text:
            buffer.lines = known
        return buffer.lines

    def _source_of(self, a: Path, b: Path) -> Path | None:
        """Tells which of two files is the source, without reading the store for an open pair."""
        open_pair = self.pairs.get((a, b)) or self.pairs.get((b, a))
        return open_pair.pairing.paths[0] if open_pair and open_pair.store.written else local_store.source_of(a, b)

    def _pair_up_if_open(self, path: Path) -> None:
        if path in self.buffers:
            self.pair_up(path)

    def _on_disk(self, pairing: Pairing, settings: Settings) -> Texts:
        """Reads both sides, and a file that holds both only once."""
        for path in pairing.paths:
            if not settings.allows(path):
                raise disk.Unreadable(f"{path} is not paired, because it is outside a folder that is not trusted.")
        source, target = map(cache(self._disk), pairing.paths)
        return source, target

    def _disk(self, path: Path) -> str:
        try:
            return disk.read(path)
        except disk.Unreadable:
            if path not in self.buffers:
                raise
            return disk.within_limits(path, self.buffers[path].lines.text) if path.exists() else ""


def _refuse_links(pairing: Pairing, roots: list[Path]) -> None:
    """Refuses a file that lies outside the project, since a fix would edit it and `.cat/` would get its text."""
    for path in pairing.paths:
        if roots and not any(disk.is_inside(path, root) for root in roots):
            raise disk.Unreadable(f"{path} is reached through a link that leaves the project, so it is not paired.")


def _begun(pairing: Pairing, settings: Settings, texts: Texts) -> tuple[OpenPair, str | None]:
    """Opens a pair from its files, so that unsaved text counts as a change, and says what is wrong with its store."""
    resumed = load_pairs.resumed(pairing, texts)
    user = UserActions(resumed.stored.links if resumed.stored else ())
    open_pair = OpenPair(pairing, settings, resumed.pair, FileState(texts), resumed.store, user)
    if settings.root:
        open_pair.activate()
    return open_pair, resumed.problem
