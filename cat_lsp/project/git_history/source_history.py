"""Asks the repositories of some files what became of their sources."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from cat_lsp.project.git_history import blind_spots, git
from cat_lsp.project.git_history.moved_files import Departure, arrivals, departures


@dataclass(frozen=True)
class Trace:
    """Holds what git told, and what it could not."""

    departed: dict[Path, Departure] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # of a whole repository


def trace(vacant: Collection[Path], sources: Collection[Path]) -> Trace:
    """Asks git what became of missing sources.

    `vacant` are the places where a source may have been. The `sources` may have left translations behind.
    """
    found = Trace()
    for ask, paths in ((arrivals, sources), (departures, vacant)):
        for root, own in _by_repository(paths).items():
            try:
                with git.Repository(root) as repository:
                    found.departed.update(ask(repository, own))
            except git.GitError as error:
                if refusal := blind_spots.refusal(git.Repository(root)):
                    found.refusals.append(refusal)
                else:
                    found.problems.append(str(error))
    return found


def _by_repository(paths: Collection[Path]) -> dict[Path, list[Path]]:
    roots = {folder: git.root_of(folder) for folder in {path.parent for path in paths}}
    groups = defaultdict(list)
    for path in paths:
        if root := roots[path.parent]:
            groups[root].append(path)
    return groups
