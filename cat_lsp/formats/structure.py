"""Adds and removes whole blocks, so that the lists, tables and front matter around them stay whole."""

import re

from cat_lsp.formats import front_matter
from cat_lsp.formats.blocks import Block
from cat_lsp.formats.document import Document
from cat_lsp.formats.writing import BAR, UnsafeEdit
from cat_lsp.text.positions import LINE_END, Replacement, replaced

_MARKER = re.compile(r"([ \t>]*)(?:[-*+•]|(\d+)[.)])(?=[ \t])")
_BLANK_LINES = r"(?:[ \t>]*(?:\r\n|\r|\n))*"


def inserting(document: Document, after: Block | None, original: Document, like: Block, text: str) -> list[Replacement]:
    """A block with the markers of `like`, spaced as that is in `original`. A cell brings its row, as a copy."""
    if like.kind.startswith("field"):
        return _inserting_field(document, after, original, like, text)
    row = _row(original, like)
    raw = like.raw if like.is_opaque else like.lead + text + like.trail
    if len(row) > 1 and row[-1].kind == "frame":
        raw += "\n" + row[-1].raw
    first, last = original.index[row[0]], original.index[row[-1]]
    before, behind = _separator(original, first), _separator(original, last + 1)
    if after is None or document.start_of(after) < document.body:
        after = document.block_before(document.body - 1) if document.body else None
    after = _row(document, after)[-1] if after else None
    later = document.blocks[document.index[after] + 1 if after else 0 :]
    renumbering: list[Replacement] = []
    if like.kind == "item":
        raw, renumbering = _as_item(raw, document, len(document.blocks) - len(later), _counts(original, like))
    if later and (after is None or (like.kind == later[0].kind == "item" != after.kind and "\n\n" not in behind)):
        at, new = document.start_of(later[0]), raw + behind
    elif after is None:
        at, new = len(document.text), raw + "\n"
    else:
        same_place = first and (original.blocks[first - 1].kind == after.kind or like.kind in ("cell", "item"))
        at, new = document.end_of(after), (before if same_place or before.count("\n") > 1 else "\n\n") + raw
    for ending in ("", "\n"):
        edits = [Replacement(at, at, LINE_END.sub(document.line_end, new + ending)), *renumbering]
        added = _added(document, document.edited(replaced(document.text, edits)))
        if added and [kind for kind, _ in added] == [block.kind for block in row]:
            return edits
    raise UnsafeEdit


def filling_cell(document: Document, neighbour: Block, like: Block, text: str) -> list[Replacement]:
    """The empty cell in the row of `neighbour` that is in the column of `like`."""
    bars = [match.end() for match in BAR.finditer(neighbour.raw)]
    column = len(BAR.findall(like.lead))
    fits = len(bars) == len(BAR.findall(like.raw)) and 0 < column < len(bars)
    if not fits or neighbour.raw[bars[column - 1] : bars[column] - 1].strip():
        raise UnsafeEdit
    start = document.start_of(neighbour)
    return [Replacement(start + bars[column - 1], start + bars[column] - 1, f" {text} ")]


def removing(document: Document, block: Block) -> list[Replacement]:
    """With its lines: a cell takes its row along."""
    row = _row(document, block)
    later = document.blocks[document.index[row[-1]] + 1 :]
    marker = _MARKER.match(block.lead) if block.kind == "item" else None
    has_children = marker and later and _indent(later[0].raw) > len(marker[1])
    if has_children or (block.kind.startswith("field") and _is_nested(block)):
        raise UnsafeEdit
    start, end = document.start_of(block), document.end_of(row[-1])
    above = re.search(_BLANK_LINES + r"\Z", document.text[max(start - 200, 0) : start])
    below = re.compile(_BLANK_LINES).match(document.text, end)
    assert above and below
    if document.index[row[0]] and (below.end() == len(document.text) or len(above[0]) <= len(below[0])):
        start -= len(above[0].lstrip(" \t>"))
    else:
        end = below.end()
    edits = [Replacement(start, end, "")]
    if marker and marker[2]:
        edits += _renumbered(document, _siblings(later, marker[1]), int(marker[2]) + 1, -1)
    if _added(document.edited(replaced(document.text, edits)), document) is None:
        raise UnsafeEdit
    return edits


def _inserting_field(
    document: Document, after: Block | None, original: Document, like: Block, text: str
) -> list[Replacement]:
    key = re.compile(rf"(?m)^{re.escape(like.kind.partition(':')[2])}\s*[:=]")
    fence = original.blocks[0].raw
    other_syntax = document.body and document.blocks[0].raw.strip() != fence.strip()
    if _is_nested(like) or other_syntax or key.search(document.text, 0, document.body):
        raise UnsafeEdit
    quote = '"' * front_matter.needs_quotes(text, like.lead)
    raw = like.lead + quote + front_matter.escaped(text, quote) + quote + like.trail
    if not document.body:
        at, new = int(document.text.startswith("\ufeff")), f"{fence}\n{raw}\n{fence}\n\n"
    else:
        follows = after and after.kind.startswith("field") and not _is_nested(after)
        at, new = document.end_of(after if after and follows else document.blocks[0]), "\n" + raw
    return [Replacement(at, at, LINE_END.sub(document.line_end, new))]


def _as_item(raw: str, document: Document, index: int, counts: bool) -> tuple[str, list[Replacement]]:
    """An item for the place `index`, with the bullet or number of the list there, and the new numbers after it."""
    if not (marker := _MARKER.match(raw)):
        return raw, []
    earlier, later = (_siblings(part, marker[1]) for part in (document.blocks[:index][::-1], document.blocks[index:]))
    theirs = _MARKER.match((earlier or later)[0].lead) if earlier or later else None
    if not theirs or bool(theirs[2]) != bool(marker[2]):
        return raw, []
    number = str(int(theirs[2]) + bool(earlier and counts)) if theirs[2] else ""
    renumbering = _renumbered(document, later, int(number), 1) if number and counts else []
    return marker[1] + number + theirs[0][-1] + raw[marker.end() :], renumbering


def _counts(document: Document, item: Block) -> bool:
    """False in a list that gives every item the same number."""
    index, indent = document.index[item], item.raw[: _indent(item.raw)]
    parts = document.blocks[:index][::-1], document.blocks[index + 1 :]
    beside = _numbers([other for part in parts for other in _siblings(part, indent)[:1]])
    return not beside or set(beside) != set(_numbers([item]))


def _is_nested(field: Block) -> bool:
    return field.raw[0] in " \t-"


def _row(document: Document, block: Block) -> tuple[Block, ...]:
    """The block, or the cells of its row; a table's header comes with the rule below it."""
    start, index = document.start_of(block), document.index[block]
    first = document.starts.index(start)
    last = first + document.starts.count(start)
    is_header = block.kind == "cell" and last < len(document.blocks) and document.blocks[last].kind == "frame"
    return document.blocks[first : last + is_header] if block.kind == "cell" else document.blocks[index : index + 1]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t>"))


def _siblings(blocks: tuple[Block, ...], indent: str) -> list[Block]:
    """The items of one list among `blocks`, up to the first block outside it."""
    found = []
    for block in blocks:
        marker = _MARKER.match(block.lead) if block.kind == "item" else None
        if marker and marker[1] == indent:
            found.append(block)
        elif _indent(block.raw) <= len(indent):
            break
    return found


def _numbers(items: list[Block]) -> list[int]:
    return [int(marker[2] or -1) for item in items if (marker := _MARKER.match(item.lead))]


def _renumbered(document: Document, items: list[Block], first: int, by: int) -> list[Replacement]:
    """Only items that count on from `first`."""
    edits = []
    for expected, (item, number) in enumerate(zip(items, _numbers(items), strict=True), first):
        if number != expected:
            break
        start = document.start_of(item) + _indent(item.raw)
        edits.append(Replacement(start, start + len(str(number)), str(number + by)))
    return edits


def _separator(document: Document, index: int) -> str:
    """What stands before a block, if only white space and quote markers do."""
    if not 0 < index < len(document.blocks):
        return "\n\n"
    between = LINE_END.sub("\n", document.text[document.end_of(document.blocks[index - 1]) : document.starts[index]])
    return between if re.fullmatch(r"[\s>]+", between) else "\n\n"


def _added(smaller: Document, larger: Document) -> list[tuple[str, str]] | None:
    """The one run of blocks that `larger` has more, or None where anything else differs."""
    old, new = ([(block.kind, block.text) for block in document.blocks] for document in (smaller, larger))
    head = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
    extra = len(new) - len(old)
    return new[head : head + extra] if extra > 0 and old[head:] == new[head + extra :] else None
