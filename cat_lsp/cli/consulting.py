"""The memory of the projects that a command goes through. Each is brought up to date when first needed."""

from contextlib import closing

from cat_lsp.bitext.links import Side
from cat_lsp.cli import pairs
from cat_lsp.cli.console import warn
from cat_lsp.memory.translations.database import Memory, MemoryMatch, MemoryUnusable
from cat_lsp.project import memory_update
from cat_lsp.project.resources import ProjectResources
from cat_models.tasks import Direction


class Memories:
    def __init__(self) -> None:
        self._usable: dict[tuple[ProjectResources, Direction], bool] = {}

    def exact(self, found: pairs.Found, text: str, direction: Direction) -> list[MemoryMatch]:
        """`direction` is between the pair's languages. Only text in the pair's own variants is given."""
        holdings, pairing = found.holdings, found.pairing
        key = holdings, pairing.direction()
        into = Side.TARGET if direction.target == pairing.languages[Side.TARGET] else Side.SOURCE
        try:
            if self._usable.get(key, True):
                with closing(Memory(holdings.database)) as memory:
                    if key not in self._usable:
                        directions = {pairing.direction(): pairing.rivals}
                        targets = [] if holdings.is_project else [pairing.paths[1]]
                        for fault in memory_update.update(memory, holdings, directions, targets, whole=True):
                            warn(str(fault))
                    self._usable[key] = True
                    return memory.exact(text, pairing.direction(into))
        except MemoryUnusable as error:
            self._usable[key] = False
            warn(str(error))
        return []
