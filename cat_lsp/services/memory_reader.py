"""Consults the memories of projects."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from cat_lsp.bitext.links import Side
from cat_lsp.memory.translations.database import Memory, MemoryUnusable
from cat_lsp.project.resources import ProjectResources
from cat_lsp.services import memory_update
from cat_lsp.services.find_pairs import Found
from cat_models.tasks import Direction

T = TypeVar("T")


class MemoryReader:
    """Runs queries on memories as they are, and keeps each one open. Only one thread may use it."""

    def __init__(self) -> None:
        self._memories: dict[Path, Memory] = {}

    def read(self, database: Path, query: Callable[[Memory], list[T]]) -> list[T]:
        """Runs a query, or gives nothing where there is no memory yet. Raises `MemoryUnusable`."""
        if not database.exists():
            self._memories.pop(database, None)
            return []
        if database not in self._memories:
            self._memories[database] = Memory(database)
        return query(self._memories[database])

    def close(self) -> None:
        while self._memories:
            self._memories.popitem()[1].close()


def exact_matches(texts: Sequence[str], direction: Direction, memory: Memory) -> list[tuple[str, str]]:
    """Pairs each text that the memory holds with its likeliest translation."""
    return [(text, match.target) for text in texts for match in memory.exact(text, direction)[:1]]


class UpdatingReader(MemoryReader):
    """Brings each memory up to date when it is first needed, for a caller that can wait."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        super().__init__()
        self._warn = warn
        self._is_usable: dict[tuple[ProjectResources, Direction], bool] = {}

    async def remembered(self, found: Found, texts: Sequence[str], into: Side) -> dict[str, str]:
        """Gives the exact matches in the pair's own variants, by text."""
        resources, pairing = found.resources, found.pairing
        key = resources, pairing.direction()
        if not texts or not self._is_usable.get(key, True):
            return {}
        try:
            if key not in self._is_usable:
                self._is_usable[key] = True
                targets = [] if resources.is_project else [pairing.paths[Side.TARGET]]
                for fault in memory_update.update(
                    resources, {pairing.direction(): pairing.rivals}, targets, whole=True
                ):
                    self._warn(str(fault))
            return dict(self.read(resources.database, partial(exact_matches, texts, pairing.direction(into))))
        except MemoryUnusable as error:
            self._is_usable[key] = False
            self._warn(str(error))
            return {}
