"""Every edit of a document is made here, for the editor and for the command line alike.

A batch records where its text came from, and takes no translation out unless what replaces it goes in.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from itertools import accumulate

from rapidfuzz.distance import Indel

from cat_lsp.bitext import baseline_rules, decisions, hazards
from cat_lsp.bitext.align.confidence import is_uncertain
from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Baseline, Basis, Link, Side, State, is_in, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import tracker
from cat_lsp.features.fixes import array_shifts, message_edits, replacements
from cat_lsp.features.fixes.quick_fixes import PLACINGS, Action, Fix, edit, expecting, fixes, inheriting, moving
from cat_lsp.formats.prose import containers
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.inference.ask import no_model
from cat_lsp.text.positions import LINE_END, Replacement, stretches
from cat_lsp.text.words import word_hunks
from cat_models.tasks import CannotAnswer

WorkOut = Callable[[Pair, Link, Fix], Awaitable[Fix]]
Progress = Callable[[int, int], None]  # gets the count of the fixes that were tried, and of all
_STRETCH = 20_000  # characters whose lines are compared all with all
_LINE = re.compile(rf"[^\r\n]*(?:{LINE_END.pattern}|\Z)")


class Oversight(Enum):
    """Says how much a person sees of the edits."""

    NONE = "they go straight to the files, so messages keep or get their flag as unfinished"
    RESULT = "they are made in an editor"
    PREVIEW = "they were shown before they were accepted, which confirms them"


class Hazard(CannotAnswer):
    """Says that the pair is in no state to be edited in bulk."""


def bulk_fixes(pair: Pair, *, two_way: bool, minor: bool = False) -> list[tuple[Link, Fix]]:
    """Gives the preferred edits that may be made in bulk: none by an uncertain link, and in a source only if two-way.

    A `minor` change is the translator's to follow or not.
    """
    shifts = array_shifts.shifts(pair)
    shifted = {link for shift in shifts for link in shift.links}
    found = [(link, fixes(link)[0]) for link in pair.where(_has_preferred_fix) if link not in shifted]
    found = [(link, fix) for link, fix in found if minor or not link.is_minor]
    # A fresh translation would replace words that a person may have written, and that may well be right.
    found = [
        (link, fix)
        for link, fix in found
        if fix.action not in (Action.CONFIRM, Action.TRANSLATE) and not is_uncertain(pair, link)
    ]
    found += [(run[0], moving(run[0])) for run in pair.moves]
    found += [(shift.links[0], Fix(Action.SHIFT, Side.TARGET, True, "")) for shift in shifts]
    allowed = [(link, fix) for link, fix in found if fix.side is Side.TARGET or two_way]
    # Removals go first and from the end, so that a list item or a table's header has nothing left that hangs on it.
    removals = [item for item in allowed if item[1].action is Action.REMOVE]
    others = [item for item in allowed if item[1].action is not Action.REMOVE]
    return removals[::-1] + sorted(others, key=lambda item: item[1].action is not Action.MOVE)


def _has_preferred_fix(link: Link) -> bool:
    return any(fix.preferred for fix in fixes(link)[:1])


class Batch:
    """Makes each fix on the result of those before it, so that new sentences and blocks find their places."""

    def __init__(self, pair: Pair, *, two_way: bool, oversight: Oversight = Oversight.RESULT) -> None:
        self.before = self.pair = pair
        self.made: list[tuple[Link, Fix]] = []
        self.refusals: list[UnsafeEdit] = []
        self._two_way, self._oversight = two_way, oversight
        self._confirmed: list[Decision] = []

    async def run(
        self,
        work_out: WorkOut,
        progress: Progress = lambda *_: None,
        *,
        moved: Collection[Link] = (),
        kept: Collection[Link] = (),
        arriving: Collection[Link] = (),
    ) -> None:
        """Makes every fix that can be made, or raises `Hazard`.

        The sources of the `moved` orphans are on other pages now, and the `kept` ones have no translation there yet.
        The `arriving` links get a translation from another page, though their source is not new here.
        """
        shrinkage = None if self._oversight is Oversight.PREVIEW else hazards.shrinkage(self.pair, moved)
        if cause := hazards.damage(self.pair) or shrinkage:
            raise Hazard(f"{cause} Nothing was edited.")
        await self._shift_arrays(work_out)
        pair = self.pair
        spared = {*kept, *arriving}
        wanted = [item for item in bulk_fixes(pair, two_way=self._two_way) if item[0] not in spared]
        wanted = [item for item in wanted if item[1].action is not Action.SHIFT]
        wanted += [(link, Fix(Action.INSERT, Side.TARGET)) for link in arriving]
        ready = []
        definitions = [
            item for item in wanted if item[1].action is Action.REMOVE and replacements.is_still_used(pair, item[0])
        ]
        wanted = [item for item in wanted if item not in definitions]
        for done, (link, pending) in enumerate(wanted):
            progress(done, len(wanted))
            await asyncio.sleep(0)  # where no model is asked, nothing else would get a turn
            with suppress(CannotAnswer, UnsafeEdit):  # it stays marked
                ready.append((link, await work_out(pair, link, pending)))
        await self.add_all(ready)
        await self.add_all([item for item in definitions if not replacements.is_still_used(self.pair, item[0])])
        self._finish(Action.RESHAPE)

    async def _shift_arrays(self, work_out: WorkOut) -> None:
        """New elements arrive as copies and are then translated. If that would lose a translation, nothing shifts."""
        start, made = self.pair, self.made[:]
        self._finish(Action.SHIFT)
        if (pair := self.pair) is start:
            return
        known, kept = {link.texts for link in start.links}, {link.texts[Side.TARGET] for link in pair.links}
        dropped = [replacements.Heirloom.of(x) for x in start.links if x.was_translated and x.texts[1] not in kept]
        for link in pair.where(is_in, State.COPY, State.SOURCE_ADDED):
            heirloom = replacements.nearest(link, dropped)
            try:
                if heirloom:
                    self.add(link, await inheriting(pair, link, heirloom, no_model))
                elif link.state is State.COPY and link.texts not in known:
                    self.add(link, await work_out(pair, link, Fix(Action.INSERT, Side.TARGET)))
            except (CannotAnswer, UnsafeEdit):
                if heirloom:
                    self.pair, self.made = start, made
                    return

    async def add_all(self, ready: list[tuple[Link, Fix]]) -> None:
        """Makes the fixes that can be made.

        An orphan and the new text that replaces it are edited together or not at all.
        """
        start, made, ties = self.pair, self.made[:], replacements.ties(self.pair)
        possible = {link for link, _ in ready}
        while True:
            possible -= {link for tie in ties if not tie <= possible for link in tie}
            for link, fix in ready:
                if link in possible:
                    await asyncio.sleep(0)
                    try:
                        self.add(link, fix)
                    except UnsafeEdit as error:
                        self.refusals.append(error)
                    if fix.action is Action.MOVE:
                        self._finish(Action.MOVE)
            done = {link for link, _ in self.made}
            halves = self._half_containers(start, possible & done)
            if not halves and all(tie <= done or tie.isdisjoint(done) for tie in ties):
                return
            self.pair, self.made, possible = start, made[:], (possible & done) - halves

    def _half_containers(self, start: Pair, edited: set[Link]) -> set[Link]:
        """The links whose edits added or removed one end of a container, while its other end stayed as it was."""
        edges = {x: containers.edges(" ".join((*x.texts, x.baseline.texts[Side.SOURCE]))) for x in edited}
        if not any(edges.values()):
            return set()
        source, target = self.pair.documents
        names = containers.left_open(start.documents[Side.TARGET], target, source)
        return {link for link, own in edges.items() if link.kind != "code" and not names.isdisjoint(own)}

    def add(self, link: Link, fix: Fix) -> None:
        """Makes one fix, or raises `UnsafeEdit`."""
        assert fix.text is not None
        now = self.pair.link(link.id)
        if now is not None and not any(now.texts):  # it went with its row
            self.made.append((link, fix))
        # A new row arrives as a copy, in which its other cells are then translated.
        if now is None or (now.texts[fix.side] != link.texts[fix.side] and now.state is not State.COPY):
            return
        if fix.action is Action.RESHAPE and not now.is_reshaped:  # it was retimed with the other cues
            return
        if fix.action not in (*PLACINGS, Action.CORRECT) and same(fix.text, now.texts[fix.side]):
            return
        if self._oversight is Oversight.PREVIEW and fix.basis is Basis.MACHINE:
            fix = replace(fix, basis=Basis.CONFIRMED)
        waiting = expecting(now, fix)
        is_draft = waiting.expected is not None and waiting.expected.basis.needs_review
        edits = edit(self.pair, now, fix, reviewed=self._oversight is not Oversight.NONE and not is_draft)
        self._apply(self.pair.with_links({now: waiting}), fix.side, edits)
        self.made.append((link, fix))

    def choose(self, link: Link, fix: Fix) -> None:
        """Makes one fix that a person picked.

        An insertion that takes over an orphan's translation removes the orphan.
        """
        orphans = replacements.vanished(self.pair) if fix.action is Action.INSERT else []
        heirloom = replacements.heirloom_for(self.pair, link) if orphans else None
        self.add(link, fix)
        for orphan in [orphan for orphan in orphans if replacements.Heirloom.of(orphan) == heirloom][:1]:
            with suppress(UnsafeEdit):  # it stays marked
                self.add(orphan, Fix(Action.REMOVE, Side.TARGET, text=""))

    def confirm(self, link: Link) -> None:
        """Records that a person finds the link right as it stands. A message loses its flag as unfinished."""
        if (now := self.pair.link(link.id)) is None:
            return
        ruled = Decision.confirming(self.pair, now)
        self._confirmed += ruled
        self.pair = decisions.confirmed(self.pair, now, ruled)
        if (now := self.pair.link(link.id)) and (edits := message_edits.confirmation(self.pair, now)):
            self._apply(self.pair, Side.TARGET, edits)

    def amend(self, edits: list[Replacement]) -> None:
        """Makes edits of the target that change no meaning, as of an anchor or a field. What is in step stays so."""
        old = self.pair
        self._apply(old, Side.TARGET, edits)
        in_step = {
            link.id for link in self.pair.since(old) if (was := old.link(link.id)) and was.state is State.IN_STEP
        }
        touched = [link for link in self.pair.since(old) if link.id in in_step and link.state is State.TARGET_CHANGED]
        self.pair = self.pair.with_links({link: baseline_rules.accepted(link, link.baseline.basis) for link in touched})

    def edits(self) -> dict[Side, list[Replacement]]:
        sides = [Side.TARGET] if self.pair.is_one_file else list(Side)
        texts = {side: (self.before.documents[side].text, self.pair.documents[side].text) for side in sides}
        return {side: _difference(old, new) for side, (old, new) in texts.items() if old != new}

    def baselines(self) -> dict[int, Baseline]:
        """Gives the baselines that the edits lead to, by the ids of their links."""
        was = {link.id: link.texts for link in self.before.since(self.pair)}
        edited = (link for link in self.pair.since(self.before) if link.texts != was.get(link.id))
        return {link.id: link.baseline for link in edited if link.baseline.texts == link.texts}

    def decisions(self) -> list[Decision]:
        """Gives what has to be remembered of the batch, on any branch."""
        settled = (
            x for x in self.baselines().values() if all(x.texts) and x.repaired and (x.meant or not same(*x.texts))
        )
        return [*map(Decision.recording, settled), *self._confirmed]

    def _apply(self, pair: Pair, side: Side, edits: list[Replacement]) -> None:
        documents = pair.with_document(side, pair.documents[side].with_edits(edits))
        self.pair = tracker.edited(pair, documents, two_way=self._two_way)

    def _finish(self, action: Action) -> None:
        """One fix may bring another to light: the rest of a move, or the new level of a heading that was reworded."""
        tried: set[int] = set()
        while left := [
            x for x in bulk_fixes(self.pair, two_way=False) if x[1].action is action and x[0].id not in tried
        ]:
            tried.add(left[0][0].id)
            with suppress(UnsafeEdit):  # it stays marked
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
