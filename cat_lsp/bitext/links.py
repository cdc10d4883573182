"""A link joins segments that translate each other. Its baseline is their texts when they were last in step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, StrEnum
from functools import cached_property
from itertools import count, islice
from typing import TypeVar

from cat_lsp.bitext.changes import manual_repair, markup_style, minor
from cat_lsp.bitext.changes.manual_repair import Answer, Edit
from cat_lsp.formats.blocks import OPAQUE_KINDS, Segment
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.formats.messages.cues import Cue
from cat_lsp.formats.prose import verbatim
from cat_lsp.text.words import canonical, is_typo_fix, joined

T = TypeVar("T")
Texts = tuple[str, str]
Stretch = tuple[int, int]  # offsets in a document
_REMEMBERED = 4  # earlier baselines that undo can return to
ON_PURPOSE = 2  # updates of a page that must pass over a change of its code
_LONGEST_COMPARED = 20_000  # characters of a link whose repair is looked for
PLAIN = "¶"  # the shape of a paragraph or an item that is in no quote
_ids = count(1)


class Side(IntEnum):
    """Names a document of a pair. It also indexes every tuple of source and target."""

    SOURCE = 0
    TARGET = 1

    @cached_property
    def other(self) -> "Side":
        return Side(1 - self)

    def put(self, value: T, both: tuple[T, T]) -> tuple[T, T]:
        return (both[0], value) if self else (value, both[1])


class State(Enum):
    """Says how a link's present texts stand to its baseline."""

    IN_STEP = "in step"
    COPY = "the target is a copy of the source"
    MISSING = "the source was never translated"
    EXTRA = "the target never had a source"
    SOURCE_ADDED = "the source is new"
    TARGET_ADDED = "the target is new"
    SOURCE_CHANGED = "the source changed"
    TARGET_CHANGED = "the target changed"
    BOTH_CHANGED = "both changed"
    SOURCE_DELETED = "the source was deleted"
    TARGET_DELETED = "the target was deleted"
    RESHAPED = "the source has the same text in another shape, such as a heading's level"


class Basis(StrEnum):
    """Says how a baseline came about."""

    SUPPOSED = "supposed"  # from history or alignment
    WRITTEN = "written"  # a person was seen to write it
    CONFIRMED = "confirmed"  # a person said that it is right
    REPAIRED = "repaired"  # a person edited a stale translation, and nothing verifies that as its repair
    MACHINE = "machine"  # a model wrote it

    @property
    def needs_review(self) -> bool:
        return self in (Basis.REPAIRED, Basis.MACHINE)


@dataclass(frozen=True)
class Baseline:
    """Holds a link's texts when they were last in step."""

    texts: Texts
    meant: bool = False  # a copy or an empty side is there on purpose
    earlier: "Baseline | None" = None
    repaired: tuple[Side, str] | None = None  # the side that was changed to reach this baseline, and its text before
    basis: Basis = Basis.SUPPOSED

    @property
    def is_witnessed(self) -> bool:
        """Says whether it was seen to come about. If not, it is what a first sight assumed."""
        return self.meant or self.earlier is not None or self.basis is not Basis.SUPPOSED

    def history(self) -> Iterator["Baseline"]:
        baseline: Baseline | None = self
        while baseline:
            yield baseline
            baseline = baseline.earlier

    def then(
        self, texts: Texts, repaired: tuple[Side, str] | None = None, *, meant: bool = False, basis: Basis | None = None
    ) -> "Baseline":
        """Gives the next baseline. Without a `basis` of its own, it is no surer than this one."""
        earlier = None
        for old in reversed(list(self.history())[:_REMEMBERED]):
            earlier = Baseline(old.texts, old.meant, earlier, old.repaired if earlier else None, old.basis)
        return Baseline(texts, meant, earlier, repaired, basis or self.basis)

    def in_force(self, texts: Texts) -> "Baseline":
        """Gives this baseline, or an earlier one where the texts went back to it or a repair was undone."""
        for baseline in self.history():
            if same(baseline.texts[0], texts[0]) and same(baseline.texts[1], texts[1]):
                return baseline
        for baseline in self.history():
            if baseline.earlier and baseline.repaired and same(texts[baseline.repaired[0]], baseline.repaired[1]):
                return baseline.earlier
        return self


@dataclass(frozen=True, eq=False)
class Link:
    """Joins segments that translate each other, and has their baseline. Its state follows from the two alone."""

    segments: tuple[tuple[Segment, ...], tuple[Segment, ...]]
    recorded: Baseline
    kind: str  # of its blocks
    drafting: Side | None = None  # this side is being written for the first time, and the baseline follows it
    pen: Stretch | None = None  # of the target, that is being typed for it; see `pens`
    unrepaired: str | None = None  # the target as it was when the source last changed
    polished: bool = False  # the target's change is saved
    expected: Baseline | None = None  # what an edit that was sent to the editor will make of it
    parts: tuple["Link", ...] = ()  # the links that it was merged from
    shapes: Texts | None = None  # of its two blocks when they last agreed, if they may have changed since
    moved: bool = False  # in the source
    passed_over: int = 0  # the updates of the page that left this change of its code unanswered
    languages: Texts = ("", "")  # of its documents, while its segments are detached
    id: int = field(default_factory=lambda: next(_ids))

    @cached_property
    def texts(self) -> Texts:
        source, target = (joined(segment.text for segment in side) for side in self.segments)
        return source, target

    @cached_property
    def baseline(self) -> Baseline:
        """Gives the recorded baseline, moved on as far as the present texts give evidence."""
        baseline = self.recorded.in_force(self.texts)
        if baseline.texts == self.texts or self.drafting is not None:
            return baseline
        baseline = self._restyled(baseline)
        return self._answered(baseline) if all(self.texts) and all(baseline.texts) else baseline

    def _restyled(self, baseline: Baseline) -> Baseline:
        """In the formatting that the texts have now."""
        for side in Side:
            old, new = baseline.texts[side], self.texts[side]
            if old and new and not same(old, new) and markup_style.is_restyled(old, new, self.kind):
                baseline = replace(baseline, texts=side.put(new, baseline.texts))
        source, target = baseline.texts
        if self.kind in OPAQUE_KINDS or same(source, target):
            return baseline
        respelt = markup_style.in_style_of(source, self.texts[Side.SOURCE])
        return baseline if respelt == source else replace(baseline, texts=(respelt, target))

    def _answered(self, baseline: Baseline) -> Baseline:
        (source, target), (old_source, old_target) = self.texts, baseline.texts
        if same(source, old_source) or len(source) + len(target) > _LONGEST_COMPARED:
            return baseline
        if same(old_source, old_target) and same(source, target):  # a copy that followed its source
            return baseline.then(self.texts, (Side.TARGET, old_target), meant=baseline.meant)
        if same(source, target) or (same(old_source, target) and not baseline.meant and self.has_prose):
            return baseline
        judge = manual_repair.answer_in_code if self.kind in OPAQUE_KINDS else manual_repair.answer
        change, whole = self._edit(Side.SOURCE, old_source), self._edit(Side.TARGET, old_target)
        answer, before = judge(change, whole), old_target
        # What was polished before the source changed is no answer to that, unless it has the very literals.
        if answer is not Answer.VERIFIED and self.unrepaired is not None and self.unrepaired != old_target:
            before = self.unrepaired
            answer = judge(change, self._edit(Side.TARGET, before))
        repaired = None if same(before, target) else (Side.TARGET, before)
        if answer is Answer.VERIFIED:
            return baseline.then(self.texts, repaired)
        if answer is Answer.SUPPOSED:
            return baseline.then(self.texts, repaired, basis=Basis.REPAIRED)
        if rest := manual_repair.partly_answered(change, whole):
            return replace(baseline, texts=(rest, target))
        return baseline

    def _edit(self, side: Side, old: str) -> Edit:
        return Edit(old, self.texts[side], self.language(side))

    def language(self, side: Side) -> str:
        """Gives the language of one side, or an empty string where that side has no text."""
        return (self.segments[side][0].block.language or self.languages[side]) if self.segments[side] else ""

    @property
    def needs_review(self) -> bool:
        """Says whether nothing is stale, but no person has confirmed what a model wrote or what may be a repair."""
        is_current = self.state in (State.IN_STEP, State.TARGET_CHANGED)
        return self.baseline.basis.needs_review and is_current and all(self.texts)

    @cached_property
    def is_minor(self) -> bool:
        """Says whether its source changed in a way that cannot alter the meaning, or its code was left on purpose."""
        if self.kind == "code" and self.state in (State.SOURCE_CHANGED, State.SOURCE_ADDED):
            return self.passed_over >= ON_PURPOSE
        if self.state not in (State.SOURCE_CHANGED, State.BOTH_CHANGED) or self.kind in OPAQUE_KINDS:
            return False
        old, new = self.baseline.texts[Side.SOURCE], self.texts[Side.SOURCE]
        return len(new) < _LONGEST_COMPARED and minor.is_minor(old, new, *map(self.language, Side))

    def changed(self, side: Side) -> bool:
        return not same(self.texts[side], self.baseline.texts[side])

    def settled(self, baseline: Baseline) -> "Link":
        """Gives the link with its texts in step. Its place and shape are another matter."""
        return Link(self.segments, baseline, self.kind, shapes=self.shapes, moved=self.moved, id=self.id)

    @property
    def syntax(self) -> InlineSyntax:
        """Gives the inline syntax of its format."""
        segments = self.segments[Side.SOURCE] or self.segments[Side.TARGET]
        return segments[0].block.syntax if segments else ALL_MARKUP

    def shape(self, side: Side) -> str:
        """Gives what its text leaves out: `## {#pump}`, `>¶`, `:::tip[`, a cue's times or the indents of code."""
        first = self.segments[side][0] if self.segments[side] else None
        if first is None or first.start or first.is_detached:
            return ""
        if isinstance(first.block, Cue) and isinstance(last := self.segments[side][-1].block, Cue):
            return f"{first.block.key[0]}-{last.key[1]}"
        if (block := first.block).kind == "title":
            return block.lead.replace(" ", "")
        if block.kind == "code":
            return verbatim.indentation(block)
        if block.kind.startswith("heading"):
            return f"{'#' * int(block.kind[-1])} {block.anchor.replace(' ', '')}".strip()
        return ">" * block.quotes + PLAIN if block.kind in ("paragraph", "item") else ""

    @property
    def agreed_shapes(self) -> Texts | None:
        source, target = self.shapes or map(self.shape, Side)
        return (source, target) if source and target else None

    @property
    def is_reshaped(self) -> bool:
        """Says whether the source's shape has changed, and the target's has not followed."""
        if not self.shapes or not all(now := [self.shape(side) for side in Side]):
            return False
        if len({shape.endswith(PLAIN) for shape in (*self.shapes, *now)}) > 1:
            return False  # a heading that became a paragraph
        parts = zip(*(shape.partition(" ")[::2] for shape in (*self.shapes, *now)), strict=True)
        return any(was != source != target == theirs for was, theirs, source, target in parts)

    @property
    def is_new_copy(self) -> bool:
        """Says whether the source's text is new, and was only copied to the target."""
        return self.state is State.COPY and any(not any(baseline.texts) for baseline in self.recorded.history())

    @cached_property
    def state(self) -> State:
        state = self._state_of_texts()
        return State.RESHAPED if state is State.IN_STEP and self.is_reshaped else state

    def _state_of_texts(self) -> State:
        (source, target), (old_source, old_target) = self.texts, self.baseline.texts
        source_changed, target_changed = self.changed(Side.SOURCE), self.changed(Side.TARGET)
        meant = self.baseline.meant
        if self.kind == "frame" or not (source or target) or (meant and not source_changed and not target_changed):
            return State.IN_STEP
        if self.kind in OPAQUE_KINDS:  # each side may have its own code, but what happens to the source's counts
            if not target and (not old_source or (source_changed and markup_style.DEFINITION.fullmatch(source))):
                return State.SOURCE_ADDED
            if source and not target and not old_target:
                return State.MISSING
            if source and target and source_changed and not same(source, target):
                return State.SOURCE_CHANGED
            return State.SOURCE_DELETED if old_source and not source else State.IN_STEP
        if not target:
            if not old_source:
                return State.SOURCE_ADDED
            if not self.was_translated:
                return State.MISSING
            return State.SOURCE_ADDED if source_changed else State.TARGET_DELETED
        if not source:
            return State.SOURCE_DELETED if old_source else State.EXTRA if old_target else State.TARGET_ADDED
        if same(source, target) or (same(old_source, target) and not meant):
            if any(segment.is_prose for segment in self.segments[Side.TARGET]) and not meant:
                return State.COPY
            if same(source, target):
                return State.IN_STEP
        if source_changed and target_changed:
            return State.SOURCE_CHANGED if is_typo_fix(old_target, target) else State.BOTH_CHANGED
        return State.SOURCE_CHANGED if source_changed else State.TARGET_CHANGED if target_changed else State.IN_STEP

    @property
    def is_conflict(self) -> bool:
        """Says whether both sides changed, and neither change is known to answer the other."""
        if self.state is State.SOURCE_DELETED:
            return not is_typo_fix(self.baseline.texts[Side.TARGET], self.texts[Side.TARGET])
        return self.state is State.BOTH_CHANGED

    @property
    def was_translated(self) -> bool:
        source, target = self.baseline.texts
        return bool(source and target) and (self.baseline.meant or not same(source, target))

    @property
    def has_prose(self) -> bool:
        return any(segment.is_prose for side in self.segments for segment in side)

    @property
    def over_copy(self) -> bool:
        """Says whether its target is being written over a copy of the source."""
        earlier = self.recorded.earlier
        return self.drafting is Side.TARGET and earlier is not None and bool(earlier.texts[Side.TARGET])


def has_side(link: Link, side: Side) -> bool:
    return bool(link.segments[side])


def has_pen(link: Link) -> bool:
    return link.pen is not None


def is_in(link: Link, *states: State) -> bool:
    return link.state in states


def same(a: str, b: str) -> bool:
    return a == b or canonical(a) == canonical(b)


def merged(links: Sequence[Link]) -> Link:
    """Makes one link of several whose sentences became one."""
    source, target = (joined(link.baseline.texts[side] for link in links) for side in Side)
    sources, targets = (tuple(segment for link in links for segment in link.segments[side]) for side in Side)
    basis = next((link.baseline.basis for link in links if link.baseline.basis.needs_review), Basis.SUPPOSED)
    baseline = Baseline((source, target), basis=basis)
    return Link((sources, targets), baseline, links[0].kind, parts=tuple(links), id=links[0].id)


def unmerged(link: Link, side: Side) -> list[Link]:
    """Gives the links that an edit of `side` merged, so that the next edit may part them again."""
    others = link.segments[side.other]
    if not link.parts or link.expected or link.changed(side.other) or link.recorded.earlier:
        return [link]
    if len(others) != sum(len(part.segments[side.other]) for part in link.parts):
        return [link]
    remaining = iter(others)
    parts: list[Link] = []
    for part in link.parts:
        own = tuple(islice(remaining, len(part.segments[side.other])))
        parts.append(replace(part, segments=side.put(() if parts else link.segments[side], (own, own))))
    return parts
