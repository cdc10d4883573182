"""Live sync: shortly after typing pauses, the other document of a two-way pair follows."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from cat_lsp.bitext import hazards
from cat_lsp.bitext.links import Side
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.live_sync import Follower
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.project.files import disk
from cat_lsp.project.settings import FILE_NAME
from cat_lsp.server.actions import execute
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_models.tasks import CannotAnswer

_PAUSE_S = 0.7
_ARRIVAL_S = 0.2  # after its answer, by which an editor has reported the change
_ATTEMPTS = 10  # in a row, at an edit that the editor refuses


@dataclass
class _Live:
    follower: Follower
    cursor: tuple[Side, int] | None = None
    sent: Batch | None = None  # the last edit of our own
    attempts: int = 0


class LiveSync:
    """It is off for each pair until it is switched on, and ends when the pair is closed."""

    def __init__(self, ls: Workbench) -> None:
        self._ls = ls
        self._on: WeakKeyDictionary[OpenPair, _Live] = WeakKeyDictionary()
        ls.edit_listeners.append(self._edited)

    def is_on(self, session: OpenPair) -> bool:
        return session in self._on and session.settings.two_way

    def toggle(self, sessions: list[OpenPair]) -> bool:
        """Whether it is on now."""
        two_way = [session for session in sessions if session.settings.two_way]
        if not two_way:
            has_partner = any(not session.pairing.is_one_file for session in sessions)
            remedy = f"Set two_way = true in {FILE_NAME}." if has_partner else "This file has no partner."
            self._ls.tell(f"Live sync needs a two-way pair of files. {remedy}", warning=True, once=False)
            return False
        on = not any(map(self.is_on, two_way))
        for session in two_way:
            if on:
                self._on[session] = _Live(Follower(session.pair))
                self._ls.wake(session)
            else:
                self._on.pop(session, None)
        names = "; ".join(" and ".join(map(session.name, Side)) for session in two_way)
        self._ls.tell(f"Live sync is {'on' if on else 'off'} for {names}.", once=False)
        return on

    def cursor_moved(self, session: OpenPair, side: Side, offset: int) -> None:
        if self.is_on(session) and (live := self._on[session]).cursor != (side, offset):
            live.cursor = side, offset
            if live.follower.is_behind:
                self._schedule(session, live)

    def _edited(self, path: Path) -> None:
        buffer = self._ls.project.buffers[path]
        for session in filter(self.is_on, self._ls.project.sessions_of(path)):
            live, side, text = self._on[session], session.side(path), buffer.lines.text
            is_ours = live.sent is not None and live.sent.pair.documents[side].text == text
            live.follower.notice(session.pair, side, by_user=not is_ours and not _reads(path, text))
            if not is_ours:
                live.sent, live.cursor = None, (side, buffer.typed[1]) if buffer.typed else None
            if live.follower.is_behind:
                self._schedule(session, live)

    def _schedule(self, session: OpenPair, live: _Live) -> None:
        self._ls.newest.restart((session, LiveSync), partial(self._follow, session, live))

    async def _follow(self, session: OpenPair, live: _Live) -> None:
        """Any further key or move of the cursor cancels it."""
        await asyncio.sleep(_PAUSE_S)
        await self._ls.caught_up(session)
        if not self._is_current(session, live):
            return
        pair = session.pair
        batch, due = Batch(pair, two_way=True), live.follower.due(pair, live.cursor)
        ready = []
        for link, fix in () if hazards.damage(pair) or hazards.shrinkage(pair) else due:
            with suppress(CannotAnswer, UnsafeEdit):  # it stays marked
                ready.append((link, await execute.resolve_fix(self._ls, session, pair, link, fix)))
        await batch.add_all(ready)
        if not self._is_current(session, live):
            return
        self._ls.project.reread(session)
        if [d.text for d in session.pair.documents] != [d.text for d in pair.documents]:
            return self._schedule(session, live)
        live.follower.done(due, batch.made)
        if batch.edits():
            live.sent = batch
            self._ls.spawn(self._send(session, live, batch))

    async def _send(self, session: OpenPair, live: _Live, batch: Batch) -> None:
        """An edit that does not arrive is made again. Neovim skips a stale one, and says that it applied it."""
        with suppress(execute.Outdated):
            await execute.send(self._ls, session, batch)
            await asyncio.sleep(_ARRIVAL_S)
        missed = [(link, fix) for link, fix in batch.made if live.follower.is_owed(link)]
        live.attempts = live.attempts + 1 if missed else 0
        if missed and live.attempts <= _ATTEMPTS and self._is_current(session, live):
            live.follower.retry(missed)
            self._schedule(session, live)
        elif missed and live.attempts > _ATTEMPTS:
            self._ls.tell(
                "The editor keeps refusing the edit of live sync, so the sentence stays marked.",
                warning=True,
                once=False,
            )

    def _is_current(self, session: OpenPair, live: _Live) -> bool:
        is_open = self._ls.project.sessions.get(session.pairing.paths) is session
        return is_open and self.is_on(session) and self._on[session] is live


def _reads(path: Path, text: str) -> bool:
    """Whether the file has this text, as it does when an editor reloads it after a checkout."""
    with suppress(disk.Unreadable):
        return disk.read(path) == text
    return False
