"""Opens pairs with their baselines: those that the user's store holds, and those from git and the team."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.project.baselines import local_store, team_store
from cat_lsp.project.baselines.local_store import Stored, StoreError
from cat_lsp.project.files import disk
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.git_history import baselines_from_git, blind_spots, git
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.services.find_pairs import Found
from cat_lsp.services.pair_store import Ownership, PairStore


@dataclass(frozen=True)
class Failed:
    """Names a pair that cannot be opened, and says why."""

    pairing: Pairing
    reason: str


@dataclass(frozen=True)
class Opened:
    """Holds a pair as its files read, with all that is known about its past."""

    found: Found
    history: History
    stored: Stored | None
    unseen: str | None = None  # why it may have drift that nothing shows
    refusal: str | None = None  # by git, of its repository

    @property
    def pairing(self) -> Pairing:
        return self.found.pairing

    @cached_property
    def pair(self) -> Pair:
        """Links the documents when first asked, since many pairs need no closer look."""
        return _with_baselines(self.history, self.stored)

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """Gives the user's own decisions."""
        return self.stored.decisions if self.stored else ()

    def keep(self, pair: Pair, decisions: Sequence[Decision] = ()) -> None:
        """Stores the baselines of `pair`, for the user and, where the project shares them, for the team."""
        store = PairStore(self.pairing.paths, self.stored)
        store.add_decisions(decisions)
        store.write_decisions()
        store.write_snapshot(pair, user_saved_or_decided=True)
        baselines_from_git.share(self.history, self.found.settings, pair, self.decisions)


@dataclass(frozen=True)
class Resumed:
    """Holds a pair with the user's stored baselines alone."""

    pair: Pair
    store: PairStore
    stored: Stored | None
    problem: str | None = None  # why the stored baselines cannot be used


def resumed(pairing: Pairing, texts: Texts) -> Resumed:
    """Opens a pair without waiting for git. `history_changes.look` then adds what git and the team know."""
    stored, problem, ownership = None, None, Ownership.OWN
    try:
        stored = local_store.recall(*pairing.paths, texts, local_store.abandoned())
    except StoreError as error:
        problem, ownership = str(error), Ownership.UNREADABLE
    pair = _with_baselines(History(pairing, (texts,)), stored)
    return Resumed(pair, PairStore(pairing.paths, stored, ownership), stored, problem)


def opened(pairs: Sequence[Found]) -> Iterator[Opened | Failed]:
    """Opens pairs from their files. Each repository's history is read once for all its pairs."""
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
                    history = baselines_from_git.past_of(pairing, settings, (source, target), repository, others)
                    stored = local_store.recall(*pairing.paths, (source, target), own)
                except (disk.Unreadable, StoreError) as error:
                    yield Failed(pairing, str(error))
                    continue
                unseen = blind_spots.blind_spot(history, repository) if repository else None
                if refusal and not history.is_known:
                    unseen = "git refuses its repository"
                yield Opened(found, history, stored, unseen, refusal)


def _with_baselines(history: History, stored: Stored | None) -> Pair:
    return history.pair(stored.links, stored.decisions) if stored else history.pair()


def _read(path: Path, root: Path) -> str:
    if not disk.is_inside(path, root):
        raise disk.Unreadable(f"{name_of(path)} is reached through a link that leaves the project, so it is left out.")
    return disk.read(path)
