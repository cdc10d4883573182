"""What became of files that are gone: git tells where they moved, or that they were deleted."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from cat_lsp.project.git_history.git import GitError, Repository

_NAMED = 40  # for more files than this, git is quicker with their folders
_RENAMES = ("-M", "-l5000", "--diff-filter=R")
_STAGED = ""  # stands for a commit


@dataclass(frozen=True)
class Departure:
    """Says how a file left its place."""

    now: Path | None  # where it is; None if it was deleted
    last_text: str = ""  # of a deleted one, where git has it


def departures(repository: Repository, gone: Collection[Path]) -> dict[Path, Departure]:
    """Finds what became of those missing files that the repository once had. Raises `GitError`."""
    root = repository.root
    names = {path.relative_to(root).as_posix() for path in gone if path.is_relative_to(root)}
    if not names or not repository.head:
        return {}
    log = _Log(repository)
    log.read(names)
    # Each file's latest name and the commit that took it away, followed until the file is found or lost.
    trails = {name: (name, log.removals[name][-1]) for name in names if name in log.removals}
    found = {}
    while trails:
        renames = log.renames({commit for _, commit in trails.values()})
        log.read({renames[trail] for trail in trails.values() if trail in renames})
        further = {}
        for first, (name, commit) in trails.items():
            if (new := renames.get((name, commit))) is None:
                found[root / first] = Departure(None, log.text_before(commit, name))
            elif later := log.removal_after(commit, new):
                further[first] = new, later
            else:
                found[root / first] = Departure(root / new if os.path.isfile(root / new) else None)
        trails = further
    return found


def arrivals(repository: Repository, present: Collection[Path]) -> dict[Path, Departure]:
    """Gives the former names of these files that no file has now. Raises `GitError`."""
    repository.expect(present)
    former = {repository.root / x.name: path for path in present for x in repository.revisions(path)}
    return {old: Departure(path) for old, path in former.items() if not os.path.lexists(old)}


class _Log:
    """The commits that took files away. What is staged or only done on disk counts as the newest."""

    def __init__(self, repository: Repository) -> None:
        self.removals: dict[str, list[str]] = {}  # by name, the oldest first
        self._repository = repository
        self._read: set[str] = set()
        self._ages: dict[str, int] = {}

    def read(self, names: set[str]) -> None:
        """Adds the removals of these files."""
        if not (names := names - self._read):
            return
        self._read |= names
        run, limit = self._repository.run, _limit(names)
        commits = run("rev-list", "--topo-order", "--reverse", "HEAD", "--", *limit)
        options = "--stdin", "-r", "-z", "--name-status", "-c", "--no-renames", "--diff-filter=D"
        for commit, name, _ in _changes(run("diff-tree", *options, "--", *limit, given=commits)):
            if name in names:
                self.removals.setdefault(name, []).append(commit)
        committed = set(run("ls-tree", "-r", "-z", "--name-only", "HEAD", "--", *limit).split("\0"))
        indexed = run("ls-files", "-z", "-t", "--", *limit).split("\0")
        not_checked_out = {entry[2:] for entry in indexed if entry.startswith("S ")}
        for name in names & committed:
            if name in not_checked_out:
                self.removals.pop(name, None)
            elif not os.path.lexists(self._repository.root / name):
                self.removals.setdefault(name, []).append(_STAGED)

    def renames(self, commits: set[str]) -> dict[tuple[str, str], str]:
        """From an old name and one of these commits to the new name."""
        try:
            return self._renames(commits, *_RENAMES)
        except GitError:  # a partial clone lacks the texts to compare, but knows a file that is unchanged
            return self._renames(commits, *_RENAMES, "-M100%")

    def removal_after(self, commit: str, name: str) -> str | None:
        """The first commit after this one that took the file away."""
        if commit == _STAGED or name not in self.removals:
            return None
        if not self._ages:
            newest_first = [_STAGED, *self._repository.run("rev-list", "--topo-order", "HEAD", "--").split()]
            self._ages = {each: age for age, each in enumerate(newest_first)}
        return next((each for each in self.removals[name] if self._ages[each] < self._ages[commit]), None)

    def text_before(self, commit: str, name: str) -> str:
        try:
            return self._repository.text("HEAD" if commit == _STAGED else f"{commit}^", name) or ""
        except GitError:  # a partial clone; that the file was there is known all the same
            return ""

    def _renames(self, commits: set[str], *options: str) -> dict[tuple[str, str], str]:
        run, given = self._repository.run, "".join(f"{commit}\n" for commit in commits - {_STAGED})
        listed = run("diff-index", "--cached", "-z", "--name-status", *options, "HEAD", "--")
        listed += run("diff-tree", "--stdin", "-r", "-z", "--name-status", "-m", *options, given=given)
        return {(old, commit): new for commit, old, new in _changes(listed)}


def _limit(names: set[str]) -> list[str]:
    """Few paths that cover the names. With none, git looks at all."""
    folders = {name.rpartition("/")[0] or name for name in names}
    tops = {name.partition("/")[0] for name in names}
    return next((sorted(paths) for paths in (names, folders, tops) if len(paths) <= _NAMED), [])


def _changes(output: str) -> Iterator[tuple[str, str, str]]:
    """The commit, old name and new name of each change in `--name-status -z`."""
    fields, commit = iter(output.split("\0")), _STAGED
    for field in fields:
        if len(field) >= 40:
            commit = field
        elif field:
            old = next(fields)
            yield commit, old, next(fields) if field.startswith("R") else old
