"""Adds, removes and moves whole blocks, so that the lists, tables and front matter around them stay whole."""

import re

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.document import Document
from cat_lsp.formats.prose import front_matter
from cat_lsp.formats.prose.line_wrap import wrapped
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit, checked
from cat_lsp.text.positions import LINE_END, Replacement, difference, replaced

_MARKER = re.compile(r"([ \t>]*)(?:[-*+•]|(\d+)[.)])(?=[ \t])")
_BLANK_LINES = r"(?:[ \t>]*(?:\r\n|\r|\n))*"


def inserting(document: Document, after: Block | None, original: Document, like: Block, text: str) -> list[Replacement]:
    """Inserts a block with the markers of `like`, spaced as that is in `original`. A cell brings its row, as a copy.

    The `text` of a block that is not prose is its whole lines.
    """
    is_first = not document.body and (like.kind.startswith("field") or not document.text.strip())
    if is_first and (fields := missing_fields(document, original)):
        begun = document.with_edits([fields[1]])
        return [difference(document.text, replaced(begun.text, inserting(begun, None, original, like, text)))]
    if like.kind.startswith("field"):
        return _inserting_field(document, after, original, like, text)
    cells = row(original, like)
    raw = text if like.is_opaque else like.lead + wrapped(document, like, text, len(like.lead)) + like.trail
    if len(cells) > 1 and cells[-1].kind == "frame":
        raw += "\n" + cells[-1].raw
    first, last = original.index[cells[0]], original.index[cells[-1]]
    before, behind = _separator(original, first), _separator(original, last + 1)
    if after is None or document.start_of(after) < document.body:
        after = document.block_before(document.body - 1) if document.body else None
    after = row(document, after)[-1] if after else None
    later = document.blocks[document.index[after] + 1 if after else 0 :]
    renumbering: list[Replacement] = []
    if like.kind == "item":
        raw, renumbering = _as_item(raw, document, len(document.blocks) - len(later), _counts(original, like))
    if later and (after is None or (like.kind == later[0].kind == "item" != after.kind and "\n\n" not in behind)):
        at, new = document.start_of(later[0]), raw + behind
    elif after is None:
        # Neovim reports an empty file as one line end.
        at, new = (0, raw) if document.text in ("\n", "\r\n") else (len(document.text), raw + "\n")
    else:
        same_place = first and (original.blocks[first - 1].kind == after.kind or like.kind in ("cell", "item"))
        at, new = document.end_of(after), (before if same_place or before.count("\n") > 1 else "\n\n") + raw
    for ending in ("", "\n"):
        edits = [Replacement(at, at, LINE_END.sub(document.line_end, new + ending)), *renumbering]
        added = _added(document, document.with_edits(edits))
        if added and [kind for kind, _ in added] == [block.kind for block in cells]:
            return edits
    raise UnsafeEdit


def missing_fields(document: Document, original: Document) -> tuple[list[str], Replacement] | None:
    """Gives the keys of the fields that are not for readers and that `document` lacks, and the edit that adds them."""
    theirs, own = (LINE_END.sub("\n", x.text[: x.body].removeprefix("\ufeff")) for x in (original, document))
    at = int(document.text.startswith("\ufeff"))
    if not theirs or (not own and document.text.startswith(theirs[:3], at)):  # its own is half typed
        return None
    keys, new = front_matter.carried(theirs, own, document.language)
    if not own and document.text[at:] not in ("\n", "\r\n"):
        new += "\n\n" if document.text[at:] else "\n"
    edit = difference(document.text[: document.body or at], document.text[:at] + new.replace("\n", document.line_end))
    return (keys, edit) if keys else None


def moving(document: Document, first: Block, last: Block, after: Block | None) -> list[Replacement]:
    """Makes the blocks from `first` to `last` change places with those between them and `after`.

    Lists keep their count.
    """
    start, end = document.index[first], document.index[last] + 1
    head = sum(at < document.body for at in document.starts)
    to = max(document.index[row(document, after)[-1]] + 1 if after else 0, head)
    a, b, c = (to, start, end) if to < start else (start, end, to)
    blocks, starts = document.blocks, document.starts
    splits_row = any(0 < i < len(blocks) and starts[i - 1] == starts[i] for i in (a, b, c))
    if not head <= a < b < c or splits_row:
        raise UnsafeEdit
    order = (*blocks[b:c], *blocks[a:b])
    indent = first.raw[: _indent(first.raw)]
    items, renumbering = _siblings(blocks[a:c], indent), []
    if items and {*items} == {*_siblings(order, indent)} and min(_numbers(items)) >= 0:
        for item, number in zip(_siblings(order, indent), _numbers(items), strict=True):
            at = document.start_of(item) + len(indent)
            renumbering.append(Replacement(at, at + len(str(_numbers([item])[0])), str(number)))

    def part(i: int, j: int) -> str:
        at, until = starts[i], document.end_of(blocks[j - 1])
        inner = [Replacement(r.start - at, r.end - at, r.text) for r in renumbering if at <= r.start < until]
        return replaced(document.text[at:until], inner)

    expected = [(block.kind, block.text) for block in (*blocks[:a], *order, *blocks[c:])]
    between, blank = document.text[document.end_of(blocks[b - 1]) : starts[b]], document.line_end
    for gap, lead, trail in ((between, "", ""), (2 * blank, "", ""), (2 * blank, blank, ""), (2 * blank, "", blank)):
        edit = Replacement(starts[a], document.end_of(blocks[c - 1]), lead + part(b, c) + gap + part(a, b) + trail)
        if [(x.kind, x.text) for x in document.with_edits([edit]).blocks] == expected:
            return [edit]
    raise UnsafeEdit


def quoting(document: Document, block: Block, original: Document, like: Block) -> list[Replacement]:
    """Puts the block in as many quotes as `like`, and in one quote with its neighbours where that is in `original`."""
    edits = []
    start, index = document.start_of(block), document.index[block]
    for line in re.finditer(r"(?m)^([ \t]*)(?:> ?)+|^", block.raw):
        marks = (line[1] or "") + "> " * like.quotes if like.quotes else ""
        edits.append(Replacement(start + line.start(), start + line.end(), marks))
    for step in (0, 1):
        if 0 < index + step < len(document.blocks):
            at, until = document.end_of(document.blocks[index + step - 1]), document.starts[index + step]
            beside = document.blocks[index + 2 * step - 1].raw.lstrip().startswith(">")
            joins = beside and ">" in _separator(original, original.index[like] + step)
            blanks = re.compile(r"(?<=\n)[ \t>]*(?=\r?\n)").finditer(document.text, at, until)
            edits += [Replacement(*blank.span(), ">" if joins else "") for blank in blanks]
    return checked(document, edits, [block], block.text, 1)


def reshaping(document: Document, heading: Block, level: int, anchor: str) -> list[Replacement]:
    """Gives a heading another level or another anchor."""
    start, text_end = document.start_of(heading), document.start_of(heading) + heading.content[-1][1]
    kind, marks = f"heading{level}", re.search(r"#+", heading.lead)
    edits = []
    if marks and kind != heading.kind:
        edits.append(Replacement(start + marks.start(), start + marks.end(), "#" * level))
    if anchor != heading.anchor:
        edits.append(Replacement(text_end, document.end_of(heading), f" {anchor}".rstrip()))
    if not marks:  # it is underlined
        line = f"{heading.lead}{'#' * level} {heading.text} {anchor}".rstrip()
        edits = [Replacement(start, document.end_of(heading), line)]
    return checked(document, edits, [heading], heading.text, 1, kind)


def removing(document: Document, block: Block) -> list[Replacement]:
    """Removes a block with its lines. A cell takes its row along."""
    cells = row(document, block)
    later = document.blocks[document.index[cells[-1]] + 1 :]
    marker = _MARKER.match(block.lead) if block.kind == "item" else None
    has_children = marker and later and _indent(later[0].raw) > len(marker[1])
    if has_children or (block.kind.startswith("field") and _is_nested(block)):
        raise UnsafeEdit
    start, end = document.start_of(block), document.end_of(cells[-1])
    above = re.search(_BLANK_LINES + r"\Z", document.text[max(start - 200, 0) : start])
    below = re.compile(_BLANK_LINES).match(document.text, end)
    assert above and below
    # The shorter gap goes with it, or at the edge of a quote the one that is inside.
    takes_above = (-above[0].count(">"), len(above[0])) <= (-below[0].count(">"), len(below[0]))
    if document.index[cells[0]] and (below.end() == len(document.text) or takes_above):
        start -= len(above[0].lstrip(" \t>"))
    else:
        end = below.end()
    edits = [Replacement(start, end, "")]
    if marker and marker[2]:
        edits += _renumbered(document, _siblings(later, marker[1]), int(marker[2]) + 1, -1)
    if _added(document.with_edits(edits), document) is None:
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
    quote = '"' if front_matter.needs_quotes(text, like.lead) else ""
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


def row(document: Document, block: Block) -> tuple[Block, ...]:
    """Gives the block, or the cells of its row; a table's header comes with the rule below it."""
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
