"""What can be done about a link that is not in step, and the edit that does it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.changes.sentence_diff import word_changes
from cat_lsp.bitext.links import Basis, Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.features.fixes import array_shifts, block_edits, message_edits, replacements
from cat_lsp.features.fixes.replacements import Heirloom
from cat_lsp.features.markup.localised_links import localised
from cat_lsp.features.resync.literal_changes import patched
from cat_lsp.features.resync.smallest_edit import resync
from cat_lsp.features.reuse.precedents import by_precedent
from cat_lsp.features.translate import line_by_line
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.formats.inline.line_breaks import unbroken
from cat_lsp.formats.messages.charsets import UnwritableCharacter
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose import sentence_edits, verbatim
from cat_lsp.inference.ask import Ask
from cat_lsp.project.git_history import former_sources
from cat_lsp.text.positions import Replacement
from cat_models.tasks import CannotAnswer, Item, Locate, Task


class Action(StrEnum):
    """Names the kinds of fix."""

    RESYNC = "resync"
    CONFIRM = "confirm"
    TRANSLATE = "translate"
    INSERT = "insert"
    COPY = "copy"
    REMOVE = "remove"
    MERGE = "merge"  # a change to a block of code or markup
    RESHAPE = "reshape"
    MOVE = "move"
    SHIFT = "shift"  # the elements of a JSON array
    CORRECT = "correct"  # to a text that is given, such as the fix of a check
    REWORD = "reword"  # the same, where that answers no change of the other side


@dataclass(frozen=True)
class Fix:
    """Describes one thing to do about a link."""

    action: Action
    side: Side  # that it edits
    preferred: bool = False
    text: str | None = None  # what that side will read, once that is known
    basis: Basis | None = None  # of the baseline that it leads to; none if that is as sure as the one before


PLACINGS = (Action.MOVE, Action.SHIFT, Action.RESHAPE)  # they change no words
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
    """Gives the side whose words need a resync."""
    if link.kind in OPAQUE_KINDS or former_sources.is_unknown(link) or _is_outdated_copy(link):
        return None
    return _STALE.get(link.state)


def _is_outdated_copy(link: Link) -> bool:
    """Whether the target is a copy of the old source, and so holds no words of the translator's."""
    return same(link.baseline.texts[Side.SOURCE], link.texts[Side.TARGET]) and link.changed(Side.SOURCE)


def offered(pair: Pair, link: Link) -> list[Fix]:
    """Gives the fixes of its texts, or else of its place."""
    if link.state in (State.IN_STEP, State.RESHAPED) and pair.moving_with(link):
        return [moving(link), Fix(Action.CONFIRM, Side.TARGET)]
    if array_shifts.shift_of(pair, link):
        return [Fix(Action.SHIFT, Side.TARGET, True, link.texts[Side.TARGET]), Fix(Action.CONFIRM, Side.TARGET)]
    found = [fix for fix in fixes(link) if fix.side is Side.TARGET or not pair.is_one_file]
    if replacements.heir_of(pair, link):  # its words are still needed, and inserting them takes them away here
        return [replace(fix, preferred=False) for fix in found]
    return found


def moving(link: Link) -> Fix:
    return Fix(Action.MOVE, Side.TARGET, True, link.texts[Side.TARGET])


def fixes(link: Link) -> list[Fix]:
    """Lists the fixes of a link's texts, the best first. None has been worked out yet."""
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
    if state is State.SOURCE_CHANGED and link.kind in OPAQUE_KINDS:
        return _verbatim_fixes(link)
    if state in (State.COPY, State.SOURCE_CHANGED):
        return _copy_fixes(link)
    if link.needs_review:
        return [Fix(Action.CONFIRM, Side.TARGET)]
    if state is State.IN_STEP:
        return [Fix(Action.CONFIRM, Side.TARGET, True)] if message_keys.is_fuzzy(link) and all(link.texts) else []
    side, repeat = _LACKING[state]
    found = []
    if state is not State.EXTRA:
        found.append(Fix(Action.INSERT if link.has_prose else Action.COPY, side, repeat is Action.INSERT))
    if link.has_prose and side is Side.TARGET:
        found.append(Fix(Action.COPY, side))
    if repeat is Action.REMOVE or side is Side.SOURCE:
        found.append(Fix(Action.REMOVE, side.other, repeat is Action.REMOVE and not link.is_conflict, ""))
    return sorted([*found, Fix(Action.CONFIRM, side)], key=lambda fix: not fix.preferred)


def can_apply(pair: Pair, link: Link, fix: Fix) -> bool:
    """Says whether the edit can be made without harm to the document.

    An insertion is tried with the original's text.
    """
    if fix.action is Action.CONFIRM or (fix.text is None and link.segments[fix.side] and link.has_prose):
        return True
    try:
        return bool(edit(pair, link, replace(fix, text=link.texts[fix.side.other]) if fix.text is None else fix))
    except UnwritableCharacter:
        return True  # so that choosing it says why it cannot be made
    except sentence_edits.UnsafeEdit:
        return False


def expecting(link: Link, fix: Fix) -> Link:
    """Gives the link as it waits for the fix's edit. A copy of prose settles nothing."""
    assert fix.text is not None
    if fix.action in (*PLACINGS, Action.REWORD) or (fix.action is Action.COPY and link.has_prose):
        return link
    return baseline_rules.expecting(link, fix.side, unbroken(fix.text), fix.basis)


async def with_resync(pair: Pair, link: Link, offered: list[Fix], ask: Ask) -> list[Fix]:
    """Works out the resync among `offered`. Where the text is best left alone, confirming it takes the preference."""
    pending = next(fix for fix in offered if fix.action is Action.RESYNC)
    versions, basis = await _versions(pair, link, pending.side, ask)
    others = [fix for fix in offered if fix is not pending]
    pending = replace(pending, basis=basis)
    unchanged = versions[0] == link.texts[pending.side]
    repairs = [replace(pending, text=text, preferred=False) for text in versions if text != link.texts[pending.side]]
    repairs = [fix for fix in repairs if can_apply(pair, link, fix)]
    if not pending.preferred:
        return [others[0], *repairs[:1], *others[1:]]
    if unchanged:
        return [replace(others[0], preferred=True), *repairs[:2], *others[1:]]
    return [*(replace(fix, preferred=not i) for i, fix in enumerate(repairs)), *others]


async def resolve_fix(pair: Pair, link: Link, fix: Fix, ask: Ask) -> Fix:
    """Works out the text of a fix. A translation that the pair has already goes before a model's."""
    if fix.text is not None:
        return fix
    if fix.action is Action.RESYNC:
        versions, basis = await _versions(pair, link, fix.side, ask)
        return replace(fix, text=versions[0], basis=basis)
    if fix.action is Action.COPY:
        text = link.texts[fix.side.other]
        is_new = not link.has_prose and not link.segments[fix.side]
        return replace(fix, text=localised(text, pair, link, fix.side) if is_new else text)
    if fix.action is Action.INSERT and (heirloom := replacements.heirloom_for(pair, link)):
        return await inheriting(pair, link, heirloom, ask)
    known = await by_precedent(pair, link, fix.side)
    text = known or await line_by_line.translated(link.segments[fix.side.other], ask, pair.documents[fix.side])
    return reusing(link, replace(fix, basis=None if known else Basis.MACHINE), localised(text, pair, link, fix.side))


async def inheriting(pair: Pair, link: Link, heirloom: Heirloom, ask: Ask) -> Fix:
    """Inserts a translation that was made for another place, brought in step with this source."""
    text, watched = heirloom.target, _Watched(ask)
    if not same(heirloom.source, link.texts[Side.SOURCE]):
        sentences = [segment.text for segment in link.segments[Side.SOURCE]]
        text = (await resync(heirloom.source, sentences, text, pair.documents[Side.TARGET], watched))[0]
    return reusing(link, Fix(Action.INSERT, Side.TARGET, True, basis=watched.basis or heirloom.basis), text)


def reusing(link: Link, fix: Fix, text: str) -> Fix:
    """Gives the fix with a translation from elsewhere, as that must be written in this place."""
    block = (link.segments[fix.side] or link.segments[fix.side.other])[0].block
    return replace(fix, text=sentence_edits.escaped(text, block))


def edit(pair: Pair, link: Link, fix: Fix, *, reviewed: bool = True) -> list[Replacement]:
    """Gives the edits that make a fix. Raises `UnsafeEdit` where the document would not parse as it should."""
    assert fix.text is not None
    side, document = fix.side, pair.documents[fix.side]
    if isinstance(document, MessageFile):
        if fix.action is Action.RESHAPE:
            return message_edits.retiming(pair)
        if fix.action is Action.SHIFT and (shift := array_shifts.shift_of(pair, link)):
            return array_shifts.edit(pair, shift)
        if fix.action is Action.REMOVE:
            return message_edits.removal(pair, link, side)
        return message_edits.writing(pair, link, side, fix.text, reviewed=reviewed)
    if fix.action is Action.REMOVE:
        return block_edits.removal(pair, link, side)
    if fix.action is Action.MOVE:
        return block_edits.move(pair, link)
    if not link.segments[side]:
        return block_edits.insertion(pair, link, side, fix.text)
    block = link.segments[side][0].block
    if fix.action is Action.RESHAPE:
        return block_edits.reshape(pair, link)
    if block.is_opaque:
        lines = _merged(link) if fix.action is Action.MERGE else verbatim.copied(link.segments[0][0].block, block)
        return verbatim.replacing(document, block, lines or [])
    return sentence_edits.rewriting(document, link.segments[side], fix.text)


def _copy_fixes(link: Link) -> list[Fix]:
    """A copy follows its source, unless its very words were meant and the source now has others."""
    others = [Fix(Action.TRANSLATE, Side.TARGET), Fix(Action.CONFIRM, Side.TARGET)]
    if same(*link.texts):
        return others
    if link.baseline.meant and word_changes(link.baseline.texts[Side.SOURCE], link.texts[Side.SOURCE]):
        return [*others, Fix(Action.COPY, Side.TARGET)]
    return [Fix(Action.COPY, Side.TARGET, preferred=True), *others]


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


async def _versions(pair: Pair, link: Link, side: Side, ask: Ask) -> tuple[list[str], Basis | None]:
    """The resyncs of one side, the best first, and their basis."""
    document, sources, targets = pair.documents[side], link.segments[side.other], link.segments[side]
    old, watched = link.texts[side], _Watched(ask)
    if len(old) + len(link.texts[side.other]) > 6000:
        raise CannotAnswer("This segment is too long to resync.")
    if heirloom := replacements.heirloom_for(pair, link):
        return [heirloom.target], heirloom.basis
    try:
        watched.may_reword = not (link.is_minor and side is Side.TARGET)
        found = await line_by_line.resynced(link.baseline.texts[side.other], sources, targets, document, watched)
    except CannotAnswer:
        if watched.may_reword:
            raise
        found = [old]
    found = [localised(text, pair, link, side) for text in found]
    return [
        old if unbroken(text) == old else sentence_edits.escaped(text, targets[0].block) for text in found
    ], watched.basis


@dataclass
class _Watched:
    """Asks a model, and notes that it did."""

    ask: Ask
    may_reword: bool = True  # if not, the model only finds the places for markup
    basis: Basis | None = None

    async def __call__(self, task: Task[Item]) -> list[Item]:
        if not self.may_reword and not isinstance(task, Locate):
            raise CannotAnswer("A minor change of the source asks for no new words.")
        self.basis = Basis.MACHINE
        return await self.ask(task)
