"""Stores the baselines and decisions of one pair for the user."""

import logging
from collections.abc import Sequence
from enum import Enum
from pathlib import Path

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.pair import Pair
from cat_lsp.project.baselines import local_store
from cat_lsp.project.baselines.local_store import Stored, StoreError
from cat_lsp.project.baselines.renames import Abandoned


class Ownership(Enum):
    """Says whose baselines a pair has, which decides whether they may replace the stored ones."""

    OWN = "they have followed this process's own edits"
    FROM_OTHER_EDITOR = "another editor stored them, and this one's buffers may be older than the files"
    UNREADABLE = "the stored ones cannot be read, and must not be overwritten"


class PairStore:
    """Connects one pair to the user's store, which other editors and commands write too."""

    def __init__(self, paths: tuple[Path, Path], stored: Stored | None, ownership: Ownership = Ownership.OWN) -> None:
        self.ownership = ownership
        self.decisions = stored.decisions if stored else ()
        self.saves = stored.saves if stored else 0  # that the baselines have followed, in any editor
        self.written: Pair | None = None  # the snapshot that this process stored last
        self._paths = paths
        self._log = local_store.DecisionLog(*paths)

    def add_decisions(self, decisions: Sequence[Decision]) -> None:
        """Holds decisions until `write_decisions` stores them."""
        self.decisions += tuple(decisions)

    def write_decisions(self) -> None:
        """Stores the new decisions, and takes in those of other processes."""
        self.decisions = self._log.merge(self.decisions)

    def write_snapshot(self, pair: Pair, *, user_saved_or_decided: bool) -> None:
        """Replaces the stored baselines. After a save or a decision, they outrank those of other editors."""
        self.saves = max(self.saves, local_store.saves(*self._paths))
        if user_saved_or_decided:
            self.saves += 1
        self.ownership = Ownership.OWN
        local_store.save(*self._paths, pair, self.saves)
        self.written = pair

    def is_behind(self) -> bool:
        """Tells whether another process has stored baselines that follow more saves than these."""
        return self.ownership is not Ownership.UNREADABLE and local_store.saves(*self._paths) > self.saves

    def newer(self) -> Stored | None:
        """Reads the baselines that this store is behind, if there are any. A thread may call it."""
        try:
            return local_store.recall(*self._paths, ("", ""), Abandoned(iter(()))) if self.is_behind() else None
        except StoreError as error:
            logging.getLogger(__name__).warning("Another editor's baselines are passed over. %s", error)
            return None

    def borrow(self, newer: Stored) -> None:
        """Notes that the pair now has the baselines of another editor."""
        self.saves, self.ownership = newer.saves, Ownership.FROM_OTHER_EDITOR
        self.decisions = tuple(dict.fromkeys((*self.decisions, *newer.decisions)))
