"""Finds the pairs under some paths, and opens them with their baselines."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.pair import Pair
from cat_lsp.cli.console import UsageError, name_of
from cat_lsp.project.baselines import local_store, team_store
from cat_lsp.project.files import disk
from cat_lsp.project.files.documents import listed
from cat_lsp.project.git_history import baselines_from_git, blind_spots, git
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.git_history.moved_files import Departure
from cat_lsp.project.git_history.source_history import trace
from cat_lsp.project.pairing.layouts import Folders, versions
from cat_lsp.project.pairing.partners import Matcher, Pairing, Sourceless, Standing
from cat_lsp.project.resources import ProjectResources
from cat_lsp.project.settings import Settings, SettingsError, settings_for


@dataclass(frozen=True)
class Found:
    pairing: Pairing
    settings: Settings
    root: Path  # of its project; nothing outside is read or written

    @property
    def holdings(self) -> ProjectResources:
        return ProjectResources.of([path.parent for path in self.pairing.paths], self.settings)


@dataclass(frozen=True)
class Survey:
    """All that lies under some paths."""

    pairs: list[Found] = field(default_factory=list)
    sourceless: list[Sourceless] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # about what could not be looked into
    refusals: list[str] = field(default_factory=list)  # by git, of a whole repository


@dataclass(frozen=True)
class Failed:
    pairing: Pairing
    reason: str


@dataclass(frozen=True)
class Opened:
    found: Found
    past: History
    stored: local_store.Stored | None
    unseen: str | None = None  # why it may have drift that nothing shows
    refusal: str | None = None  # by git, of its repository

    @cached_property
    def pair(self) -> Pair:
        return self.past.pair(self.stored.links, self.stored.decisions) if self.stored else self.past.pair()

    @property
    def dismissals(self) -> set[Decision]:
        return {*(self.stored.decisions if self.stored else ()), *self.past.dismissals}

    def keep(self, pair: Pair, decisions: Sequence[Decision] = ()) -> None:
        """Stores the baselines of `pair`, for the user and, where the project shares them, for the team."""
        paths = self.found.pairing.paths
        local_store.decide(*paths, [*(self.stored.decisions if self.stored else ()), *decisions])
        local_store.save(*paths, pair, local_store.saves(*paths) + 1)
        baselines_from_git.share(self.past, self.found.settings, pair, self.stored.decisions if self.stored else ())


def find(paths: Sequence[Path], fence: Path | None = None) -> list[Found]:
    """A source stands for all its pairs. Nothing is read outside the `fence` of an untrusted folder."""
    return survey(paths, fence).pairs


def survey(paths: Sequence[Path], fence: Path | None = None) -> Survey:
    """The pairs that `find` gives, and what else has to be named."""
    listing, folders, departed = listed(paths), Folders(), dict[Path, Departure]()

    @cache
    def text(path: Path) -> str:
        with suppress(disk.Unreadable):
            return disk.read(path)
        return ""

    @cache
    def matcher(folder: Path) -> Matcher:
        try:
            return Matcher(settings_for(folder / "any", fence), text, local_store.source_of, folders, departed)
        except SettingsError as error:
            raise UsageError(str(error)) from error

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


def opened(pairs: Sequence[Found]) -> Iterator[Opened | Failed]:
    """Each repository's history is read once for all its pairs."""
    by_root: dict[Path | None, list[Found]] = defaultdict(list)
    own, teams, root_of = local_store.abandoned(), cache(team_store.abandoned), cache(git.root_of)
    for found in pairs:
        by_root[root_of(found.pairing.paths[1].parent) or root_of(found.root)].append(found)
    for root, group in by_root.items():
        with ExitStack() as stack:
            repository = stack.enter_context(git.Repository(root)) if root else None
            refusal = blind_spots.refusal(repository) if repository else None
            if refusal:
                repository = None
            if repository:
                repository.expect([path for x in group for path in baselines_from_git.files_of(x.pairing, x.settings)])
            for found in group:
                pairing, settings = found.pairing, found.settings
                try:
                    source, target = (_read(path, found.root) for path in pairing.paths)
                    others = teams(settings.root) if settings.root else None
                    past = baselines_from_git.past_of(pairing, settings, (source, target), repository, others)
                    stored = local_store.recall(*pairing.paths, (source, target), own)
                except (disk.Unreadable, local_store.StoreError) as error:
                    yield Failed(pairing, str(error))
                    continue
                unseen = blind_spots.blind_spot(past, repository) if repository else None
                if refusal and not past.is_known:
                    unseen = "git refuses its repository"
                yield Opened(found, past, stored, unseen, refusal)


def _read(path: Path, root: Path) -> str:
    if not disk.is_inside(path, root):
        raise disk.Unreadable(f"{name_of(path)} is reached through a link that leaves the project, so it is left out.")
    return disk.read(path)


def _root(path: Path, settings: Settings, folders: Folders) -> Path:
    """Of the file's project. With none, the folder that holds the file and its other languages, as they are named."""
    root = folders.project(path.parent) or settings.root
    root = root or Path(os.path.commonpath([file.parent for file in (path, *versions(path, None, folders))]))
    return settings.fence if settings.fence and not root.is_relative_to(settings.fence) else root
