"""Moves what a memory holds under a bare language to the variant that it is written in."""

from collections.abc import Collection

from cat_lsp.memory.translations import exchange
from cat_lsp.memory.translations.database import Memory
from cat_lsp.memory.translations.origins import Kind, MemorySource
from cat_lsp.project.resources import ProjectResources, file_signature
from cat_lsp.text.locales import bare
from cat_lsp.text.saved_text import BrokenFile
from cat_models.tasks import Direction


def languages_of(direction: Direction) -> Direction:
    return Direction(bare(direction.source), bare(direction.target))


def rivals_among(directions: Collection[Direction], direction: Direction) -> frozenset[str]:
    """Finds the other variants of its target's language."""
    locales = {locale for each in directions for locale in (each.source, each.target)}
    return frozenset(locale for locale in locales if bare(locale) == bare(direction.target)) - {direction.target}


def refile_imports(memory: Memory, resources: ProjectResources, directions: Collection[Direction]) -> list[str]:
    """Moves each import to the variants among the project's `directions`, if they take all of it. Gives warnings."""
    known, warnings = memory.origins(), []
    for origin in map(MemorySource.of, known):
        if origin.kind is not Kind.IMPORT:
            continue
        heirs = [
            MemorySource(Kind.IMPORT, way, origin.name) for way in directions if languages_of(way) == origin.direction
        ]
        new = [heir for heir in heirs if heir.key not in known]
        if not new:
            continue
        units = memory.units_of(origin.key)
        path = resources.root / origin.name
        is_readable = resources.allows(path) and file_signature([path]) == known[origin.key]
        for heir in new:
            if is_readable:  # the file says which variant it holds
                warnings += _read_again(memory, resources, heir, rivals_among(directions, heir.direction))
            elif len(heirs) == 1:
                memory.replace(heir.key, heir.direction, units, known[origin.key])
        if not {unit for heir in new for unit in memory.units_of(heir.key)}.issuperset(units):
            continue
        if origin not in heirs:
            memory.forget(origin.key)
        elif is_readable:
            warnings += _read_again(memory, resources, origin, rivals_among(directions, origin.direction))
    return warnings


def _read_again(memory: Memory, resources: ProjectResources, origin: MemorySource, rivals: frozenset[str]) -> list[str]:
    """Reads an import for one variant, and warns if it cannot. Its lesser faults were named when it was imported."""
    path, way = resources.root / origin.name, origin.direction
    found = exchange.pairs_and_faults(path, way.source, way.target, rivals)
    try:
        memory.replace(origin.key, way, (x for x in found if isinstance(x, tuple)), file_signature([path]))
    except BrokenFile as fault:
        return [f"This import stays under its language, and serves no variant: {fault}"]
    return []
