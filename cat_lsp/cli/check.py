"""`cat-lsp check`: lists drift and faults. It loads no model and writes nothing."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from cat_lsp.assist import findings
from cat_lsp.assist.findings import Finding
from cat_lsp.assist.quality import HABIT, Checker
from cat_lsp.bitext import recovery
from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.cli import pairs
from cat_lsp.cli.console import DRIFT, TROUBLE, name_of, show, warn
from cat_lsp.cli.report import STYLES, Entry, Report
from cat_lsp.memory import project_terms
from cat_lsp.text.positions import Lines

_PER_PROCESS = 40  # fewer pairs are done before another process has started
_MOST_PROCESSES = 8
_NO_BASELINE = "With no git history, a pair has no baseline until `cat-lsp init` or an editor has seen it."


def check(paths: Sequence[Path], style: str, strict: bool, drift_only: bool = False) -> int:
    found = pairs.find(paths)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(len(found) // _PER_PROCESS, cores, _MOST_PROCESSES)
    work = partial(_checked, strict=strict, drift_only=drift_only)
    if count > 1:
        with ProcessPoolExecutor(count) as pool:
            parts = list(pool.map(work, [found[i::count] for i in range(count)]))
    else:
        parts = [work(found)]
    reports = sorted(_reports([each for part in parts for each in part], strict), key=lambda report: report.target)
    show("".join(f"{line}\n" for line in STYLES[style](reports)))
    for message in dict.fromkeys(x for report in reports for x in (*report.warnings, report.error) if x):
        warn(message)
    if not reports:
        warn("No pairs were found. A project with its own layout needs [[pairs]] in cat-lsp.toml.")
    if any(report.error or (strict and report.warnings) for report in reports):
        return TROUBLE
    return DRIFT if any(report.findings for report in reports) else 0


def entries(pair: Pair, source_name: str, *, strict: bool = False) -> list[Entry]:
    """The target's drift and broken syntax; if `strict`, also what was never translated or has no source."""
    marks = [mark for mark in findings.drift(pair, Side.TARGET, source_name) if strict or mark.is_drift]
    marks += findings.syntax(pair.documents[Side.TARGET])
    return [_entry(pair, mark) for mark in sorted(marks, key=lambda mark: mark.span)]


@dataclass(frozen=True)
class _Checked:
    """A report, until the habits of all pairs are known."""

    report: Report
    faults: Sequence[tuple[Entry, str]] = ()  # each with its habit
    habits: Counter[str] = field(default_factory=Counter)


def _reports(checked: list[_Checked], strict: bool) -> Iterator[Report]:
    habits = defaultdict[str, Counter[str]](Counter)
    for each in checked:
        habits[each.report.language].update(each.habits)
    for each in checked:
        report = each.report
        faults = [entry for entry, habit in each.faults if habits[report.language][habit] < HABIT]
        both = sorted([*report.findings, *faults], key=lambda entry: (entry.line, entry.column))
        yield replace(report, findings=both) if strict else replace(report, faults=faults)


def _checked(found: list[pairs.Found], strict: bool, drift_only: bool) -> list[_Checked]:
    results, terms = [], cache(project_terms.read)
    for item in pairs.opened(found):
        pairing = item.pairing if isinstance(item, pairs.Failed) else item.found.pairing
        report = Report(name_of(pairing.paths[0]), name_of(pairing.paths[1]), pairing.languages[1])
        if isinstance(item, pairs.Failed):
            results.append(_Checked(replace(report, error=item.reason)))
            continue
        past, name = item.past, "the source" if pairing.is_one_file else report.source
        known = past.is_known or bool(item.stored) or pairing.is_one_file
        is_read = strict or not drift_only or past.may_have_drifted or item.stored
        listed = entries(item.pair, name, strict=strict) if is_read else []
        warnings = past.problems or (_NO_BASELINE,) * (not known)
        report = replace(report, has_baseline=known, findings=listed or [*_flagged(item)], warnings=warnings)
        if is_read and not pairing.is_one_file and (broken := findings.syntax(source := item.pair.documents[0])):
            report = replace(report, error=f"{name}:{source.lines.number(broken[0].span[0]) + 1}: {broken[0].message}")
        if drift_only:
            results.append(_Checked(report))
            continue
        glossary, unread = terms(item.found.holdings, item.pair.direction(Side.TARGET))
        checker, report = Checker(glossary), replace(report, warnings=(*warnings, *map(str, unread)))
        flaws = checker.flaws(item.pair, off=item.found.settings.checks_off, dismissed=item.dismissals)
        results.append(
            _Checked(report, [(_entry(item.pair, x.finding), x.habit) for x in flaws], checker.habits(item.pair))
        )
    return results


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
