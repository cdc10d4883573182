"""The memory of the projects that a command goes through. Each is brought up to date when first needed."""

from contextlib import closing

from cat_lsp.cli import indexing, pairs
from cat_lsp.cli.console import warn
from cat_lsp.memory.holdings import Holdings
from cat_lsp.memory.memory import Match, Memory, MemoryUnusable
from cat_models.tasks import Direction


class Memories:
    def __init__(self) -> None:
        self._usable: dict[tuple[Holdings, Direction], bool] = {}

    def exact(self, found: pairs.Found, text: str, direction: Direction) -> list[Match]:
        holdings = found.holdings
        key = holdings, indexing.direction_of(found)
        try:
            if self._usable.get(key, True):
                with closing(Memory(holdings.database)) as memory:
                    if key not in self._usable:
                        paths = [holdings.root if holdings.is_project else found.pairing.paths[1]]
                        for fault in indexing.update(memory, holdings, [key[1]], paths):
                            warn(str(fault))
                    self._usable[key] = True
                    return memory.exact(text, direction)
        except MemoryUnusable as error:
            self._usable[key] = False
            warn(str(error))
        return []
