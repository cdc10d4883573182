"""Glossaries in CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from cat_lsp.formats.messages.entries import SyntaxProblem
from cat_lsp.memory.terms.glossary import Rule, Term
from cat_lsp.text.inflection import folded
from cat_lsp.text.languages import language_of
from cat_lsp.text.locales import serving, serving_source
from cat_lsp.text.positions import LINE_END, Lines, Replacement
from cat_models.tasks import Direction
from cat_text.languages.registry import LANGUAGES, pooled

_FORBIDDEN = pooled(lambda language: language.glossary.forbidden)
_KEEP = pooled(lambda language: language.glossary.keep)
_HEADINGS = {
    "source": pooled(lambda language: language.glossary.source),
    "target": pooled(lambda language: language.glossary.target),
    "status": pooled(lambda language: language.glossary.status),
    "note": pooled(lambda language: language.glossary.note),
    "forbidden": f"{_FORBIDDEN}(?: terms?| translations?)?",
    "keep": _KEEP,
}
_LANGUAGES = {name: code for language in LANGUAGES for name, code in language.glossary.languages.items()}
# As in the heading "Portuguese (Brazil)".
_VARIANTS = {name: subtag for language in LANGUAGES for name, subtag in language.glossary.variants.items()}
# What a spreadsheet would run as a formula, or we would skip as a comment. An apostrophe before it keeps it text.
_NEEDS_APOSTROPHE = re.compile("'*(?:[-=+@＝＋－＠]|# )")
# Where a spreadsheet that splits at another delimiter would see a formula begin.
_INNER_FORMULA = re.compile(r"[,;|] *[-=+@]")
_YES = "x|1|✓|" + pooled(lambda language: language.glossary.yes)
_NO = "|0|" + pooled(lambda language: language.glossary.no)
_UNNAMED = {"source": 0, "target": 1, "status": 2, "note": 2}
Row = tuple[int, list[str]]  # with its line


@dataclass(frozen=True)
class _Sheet:
    delimiter: str
    columns: dict[str, int]
    rows: list[Row]  # below the header
    broken: list[int]  # lines


def terms(
    text: str, direction: Direction, delimiter: str, rivals: Collection[str] = ()
) -> Iterator[Term | SyntaxProblem]:
    """Reads the terms between two locales. `delimiter` is the one that the file's name suggests."""
    sheet, lines = _sheet(text, direction, delimiter, rivals), Lines(text)
    for line in sheet.broken:
        yield SyntaxProblem(*lines.span(line), 'A quote is not closed, or is not doubled ("") within its cell.')
    if "source" not in sheet.columns:
        return
    if sheet.rows and all(len(row) < 2 for _, row in sheet.rows):
        yield SyntaxProblem(*lines.span(sheet.rows[0][0]), "Expected a term and its translation in two columns.")
    for _, row in sheet.rows:
        cells = dict.fromkeys(_HEADINGS, "") | {name: row[at] for name, at in sheet.columns.items() if at < len(row)}
        source, target, note = cells["source"], cells["target"], cells["note"]
        flags = re.split(" ?[,;] ?", _plain(cells["status"]))
        forbidden = _is(_YES, cells["forbidden"]) or any(_is(_FORBIDDEN, flag) for flag in flags)
        keep = _is(_YES, cells["keep"]) or any(_is(_KEEP, flag) for flag in flags)
        if sheet.columns is _UNNAMED and (forbidden or keep):
            note = "".join(row[3:4])
        if keep and source:
            yield Term(source, source, Rule.KEEP, note)
        elif target and (source or forbidden) and "target" in sheet.columns:
            yield Term(source, target, Rule.FORBIDDEN if forbidden else Rule.USE, note)
        if not _is(f"{_YES}|{_NO}", cells["forbidden"]) and "target" in sheet.columns:
            words = filter(None, re.split(" ?[,;|，；] ?", cells["forbidden"]))
            yield from (Term(source, word, Rule.FORBIDDEN) for word in words)


def adding(
    text: str, term: Term, direction: Direction, delimiter: str, rivals: Collection[str] = ()
) -> Replacement | None:
    """Makes the edit that adds a row at the end, in the file's columns.

    Gives None if the file has no column for something that the term says.
    """
    rows = [] if text.strip("\ufeff \r\n") else [[direction.source, direction.target, "status", "note"]]
    sheet = _sheet(delimiter.join(rows[0]) if rows else text, direction, delimiter, rivals)
    cells = {"source": term.source, "target": term.target, "note": term.note}
    if term.rule is not Rule.USE:
        cells |= {"status": term.rule.value} if "status" in sheet.columns else {term.rule.name.lower(): "yes"}
    columns = sheet.columns | {"note": 3} if sheet.columns is _UNNAMED and "status" in cells else sheet.columns
    if any(value and name not in columns for name, value in cells.items()):
        return None
    placed = {columns[name]: _as_text(value) for name, value in cells.items() if value}
    width = max(max(placed) + 1, *(len(row) for row in rows or [row for _, row in sheet.rows[-1:]] or [[]]))
    rows.append([placed.get(at, "") for at in range(width)])
    line_end = found[0] if (found := LINE_END.search(text)) else "\n"
    written = io.StringIO(newline="")
    is_quoted = any(map(_INNER_FORMULA.search, placed.values()))
    csv.writer(
        written,
        delimiter=sheet.delimiter,
        lineterminator=line_end,
        quoting=csv.QUOTE_ALL if is_quoted else csv.QUOTE_MINIMAL,
    ).writerows(rows)
    is_unended = text.strip("\ufeff") and text[-1] not in "\r\n"
    return Replacement(len(text), len(text), (line_end if is_unended else "") + written.getvalue())


def _as_text(cell: str) -> str:
    return f"'{cell}" if _NEEDS_APOSTROPHE.match(cell) else cell


def _as_meant(cell: str) -> str:
    return cell.removeprefix("'") if _NEEDS_APOSTROPHE.match(cell) else cell


def _sheet(text: str, direction: Direction, suggested: str, rivals: Collection[str]) -> _Sheet:
    def merit(delimiter: str) -> tuple[bool, int]:
        rows = [row for _, row in islice(_rows(text, delimiter, []), 50)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return any(_columns(row, direction, rivals) for row in rows[:20]), max(widths.values(), default=0)

    stated = re.match(r'\ufeff?"?sep=([^"\r\n ])', text)
    tabbed = suggested == "\t" and "\t" in text
    delimiter = stated[1] if stated else "\t" if tabbed else max((suggested, *"\t;,|"), key=merit)
    broken: list[int] = []
    rows = [row for row in _rows(text, delimiter, broken) if row[0] or not stated]
    for at, (_, row) in enumerate(rows[:20]):
        columns = _columns(row, direction, rivals)
        leads = all(sum(map(bool, earlier)) < 2 for _, earlier in rows[:at])
        if columns and (leads or {"source", "target"} <= columns.keys()):
            return _Sheet(delimiter, columns, [other for other in rows[at:] if other[1] != row], broken)
    return _Sheet(delimiter, _UNNAMED, rows, broken)


def _rows(text: str, delimiter: str, broken: list[int]) -> Iterator[Row]:
    """Without empty rows and comments."""
    file = io.StringIO(text.removeprefix("\ufeff"), newline="")
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num
        try:
            row = [" ".join(cell.split()) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            broken.append(line)
            continue
        if any(row) and not row[0].startswith("# "):
            yield line, list(map(_as_meant, row))


def _columns(row: list[str], direction: Direction, rivals: Collection[str]) -> dict[str, int]:
    """Empty if the row is no header. One that names other languages lacks the source or the target."""
    columns: dict[str, int] = {}
    languages: list[tuple[str, int]] = []
    for at, cell in enumerate(row):
        name = _plain(cell)
        if tag := _tag(cell):
            languages.append((tag, at))
        elif heading := next((h for h, pattern in _HEADINGS.items() if _is(pattern, name.partition(" (")[0])), None):
            columns.setdefault(heading, at)
    named = len(languages) + len(columns.keys() & {"source", "target"})
    places = dict(reversed(languages))
    targets = serving([tag for tag, _ in languages], direction.target, rivals, shared=True)
    sources = serving_source([tag for tag, _ in languages], direction.source, targets)
    for side, tags in (("source", sources), ("target", targets)):
        if tags:
            columns[side] = places[tags[0]]
    return columns if named >= 2 and columns.keys() & {"source", "target"} else {}


def _tag(heading: str) -> str | None:
    """For `pt_BR`, `German`, `Target (pt-BR)` or `Portuguese (Brazil)`."""
    name, _, remark = (part.strip() for part in heading.removesuffix(")").partition("("))
    words = [name, _plain(name)]
    if remark:
        words += re.findall(r"\w+", _plain(heading))[:3]
    tag = next((_LANGUAGES.get(word, word) for word in words if word in _LANGUAGES or language_of(word)), None)
    if not tag:
        return None
    if language_of(remark) == language_of(tag):
        return remark
    variant = f"{tag}-{_VARIANTS.get(_plain(remark), remark)}"
    return variant if language_of(variant) else tag


def _plain(cell: str) -> str:
    return " ".join(re.sub("[-_]", " ", folded(cell)).split())


def _is(pattern: str, cell: str) -> bool:
    return bool(re.fullmatch(pattern, _plain(cell)))
