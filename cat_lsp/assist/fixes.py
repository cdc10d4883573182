"""What can be done about a link that is not in step, and the edit that does it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from cat_lsp.assist import catalog_edits, linewise, placing
from cat_lsp.assist.asking import Ask
from cat_lsp.assist.carry import patched
from cat_lsp.assist.localised_links import localised
from cat_lsp.assist.precedents import by_precedent
from cat_lsp.bitext import former_sources, keyed, settling
from cat_lsp.bitext.links import Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats import verbatim, writing
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.formats.catalog import Catalog
from cat_lsp.formats.charsets import UnwritableCharacter
from cat_lsp.formats.line_breaks import unbroken
from cat_lsp.text.positions import Replacement
from cat_models.tasks import CannotAnswer


class Action(StrEnum):
    RESYNC = "resync"
    CONFIRM = "confirm"
    TRANSLATE = "translate"
    INSERT = "insert"
    COPY = "copy"
    REMOVE = "remove"
    MERGE = "merge"  # a change to a block of code or markup
    RESHAPE = "reshape"
    MOVE = "move"
    CORRECT = "correct"  # to a text that is given, such as the fix of a check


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
    """The side whose words need a resync."""
    return None if link.kind in OPAQUE_KINDS or former_sources.is_unknown(link) else _STALE.get(link.state)


def offered(pair: Pair, link: Link) -> list[Fix]:
    """The fixes of its texts, or else of its place."""
    if link.state in (State.IN_STEP, State.RESHAPED) and pair.moving_with(link):
        return [moving(link), Fix(Action.CONFIRM, Side.TARGET)]
    return [fix for fix in fixes(link) if fix.side is Side.TARGET or not pair.is_one_file]


def moving(link: Link) -> Fix:
    return Fix(Action.MOVE, Side.TARGET, True, link.texts[Side.TARGET])


def fixes(link: Link) -> list[Fix]:
    """The best first. None has been worked out yet."""
    state = link.state
    if (side := stale_side(link)) is not None:
        repair, confirm = Fix(Action.RESYNC, side, state is not State.BOTH_CHANGED), Fix(Action.CONFIRM, side)
        repairs = [repair, confirm] if repair.preferred else [confirm, repair, Fix(Action.RESYNC, side.other)]
        return [*repairs, Fix(Action.TRANSLATE, side)]
    if former_sources.is_unknown(link):
        found = [Fix(Action.TRANSLATE, Side.TARGET, state is State.SOURCE_CHANGED), Fix(Action.CONFIRM, Side.TARGET)]
        return found if found[0].preferred else found[::-1]
    if state is State.RESHAPED:
        return [Fix(Action.RESHAPE, Side.TARGET, True, link.texts[Side.TARGET]), Fix(Action.CONFIRM, Side.TARGET)]
    if state is State.SOURCE_CHANGED:
        return _verbatim_fixes(link)
    if state is State.COPY:
        outdated = [] if same(*link.texts) else [Fix(Action.COPY, Side.TARGET)]
        return [Fix(Action.TRANSLATE, Side.TARGET), *outdated, Fix(Action.CONFIRM, Side.TARGET)]
    if state is State.IN_STEP:
        return [Fix(Action.CONFIRM, Side.TARGET, True)] if keyed.is_fuzzy(link) and all(link.texts) else []
    side, repeat = _LACKING[state]
    found = []
    if state is not State.EXTRA:
        found.append(Fix(Action.INSERT if link.has_prose else Action.COPY, side, repeat is Action.INSERT))
    if link.has_prose and side is Side.TARGET:
        found.append(Fix(Action.COPY, side))
    if repeat is Action.REMOVE or side is Side.SOURCE:
        found.append(Fix(Action.REMOVE, side.other, repeat is Action.REMOVE and not link.is_conflict, ""))
    return sorted([*found, Fix(Action.CONFIRM, side)], key=lambda fix: not fix.preferred)


def has_room(pair: Pair, link: Link, fix: Fix) -> bool:
    """Whether the edit can be made without harm to the document. An insertion is tried with the original's text."""
    if fix.action is Action.CONFIRM or (fix.text is None and link.segments[fix.side] and link.has_prose):
        return True
    try:
        return bool(edit(pair, link, replace(fix, text=link.texts[fix.side.other]) if fix.text is None else fix))
    except UnwritableCharacter:
        return True  # so that choosing it says why it cannot be made
    except writing.UnsafeEdit:
        return False


def expecting(link: Link, fix: Fix) -> Link:
    """The link as it waits for the fix's edit. A copy of prose settles nothing."""
    assert fix.text is not None
    if fix.action in (Action.MOVE, Action.RESHAPE) or (fix.action is Action.COPY and link.has_prose):
        return link
    return settling.expecting(link, fix.side, unbroken(fix.text))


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
        text = link.texts[fix.side.other]
        is_new = not link.has_prose and not link.segments[fix.side]
        return replace(fix, text=localised(text, pair, link, fix.side) if is_new else text)
    known = await by_precedent(pair, link, fix.side)
    text = known or await linewise.translated(link.segments[fix.side.other], ask, pair.documents[fix.side])
    return reusing(link, fix, localised(text, pair, link, fix.side))


def reusing(link: Link, fix: Fix, text: str) -> Fix:
    """The fix with a translation from elsewhere, as that must be written in this place."""
    block = (link.segments[fix.side] or link.segments[fix.side.other])[0].block
    return replace(fix, text=writing.escaped(text, block))


def edit(pair: Pair, link: Link, fix: Fix, *, reviewed: bool = True) -> list[Replacement]:
    """Raises `UnsafeEdit` where the document would not parse as it should."""
    assert fix.text is not None
    side, document = fix.side, pair.documents[fix.side]
    if isinstance(document, Catalog):
        if fix.action is Action.REMOVE:
            return catalog_edits.removal(pair, link, side)
        return catalog_edits.writing(pair, link, side, fix.text, reviewed=reviewed)
    if fix.action is Action.REMOVE:
        return placing.removal(pair, link, side)
    if fix.action is Action.MOVE:
        return placing.move(pair, link)
    if not link.segments[side]:
        return placing.insertion(pair, link, side, fix.text)
    block = link.segments[side][0].block
    if fix.action is Action.RESHAPE:
        return placing.reshape(pair, link)
    if block.is_opaque:
        lines = _merged(link) if fix.action is Action.MERGE else verbatim.copied(link.segments[0][0].block, block)
        return verbatim.replacing(document, block, lines or [])
    return writing.rewriting(document, link.segments[side], fix.text)


def _verbatim_fixes(link: Link) -> list[Fix]:
    """A copy would lose what the translator changed in the block, so it is never preferred."""
    others = [Fix(Action.CONFIRM, Side.TARGET), Fix(Action.COPY, Side.TARGET)]
    if not (lines := _merged(link)):
        return others
    text = verbatim.text_of(lines, link.segments[Side.TARGET][0].block)
    if same(text, link.texts[Side.TARGET]):
        return [replace(others[0], preferred=True), others[1]]
    return [Fix(Action.MERGE, Side.TARGET, True, text), *others[: 1 if same(text, link.texts[Side.SOURCE]) else 2]]


def _merged(link: Link) -> list[str] | None:
    def patch(old: str, new: str, theirs: str) -> str | None:
        line = patched(old, new, theirs)
        return None if line == new else line  # the translator's change was lost

    if any(len(side) != 1 for side in link.segments):
        return None
    return verbatim.merged(
        link.baseline.texts[Side.SOURCE], link.segments[0][0].block, link.segments[1][0].block, patch
    )


async def _versions(pair: Pair, link: Link, side: Side, ask: Ask) -> list[str]:
    document, sources, targets = pair.documents[side], link.segments[side.other], link.segments[side]
    if len(link.texts[side]) + len(link.texts[side.other]) > 6000:
        raise CannotAnswer("This segment is too long to resync.")
    found = await linewise.resynced(link.baseline.texts[side.other], sources, targets, document, ask)
    found = [localised(text, pair, link, side) for text in found]
    found = [link.texts[side] if unbroken(text) == link.texts[side] else text for text in found]
    return [text if text == link.texts[side] else writing.escaped(text, link.segments[side][0].block) for text in found]
