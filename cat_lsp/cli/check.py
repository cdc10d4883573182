"""`cat-lsp check`: lists drift. It loads no model and writes nothing."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from cat_lsp.assist import checks, findings
from cat_lsp.assist.findings import Finding
from cat_lsp.bitext import recovery
from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.cli import pairs
from cat_lsp.cli.console import DRIFT, TROUBLE, name_of, show, warn
from cat_lsp.cli.report import STYLES, Entry, Report
from cat_lsp.text.positions import Lines

_PER_PROCESS = 40  # fewer pairs are done before another process has started
_MOST_PROCESSES = 8
_NO_BASELINE = "With no git history, a pair has no baseline until `cat-lsp init` or an editor has seen it."


def check(paths: Sequence[Path], style: str, strict: bool) -> int:
    found = pairs.find(paths)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(len(found) // _PER_PROCESS, cores, _MOST_PROCESSES)
    if count > 1:
        with ProcessPoolExecutor(count) as pool:
            parts = list(pool.map(_reports, [found[i::count] for i in range(count)], [strict] * count))
    else:
        parts = [_reports(found, strict)]
    reports = sorted((report for part in parts for report in part), key=lambda report: report.target)
    show("".join(f"{line}\n" for line in STYLES[style](reports)))
    for message in dict.fromkeys(x for report in reports for x in (*report.warnings, report.error) if x):
        warn(message)
    if not reports:
        warn("No pairs were found. A project with its own layout needs [[pairs]] in cat-lsp.toml.")
    if any(report.error or (strict and report.warnings) for report in reports):
        return TROUBLE
    return DRIFT if any(report.findings for report in reports) else 0


def entries(pair: Pair, source_name: str, *, strict: bool = False) -> list[Entry]:
    """The target's drift; if `strict`, all that an editor would mark in it."""
    marks = findings.drift(pair, Side.TARGET, source_name)
    marks = marks + checks.check(pair) if strict else [mark for mark in marks if mark.is_drift]
    return [_entry(pair, mark) for mark in sorted(marks, key=lambda mark: mark.span)]


def _reports(found: list[pairs.Found], strict: bool) -> list[Report]:
    reports = []
    for item in pairs.opened(found):
        pairing = item.pairing if isinstance(item, pairs.Failed) else item.found.pairing
        report = Report(name_of(pairing.paths[0]), name_of(pairing.paths[1]), pairing.languages[1])
        if isinstance(item, pairs.Failed):
            reports.append(replace(report, error=item.reason))
            continue
        past = item.past
        known = past.is_known or bool(item.stored)
        listed = (
            entries(item.pair, report.source, strict=strict) if strict or past.may_have_drifted or item.stored else []
        )
        warnings = past.problems or (_NO_BASELINE,) * (not known)
        reports.append(replace(report, has_baseline=known, findings=listed or [*_flagged(item)], warnings=warnings))
    return reports


def _flagged(item: pairs.Opened) -> Iterator[Entry]:
    """Where the recorded commit cannot be had, the page's own word is all there is."""
    text = item.past.steps[-1][Side.TARGET]
    stamp = recovery.stamp_in(text, item.found.settings)
    if stamp and stamp.flag and not item.past.vouched:
        message = f"The front matter says that this page has drifted since {stamp.commit}, which is not at hand."
        yield Entry("out-of-sync", message, Lines(text).number(stamp.flag[0]) + 1, 1)


def _entry(pair: Pair, mark: Finding) -> Entry:
    source, target = pair.documents
    line, column = target.lines.position(mark.span[0], "utf-32")
    entry = Entry(
        mark.code, mark.message, line + 1, column + 1, mark.related and source.lines.number(mark.related[0]) + 1
    )
    if mark.link is None:
        return entry
    return replace(
        entry, old_source=mark.link.baseline.texts[0], new_source=mark.link.texts[0], target=mark.link.texts[1]
    )
