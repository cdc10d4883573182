"""Turns a change to sentences into changes to their file. Each is parsed again before it is offered."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from cat_lsp.formats.blocks import Block, Segment
from cat_lsp.formats.document import Document
from cat_lsp.formats.inline import line_breaks
from cat_lsp.formats.prose import front_matter
from cat_lsp.formats.prose.line_wrap import continuation, wrapped
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import gap_between, hunks, joined, trimmed, word_hunks
from cat_text.letters import UNIT

BAR = re.compile(r"(?<!\\)\|")


class UnsafeEdit(Exception):
    """Says that an edit was not made, because the file would not read as it should afterwards."""

    def __init__(self, reason: str = "This edit would change the structure of the document") -> None:
        super().__init__(f"{reason}, so it is left to you.")


def escaped(text: str, block: Block) -> str:
    """Gives `text` as it must stand in the block."""
    if block.kind == "cell":
        return BAR.sub(r"\\|", text)
    return front_matter.escaped(text, block.lead) if block.kind.startswith("field") else text


def rewriting(document: Document, segments: Sequence[Segment], text: str) -> list[Replacement]:
    """Replaces only the words that differ, and keeps the line breaks among them. A `text` of lines brings its own."""
    blocks = list(dict.fromkeys(segment.block for segment in segments))
    expected = blocks[0].text[: segments[0].start] + line_breaks.unbroken(text) + blocks[-1].text[segments[-1].end :]
    if "\n" in text and len(blocks) == 1:
        edits = _relaid(document, segments, text)
    else:
        edits = _reworded(document, segments, line_breaks.unbroken(text))
    return checked(document, edits + _quotes(document, blocks[0], expected), blocks, expected, len(blocks))


def _relaid(document: Document, segments: Sequence[Segment], text: str) -> list[Replacement]:
    (start, _), (_, end) = document.span(segments[0]), document.span(segments[-1])
    new = _indented(document, segments[0].block, text)
    changes = word_hunks(document.text[start:end], new)
    return [Replacement(start + hunk.start, start + hunk.end, new[hunk.new_start : hunk.new_end]) for hunk in changes]


def _indented(document: Document, block: Block, text: str) -> str:
    """Lines as they must stand in the block. A message's are its own."""
    return text if block.kind == "message" else text.replace("\n", document.line_end + continuation(block))


def _reworded(document: Document, segments: Sequence[Segment], text: str) -> list[Replacement]:
    old = joined(segment.text for segment in segments)
    places = _places(document, segments)
    edits = []
    spans = [m.span() for m in UNIT.finditer(old)], [m.span() for m in UNIT.finditer(text)]
    for hunk in hunks(old, text, spans):
        start = places[hunk.start][0] if hunk.start < hunk.end or not hunk.start else places[hunk.start - 1][1]
        end = places[hunk.end - 1][1] if hunk.start < hunk.end else start
        inner = places[hunk.start : hunk.end]
        gaps = [(i, document.text[a:b]) for i, (a, b) in enumerate(inner) if old[hunk.start + i] == " "]
        gaps += [(i + 1, document.text[a[1] : b[0]]) for i, (a, b) in enumerate(pairwise(inner)) if a[1] < b[0]]
        new = with_gaps(text[hunk.new_start : hunk.new_end], sorted(gaps), len(inner))
        edits.append(_narrowed(document.text, Replacement(start, end, new)))
    return edits


def inserting(document: Document, beside: Segment, text: str, *, after: bool, line_break: str) -> list[Replacement]:
    """Inserts a sentence before or after another, in its block, with a `line_break` between them if one is given."""
    block = beside.block
    gap = gap_between(beside.text, text) if after else gap_between(text, beside.text)
    if line_break and block.kind in ("paragraph", "item"):
        gap = line_break
    start, end = document.span(beside)
    at, offset = (end, beside.end) if after else (start, beside.start)
    expected = block.text[:offset] + line_breaks.unbroken(text) + block.text[offset:]
    edit = Replacement(at, at, _indented(document, block, gap + text if after else text + gap))
    if "\n" not in text and gap != line_breaks.SPACES:
        edit = _wrapped(document, block, edit)
    return checked(document, [edit, *_quotes(document, block, expected)], [block], expected, 1)


def removing(document: Document, segments: Sequence[Segment]) -> list[Replacement]:
    """Removes sentences of one block, with the space before them."""
    block = segments[0].block
    if segments[-1].block is not block:
        raise UnsafeEdit
    (start, _), (_, end) = document.span(segments[0]), document.span(segments[-1])
    before, after = block.text[: segments[0].start].rstrip(), block.text[segments[-1].end :].lstrip()
    if before:
        start = document.start_of(block) + block.raw_offset(len(before), end=True)
    elif after:
        end = document.start_of(block) + block.raw_offset(len(block.text) - len(after))
    return checked(document, [Replacement(start, end, "")], [block], before + after, bool(before or after))


def _wrapped(document: Document, block: Block, edit: Replacement) -> Replacement:
    """An insertion, with line breaks in it and at its two ends. The words that were on the line are not broken."""
    start, end = document.lines.span(document.lines.number(edit.start))
    head, tail = document.text[start : edit.start], document.text[edit.start : end]
    spaced = 1 if tail.startswith(" ") else 0
    before, after = "x" * len(head), tail[: spaced + 8] + "x" * len(tail[spaced + 8 :])
    after = after[:1] + after[1:].replace(" ", "x")
    *earlier, last = edit.text.split(document.line_end)
    if earlier and not last.strip(" \t>"):  # it has a line of its own, before another
        return replace(edit, text=wrapped(document, block, earlier[0], len(head)) + document.line_end + last)
    if earlier:
        lead = continuation(block)
        return replace(edit, text=document.line_end + lead + wrapped(document, block, last[len(lead) :], len(lead)))
    line = wrapped(document, block, before + edit.text + after, 0)
    return Replacement(edit.start, edit.end + spaced, line[len(before) : len(line) - len(after) + spaced])


def _places(document: Document, segments: Sequence[Segment]) -> list[tuple[int, int]]:
    """Where each character of the segments' joined text stands. A space reaches from one word to the next."""
    places: list[tuple[int, int]] = []
    for i, segment in enumerate(segments):
        block, origin = segment.block, document.start_of(segment.block)
        if i and gap_between(segments[i - 1].text, segment.text):
            places.append((places[-1][1], document.span(segment)[0]))
        for at in range(segment.start, segment.end):
            start = origin + block.raw_offset(at)
            places.append((start, origin + block.raw_offset(at + 1) if block.text[at] == " " else start + 1))
    return places


def with_gaps(text: str, gaps: list[tuple[int, str]], old_length: int) -> str:
    """Puts each line break of the old words at the nearest space of the new ones."""
    characters = list(text)
    for at, gap in gaps:
        spaces = [i for i, character in enumerate(characters) if character == " "]
        if gap != " " and spaces:
            characters[min(spaces, key=lambda i: abs(i - at * len(text) / max(old_length - 1, 1)))] = gap
        elif gap != " " and not text.isascii() and not gap_between(text, "x"):
            characters.insert(min(at, len(characters)), gap)
    return "".join(characters)


def _narrowed(text: str, edit: Replacement) -> Replacement:
    old = text[edit.start : edit.end]
    hunk = trimmed(old, edit.text, hunks(old, edit.text, ([], []))[0]) if old != edit.text else None
    if hunk is None:
        return Replacement(edit.start, edit.start, "")
    return Replacement(edit.start + hunk.start, edit.start + hunk.end, edit.text[hunk.new_start : hunk.new_end])


def _quotes(document: Document, block: Block, value: str) -> list[Replacement]:
    if not block.kind.startswith("field") or not front_matter.needs_quotes(value, block.lead):
        return []
    quote = next((quote for quote in "'\"" if quote not in value and "\\" not in value), None)
    if quote is None:
        raise UnsafeEdit
    start, end = (document.start_of(block) + at for at in (block.content[0][0], block.content[-1][1]))
    return [Replacement(start - 1, start, document.text[start - 1] + quote), Replacement(end, end, quote)]


def checked(
    document: Document, edits: list[Replacement], blocks: list[Block], expected: str, count: int, kind: str = ""
) -> list[Replacement]:
    """Gives the edits, if they turn `blocks` into `count` blocks that read `expected` and change no others."""
    after = document.with_edits(edits).blocks
    first = document.index[blocks[0]]
    old = [(block.kind, block.text) for block in document.blocks]
    new = [(block.kind, block.text) for block in after]
    text = "".join(text for _, text in new[first : first + count])
    kinds = [found for found, _ in new[first : first + count]] == [kind or block.kind for block in blocks[:count]]
    others = old[:first] + old[first + len(blocks) :] == new[:first] + new[first + count :]
    if not (kinds and others and text.replace(" ", "") == expected.replace(" ", "")):
        raise UnsafeEdit
    return [edit for edit in edits if edit.text or edit.start < edit.end]
