"""The rules by which a link's baseline moves."""

from dataclasses import replace

from cat_lsp.bitext.clues import clues
from cat_lsp.bitext.leftovers import has_leftover, without_leftovers
from cat_lsp.bitext.links import Baseline, Link, Side, State, Texts, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.formats.protected import has_open_markup
from cat_lsp.text.words import is_typo_fix, word_hunks
from cat_models.letters import WORD


def after_edit(before: Link, link: Link, side: Side, two_way: bool) -> Link:
    """`link` is `before` with new segments on `side`."""
    if same(before.texts[side], link.texts[side]):
        return link
    if link.expected and all(same(a, b) for a, b in zip(link.expected.texts, link.texts, strict=True)):
        return Link(link.segments, link.expected, link.kind, id=link.id)
    link = replace(link, expected=None, polished=False)
    if link.kind in OPAQUE_KINDS and link.drafting is not side:
        follows = link.texts[side] and link.state is State.IN_STEP and any(link.recorded.texts)
        return replace(link, recorded=Baseline(link.texts)) if follows else link
    if link.drafting is side:
        return drafted(link, side, link.recorded.earlier or Baseline(("", "")))
    if side is Side.TARGET:
        unwritten = before.state in (State.COPY, State.MISSING) and not before.was_translated
        unwritten = unwritten and link.state not in (State.IN_STEP, State.COPY)
        redone = any(same(baseline.texts[side], link.texts[side]) for baseline in link.recorded.history())
        return drafted(link, side, Baseline(before.texts)) if unwritten and not redone else link
    if before.polished and not two_way and link.state is not State.IN_STEP:
        # The saved wording is the translation of the old source now.
        link = replace(link, recorded=before.baseline.then((before.baseline.texts[0], before.texts[1])))
    return replace(link, drafting=None, unrepaired=link.texts[Side.TARGET])


def drafted(link: Link, side: Side, start: Baseline) -> Link:
    """A first translation is no change: the baseline follows it. Taking it back returns to `start`."""
    if not link.texts[side]:
        return replace(link, recorded=start, drafting=None)
    recorded = start.then(link.texts, (side, start.texts[side]))
    is_copy = same(*link.texts) and link.kind not in OPAQUE_KINDS  # and so no draft yet
    return replace(link, recorded=recorded, drafting=None if is_copy else side)


def is_half_written(link: Link, side: Side) -> bool:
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


def saved(pair: Pair, side: Side, *, two_way: bool = False) -> Pair:
    """Saving ends finished drafts and accepts repairs by hand. A typo fix is no repair."""
    changed = {}
    for link in pair.links:
        if link.drafting is side:
            # An editor may save by itself in the middle of a heading, or after a colon.
            ends = link.texts[side][-1:] not in ":;：；" or link.texts[side.other][-1:] in ":;：；"
            finished = ends and link.segments[side] and clues(link.segments[side][-1]).finished
            changed[link] = draft_ended(link) if finished else link
        elif side is Side.TARGET and link.state is State.TARGET_CHANGED and not link.polished:
            changed[link] = replace(link, polished=True)
        elif link.state in (State.SOURCE_CHANGED, State.BOTH_CHANGED) and _is_repaired(link, side, two_way):
            before = link.baseline.texts[side] if side is Side.SOURCE else link.unrepaired or ""
            changed[link] = Link(link.segments, link.baseline.then(link.texts, (side, before)), link.kind, id=link.id)
    return pair.with_links(changed)


def _is_repaired(link: Link, side: Side, two_way: bool) -> bool:
    (source, target), (old_source, old_target) = link.texts, link.baseline.texts
    if link.unrepaired is None or not link.changed(Side.TARGET):
        return False
    if side is Side.SOURCE:  # the target had changed first, and the source was brought up to it
        return two_way and same(link.unrepaired, target) and _answers(old_source, source, old_target, target)
    return _answers(link.unrepaired, target, old_source, source)


def _answers(old: str, new: str, old_other: str, other: str) -> bool:
    """Whether a change can be the repair of the other side's. Deleting the old words is only half of one."""

    def gains_words(before: str, after: str) -> bool:
        changed = ((before[h.start : h.end], after[h.new_start : h.new_end]) for h in word_hunks(before, after))
        return any(WORD.search(come) and not gone.startswith(come) for gone, come in changed)

    return not is_typo_fix(old, new) and (gains_words(old, new) or not gains_words(old_other, other))


def confirmed(pair: Pair, link: Link) -> Pair:
    """The user says that the link is right as it stands."""
    meant = not all(link.texts) or same(*link.texts)
    baseline = link.baseline.then(link.texts, confirmed=meant)
    return pair.with_links({link: Link(link.segments, baseline, link.kind, id=link.id)})


def expecting(link: Link, side: Side, text: str) -> Link:
    """The link will be in step once the editor reports that `side` reads `text`."""
    texts: Texts = side.put(text, link.texts)
    return replace(link, expected=link.baseline.then(texts, (side, link.texts[side]), confirmed=same(*texts)))
