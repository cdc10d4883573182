"""Finds what git, the team or another editor knows about a pair that is already open. It suits a thread."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Link, Side, State, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.project.baselines import team_store
from cat_lsp.project.baselines.local_store import Stored, StoreError
from cat_lsp.project.git_history import baselines_from_git, git
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.settings import Settings


@dataclass(frozen=True)
class HistoryKey:
    """Holds all that a pair's history follows from, besides its texts."""

    head: str | None = None
    log: Path | None = None  # the folder in which git notes that the head has moved
    shared: str | None = None  # the pair's file in `.cat/`
    commit: str | None = None  # that the target records
    log_size: int = 0  # tells a head that went away and came back from one that stayed


@dataclass(frozen=True)
class Known:
    """Holds what is known about a pair so far."""

    pairing: Pairing
    settings: Settings
    on_disk: Texts
    pair: Pair
    own_links: Sequence[Link]  # with the baselines that the user gave them
    decisions: tuple[Decision, ...]
    key: HistoryKey | None


@dataclass(frozen=True)
class HistoryChange:
    """Holds what a look at a pair's history has found."""

    key: HistoryKey
    history: History | None = None  # unless the key is the known one
    pair: Pair | None = None  # with the texts that are on disk, if it has better baselines than the known pair


def look(known: Known, newer: Stored | None) -> HistoryChange:
    """Reads the history again if its key has changed, or if another editor has stored `newer` baselines.

    That editor saw the saves one by one, where this one sees only what they add up to.
    """
    if not newer:
        return _from_project(known)
    known = replace(known, own_links=newer.links, decisions=(*known.decisions, *newer.decisions), key=None)
    change = _from_project(known)
    if change.pair:
        return change
    alone = History(known.pairing, (known.on_disk,))
    return replace(change, pair=alone.pair(known.own_links, known.decisions, known.pair))


def recorded_commit(target: str, settings: Settings) -> str | None:
    """Reads the source's commit from a target's front matter."""
    record = baselines_from_git.stamp_in(target, settings)
    return record.commit if record else None


def _from_project(known: Known) -> HistoryChange:
    target = known.pairing.paths[Side.TARGET]
    root = git.root_of(target.parent)
    with ExitStack() as stack:
        repository = stack.enter_context(git.Repository(root)) if root else None
        key = HistoryKey()
        if repository:
            with suppress(git.GitError):  # `past_of` names the cause
                log = repository.folder / "logs"
                key = HistoryKey(repository.head, log, log_size=_size(log / "HEAD"))
        try:
            path = team_store.location(known.settings.root, target)
            team = team_store.load(path) if path else None
            commit = recorded_commit(known.on_disk[Side.TARGET], known.settings)
            key = replace(key, shared=team.text if team else None, commit=commit)
            if key == known.key:
                return HistoryChange(key)
            history = baselines_from_git.past_of(known.pairing, known.settings, known.on_disk, repository)
        except StoreError as error:
            unreadable = History(known.pairing, (known.on_disk,), problems=(str(error),))
            return HistoryChange(HistoryKey(key.head, key.log), unreadable)
    if not _adds_to(history, known.pair):
        return HistoryChange(key, history)
    return HistoryChange(key, history, history.pair(known.own_links, known.decisions, known.pair))


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _adds_to(history: History, pair: Pair) -> bool:
    is_told_by_file = history.pairing.rules.is_own_baseline and not history.former and not history.shared
    if not history.is_known or is_told_by_file:
        return False
    is_calm = all(link.state is State.IN_STEP or link.texts == link.baseline.texts for link in pair.links)
    return not is_calm or history.may_have_drifted or bool(pair.moves)
