"""`cat-lsp check`: lists drift and faults. It loads no model and writes nothing."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks import drift
from cat_lsp.checks.drift import Finding
from cat_lsp.checks.runner import HABIT, Checker
from cat_lsp.cli import pairs
from cat_lsp.cli.console import DRIFT, TROUBLE, name_of, show, warn
from cat_lsp.cli.report import NO_SOURCE, STYLES, Report, ReportRow
from cat_lsp.project import project_terms
from cat_lsp.project.git_history import baselines_from_git
from cat_lsp.project.pairing.partners import Pairing, Sourceless
from cat_lsp.text.locales import bare, shortest
from cat_lsp.text.positions import Lines

_PER_PROCESS = 40  # fewer pairs are done before another process has started
_MOST_PROCESSES = 8
_NO_BASELINE = "With no git history, a pair has no baseline until `cat-lsp init` or an editor has seen it."


def check(paths: Sequence[Path], style: str, strict: bool, drift_only: bool = False) -> int:
    survey = pairs.survey(paths)
    found = survey.pairs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(len(found) // _PER_PROCESS, cores, _MOST_PROCESSES)
    work = partial(_checked, strict=strict, drift_only=drift_only)
    if count > 1:
        with ProcessPoolExecutor(count) as pool:
            parts = list(pool.map(work, [found[i::count] for i in range(count)]))
    else:
        parts = [work(found)]
    checked = [each for part in parts for each in part]
    checked += [_without_source(each) for each in survey.sourceless]
    reports = _labelled(sorted(_reports(checked, strict), key=lambda report: report.target), [x.pairing for x in found])
    show("".join(f"{line}\n" for line in STYLES[style](reports)))
    messages = [x for report in reports for x in (*report.warnings, report.error) if x]
    for message in dict.fromkeys([*survey.refusals, *survey.warnings, *messages]):
        warn(message)
    if not reports:
        warn("No pairs were found. A project with its own layout needs [[pairs]] in cat-lsp.toml.")
    has_warnings = survey.warnings or any(report.warnings for report in reports)
    if survey.refusals or any(report.error for report in reports) or (strict and has_warnings):
        return TROUBLE
    if any(report.findings for report in reports):
        return DRIFT
    return TROUBLE if any(report.unseen for report in reports) else 0


def entries(pair: Pair, source_name: str, *, strict: bool = False) -> list[ReportRow]:
    """The target's drift, minor changes and broken syntax; if `strict`, all its marks."""
    found = drift.drift(pair, Side.TARGET, source_name)
    marks = [mark for mark in found if strict or mark.is_drift or mark.code == drift.MINOR]
    marks += drift.syntax(pair.documents[Side.TARGET])
    return [_entry(pair, mark) for mark in sorted(marks, key=lambda mark: mark.span)]


@dataclass(frozen=True)
class _Checked:
    """A report, until the habits of all pairs are known."""

    report: Report
    faults: Sequence[tuple[ReportRow, str]] = ()  # each with its habit
    habits: Counter[str] = field(default_factory=Counter)


def _reports(checked: list[_Checked], strict: bool) -> Iterator[Report]:
    habits = defaultdict[str, Counter[str]](Counter)
    for each in checked:
        habits[bare(each.report.language)].update(each.habits)
    for each in checked:
        report = each.report
        faults = [entry for entry, habit in each.faults if habits[bare(report.language)][habit] < HABIT]
        both = sorted([*report.findings, *faults], key=lambda entry: (entry.line, entry.column))
        yield replace(report, findings=both) if strict else replace(report, faults=faults)


def _labelled(reports: list[Report], pairings: list[Pairing]) -> list[Report]:
    """Each goes by its locale where the project has several of its language, and else by that language."""
    locales = {report.language for report in reports}.union(*(pairing.rivals for pairing in pairings))
    counts = Counter(map(bare, locales))
    return [x if counts[bare(x.language)] > 1 else replace(x, language=bare(x.language)) for x in reports]


def _without_source(file: Sourceless) -> _Checked:
    """A source that is gone is drift. To have had none is a fault."""
    target, locale, message = name_of(file.path), shortest(file.locale), file.described(name_of)
    if file.former_source:
        return _Checked(
            Report(name_of(file.former_source), target, locale, findings=[ReportRow("orphaned", message, 1, 1)])
        )
    return _Checked(Report(None, target, locale), [(ReportRow(NO_SOURCE, message, 1, 1), NO_SOURCE)])


def _checked(found: list[pairs.Found], strict: bool, drift_only: bool) -> list[_Checked]:
    results, terms = [], cache(project_terms.read)
    for item in pairs.opened(found):
        pairing = item.pairing if isinstance(item, pairs.Failed) else item.found.pairing
        report = Report(name_of(pairing.paths[0]), name_of(pairing.paths[1]), pairing.locales[1])
        if isinstance(item, pairs.Failed):
            results.append(_Checked(replace(report, error=item.reason)))
            continue
        past, name = item.past, "the source" if pairing.is_one_file else name_of(pairing.paths[0])
        known = not item.unseen and (past.is_known or bool(item.stored) or pairing.is_one_file)
        is_read = strict or not drift_only or past.may_have_drifted or item.stored
        listed = entries(item.pair, name, strict=strict) if is_read else []
        minor = [entry for entry in listed if entry.code == drift.MINOR and not strict]
        listed = [entry for entry in listed if entry not in minor]
        warnings = past.problems
        if not (known or warnings or item.unseen):
            warnings = (_NO_BASELINE,)
        report = replace(report, minor=minor, unseen=item.unseen, error=item.refusal)
        report = replace(report, has_baseline=known, findings=listed or [*_flagged(item)], warnings=warnings)
        if is_read and not pairing.is_one_file and (broken := drift.syntax(source := item.pair.documents[0])):
            report = replace(report, error=f"{name}:{source.lines.number(broken[0].span[0]) + 1}: {broken[0].message}")
        if drift_only:
            results.append(_Checked(report))
            continue
        glossary, unread = terms(item.found.holdings, pairing.direction(), pairing.rivals)
        checker, report = Checker(glossary), replace(report, warnings=(*warnings, *map(str, unread)))
        flaws = checker.flaws(item.pair, off=item.found.settings.checks_off, dismissed=item.dismissals)
        results.append(
            _Checked(report, [(_entry(item.pair, x.finding), x.habit) for x in flaws], checker.habits(item.pair))
        )
    return results


def _flagged(item: pairs.Opened) -> Iterator[ReportRow]:
    """Where the recorded commit cannot be had, the page's own word is all there is."""
    text = item.past.steps[-1][Side.TARGET]
    stamp = baselines_from_git.stamp_in(text, item.found.settings)
    if stamp and stamp.flag and not item.past.vouched:
        message = f"The front matter says that this page has drifted since {stamp.commit}, which is not at hand."
        yield ReportRow("out-of-sync", message, Lines(text).number(stamp.flag[0]) + 1, 1)


def _entry(pair: Pair, mark: Finding) -> ReportRow:
    source, target = pair.documents
    line, column = target.lines.position(mark.span[0], "utf-32")
    entry = ReportRow(
        mark.code, mark.message, line + 1, column + 1, mark.related and source.lines.number(mark.related[0]) + 1
    )
    if mark.link is None:
        return entry
    return replace(
        entry, old_source=mark.link.baseline.texts[0], new_source=mark.link.texts[0], target=mark.link.texts[1]
    )
