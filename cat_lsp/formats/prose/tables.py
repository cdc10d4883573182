"""Fills a table's cells, and adds and removes its columns."""

import re

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.document import Document
from cat_lsp.formats.prose.sentence_edits import BAR, UnsafeEdit
from cat_lsp.text.positions import Replacement

_RULE = re.compile(r"[\s>|:-]*-[\s|:-]*")
Row = list[tuple[int, int]]  # what lies between its bars


def filling(document: Document, neighbour: Block, like: Block, text: str) -> list[Replacement]:
    """Fills the cell in the row of `neighbour` that is in the column of `like`.

    A missing column is added to every row.
    """
    theirs, rows = _cells(like.raw, 0), _rows(document, neighbour)
    own = _cells(neighbour.raw, document.start_of(neighbour))
    column = next(i for i, (_, end) in enumerate(theirs) if like.content[0][0] < end)
    if column < len(own) == len(theirs) and not document.text[slice(*own[column])].strip():
        edits = [Replacement(*own[column], f" {text} ")]
    elif column <= len(own) < len(theirs) and all(len(row) == len(own) for row in rows):
        cells = [f" {text} " if row == own else "---" if i == 1 else "  " for i, row in enumerate(rows)]
        if re.match(r"\s", document.text[rows[1][0][0]]):
            cells[1] = " --- "
        edits = [_new_cell(document, row, column, cell) for row, cell in zip(rows, cells, strict=True)]
    else:
        raise UnsafeEdit
    return _checked(document, edits, come=[text])


def dropping(document: Document, cell: Block, like: Block) -> list[Replacement] | None:
    """Removes the column of which `cell` is all that is left, if the row `like` of the other side has fewer."""
    rows, start = _rows(document, cell), document.start_of(cell)
    own = _cells(cell.raw, start)
    column = next(i for i, (_, end) in enumerate(own) if start + cell.content[0][0] < end)
    if len(own) <= len(_cells(like.raw, 0)) or any(len(row) != len(own) for row in rows):
        return None
    if any(document.text[slice(*row[column])].strip() for i, row in enumerate(rows) if i != 1 and row != own):
        return None
    spans = [(row[column - 1][1], row[column][1]) if column else (row[0][0], row[1][0]) for row in rows]
    return _checked(document, [Replacement(*span, "") for span in spans], gone=cell)


def _new_cell(document: Document, row: Row, column: int, cell: str) -> Replacement:
    at = row[column - 1][1] if column else row[0][0]
    closed = document.text[at : at + 1] == "|" if column else document.text[at - 1 : at] == "|"
    if closed:
        return Replacement(at, at, "|" + cell if column else cell + "|")
    return Replacement(at, at, f" |{cell}|" if column else f"|{cell}| ")


def _cells(line: str, origin: int) -> Row:
    start, end = len(line) - len(line.lstrip(" \t>")), len(line.rstrip())
    bars = [match.start() for match in BAR.finditer(line)]
    edges = sorted({*bars, *([] if start in bars else [start - 1]), *([] if end - 1 in bars else [end])})
    return [(origin + a + 1, origin + b) for a, b in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


def _rows(document: Document, cell: Block) -> list[Row]:
    """Of its table. The second is the rule below the header."""
    lines = document.lines

    def line(number: int) -> str:
        return document.text[slice(*lines.span(number))] if 0 <= number < len(lines.starts) else ""

    rule = lines.number(document.start_of(cell)) + 1
    while rule > 0 and not (_RULE.fullmatch(line(rule)) and "|" in line(rule)):
        rule -= 1
    last = rule
    while BAR.search(line(last + 1)):
        last += 1
    if not rule:
        raise UnsafeEdit
    return [_cells(line(number), lines.starts[number]) for number in range(rule - 1, last + 1)]


def _checked(
    document: Document, edits: list[Replacement], *, come: list[str] | None = None, gone: Block | None = None
) -> list[Replacement]:
    after = document.with_edits(edits)
    old, new = ([(b.kind, b.text) for b in d.blocks if b.kind != "frame" and b is not gone] for d in (document, after))
    if sorted(old + [("cell", text) for text in come or ()]) != sorted(new):
        raise UnsafeEdit
    return edits
