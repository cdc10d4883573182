"""Runs the quality checks on pairs, and learns which faults their project tolerates.

A project tolerates a kind of difference that it makes often enough. That is counted in all its pairs of one target
language, whichever of them are open or given. A folder that is no project is not searched, so only those count there.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.finding import CheckFinding
from cat_lsp.checks.runner import HABIT, Checker
from cat_lsp.project import project_terms
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.resources import ProjectResources
from cat_lsp.project.settings import Settings
from cat_lsp.services import find_pairs, load_pairs
from cat_lsp.services.find_pairs import Found
from cat_lsp.services.load_pairs import Opened
from cat_lsp.text.saved_text import BrokenFile


@dataclass(frozen=True)
class Scope:
    """Names the pairs that learn from each other which faults are tolerated."""

    root: Path | None  # of their project
    language: str  # of their targets
    fence: Path | None = None  # an untrusted folder, outside which nothing is read

    @staticmethod
    def of(pairing: Pairing, resources: ProjectResources) -> "Scope":
        return Scope(resources.root if resources.is_project else None, pairing.languages[Side.TARGET], resources.fence)

    def pairs(self) -> list[Found]:
        """Searches the project for them."""
        found = find_pairs.find([self.root], self.fence) if self.root else []
        return [each for each in found if Scope.of(each.pairing, each.resources) == self]


def check_findings(
    checker: Checker,
    pair: Pair,
    settings: Settings,
    decisions: Collection[Decision],
    history: History | None,
    elsewhere: Counter[str] | None = None,
) -> list[CheckFinding]:
    """Finds the faults that are not switched off, dismissed by the user or the team, or tolerated.

    `elsewhere` counts the differences that the other pairs of its scope make.
    """
    dismissed = {*decisions, *(history.dismissals if history else ())}
    return checker.findings(pair, off=settings.checks_off, dismissed=dismissed, elsewhere=elsewhere)


def is_tolerated(kind: str, differences: Counter[str]) -> bool:
    """Tells whether a scope makes a kind of difference often enough for it to count as meant."""
    return differences[kind] >= HABIT


@dataclass(frozen=True)
class Checked:
    """Holds what the checks find in a pair before the rest of its scope is known."""

    findings: list[CheckFinding]
    differences: Counter[str]  # how often it makes each kind that may be tolerated
    glossary_faults: list[BrokenFile]


class FileChecker:
    """Checks pairs as their files read, and reads each glossary once."""

    def __init__(self) -> None:
        self._terms = cache(project_terms.read)

    def check(self, item: Opened) -> Checked:
        glossary, faults = self._terms(item.found.resources, item.pairing.direction(), item.pairing.rivals)
        checker = Checker(glossary)
        found = check_findings(checker, item.pair, item.found.settings, item.decisions, item.history)
        return Checked(found, checker.habits(item.pair), faults)


def differences_in(found: Sequence[Found]) -> Iterator[tuple[Path, Counter[str]]]:
    """Counts each pair's differences that may be tolerated, by its target. An unreadable pair has none."""
    checker = FileChecker()
    for item in load_pairs.opened(found):
        counts = checker.check(item).differences if isinstance(item, Opened) else Counter()
        yield item.pairing.paths[Side.TARGET], counts


def differences_until(
    kinds: Iterable[str], scope: Scope, counted: Collection[Path], so_far: Counter[str]
) -> Counter[str]:
    """Adds the scope's pairs whose targets are not `counted` yet, but no more than it takes to tolerate `kinds`."""
    total, kinds = so_far.copy(), set(kinds)
    if all(is_tolerated(kind, total) for kind in kinds):
        return total
    for _, counts in differences_in([x for x in scope.pairs() if x.pairing.paths[Side.TARGET] not in counted]):
        total += counts
        if all(is_tolerated(kind, total) for kind in kinds):
            break
    return total
