"""Where a translator is writing. What is typed in the place of a link's text belongs to that link.

A link's *pen* is the stretch of the target that was typed for it, which is empty right after its text was deleted.
"""

from collections.abc import Iterator
from dataclasses import replace

from cat_lsp.bitext.align.clues import clues
from cat_lsp.bitext.baseline_rules import is_half_written
from cat_lsp.bitext.links import Basis, Link, Side, State, Stretch, has_pen, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.blocks import OPAQUE_KINDS, Segment
from cat_lsp.formats.document import Document
from cat_lsp.formats.messages.entries import value_block
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import gap_between

_SLID = 40  # how far left `_readings` looks for another edit with the same result, in characters
_MOST = 100  # pens in a pair; each key moves them all


def after_edit(pair: Pair, edit: Replacement) -> Pair:
    """Moves the pens to where they are once this edit of the target is made. The links have their old segments."""
    readings = list(_readings(pair.documents[Side.TARGET].text, edit))
    under_a_pen = [reading for reading in readings if _holding(pair, reading)]
    found = ((reading, link) for reading in under_a_pen or readings if (link := _writer(pair, reading)))
    edit, writer = next(found, (edit, None))
    if writer and not under_a_pen and any(_adds_copies(pair, writer, reading) for reading in readings):
        writer = None
    pens = {link: link.pen for link in pair.where(has_pen)[-_MOST:] if link.pen}
    changes: dict[Link, Stretch | None] = dict.fromkeys(pair.where(has_pen))
    for link, pen in pens.items():
        is_done = bool(link.segments[Side.TARGET]) and link.drafting is None
        if not is_done:
            changes[link] = _moved(pen, edit, pushed=writer is not None and pair.index[link] > pair.index[writer])
    if writer:
        start, end = writer.pen or pair.place(writer, Side.TARGET)
        changes[writer] = min(start, edit.start), max(end, edit.end) + len(edit.text) - (edit.end - edit.start)
    return pair.with_links({link: replace(link, pen=pen) for link, pen in changes.items() if pen != link.pen})


def lifted(pair: Pair) -> Pair:
    """Takes the pens away, after a change whose place is not known."""
    return pair.with_links({link: replace(link, pen=None) for link in pair.where(has_pen)})


def written(document: Document, link: Link, pool: list[Segment]) -> list[Segment] | None:
    """Finds the segments that were typed under a link's pen.

    It gives None if they are code, lie in several blocks, or are front matter where the link is not.

    It also changes `pool`. A sentence without its full stop runs into its neighbours, so the segments there are cut
    at both ends of the pen.
    """
    pen = link.pen
    assert pen
    touched = [x for x in pool if (span := document.span(x))[0] < pen[1] and pen[0] < span[1]]
    if not touched:
        return []
    block = touched[0].block
    if block.is_opaque or touched[-1].block is not block:
        return None
    if block.kind.startswith("field") and not link.kind.startswith("field"):
        return None  # it read as a paragraph only while its front matter was not closed
    start, end = (block.text_offset(at - document.start_of(block)) for at in pen)
    before, inside, after = (
        [part for segment in touched if (part := segment.part(first, last))]
        for first, last in ((0, start), (start, end), (end, len(block.text)))
    )
    at = pool.index(touched[0])
    pool[at : at + len(touched)] = [*before, *inside, *after]
    return inside


def _readings(text: str, edit: Replacement) -> Iterator[Replacement]:
    """The edit, and those further left with the same result. A space typed before a space looks typed after it."""
    yield edit
    for _ in range(min(edit.start, _SLID)):
        moved = edit.text or text[edit.start : edit.end]
        if (edit.text and edit.start < edit.end) or not moved.endswith(text[edit.start - 1]):
            return
        edit = Replacement(edit.start - 1, edit.end - 1, edit.text and moved[-1] + moved[:-1])
        yield edit


def _holding(pair: Pair, edit: Replacement) -> list[Link]:
    return [link for link in pair.where(has_pen) if link.pen and link.pen[0] <= edit.start and edit.end <= link.pen[1]]


def _writer(pair: Pair, edit: Replacement) -> Link | None:
    """The link that the edit writes for: one with a pen there, or else one whose text it overwrites."""
    if any(link.expected for link in pair.where(_is_expecting)) or _is_moved_text(pair, edit):
        return None
    if not (holding := _holding(pair, edit)):
        return _overwritten(pair, edit)
    writer = holding[0]
    if not writer.segments[Side.TARGET] or not edit.text.strip() or edit.start < pair.place(writer, Side.TARGET)[1]:
        return writer
    document = pair.documents[Side.TARGET]
    gap = document.text[pair.place(writer, Side.TARGET)[1] : edit.start] + edit.text.removesuffix(edit.text.lstrip())
    if gap.count("\n") > 1 or ("\n" in gap and not edit.text.lstrip()[0].isalnum()):  # a new block
        return next(iter(holding[1:]), None)
    is_parted = bool(gap) or not gap_between(writer.texts[Side.TARGET], "x")
    if is_parted and (following := awaited(pair, writer, edit.start)):
        return following if following.pen else None
    return writer


def awaited(pair: Pair, link: Link, offset: int) -> Link | None:
    """Gives the untranslated link that a new sentence at `offset` is for, once this link's translation is whole."""
    following = pair.neighbour(link, Side.SOURCE, 1)
    if not following or following.segments[Side.TARGET] or not clues(link.segments[Side.TARGET][-1]).finished:
        return None
    if not following.pen:
        return None if following.was_translated else following
    between = pair.documents[Side.TARGET].text[offset : following.pen[0]]
    return following if offset <= following.pen[0] and not between.strip(" ") else None


def _overwritten(pair: Pair, edit: Replacement) -> Link | None:
    """The one link that the edit touches, if that is a copy or loses half its text or more."""
    document = pair.documents[Side.TARGET]
    first, last = document.block_before(edit.start), document.block_before(edit.end)
    held = pair.lookup.holding(block for block in (first, last) if block)
    spans = {link: pair.place(link, Side.TARGET) for link in held if link.segments[Side.TARGET]}
    touched = [x for x, (start, end) in spans.items() if start < edit.end and edit.start < end]
    if edit.start == edit.end and not touched:  # in front of a copy, or at its end
        touched = [x for x, span in spans.items() if edit.start in span and "\n" not in edit.text][-1:]
    if len(touched) != 1 or (first and last and document.index[last] > document.index[first] + 1):
        return None
    link, (start, end) = touched[0], spans[touched[0]]
    if link.kind in OPAQUE_KINDS or not link.segments[Side.SOURCE]:
        return None
    if link.was_translated and not edit.text and "\n" in document.text[end : edit.end]:
        return None  # its whole block went, and what is typed there begins the next one
    lost = min(end, edit.end) - max(start, edit.start)
    is_cut = lost > 0 and any(segment.whole for segment in link.segments[Side.TARGET])
    is_replaced = 2 * lost >= end - start and not _is_false_start(link)
    return link if link.state is State.COPY or link.over_copy or is_cut or is_replaced else None


def _is_false_start(link: Link) -> bool:
    """Whether it is the beginning of a draft whose source is a guess. Typing over that does not make it sure."""
    is_guess = link.drafting is Side.TARGET and link.recorded.basis is Basis.SUPPOSED
    return is_guess and is_half_written(link, Side.TARGET)


def _is_moved_text(pair: Pair, edit: Replacement) -> bool:
    """Whether the edit pastes a translation that was cut out, which takes its own link along."""
    text = edit.text.strip()
    return len(text) > 1 and any(same(link.baseline.texts[Side.TARGET], text) for link in pair.where(_was_cut))


def _adds_copies(pair: Pair, beside: Link, edit: Replacement) -> bool:
    """Whether the edit inserts copies of untranslated sentences near this link, which have links of their own."""
    if edit.start < edit.end or len(edit.text.strip()) < 2:
        return False
    block = beside.segments[Side.SOURCE][0].block
    near = [*pair.lookup.holding([block]), *(pair.neighbour(beside, Side.SOURCE, step) for step in (-1, 1))]
    unwritten = {x.text for link in near if link and not link.segments[Side.TARGET] for x in link.segments[Side.SOURCE]}
    inserted = value_block(edit.text, block.language, block.syntax)
    return bool(unwritten) and all(sentence.text in unwritten for sentence in inserted.segments)


def _was_cut(link: Link) -> bool:
    return not link.segments[Side.TARGET] and bool(link.baseline.texts[Side.TARGET])


def _is_expecting(link: Link) -> bool:
    return link.expected is not None


def _moved(pen: Stretch, edit: Replacement, *, pushed: bool) -> Stretch | None:
    """An empty pen right where the edit is made stays in front of the new text, unless it is `pushed` on."""
    shift = len(edit.text) - (edit.end - edit.start)
    if edit.end <= pen[0] and (edit.start < pen[0] or pen[0] < pen[1] or pushed):
        return pen[0] + shift, pen[1] + shift
    return pen if pen[1] <= edit.start else None
