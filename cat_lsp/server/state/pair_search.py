"""Finds the pairs of an open file, and follows a source that git has moved. Git is read in a thread."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from cat_lsp.project.git_history import git
from cat_lsp.project.git_history.moved_files import Departure
from cat_lsp.project.git_history.source_history import trace
from cat_lsp.project.pairing.layouts import Folders
from cat_lsp.project.pairing.partners import Matcher, Pairing, Standing
from cat_lsp.project.pairing.source_choice import Read, SourceSoFar
from cat_lsp.project.resources import file_signature
from cat_lsp.project.settings import Settings

_Question = tuple[frozenset[Path], str]  # the places of a file's missing source, and the state of its repository


class Sources:
    """Finds the pairs of open files, and remembers git's last answer about each."""

    def __init__(
        self,
        read: Read,
        source_so_far: SourceSoFar,
        spawn: Callable[[Awaitable[None]], object],
        answered: Callable[[Path], None],
        warn: Callable[[str], None],
    ) -> None:
        """`answered` hears of a file whose standing may have changed."""
        self._read, self._source_so_far = read, source_so_far
        self._spawn, self._answered, self._warn = spawn, answered, warn
        self._answers: dict[Path, tuple[_Question, dict[Path, Departure]]] = {}
        self._asking: dict[Path, _Question] = {}  # the latest question, while this or an earlier one is out

    def pairings(self, path: Path, settings: Settings) -> list[Pairing] | None:
        """Gives a file's pairs, or None while git has yet to say whether it has a source. One that is gone is named."""
        if (standing := self._standing(path, settings)) is None:
            return None
        if standing.sourceless and standing.sourceless.former_source:
            self._warn(f"{path}: {standing.sourceless.described(str)}")
        return standing.pairings

    def forget(self, path: Path) -> None:
        self._answers.pop(path, None)

    def _standing(self, path: Path, settings: Settings) -> Standing | None:
        asked, departed = self._answers.get(path, (None, {}))
        departed = {old: x for old, x in departed.items() if not x.now or os.path.isfile(x.now)}
        standing = Matcher(settings, self._read, self._source_so_far, Folders(), departed).standing(path)
        has_its_source = not standing.vacant and any(pairing.paths[1] == path for pairing in standing.pairings)
        root = git.root_of(path.parent)
        if not root or has_its_source:
            return standing
        question = standing.vacant, _state(root)
        if question != asked:
            if path not in self._asking:
                self._spawn(self._ask(path, question))
            self._asking[path] = question
        return standing if question == asked or not standing.vacant else None

    async def _ask(self, path: Path, question: _Question) -> None:
        vacant, _ = question
        try:
            found = await asyncio.to_thread(trace, vacant, [path])
        finally:
            latest = self._asking.pop(path)
        _, before = self._answers.get(path, (None, {}))
        self._answers[path] = question, found.departed
        for problem in [*found.refusals, *found.problems] if vacant else ():  # a pair's own history names them too
            self._warn(problem)
        if vacant or latest != question or found.departed != before:
            self._answered(path)


def _state(root: Path) -> str:
    """Gives a text that changes with each commit, checkout and staged change."""
    folder = root / ".git"
    if folder.is_file():  # a submodule or a second working tree
        folder = root / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
    return file_signature([folder / "index", folder / "logs" / "HEAD"])
