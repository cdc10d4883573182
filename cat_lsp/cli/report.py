"""What `check` found, as text, JSON or GitHub annotations."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace

from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks import drift
from cat_lsp.checks.finding import Finding
from cat_lsp.cli.console import counted, printable

VERSION = 1
NO_SOURCE, _NO_HISTORY = "no-source", "no-history"


@dataclass(frozen=True)
class ReportRow:
    """Holds one finding of a report. Lines and columns count from 1."""

    code: str
    message: str
    line: int
    column: int
    source_line: int | None = None
    old_source: str | None = None
    new_source: str | None = None
    target: str | None = None


@dataclass(frozen=True)
class Report:
    """Holds what was found in one translation."""

    source: str | None  # None if it never had one
    target: str
    language: str  # with its variant, where the project has several
    has_baseline: bool = False
    findings: list[ReportRow] = field(default_factory=list)
    warnings: tuple[str, ...] = ()
    error: str | None = None
    faults: list[ReportRow] = field(default_factory=list)  # what the checks found, where that fails nothing
    minor: list[ReportRow] = field(default_factory=list)  # changes of the source that cannot alter its meaning
    unseen: str | None = None  # why it may have drift that nothing shows


def drift_rows(pair: Pair, source_name: str, *, strict: bool = False) -> list[ReportRow]:
    """Lists the target's drift, minor changes and broken syntax, and if `strict` all its marks."""
    found = drift.drift(pair, Side.TARGET, source_name)
    marks = [mark for mark in found if strict or mark.is_drift or mark.code == drift.MINOR]
    marks += drift.syntax(pair.documents[Side.TARGET])
    return [row_of(pair, mark) for mark in sorted(marks, key=lambda mark: mark.span)]


def row_of(pair: Pair, mark: Finding) -> ReportRow:
    """Converts a finding in the target to lines and columns."""
    source, target = pair.documents
    line, column = target.lines.position(mark.span[0], "utf-32")
    row = ReportRow(
        mark.code, mark.message, line + 1, column + 1, mark.related and source.lines.number(mark.related[0]) + 1
    )
    if mark.link is None:
        return row
    return replace(
        row, old_source=mark.link.baseline.texts[0], new_source=mark.link.texts[0], target=mark.link.texts[1]
    )


def as_text(reports: list[Report]) -> Iterator[str]:
    for report in reports:
        for row in (*report.findings, *report.faults, *report.minor):
            yield printable(f"{report.target}:{row.line}:{row.column}: {row.code}: {row.message}")
        if report.unseen:
            yield printable(f"{report.target}:1:1: {_NO_HISTORY}: {_unseen(report)}")
    yield from _summary(reports)


def as_json(reports: list[Report]) -> Iterator[str]:
    data = {"version": VERSION, "languages": _languages(reports), "pairs": [asdict(report) for report in reports]}
    yield json.dumps(data, ensure_ascii=False, indent=1)


def as_annotations(reports: list[Report]) -> Iterator[str]:
    def escaped(text: str, special: str = "%") -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in printable(text))

    for report in reports:
        file = escaped(report.target, "%:,")
        for level, rows in (("error", report.findings), ("warning", report.faults), ("notice", report.minor)):
            for row in rows:
                place = f"file={file},line={row.line},col={row.column}"
                yield f"::{level} {place},title={row.code}::{escaped(row.message)}"
        if report.unseen:
            yield f"::error file={file},title={_NO_HISTORY}::{escaped(_unseen(report))}"
        if report.error:
            yield f"::error file={file}::{escaped(report.error)}"
    for warning in dict.fromkeys(warning for report in reports for warning in report.warnings):
        yield f"::warning::{escaped(warning)}"
    yield from _summary(reports)


STYLES: dict[str, Callable[[list[Report]], Iterator[str]]] = {
    "text": as_text,
    "json": as_json,
    "github": as_annotations,
}


def _unseen(report: Report) -> str:
    return f"Drift may be hidden, because {report.unseen}."


def _languages(reports: list[Report]) -> dict[str, dict[str, int]]:
    sums = {}
    for language in sorted({report.language for report in reports}):
        own = [report for report in reports if report.language == language]
        sums[language] = {
            "pairs": sum(report.source is not None for report in own),
            "drifted": sum(bool(report.source and report.findings) for report in own),
            "findings": sum(len(report.findings) for report in own),
            "without_baseline": sum(map(_lacks_baseline, own)),
            "unreadable": sum(bool(report.error) for report in own),
        }
    return sums


def _lacks_baseline(report: Report) -> bool:
    return report.source is not None and not (report.has_baseline or report.findings or report.error)


def _summary(reports: list[Report]) -> Iterator[str]:
    for language, sums in _languages(reports).items():
        parts = [f"{sums['drifted']} of {counted(sums['pairs'], 'pair')} drifted", counted(sums["findings"], "finding")]
        own = [report for report in reports if report.language == language]
        if faults := sum(len(report.faults) for report in own if report.source):
            parts.append(counted(faults, "fault"))
        if minor := sum(len(report.minor) for report in own):
            parts.append(counted(minor, "minor change"))
        if sourceless := sum(report.source is None for report in own):
            parts.append(f"{sourceless} without source")
        parts += [f"{sums[key]} {key.replace('_', ' ')}" for key in ("without_baseline", "unreadable") if sums[key]]
        yield f"{language}: {', '.join(parts)}"
