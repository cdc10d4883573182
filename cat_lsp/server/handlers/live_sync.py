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
from cat_lsp.server.actions import apply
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
    """Makes one document of a pair follow edits of the other, from when it is switched on until the pair closes."""

    def __init__(self, ls: Workbench) -> None:
        self._ls = ls
        self._on: WeakKeyDictionary[OpenPair, _Live] = WeakKeyDictionary()
        ls.edit_listeners.append(self._edited)

    def is_on(self, open_pair: OpenPair) -> bool:
        return open_pair in self._on and open_pair.settings.two_way

    def toggle(self, open_pairs: list[OpenPair]) -> bool:
        """Switches it for the two-way pairs among these, and tells whether it is on now."""
        two_way = [open_pair for open_pair in open_pairs if open_pair.settings.two_way]
        if not two_way:
            has_partner = any(not open_pair.pairing.is_one_file for open_pair in open_pairs)
            remedy = f"Set two_way = true in {FILE_NAME}." if has_partner else "This file has no partner."
            self._ls.tell(f"Live sync needs a two-way pair of files. {remedy}", warning=True, once=False)
            return False
        on = not any(map(self.is_on, two_way))
        for open_pair in two_way:
            if on:
                self._on[open_pair] = _Live(Follower(open_pair.pair))
                self._ls.activate(open_pair)
            else:
                self._on.pop(open_pair, None)
        names = "; ".join(" and ".join(map(open_pair.name, Side)) for open_pair in two_way)
        self._ls.tell(f"Live sync is {'on' if on else 'off'} for {names}.", once=False)
        return on

    def cursor_moved(self, open_pair: OpenPair, side: Side, offset: int) -> None:
        if self.is_on(open_pair) and (live := self._on[open_pair]).cursor != (side, offset):
            live.cursor = side, offset
            if live.follower.is_behind:
                self._schedule(open_pair, live)

    def _edited(self, path: Path) -> None:
        buffer = self._ls.state.buffers[path]
        for open_pair in filter(self.is_on, self._ls.state.pairs_of(path)):
            live, side, text = self._on[open_pair], open_pair.side(path), buffer.lines.text
            is_ours = live.sent is not None and live.sent.pair.documents[side].text == text
            live.follower.notice(open_pair.pair, side, by_user=not is_ours and not _reads(path, text))
            if not is_ours:
                live.sent, live.cursor = None, (side, buffer.typed[1]) if buffer.typed else None
            if live.follower.is_behind:
                self._schedule(open_pair, live)

    def _schedule(self, open_pair: OpenPair, live: _Live) -> None:
        self._ls.latest.restart((open_pair, LiveSync), partial(self._follow, open_pair, live))

    async def _follow(self, open_pair: OpenPair, live: _Live) -> None:
        """Makes the edits that are due after a pause. Any further key or move of the cursor cancels it."""
        await asyncio.sleep(_PAUSE_S)
        await self._ls.caught_up(open_pair)
        if not self._is_current(open_pair, live):
            return
        pair = open_pair.pair
        batch, due = Batch(pair, two_way=True), live.follower.due(pair, live.cursor)
        ready = []
        for link, fix in () if hazards.damage(pair) or hazards.shrinkage(pair) else due:
            with suppress(CannotAnswer, UnsafeEdit):  # it stays marked
                ready.append((link, await self._ls.resolver(open_pair).resolve(pair, link, fix)))
        await batch.add_all(ready)
        if not self._is_current(open_pair, live):
            return
        self._ls.state.reread(open_pair)
        if not open_pair.reads_as(pair):
            return self._schedule(open_pair, live)
        live.follower.done(due, batch.made)
        if batch.edits():
            live.sent = batch
            self._ls.spawn(self._send(open_pair, live, batch))

    async def _send(self, open_pair: OpenPair, live: _Live, batch: Batch) -> None:
        """Sends an edit, and makes it again if it does not arrive. Neovim skips a stale one, and says otherwise."""
        with suppress(apply.Outdated):
            await apply.send(self._ls, open_pair, batch)
            await asyncio.sleep(_ARRIVAL_S)
        missed = [(link, fix) for link, fix in batch.made if live.follower.is_owed(link)]
        live.attempts = live.attempts + 1 if missed else 0
        if missed and live.attempts <= _ATTEMPTS and self._is_current(open_pair, live):
            live.follower.retry(missed)
            self._schedule(open_pair, live)
        elif missed and live.attempts > _ATTEMPTS:
            self._ls.tell(
                "The editor keeps refusing the edit of live sync, so the sentence stays marked.",
                warning=True,
                once=False,
            )

    def _is_current(self, open_pair: OpenPair, live: _Live) -> bool:
        return self._ls.state.is_open(open_pair) and self.is_on(open_pair) and self._on[open_pair] is live


def _reads(path: Path, text: str) -> bool:
    """Tells whether the file has this text, as it does when an editor reloads it after a checkout."""
    with suppress(disk.Unreadable):
        return disk.read(path) == text
    return False
