"""Which link the word at the cursor belongs to."""

import re

from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import pens
from cat_lsp.features.ghost_text import front_matter_fields
from cat_lsp.formats.blocks import Block
from cat_lsp.formats.inline.protected import protected_spans
from cat_lsp.formats.messages.entries import Message
from cat_lsp.text.sentences import is_finished, sentence_spans
from cat_lsp.text.words import gap_between, joined

_LINE_MARKERS = re.compile(r"[\s>|]*(?:(?:#+|[-*+]|\d+[.)])\s+)?")
_TITLE_MARKER = re.compile(r"\s*(?::::+ ?\w+[\[ ]|/// \w+ \| )")
_UNFINISHED_MARKUP = re.compile(r"(?:`[^`\s]*|\]\([^)\s]*|</?[A-Za-z][^<>\s]*|\{[^{}\s]*)\Z")


def writing_place(pair: Pair, side: Side, line_start: int, start: int, cursor: int) -> tuple[Link, str, str] | None:
    """Finds the link that the word belongs to, and its text on both sides of the word."""
    document = pair.documents[side]
    block = document.block_before(start)
    inside = block is not None and start <= document.end_of(block)
    if draft := front_matter_fields.draft_at(pair, side, cursor):
        value = front_matter_fields.value_at(pair, side, draft)
        if not (inside and block and block.kind.startswith("field") and block.segments):
            return _in_value(value, cursor - start, document.language) if value else None
    writing = pair.under_pen(cursor) if side is Side.TARGET else None
    if writing and not writing.segments[side]:
        return writing, "", ""
    held = pair.in_block(side, block) if block else []
    if block and start == cursor and _TITLE_MARKER.fullmatch(document.text, line_start, start) and block.is_opaque:
        title = _title_for(pair, side, block) if document.start_of(block) == line_start else None
        return (title, "", "") if title else None
    if not inside or not held:
        at_line_start = start == cursor and _LINE_MARKERS.fullmatch(document.text[line_start:start])
        earlier = (pair.in_block(side, document.blocks[at]) for at in range(document.index.get(block, -1), -1, -1))
        vacant = vacant_after(pair, side, next((found[-1][1] for found in earlier if found), None))
        return (vacant, "", "") if vacant and at_line_start and not (inside and block and block.is_opaque) else None
    assert block
    first, last = (offset - document.start_of(block) for offset in (start, cursor))
    if block.is_opaque or first < block.content[0][0] or block.raw[block.content[-1][1] : last].strip():
        return None
    first, last = block.text_offset(first), block.text_offset(last)
    spans = protected_spans(block.text, block.syntax)
    if any(span.start < last and first < span.end for span in spans):
        return None
    if _UNFINISHED_MARKUP.search(block.text, 0, last) and not any(span.end == first for span in spans):
        return None
    at = max(sum(segment.start <= first for segment, _ in held) - 1, 0)
    if writing:
        own = [i for i, (_, link) in enumerate(held) if link is writing]
        at = min(max(at, own[0]), own[-1]) if own else at
    segment, link = held[at]
    starts_sentence = first >= segment.end and is_finished(segment.text) and (link is writing or not link.over_copy)
    starts_sentence &= not isinstance(block, Message)
    ends_gap = document.text[start - 1 : start].isspace() or not gap_between(segment.text, "x")
    if start == cursor and starts_sentence and ends_gap:
        vacant = pens.awaited(pair, link, cursor) if link is writing else vacant_after(pair, side, link)
        if vacant and (not draft or vacant.kind == block.kind):
            return vacant, "", ""
    segments = link.segments[side]
    if not link.segments[side.other] and at and side is Side.TARGET:  # a second sentence for the same source
        link, segments = held[at - 1][1], held[at - 1][1].segments[side] + segments
    before, after = segments[: segments.index(segment)], segments[segments.index(segment) + 1 :]
    left = joined([*(s.text for s in before), block.text[segment.start : first]])
    return link, left, joined([block.text[last : segment.end], *(s.text for s in after)])


def _in_value(value: front_matter_fields.Value, typed: int, language: str) -> tuple[Link, str, str] | None:
    """For a value of front matter that the document's parser does not see yet. `typed` counts the word's letters."""
    before = value.before[: len(value.before) - typed]
    starts = [start for start, _ in sentence_spans(f"{before}X", language)]
    return (
        (value.links[len(starts) - 1], before[starts[-1] :], value.after) if len(starts) <= len(value.links) else None
    )


def _title_for(pair: Pair, side: Side, block: Block) -> Link | None:
    """The untranslated title of a container, where `block` is its first line without the title."""
    document = pair.documents[side]
    earlier = document.blocks[document.index[block] - 1] if document.index[block] else None
    held = pair.in_block(side, earlier) if earlier else []
    for later in pair.following(held[-1][1] if held else None):
        if any(segment.is_prose for segment in later.segments[side.other]):
            return later if later.kind == "title" and not later.segments[side] else None
    return None


def vacant_after(pair: Pair, side: Side, link: Link | None) -> Link | None:
    """Finds the next link that has no text on `side` yet, unless prose stands in between."""
    for later in pair.following(link):
        if any(segment.is_prose for segment in later.segments[side]):
            return None
        is_elsewhere = later.kind.startswith("field") and not (link and link.kind == later.kind)
        if not later.segments[side] and not is_elsewhere and any(x.is_prose for x in later.segments[side.other]):
            return later
    return None
