"""Finds the pairs under some paths."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cat_lsp.project.baselines import local_store
from cat_lsp.project.files import disk
from cat_lsp.project.files.documents import listed
from cat_lsp.project.git_history import git
from cat_lsp.project.git_history.moved_files import Departure
from cat_lsp.project.git_history.source_history import trace
from cat_lsp.project.pairing.layouts import Folders, versions
from cat_lsp.project.pairing.partners import Matcher, Pairing, Sourceless, Standing
from cat_lsp.project.resources import ProjectResources
from cat_lsp.project.settings import Settings, SettingsError, settings_for
from cat_lsp.project.usage_error import UsageError


@dataclass(frozen=True)
class Found:
    """Names a pair that has not been read yet, with the settings that hold for it."""

    pairing: Pairing
    settings: Settings
    root: Path  # of its project; nothing outside is read or written

    @property
    def resources(self) -> ProjectResources:
        return ProjectResources.of([path.parent for path in self.pairing.paths], self.settings)


@dataclass(frozen=True)
class Survey:
    """Holds all that lies under some paths."""

    pairs: list[Found] = field(default_factory=list)
    sourceless: list[Sourceless] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # about what could not be looked into
    refusals: list[str] = field(default_factory=list)  # by git, of a whole repository


def find(paths: Sequence[Path], fence: Path | None = None) -> list[Found]:
    """Finds the pairs under some paths. A source stands for all its pairs.

    Nothing is read outside the `fence` of an untrusted folder.
    """
    return survey(paths, fence).pairs


def survey(paths: Sequence[Path], fence: Path | None = None) -> Survey:
    """Finds the pairs as `find` does, and also the files without a source and what could not be looked into."""
    listing, folders, departed = listed(paths), Folders(), dict[Path, Departure]()

    text = cache(text_or_nothing)

    @cache
    def matcher(folder: Path) -> Matcher:
        return Matcher(settings_in(folder, fence), text, local_store.source_of, folders, departed)

    @cache
    def is_whole_project(folder: Path) -> bool:
        root = matcher(folder).settings.root or git.root_of(folder)
        return not root or any(map(root.is_relative_to, listing.starts))

    standings: dict[Path, Standing] = {}
    targets = set[Path]()  # that have their source
    for path in listing.files:
        if path not in targets:
            standing = standings[path] = matcher(path.parent).standing(path)
            if not standing.vacant:
                targets.update(pairing.paths[1] for pairing in standing.pairings)
    # Where all of a project is given, each translation finds its source, and no source need look for them.
    sources = [path for path in standings if path not in targets and not is_whole_project(path.parent)]
    traced = trace({place for standing in standings.values() for place in standing.vacant}, sources)
    departed.update(traced.departed)
    moved = {departure.now for departure in departed.values()}
    found: dict[Path, Found] = {}  # by target
    sourceless = []
    for path, standing in standings.items():
        if path in moved or not standing.vacant.isdisjoint(departed):
            standing = matcher(path.parent).standing(path)
        settings = matcher(path.parent).settings
        for pairing in standing.pairings:
            found[pairing.paths[1]] = Found(pairing, pairing.under(settings), _root(path, settings, folders))
        if standing.sourceless:
            sourceless.append(standing.sourceless)
    return Survey(
        [found[target] for target in sorted(found)],
        [each for each in sourceless if each.path not in found],
        [*listing.warnings, *traced.problems],
        [*listing.refusals, *traced.refusals],
    )


def settings_in(folder: Path, fence: Path | None = None) -> Settings:
    """Reads the settings that hold in a folder. Raises `UsageError` if they are broken."""
    try:
        return settings_for(folder / "any", fence)
    except SettingsError as error:
        raise UsageError(str(error)) from error


def text_or_nothing(path: Path) -> str:
    """Reads a file for pairing, to which an unreadable one is empty. Opening its pair then names the cause."""
    with suppress(disk.Unreadable):
        return disk.read(path)
    return ""


def _root(path: Path, settings: Settings, folders: Folders) -> Path:
    """Finds the root of the file's project, or else the folder that holds the file and its other languages."""
    root = folders.project(path.parent) or settings.root
    root = root or Path(os.path.commonpath([file.parent for file in (path, *versions(path, None, folders))]))
    return settings.fence if settings.fence and not root.is_relative_to(settings.fence) else root
