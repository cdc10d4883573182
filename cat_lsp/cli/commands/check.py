"""`cat-lsp check`: lists drift and faults. It loads no model and writes nothing."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from cat_lsp.bitext.links import Side
from cat_lsp.checks import drift
from cat_lsp.cli.console import DRIFT, TROUBLE, show, warn
from cat_lsp.cli.report import NO_SOURCE, STYLES, Report, ReportRow, drift_rows, row_of
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.git_history import baselines_from_git
from cat_lsp.project.pairing.partners import Pairing, Sourceless
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services import checking, find_pairs, load_pairs
from cat_lsp.services.checking import Scope
from cat_lsp.services.find_pairs import Found
from cat_lsp.services.load_pairs import Failed, Opened
from cat_lsp.text.locales import bare, shortest
from cat_lsp.text.positions import Lines

_PER_PROCESS = 40  # fewer pairs are done before another process has started
_MOST_PROCESSES = 8
_Differences = defaultdict[Scope | None, Counter[str]]
_NO_BASELINE = "With no git history, a pair has no baseline until `cat-lsp init` or an editor has seen it."


def check(paths: Sequence[Path], style: str, strict: bool, drift_only: bool = False) -> int:
    """Prints a report on the pairs under some paths, and exits with 1 if any has drifted."""
    survey = find_pairs.survey(paths)
    checked = _in_parallel(partial(_checked, strict=strict, drift_only=drift_only), survey.pairs)
    checked += [_without_source(each) for each in survey.sourceless]
    pairings = [found.pairing for found in survey.pairs]
    unsorted = _reports(checked, _differences(checked, paths, pairings), strict)
    reports = _labelled(sorted(unsorted, key=lambda report: report.target), pairings)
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


@dataclass(frozen=True)
class _Checked:
    """Holds a pair's report until it is known which faults its project tolerates."""

    report: Report
    faults: Sequence[tuple[ReportRow, str]] = ()  # each with the kind of difference as which it may be tolerated
    scope: Scope | None = None
    differences: Counter[str] = field(default_factory=Counter)


def _in_parallel(work: Callable[[list[Found]], list[_Checked]], found: list[Found]) -> list[_Checked]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(len(found) // _PER_PROCESS, cores, _MOST_PROCESSES)
    if count <= 1:
        return work(found)
    with ProcessPoolExecutor(count) as pool:
        return [each for part in pool.map(work, [found[i::count] for i in range(count)]) for each in part]


def _differences(checked: list[_Checked], paths: Sequence[Path], pairings: list[Pairing]) -> _Differences:
    """Counts the differences that may be tolerated, beyond the given paths where that could excuse a fault."""
    differences, kinds = _Differences(Counter), defaultdict[Scope, set[str]](set)
    for each in checked:
        if each.scope:
            differences[each.scope].update(each.differences)
            kinds[each.scope].update(kind for _, kind in each.faults if kind)
    given = [path.resolve() for path in paths or [Path.cwd()]]
    targets = {pairing.paths[Side.TARGET] for pairing in pairings}
    for scope, own in kinds.items():
        if scope.root and not any(map(scope.root.is_relative_to, given)):
            try:
                differences[scope] = checking.differences_until(own, scope, targets, differences[scope])
            except UsageError as error:
                warn(f"The project's other pairs are not read, so a fault that it tolerates may be listed. {error}")
    return differences


def _reports(checked: list[_Checked], differences: _Differences, strict: bool) -> Iterator[Report]:
    """Adds to each report the faults that are not tolerated."""
    for each in checked:
        faults = [row for row, kind in each.faults if not checking.is_tolerated(kind, differences[each.scope])]
        if strict:
            both = sorted([*each.report.findings, *faults], key=lambda row: (row.line, row.column))
            yield replace(each.report, findings=both)
        else:
            yield replace(each.report, faults=faults)


def _labelled(reports: list[Report], pairings: list[Pairing]) -> list[Report]:
    """Labels each report with its locale where the project has several of its language, and else with that."""
    locales = {report.language for report in reports}.union(*(pairing.rivals for pairing in pairings))
    counts = Counter(map(bare, locales))
    return [x if counts[bare(x.language)] > 1 else replace(x, language=bare(x.language)) for x in reports]


def _without_source(file: Sourceless) -> _Checked:
    """Reports a source that is gone as drift, and one that never was as a fault."""
    target, locale, message = name_of(file.path), shortest(file.locale), file.described(name_of)
    if file.former_source:
        return _Checked(
            Report(name_of(file.former_source), target, locale, findings=[ReportRow("orphaned", message, 1, 1)])
        )
    return _Checked(Report(None, target, locale), [(ReportRow(NO_SOURCE, message, 1, 1), NO_SOURCE)])


def _checked(found: list[Found], strict: bool, drift_only: bool) -> list[_Checked]:
    results, checker = [], checking.FileChecker()
    for item in load_pairs.opened(found):
        pairing = item.pairing
        report = Report(name_of(pairing.paths[0]), name_of(pairing.paths[1]), pairing.locales[1])
        if isinstance(item, Failed):
            results.append(_Checked(replace(report, error=item.reason)))
        elif drift_only:
            is_read = strict or item.history.may_have_drifted or item.stored is not None
            results.append(_Checked(_with_drift(report, item, strict=strict, is_read=is_read)))
        else:
            report, checked = _with_drift(report, item, strict=strict, is_read=True), checker.check(item)
            report = replace(report, warnings=(*report.warnings, *map(str, checked.glossary_faults)))
            faults = [(row_of(item.pair, finding), finding.habit) for finding in checked.findings]
            results.append(_Checked(report, faults, Scope.of(pairing, item.found.resources), checked.differences))
    return results


def _with_drift(report: Report, item: Opened, *, strict: bool, is_read: bool) -> Report:
    """Adds a pair's drift to its report. Unless it `is_read`, its documents are not even parsed."""
    pairing, history = item.pairing, item.history
    name = "the source" if pairing.is_one_file else name_of(pairing.paths[0])
    known = not item.unseen and (history.is_known or bool(item.stored) or pairing.is_one_file)
    rows = drift_rows(item.pair, name, strict=strict) if is_read else []
    minor = [row for row in rows if row.code == drift.MINOR and not strict]
    findings = [row for row in rows if row not in minor] or [*_flagged(item)]
    warnings, error = history.problems, item.refusal
    if not (known or warnings or item.unseen):
        warnings = (_NO_BASELINE,)
    if is_read and not pairing.is_one_file and (broken := drift.syntax(source := item.pair.documents[0])):
        error = f"{name}:{source.lines.number(broken[0].span[0]) + 1}: {broken[0].message}"
    return replace(
        report, has_baseline=known, findings=findings, minor=minor, warnings=warnings, unseen=item.unseen, error=error
    )


def _flagged(item: Opened) -> Iterator[ReportRow]:
    """Reports the drift that a page's front matter flags, where the recorded commit cannot be had."""
    text = item.history.steps[-1][Side.TARGET]
    stamp = baselines_from_git.stamp_in(text, item.found.settings)
    if stamp and stamp.flag and not item.history.vouched:
        message = f"The front matter says that this page has drifted since {stamp.commit}, which is not at hand."
        yield ReportRow("out-of-sync", message, Lines(text).number(stamp.flag[0]) + 1, 1)
