"""Many fixes as one edit."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

from rapidfuzz.distance import Indel

from cat_lsp.assist.fixes import Action, Fix, edit, expecting, fixes, moving
from cat_lsp.bitext import tracking
from cat_lsp.bitext.decisions import Decision, Ruling
from cat_lsp.bitext.doubt import is_uncertain
from cat_lsp.bitext.links import Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.writing import UnsafeEdit
from cat_lsp.text.positions import LINE_END, Replacement, stretches
from cat_lsp.text.words import word_hunks
from cat_models.tasks import CannotAnswer

_STRETCH = 20_000  # characters whose lines are compared all with all
_LINE = re.compile(rf"[^\r\n]*(?:{LINE_END.pattern}|\Z)")


def bulk_fixes(pair: Pair, *, two_way: bool) -> list[tuple[Link, Fix]]:
    """The preferred edits that may be made in bulk: none by an uncertain link, and in a source only if two-way."""
    found = [(link, fix) for link in pair.where(_has_preferred_fix) for fix in fixes(link)[:1]]
    # A fresh translation would replace words that a person may have written, and that may well be right.
    found = [
        (link, fix)
        for link, fix in found
        if fix.action not in (Action.CONFIRM, Action.TRANSLATE) and not is_uncertain(pair, link)
    ]
    found += [(run[0], moving(run[0])) for run in pair.moves]
    allowed = [(link, fix) for link, fix in found if fix.side is Side.TARGET or two_way]
    # Removals go first and from the end, so that a list item or a table's header has nothing left that hangs on it.
    removals = [item for item in allowed if item[1].action is Action.REMOVE]
    others = [item for item in allowed if item[1].action is not Action.REMOVE]
    return removals[::-1] + sorted(others, key=lambda item: item[1].action is not Action.MOVE)


def _has_preferred_fix(link: Link) -> bool:
    return any(fix.preferred for fix in fixes(link)[:1])


def settling_decisions(made: list[tuple[Link, Fix]]) -> list[Decision]:
    """That the texts which these fixes lead to are in step."""
    expected = filter(None, (expecting(replace(link, expected=None), fix).expected for link, fix in made))
    return [Decision(Ruling.IN_STEP, baseline.texts) for baseline in expected if all(baseline.texts)]


class Batch:
    """Makes each fix on the result of those before it, so that new sentences and blocks find their places."""

    def __init__(self, pair: Pair, *, two_way: bool, reviewed: bool = True) -> None:
        """Unless the edits are `reviewed` in an editor, messages keep or get their mark as unfinished."""
        self._reviewed = reviewed
        self.made: list[tuple[Link, Fix]] = []
        self.refusals: list[Exception] = []
        self._before = self.pair = pair
        self._two_way = two_way

    async def run(
        self, work_out: Callable[[Link, Fix], Awaitable[Fix]], progress: Callable[[int, int], None] = lambda *_: None
    ) -> None:
        """Makes every fix that can be made. `progress` gets the count of those tried, and of all."""
        wanted = bulk_fixes(self._before, two_way=self._two_way)
        for done, (link, pending) in enumerate(wanted):
            progress(done, len(wanted))
            await asyncio.sleep(0)  # where no model is asked, nothing else would get a turn
            try:
                self.add(link, await work_out(link, pending))
            except (CannotAnswer, UnsafeEdit) as error:
                self.refusals.append(error)
            if pending.action is Action.MOVE:
                self._finish(Action.MOVE)
        self._finish(Action.RESHAPE)

    def add(self, link: Link, fix: Fix) -> None:
        assert fix.text is not None
        now = self.pair.link(link.id)
        if now is not None and not any(now.texts):  # it went with its row
            self.made.append((link, fix))
        # A new row arrives as a copy, in which its other cells are then translated.
        if now is None or (now.texts != link.texts and now.state is not State.COPY):
            return
        if same(fix.text, now.texts[fix.side]) and fix.action not in (Action.MOVE, Action.RESHAPE, Action.CORRECT):
            return
        document = self.pair.documents[fix.side]
        edited = document.with_edits(edit(self.pair, now, fix, reviewed=self._reviewed))
        pair = self.pair.with_links({now: expecting(now, fix)})
        self.pair = tracking.edited(pair, pair.with_document(fix.side, edited), two_way=self._two_way)
        self.made.append((link, fix))

    def amend(self, edits: list[Replacement]) -> None:
        """Further edits of the target, outside its segments."""
        target = self.pair.documents[Side.TARGET]
        self.pair = tracking.edited(self.pair, self.pair.with_document(Side.TARGET, target.with_edits(edits)))

    def edits(self) -> dict[Side, list[Replacement]]:
        sides = [Side.TARGET] if self.pair.is_one_file else list(Side)
        texts = {side: (self._before.documents[side].text, self.pair.documents[side].text) for side in sides}
        return {side: _difference(old, new) for side, (old, new) in texts.items() if old != new}

    def _finish(self, action: Action) -> None:
        """One fix may bring another to light: the rest of a move, or the new level of a heading that was reworded."""
        tried: set[int] = set()
        while left := [
            x for x in bulk_fixes(self.pair, two_way=False) if x[1].action is action and x[0].id not in tried
        ]:
            tried.add(left[0][0].id)
            with suppress(UnsafeEdit):
                self.add(*left[0])


def _difference(old: str, new: str) -> list[Replacement]:
    """By stretch, within that by line, and within changed lines by word."""
    edits = []
    for ours, theirs in stretches(old, new, _STRETCH):
        rows = [_LINE.findall(text) for text in (old[ours], new[theirs])]
        starts, i, j = [*accumulate(map(len, rows[0]), initial=ours.start)], 0, 0
        for block in Indel.opcodes(*rows).as_matching_blocks():
            origin, before, after = starts[i], "".join(rows[0][i : block.a]), "".join(rows[1][j : block.b])
            for hunk in word_hunks(before, after):
                edits.append(Replacement(origin + hunk.start, origin + hunk.end, after[hunk.new_start : hunk.new_end]))
            i, j = block.a + block.size, block.b + block.size
    return edits
