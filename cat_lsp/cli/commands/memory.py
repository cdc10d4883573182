"""`cat-lsp memory`: imports into the project's memory, exports it and searches it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cat_lsp.cli import pairs
from cat_lsp.cli.commands.memory_refile import languages_of, rivals_among
from cat_lsp.cli.console import TROUBLE, UsageError, counted, name_of, printable, show, warn
from cat_lsp.memory.translations import exchange, origins
from cat_lsp.memory.translations.database import Memory, MemoryUnusable
from cat_lsp.memory.translations.origins import Kind, MemorySource
from cat_lsp.project import memory_update
from cat_lsp.project.resources import ProjectResources, stamp
from cat_lsp.project.settings import Settings, SettingsError, direction_named, settings_for
from cat_lsp.text.languages import language_of
from cat_lsp.text.locales import locale_of, shortest
from cat_models.tasks import Direction


@dataclass(frozen=True)
class Project:
    settings: Settings
    holdings: ProjectResources
    memory: Memory
    pairs: list[pairs.Found]
    directions: memory_update.Directions

    def update(self) -> None:
        for fault in memory_update.take_in_files(self.memory, self.holdings, self.directions):
            warn(str(fault))
        memory_update.take_in_pairs(self.memory, self.holdings, self.pairs)


@contextmanager
def opened(languages: str | None, *, needs_languages: bool = True) -> Iterator[Project]:
    """The project of the current folder. Its directions are those of its pairs and imports, unless one is named."""
    try:
        settings = settings_for(Path.cwd() / "any")
        holdings = ProjectResources.of([Path.cwd()], settings)
        named = _direction(languages) if languages else None
    except (SettingsError, ValueError) as error:
        raise UsageError(str(error)) from error
    found = pairs.find([holdings.root])
    try:
        with closing(Memory(holdings.database)) as memory:
            memory_update.refile(memory, holdings, found)
            directions = _directions(found, memory, named)
            if not directions and needs_languages:
                raise UsageError("This project has no pairs, so name the languages, as in --languages en-de.")
            chosen = [each for each in found if memory_update.direction_of(each) in directions]
            yield Project(settings, holdings, memory, chosen, directions)
    except MemoryUnusable as error:
        raise UsageError(str(error)) from error


def _direction(written: str) -> Direction:
    """`en-de`, or with variants as in `en-pt-BR`."""
    splits = [(written[: dash.start()], written[dash.end() :]) for dash in re.finditer("-", written)]
    valid = [both for both in splits if all(map(language_of, both))]
    if not valid:
        return direction_named(written)
    source, target = min(valid, key=lambda both: not both[1][0].islower())  # `fr-CA-en` is not from fr to Catalan
    return Direction(locale_of(source), locale_of(target))


def _directions(found: list[pairs.Found], memory: Memory, named: Direction | None) -> memory_update.Directions:
    """A language that is `named` stands for all its variants, unless the project has it as one of them."""
    paired = {each.pairing.direction(): each.pairing.rivals for each in found}
    imports = [origin for origin in map(MemorySource.of, memory.origins()) if origin.kind is Kind.IMPORT]
    known = list(dict.fromkeys([*paired, *(origin.direction for origin in imports)]))
    if named in paired:
        known = [named]
    elif named:
        short = Direction(shortest(named.source), shortest(named.target))
        known = [way for way in known if short in (way, languages_of(way))] or [short]
    return {way: paired.get(way, rivals_among(paired, way)) for way in known}


def import_files(files: Sequence[Path], languages: str | None) -> int:
    status = 0
    with opened(languages) as project:
        for path in (file.resolve() for file in files):
            results = {}
            for way, rivals in project.directions.items():
                origin = MemorySource(Kind.IMPORT, way, project.holdings.name(path))
                results[origin] = memory_update.take_in(project.memory, path, origin, rivals, stamp([path]))
            held = {origin: result for origin, result in results.items() if result[0]}
            for origin, (count, _) in held.items():
                show(printable(f"{name_of(path)}: {counted(count, 'segment')}, {origin.direction}") + "\n")
            faults = dict.fromkeys(str(fault) for _, faults in (held or results).values() for fault in faults)
            if not held and not faults:
                faults[f"{name_of(path)} holds no finished translations."] = None
            for fault in faults:
                warn(fault)
                status = TROUBLE
    return status


def forget(files: Sequence[Path]) -> int:
    with opened(None, needs_languages=False) as project:
        for file in files:
            name = project.holdings.name(file.resolve())
            imports = [
                x for x in map(MemorySource.of, project.memory.origins()) if (x.kind, x.name) == (Kind.IMPORT, name)
            ]
            if not imports:
                raise UsageError(f"{file} was not imported.")
            for origin in imports:
                project.memory.forget(origin.key)
    return 0


def export(output: Path, languages: str | None) -> int:
    with opened(languages) as project:
        project.update()
        units = [unit for unit in project.memory.units() if Direction(unit[0], unit[2]) in project.directions]
    write(output, units)
    return 0


def write(output: Path, units: Sequence[tuple[str, str, str, str]]) -> None:
    if output.suffix.lower() != ".tmx":
        raise UsageError(f"{output} must end in .tmx.")
    try:
        exchange.write_tmx(output, units)
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {error.strerror}.") from error
    warn(f"{counted(len(units), 'segment')} written to {output}.")


def search(text: str, languages: str | None) -> int:
    """Like grep, it exits with 1 where it finds nothing."""
    lines: dict[str, str] = {}
    with opened(languages) as project:
        project.update()
        for way in (way for direction in project.directions for way in (direction, direction.reversed)):
            like = [(f"{match.score}%", match) for match in project.memory.lookup(text, way)]
            for score, match in like + [("in", match) for match in project.memory.concordance(text, way)]:
                rows = [f"  {way.source}: {match.source}", f"  {way.target}: {match.target}"]
                lines.setdefault("\n".join(map(printable, rows)), printable(f"{score} {origins.named(match)}"))
    show("".join(f"{head}\n{rows}\n" for rows, head in lines.items()))
    return int(not lines)
