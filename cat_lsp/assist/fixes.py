"""What can be done about a link that is not in step, and the edit that does it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from cat_lsp.assist.asking import Ask
from cat_lsp.assist.resync import resync
from cat_lsp.assist.translate import translation
from cat_lsp.bitext import settling
from cat_lsp.bitext.links import Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats import structure, writing
from cat_lsp.text.positions import LINE_END, Replacement
from cat_models.tasks import CannotAnswer


class Action(StrEnum):
    RESYNC = "resync"
    CONFIRM = "confirm"
    TRANSLATE = "translate"
    INSERT = "insert"
    COPY = "copy"
    REMOVE = "remove"


@dataclass(frozen=True)
class Fix:
    action: Action
    side: Side  # that it edits
    preferred: bool = False
    text: str | None = None  # what that side will read, once that is known


_STALE = {State.SOURCE_CHANGED: Side.TARGET, State.BOTH_CHANGED: Side.TARGET, State.TARGET_CHANGED: Side.SOURCE}
# The side that lacks a sentence, and whether inserting or removing it repeats what was done to the other side.
_LACKING = {
    State.SOURCE_ADDED: (Side.TARGET, Action.INSERT),
    State.MISSING: (Side.TARGET, None),
    State.TARGET_DELETED: (Side.TARGET, Action.REMOVE),
    State.TARGET_ADDED: (Side.SOURCE, Action.INSERT),
    State.EXTRA: (Side.SOURCE, None),
    State.SOURCE_DELETED: (Side.SOURCE, Action.REMOVE),
}


def stale_side(link: Link) -> Side | None:
    return _STALE.get(link.state)


def fixes(link: Link) -> list[Fix]:
    """The best first. None has been worked out yet."""
    state = link.state
    if (side := stale_side(link)) is not None:
        repair, confirm = Fix(Action.RESYNC, side, state is not State.BOTH_CHANGED), Fix(Action.CONFIRM, side)
        return [*([repair, confirm] if repair.preferred else [confirm, repair]), Fix(Action.TRANSLATE, side)]
    if state is State.COPY:
        outdated = [] if same(*link.texts) else [Fix(Action.COPY, Side.TARGET)]
        return [Fix(Action.TRANSLATE, Side.TARGET), *outdated, Fix(Action.CONFIRM, Side.TARGET)]
    if state is State.IN_STEP:
        return []
    side, repeat = _LACKING[state]
    found = []
    if state is not State.EXTRA:
        found.append(Fix(Action.INSERT if link.has_prose else Action.COPY, side, repeat is Action.INSERT))
    if link.has_prose and side is Side.TARGET:
        found.append(Fix(Action.COPY, side))
    if repeat is Action.REMOVE or side is Side.SOURCE:
        found.append(Fix(Action.REMOVE, side.other, repeat is Action.REMOVE, ""))
    return sorted([*found, Fix(Action.CONFIRM, side)], key=lambda fix: not fix.preferred)


def has_room(pair: Pair, link: Link, fix: Fix) -> bool:
    """Whether the edit can be made without harm to the document. An insertion is tried with the original's text."""
    if fix.action is Action.CONFIRM or (fix.text is None and link.segments[fix.side]):
        return True
    try:
        return bool(edit(pair, link, replace(fix, text=link.texts[fix.side.other]) if fix.text is None else fix))
    except writing.UnsafeEdit:
        return False


def expecting(link: Link, fix: Fix) -> Link:
    """The link as it waits for the fix's edit. A copy of prose settles nothing."""
    assert fix.text is not None
    return link if fix.action is Action.COPY and link.has_prose else settling.expecting(link, fix.side, fix.text)


async def with_resync(pair: Pair, link: Link, offered: list[Fix], ask: Ask) -> list[Fix]:
    """Works out the resync among `offered`. Where the text is best left alone, confirming it takes the preference."""
    pending = next(fix for fix in offered if fix.action is Action.RESYNC)
    versions = await _versions(pair, link, pending.side, ask)
    unchanged = versions[0] == link.texts[pending.side]
    repairs = [replace(pending, text=text, preferred=False) for text in versions if text != link.texts[pending.side]]
    repairs = [fix for fix in repairs if has_room(pair, link, fix)]
    others = [fix for fix in offered if fix is not pending]
    if not pending.preferred:
        return [others[0], *repairs[:1], *others[1:]]
    if unchanged:
        return [replace(others[0], preferred=True), *repairs[:2], *others[1:]]
    return [*(replace(fix, preferred=not i) for i, fix in enumerate(repairs)), *others]


async def worked_out(pair: Pair, link: Link, fix: Fix, ask: Ask) -> Fix:
    if fix.text is not None:
        return fix
    if fix.action is Action.RESYNC:
        return replace(fix, text=(await _versions(pair, link, fix.side, ask))[0])
    if fix.action is Action.COPY:
        return replace(fix, text=link.texts[fix.side.other])
    originals = link.segments[fix.side.other]
    text = await translation([segment.text for segment in originals], ask, pair.documents[fix.side].text)
    return replace(fix, text=writing.escaped(text, (link.segments[fix.side] or originals)[0].block))


def edit(pair: Pair, link: Link, fix: Fix) -> list[Replacement]:
    """Raises `UnsafeEdit` where the document would not parse as it should."""
    assert fix.text is not None
    side, document = fix.side, pair.documents[fix.side]
    if fix.action is Action.REMOVE:
        return _removal(pair, link, side)
    if link.segments[side]:
        return writing.rewriting(document, link.segments[side], fix.text)
    original, block = pair.documents[side.other], link.segments[side.other][0].block
    starts = [original.span(segment)[0] for segment in block.segments[1:]]
    own_line = bool(starts) and all(LINE_END.search(original.text[:at][-12:].rstrip(" \t>")[-1:]) for at in starts)
    for step in (-1, 1):
        beside = _beside(pair, link, side, step)
        if beside and any(segment.block is block for segment in beside.segments[side.other]):
            segment = beside.segments[side][-1 if step < 0 else 0]
            return writing.inserting(document, segment, fix.text, after=step < 0, own_line=own_line)
        if beside and original.start_of(beside.segments[side.other][0].block) == original.start_of(block):
            return structure.filling_cell(document, beside.segments[side][0].block, block, fix.text)
    before = pair.neighbour(link, side, -1)
    after = before.segments[side][-1].block if before else None
    return structure.inserting(document, after, original, block, fix.text)


async def _versions(pair: Pair, link: Link, side: Side, ask: Ask) -> list[str]:
    document, sentences = pair.documents[side], [segment.text for segment in link.segments[side.other]]
    if len(link.texts[side]) + len(link.texts[side.other]) > 6000:
        raise CannotAnswer("This segment is too long to resync.")
    found = await resync(link.baseline.texts[side.other], sentences, link.texts[side], document, ask)
    return [text if text == link.texts[side] else writing.escaped(text, link.segments[side][0].block) for text in found]


def _removal(pair: Pair, link: Link, side: Side) -> list[Replacement]:
    """A block goes whole where nothing else is in it, and a row where all its cells are orphans."""
    document, segments = pair.documents[side], link.segments[side]
    block = segments[0].block
    cells = [
        cell for cell in document.blocks if cell.kind == "cell" and document.start_of(cell) == document.start_of(block)
    ]
    orphans = [other.state is link.state for cell in cells for _, other in pair.in_block(side, cell)]
    fills_block = segments[-1].block is block and (segments[0].start, segments[-1].end) == (0, len(block.text))
    return structure.removing(document, block) if fills_block and all(orphans) else writing.removing(document, segments)


def _beside(pair: Pair, link: Link, side: Side, step: int) -> Link | None:
    """The nearest link that has both sides."""
    found = pair.neighbour(link, side, step)
    while found and not found.segments[side.other]:
        found = pair.neighbour(found, side, step)
    return found
