"""The rules by which a link's baseline moves."""

from dataclasses import replace

from cat_lsp.bitext.align.clues import clues
from cat_lsp.bitext.links import Baseline, Basis, Link, Side, State, Texts, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track.leftovers import has_leftover, without_leftovers
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.formats.inline.protected import has_open_markup


def after_edit(before: Link, link: Link, side: Side, two_way: bool) -> Link:
    """Moves a link's baseline as far as an edit allows. `link` is `before` with new segments on `side`."""
    if same(before.texts[side], link.texts[side]):
        return link
    if link.expected and all(same(a, b) for a, b in zip(link.expected.texts, link.texts, strict=True)):
        return link.settled(link.expected)
    if link.expected and same(link.expected.texts[side], link.texts[side]):
        return link  # an edit of both sides, whose other half is still to come
    link = replace(link, expected=None, polished=False, passed_over=0)
    if before.state is State.SOURCE_DELETED and not any(link.texts):  # so that a source which comes back is new
        return link.settled(before.baseline.then(("", ""), (Side.TARGET, before.texts[Side.TARGET])))
    if link.kind in OPAQUE_KINDS and link.drafting is not side:
        follows = link.texts[side] and link.state is State.IN_STEP and any(link.recorded.texts)
        if follows and before.state is State.SOURCE_CHANGED and same(*link.texts):  # undo brings the mark back
            return link.settled(before.baseline.then(link.texts, (side, before.texts[side])))
        if follows and not link.recorded.earlier and not link.baseline.earlier:
            return link.settled(Baseline(link.texts))
        return _after_source_edit(before, link, two_way) if side is Side.SOURCE else link
    goes_on = (
        side is Side.TARGET and link.pen and before.state is State.IN_STEP and link.recorded.basis is Basis.WRITTEN
    )
    if link.drafting is side or (goes_on and link.texts[side]):
        return drafted(link, side, link.recorded.earlier or Baseline(("", "")))
    if side is Side.TARGET:
        unwritten = before.state in (State.COPY, State.MISSING) and not before.was_translated
        unwritten = unwritten and link.state not in (State.IN_STEP, State.COPY)
        redone = any(same(baseline.texts[side], link.texts[side]) for baseline in link.recorded.history())
        return drafted(link, side, Baseline(before.texts)) if unwritten and not redone else link
    return _after_source_edit(before, link, two_way)


def _after_source_edit(before: Link, link: Link, two_way: bool) -> Link:
    """The translation as it stands is of the old source, so only later edits of it can answer this change."""
    if two_way and before.unrepaired is None and before.recorded.texts[Side.TARGET] != before.texts[Side.TARGET]:
        return replace(link, drafting=None)  # the target changed first, and the source is being brought up to it
    if before.state is State.BOTH_CHANGED and before.unrepaired is not None:
        return link  # half a repair stays half a repair
    recorded = link.recorded
    if before.unrepaired != before.texts[Side.TARGET] and before.baseline not in recorded.history():
        recorded = before.baseline
    if before.polished:
        recorded = before.baseline.then((before.baseline.texts[0], before.texts[1]))
    return replace(link, recorded=recorded, drafting=None, unrepaired=link.texts[Side.TARGET])


def drafted(link: Link, side: Side, start: Baseline) -> Link:
    """Makes the link a draft on `side`.

    A first translation is no change: the baseline follows it. Taking it back returns to `start`.
    """
    if not link.texts[side]:
        return replace(link, recorded=start, drafting=None)
    is_seen = link.pen is not None or (link.drafting is side and link.recorded.basis is Basis.WRITTEN)
    recorded = start.then(link.texts, (side, start.texts[side]), basis=Basis.WRITTEN if is_seen else Basis.SUPPOSED)
    is_copy = same(*link.texts) and link.kind not in OPAQUE_KINDS  # and so no draft yet
    return replace(link, recorded=recorded, drafting=None if is_copy else side)


def is_half_written(link: Link, side: Side) -> bool:
    """Says whether one side of a link looks unfinished beside the other."""
    written, original = link.segments[side], link.segments[side.other]
    if not written or not original or link.kind in OPAQUE_KINDS or same(*link.texts):
        return False
    text, other = link.texts[side], link.texts[side.other]
    if (
        has_leftover(text, other)
        or has_open_markup(text)
        or (link.over_copy and without_leftovers(text, other) != text)
    ):
        return True
    share = sum(clues(s).length for s in written) / max(sum(clues(s).length for s in original), 1)
    return share < (0.8 if clues(original[-1]).finished and not clues(written[-1]).finished else 0.4)


def draft_ended(link: Link) -> Link:
    return link if link.drafting is None or is_half_written(link, link.drafting) else replace(link, drafting=None)


def saved(pair: Pair, side: Side) -> Pair:
    """Ends the finished drafts of a side that was saved. It clears no mark, since many editors save every second."""
    changed = {}
    for link in pair.where(_awaits_save):
        if link.drafting is side:
            # An editor may save by itself in the middle of a heading, or after a colon.
            ends = link.texts[side][-1:] not in ":;：；" or link.texts[side.other][-1:] in ":;：；"
            finished = (
                ends and link.segments[side] and (link.kind == "message" or clues(link.segments[side][-1]).finished)
            )
            changed[link] = draft_ended(link) if finished else link
        elif side is Side.TARGET and link.state is State.TARGET_CHANGED and not link.polished:
            changed[link] = replace(link, polished=True)
    pair = pair.with_links(changed)
    return _with_layout_agreed(pair) if side is Side.TARGET else pair


def _awaits_save(link: Link) -> bool:
    return link.drafting is not None or link.state is State.TARGET_CHANGED


def _has_layout_noted(link: Link) -> bool:
    return bool(link.moved or link.shapes) and all(link.segments)


def _with_layout_agreed(pair: Pair) -> Pair:
    """Forgets the moves and new shapes that the target has followed."""
    waiting = {link for run in pair.moves for link in run}
    changed = {}
    for link in pair.where(_has_layout_noted):
        changed[link] = replace(link, shapes=link.shapes if link.is_reshaped else None, moved=link in waiting)
    return pair.with_links(changed)


def supposed(link: Link) -> Link:
    """Takes what may be a link's repair for one. This is for edits about which nobody can be asked, as in a commit."""
    if link.state is State.IN_STEP and link.baseline.basis in (Basis.REPAIRED, Basis.WRITTEN):
        return replace(link, recorded=replace(link.baseline, basis=Basis.SUPPOSED), unrepaired=None)
    return link


def accepted(link: Link, basis: Basis = Basis.CONFIRMED) -> Link:
    """Takes the link's texts to be in step as they stand."""
    meant = not all(link.texts) or same(*link.texts)
    if link.baseline.texts == link.texts:
        return link.settled(replace(link.baseline, meant=meant, basis=basis))
    old = link.baseline.texts[Side.TARGET]
    repaired = None if same(old, link.texts[Side.TARGET]) else (Side.TARGET, old)
    return link.settled(link.baseline.then(link.texts, repaired, meant=meant, basis=basis))


def confirmed(pair: Pair, link: Link) -> Pair:
    """Records that the user finds the link right as it stands."""
    return pair.with_links({link: accepted(link)})


def expecting(link: Link, side: Side, text: str, basis: Basis | None = None) -> Link:
    """Makes the link wait for an edit. It will be in step once the editor reports that `side` reads `text`."""
    texts: Texts = side.put(text, link.texts)
    return replace(link, expected=link.baseline.then(texts, (side, link.texts[side]), meant=same(*texts), basis=basis))
