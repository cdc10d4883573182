"""Reads a repository's history. Only plumbing is used, so no program that the repository names is ever run."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Self

from rapidfuzz.distance import Indel

from cat_lsp.project.files.disk import LARGEST_FILE

_OPTIONS = ("--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.warnAmbiguousRefs=false")
# A partial clone would fetch what it lacks, through a command of its own choice.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_SET_IN_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_COMPARED = 5  # deleted files that a new one is compared with
_SAME_PAGE = 0.6  # the share of words that a renamed file keeps
_NAMED = 40  # for more files than this, git is quicker with their folder


class GitError(Exception):
    """Says that git failed, or refused to read a repository."""


@dataclass(frozen=True)
class FileCommit:
    """Describes a commit that changed a file."""

    commit: str
    name: str  # that the file had
    age: int  # commits after it, among those that were read


def root_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


class Repository:
    """Reads the commits and the file versions of one working tree."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._changes: dict[str, list[tuple[FileCommit, bool]]] = {}  # the newest first, and whether it added the file
        self._renames: dict[tuple[str, str], str] = {}  # from a commit and a new name to the old name
        self._written: dict[str, int] = {}
        self._expected: set[str] = set()
        self._read: set[str] = set()
        self._reader: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._reader:
            self._reader.communicate()
            self._reader = None

    @cached_property
    def head(self) -> str | None:
        """Gives the current commit, or None before the first."""
        return self.run("rev-list", "-1", "--ignore-missing", "HEAD", "--").strip() or None

    @cached_property
    def folder(self) -> Path:
        """Gives the folder where git keeps this working tree's state."""
        return Path(self.run("rev-parse", "--absolute-git-dir").removesuffix("\n"))

    @cached_property
    def cut_off(self) -> frozenset[str]:
        """Gives the commits at which a shallow clone ends."""
        if self.run("rev-parse", "--is-shallow-repository").strip() != "true":
            return frozenset()
        return frozenset(self.run("rev-list", "--max-parents=0", "HEAD", "--").split())

    def files(self, folder: Path) -> list[Path]:
        """Lists the files in a folder that are not ignored."""
        listed = self.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", self._name(folder))
        return [self.root / name for name in listed.split("\0") if name]

    def expect(self, paths: Collection[Path]) -> None:
        """Notes that the history of these files will be asked for. It is then read in one pass for all."""
        self._expected |= {self._name(path) for path in paths if path.is_relative_to(self.root)}

    def revisions(self, path: Path) -> list[FileCommit]:
        """Lists the commits that changed a file, the newest first and through renames."""
        if not path.is_relative_to(self.root):
            return []
        self.expect([path])
        if self._name(path) not in self._read:
            self._read_history(self._expected)
            self._read = set(self._expected)
        name: str | None = self._renames.get(("", self._name(path)), self._name(path))
        found: list[FileCommit] = []
        while name:
            changes, name = self._changes.get(name, ()), None
            for revision, _ in changes:
                if not found or revision.age > found[-1].age:
                    found.append(revision)
                    if name := self._renames.get((revision.commit, revision.name)):
                        break
        return found

    def text(self, commit: str, name: str) -> str | None:
        """Reads a file at a commit, or gives None where either is not there.

        What is not UTF-8 in it reads as U+FFFD.
        """
        data = None if "\n" in name else self._object(f"{commit}:{name}", b"blob")
        return None if data is None else data.decode("utf-8-sig", "replace")

    def written(self, commit: str) -> int:
        """Gives the time when a commit's author made it, in seconds. A rebase keeps that time."""
        if commit not in self._written:
            author = re.search(rb"(?m)^author .* (\d+) \S+$", self._object(commit, b"commit") or b"")
            self._written[commit] = int(author[1]) if author else 0
        return self._written[commit]

    def descends(self, commit: str, ancestor: str) -> bool:
        return not self.run("rev-list", "-1", ancestor, f"^{commit}", "--").strip()

    def _object(self, name: str, kind: bytes) -> bytes | None:
        if self._reader is None:
            self._reader = self._start("cat-file", "--batch", errors=subprocess.DEVNULL)
        assert self._reader.stdin and self._reader.stdout
        self._reader.stdin.write(os.fsencode(f"{name}\n"))
        self._reader.stdin.flush()
        header = self._reader.stdout.readline().split()
        if not header:
            self.__exit__()
            raise GitError(f"This clone lacks old versions of {name.partition(':')[2]}. Clone it without --filter.")
        if not header[-1].isdigit():
            return None
        data = self._reader.stdout.read(int(header[-1]) + 1)[:-1]
        return data if header[1] == kind and len(data) <= LARGEST_FILE else None

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _read_history(self, names: set[str]) -> None:
        """Of these files and of their former names."""
        if not self.head:
            return
        asked: set[str] = set()
        self._read_changes(names)
        if names - self._changes.keys():
            staged = self.run("diff-index", "--cached", "-M", "--name-status", "-z", "HEAD", "--")
            self._renames |= {("", new): old for _, status, old, new in _entries(staged) if status == "R"}
        while True:
            added = {r.commit for name in names for r, new in self._changes.get(name, ()) if new} - asked
            asked |= added
            with suppress(GitError):  # a partial clone lacks the texts that would show a rename
                self._read_renames(added, names)
            former = {old for (_, new), old in self._renames.items() if new in names} - names
            if not former:
                return
            names = names | former
            self._read_changes(names)

    def _read_renames(self, commits: set[str], names: set[str]) -> None:
        """Git compares lines, so it misses a page that was renamed and wrapped anew. Those are compared by words."""
        found = list(self._differences(commits, "-M", "--diff-filter=RAD")) if commits else []
        deleted = defaultdict(list)
        for commit, status, old, new in found:
            if status == "R":
                self._renames[commit, new] = old
            elif status == "D":
                deleted[commit].append(old)
        for commit, status, _, new in found:
            if status == "A" and new in names and deleted[commit]:
                words = (self.text(commit, new) or "").split()
                nearest = sorted(deleted[commit], key=lambda old: _distance(old, new))[:_COMPARED]
                for old in nearest:
                    if Indel.normalized_similarity((self.text(f"{commit}^", old) or "").split(), words) > _SAME_PAGE:
                        self._renames[commit, new] = old
                        break

    def _read_changes(self, names: set[str]) -> None:
        limit = sorted(names) if len(names) <= _NAMED else sorted({name.partition("/")[0] for name in names})
        limit = limit if len(limit) <= _NAMED else []
        commits = self.run("rev-list", "--topo-order", "HEAD", "--", *limit).split()
        ages = {commit: age for age, commit in enumerate(commits)}
        changes = defaultdict(list)
        for commit, status, _, name in self._differences(commits, "--root", "-c", "--no-renames", "--", *limit):
            if status != "D" and name in names:
                changes[name].append((FileCommit(commit, name, ages[commit]), status == "A"))
        self._changes = dict(changes)

    def _differences(self, commits: Collection[str], *options: str) -> Iterator[tuple[str, str, str, str]]:
        given = "".join(f"{commit}\n" for commit in commits)
        return _entries(self.run("diff-tree", "--stdin", "-r", "-z", "--name-status", *options, given=given))

    def run(self, *arguments: str, given: str = "") -> str:
        """Runs a plumbing command, and gives its output."""
        process = self._start(*arguments, errors=subprocess.PIPE)
        output, errors = process.communicate(given.encode())
        if process.returncode:
            reason = errors.decode(errors="replace").strip().partition("\n")[0]
            raise GitError(f"git cannot read {self.root}: {reason}")
        return os.fsdecode(output)

    def _start(self, *arguments: str, errors: int) -> subprocess.Popen[bytes]:
        program = shutil.which("git")
        if not program or not os.path.isabs(program):  # one in the current folder would be the project's
            raise GitError("git is not installed, so changes that were made elsewhere cannot be found.")
        environment = {name: value for name, value in os.environ.items() if name not in _SET_IN_HOOKS} | _OFFLINE
        command, pipe = [program, "-C", str(self.root), *_OPTIONS, *arguments], subprocess.PIPE
        return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=errors)


def _distance(old: str, new: str) -> tuple[bool, int]:
    """Of two names."""
    return PurePosixPath(old).stem != PurePosixPath(new).stem, Indel.distance(old, new)


def _entries(output: str) -> Iterator[tuple[str, str, str, str]]:
    """The commit, status, old name and new name of each change in `--name-status -z`."""
    fields, commit = iter(output.split("\0")), ""
    for field in fields:
        if len(field) >= 40:
            commit = field
        elif field:
            old = next(fields)
            yield commit, field[0], old, next(fields) if field[0] == "R" else old
