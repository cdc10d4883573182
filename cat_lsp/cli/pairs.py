"""Finds the pairs under some paths, and opens them with their baselines."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from cat_lsp.bitext import disk, git, recovery, shared, store
from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.layouts import Folders, versions
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.pairing import Pairing, pairings
from cat_lsp.bitext.recovery import Past
from cat_lsp.cli.console import UsageError, name_of
from cat_lsp.formats.document import FORMATS
from cat_lsp.memory.holdings import Holdings
from cat_lsp.settings import Settings, SettingsError, settings_for

_NOT_DOCUMENTS = ("node_modules", "__pycache__", "site-packages")


@dataclass(frozen=True)
class Found:
    pairing: Pairing
    settings: Settings
    root: Path  # of its project; nothing outside is read or written

    @property
    def holdings(self) -> Holdings:
        return Holdings.of([path.parent for path in self.pairing.paths], self.settings)


@dataclass(frozen=True)
class Failed:
    pairing: Pairing
    reason: str


@dataclass(frozen=True)
class Opened:
    found: Found
    past: Past
    stored: store.Stored | None

    @cached_property
    def pair(self) -> Pair:
        return self.past.pair(self.stored.links, self.stored.decisions) if self.stored else self.past.pair()

    @property
    def dismissals(self) -> set[Decision]:
        return {*(self.stored.decisions if self.stored else ()), *self.past.dismissals}

    def keep(self, pair: Pair, decisions: Sequence[Decision] = ()) -> None:
        """Stores the baselines of `pair`, for the user and, where the project shares them, for the team."""
        paths = self.found.pairing.paths
        store.decide(*paths, [*(self.stored.decisions if self.stored else ()), *decisions])
        store.save(*paths, pair, store.saves(*paths) + 1)
        recovery.share(self.past, self.found.settings, pair, self.stored.decisions if self.stored else ())


def find(paths: Sequence[Path]) -> list[Found]:
    """A source stands for all its pairs."""

    @cache
    def text(path: Path) -> str:
        with suppress(disk.Unreadable):
            return disk.read(path)
        return ""

    @cache
    def project(folder: Path) -> tuple[Settings, Path | None]:
        try:
            settings = settings_for(folder / "any")
        except SettingsError as error:
            raise UsageError(str(error)) from error
        return settings, git.root_of(folder) or settings.root

    found: dict[Path, Found] = {}  # by target
    folders = Folders()
    for given in paths or [Path.cwd()]:
        if not given.exists():
            raise UsageError(f"{given} does not exist.")
        start = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
        for path in _files(start):
            if path not in found:
                settings, root = project(path.parent)
                for pairing in pairings(path, settings, text, store.source_of, folders):
                    found[pairing.paths[1]] = Found(pairing, pairing.under(settings), root or _bounds(path, folders))
    return [found[target] for target in sorted(found)]


def opened(pairs: Sequence[Found]) -> Iterator[Opened | Failed]:
    """Each repository's history is read once for all its pairs."""
    by_root: dict[Path | None, list[Found]] = defaultdict(list)
    for found in pairs:
        by_root[git.root_of(found.root)].append(found)
    own, teams = store.abandoned(), cache(shared.abandoned)
    for root, group in by_root.items():
        with ExitStack() as stack:
            repository = stack.enter_context(git.Repository(root)) if root else None
            if repository:
                repository.expect([path for x in group for path in recovery.files_of(x.pairing, x.settings)])
            for found in group:
                pairing, settings = found.pairing, found.settings
                try:
                    source, target = (_read(path, found.root) for path in pairing.paths)
                    others = teams(settings.root) if settings.root else None
                    past = recovery.past_of(pairing, settings, (source, target), repository, others)
                    yield Opened(found, past, store.recall(*pairing.paths, (source, target), own))
                except (disk.Unreadable, store.StoreError) as error:
                    yield Failed(pairing, str(error))


def _read(path: Path, root: Path) -> str:
    if not disk.is_inside(path, root):
        raise disk.Unreadable(f"{name_of(path)} is reached through a link that leaves the project, so it is left out.")
    return disk.read(path)


def _bounds(path: Path, folders: Folders) -> Path:
    """With no project, the folder that holds the file and its other languages, as they are named."""
    return Path(os.path.commonpath([file.parent for file in (path, *versions(path, None, folders))]))


def _files(start: Path) -> list[Path]:
    """Those that git ignores are left out, and without git those in hidden folders."""
    listed = [] if start.is_dir() else [start]
    if not listed and (root := git.root_of(start)):
        with suppress(git.GitError):  # its history will name the cause
            listed = git.Repository(root).files(start)
    for folder, inner, names in () if listed else os.walk(start):
        inner[:] = [name for name in inner if not name.startswith(".") and name not in _NOT_DOCUMENTS]
        listed += [Path(folder, name) for name in names]
    return [
        path
        for path in sorted(listed)
        if path.suffix.lower() in FORMATS and shared.FOLDER not in path.parts and path.is_file()
    ]
