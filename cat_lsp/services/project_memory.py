"""Works on the whole memory of one project: imports files into it, forgets them, and lists what it holds."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cat_lsp.memory.translations.database import Memory, MemoryUnusable
from cat_lsp.memory.translations.origins import Kind, MemorySource
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.resources import ProjectResources, file_signature
from cat_lsp.project.settings import Settings
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services import find_pairs, memory_update
from cat_lsp.services.find_pairs import Found
from cat_lsp.services.memory_refile import languages_of, rivals_among
from cat_lsp.text.locales import shortest
from cat_models.tasks import Direction

Unit = tuple[str, str, str, str]  # the source's locale and text, and the target's


@dataclass(frozen=True)
class ProjectMemory:
    """Holds a project's open memory, with the directions that are worked on and their pairs."""

    settings: Settings
    resources: ProjectResources
    memory: Memory
    found: list[Found]
    directions: memory_update.Directions
    warn: Callable[[str], None]

    def update(self) -> None:
        """Takes in the files and pairs that changed."""
        for fault in memory_update.take_in_files(self.memory, self.resources, self.directions):
            self.warn(str(fault))
        memory_update.take_in_pairs(self.memory, self.resources, self.found)

    def units(self) -> list[Unit]:
        """Lists all that the memory holds in these directions."""
        return [unit for unit in self.memory.units() if Direction(unit[0], unit[2]) in self.directions]

    def import_file(self, path: Path) -> tuple[dict[Direction, int], list[str]]:
        """Imports a TMX or PO file, and gives the number of its segments in each direction, and its faults.

        Faults are named only for the directions that the file holds, if it holds any.
        """
        results = {}
        for way, rivals in self.directions.items():
            origin = MemorySource(Kind.IMPORT, way, self.resources.name(path))
            results[way] = memory_update.take_in(self.memory, path, origin, rivals, file_signature([path]))
        counts = {way: count for way, (count, _) in results.items() if count}
        faults = list(dict.fromkeys(str(fault) for way in counts or results for fault in results[way][1]))
        if not counts and not faults:
            faults.append(f"{name_of(path)} holds no finished translations.")
        return counts, faults

    def forget_file(self, path: Path) -> bool:
        """Takes an import out again, and tells whether there was one."""
        wanted = Kind.IMPORT, self.resources.name(path)
        imports = [x for x in map(MemorySource.of, self.memory.origins()) if (x.kind, x.name) == wanted]
        for origin in imports:
            self.memory.forget(origin.key)
        return bool(imports)


@contextmanager
def opened(folder: Path, named: Direction | None, warn: Callable[[str], None]) -> Iterator[ProjectMemory]:
    """Opens the memory of a folder's project, for the directions of its pairs and imports unless one is `named`."""
    settings = find_pairs.settings_in(folder)
    resources = ProjectResources.of([folder], settings)
    found = find_pairs.find([resources.root])
    try:
        with closing(Memory(resources.database)) as memory:
            for warning in memory_update.refile(memory, resources, found):
                warn(warning)
            directions = _directions(found, memory, named)
            chosen = [each for each in found if each.pairing.direction() in directions]
            yield ProjectMemory(settings, resources, memory, chosen, directions, warn)
    except MemoryUnusable as error:
        raise UsageError(str(error)) from error


def _directions(found: list[Found], memory: Memory, named: Direction | None) -> memory_update.Directions:
    """Chooses the directions. A `named` language stands for all its variants, unless it is one of them itself."""
    paired = {each.pairing.direction(): each.pairing.rivals for each in found}
    imports = [origin for origin in map(MemorySource.of, memory.origins()) if origin.kind is Kind.IMPORT]
    known = list(dict.fromkeys([*paired, *(origin.direction for origin in imports)]))
    if named in paired:
        known = [named]
    elif named:
        short = Direction(shortest(named.source), shortest(named.target))
        known = [way for way in known if short in (way, languages_of(way))] or [short]
    return {way: paired.get(way, rivals_among(paired, way)) for way in known}
