"""`cat-lsp memory`: imports into the project's memory, exports it and searches it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cat_lsp.cli.console import TROUBLE, counted, printable, show, warn
from cat_lsp.memory.translations import exchange, origins
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.settings import direction_named
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services import project_memory
from cat_lsp.services.project_memory import ProjectMemory, Unit
from cat_lsp.text.languages import language_of
from cat_lsp.text.locales import locale_of
from cat_models.tasks import Direction


@contextmanager
def opened(languages: str | None, *, needs_languages: bool = True) -> Iterator[ProjectMemory]:
    """Opens the memory of the current folder's project, for the `--languages` that were given."""
    try:
        named = _direction(languages) if languages else None
    except ValueError as error:
        raise UsageError(str(error)) from error
    with project_memory.opened(Path.cwd(), named, warn) as project:
        if not project.directions and needs_languages:
            raise UsageError("This project has no pairs, so name the languages, as in --languages en-de.")
        yield project


def _direction(written: str) -> Direction:
    """Reads a direction such as `en-de`, or one with variants as in `en-pt-BR`."""
    splits = [(written[: dash.start()], written[dash.end() :]) for dash in re.finditer("-", written)]
    valid = [both for both in splits if all(map(language_of, both))]
    if not valid:
        return direction_named(written)
    source, target = min(valid, key=lambda both: not both[1][0].islower())  # `fr-CA-en` is not from fr to Catalan
    return Direction(locale_of(source), locale_of(target))


def import_files(files: Sequence[Path], languages: str | None) -> int:
    status = 0
    with opened(languages) as project:
        for path in (file.resolve() for file in files):
            counts, faults = project.import_file(path)
            for direction, count in counts.items():
                show(printable(f"{name_of(path)}: {counted(count, 'segment')}, {direction}") + "\n")
            for fault in faults:
                warn(fault)
                status = TROUBLE
    return status


def forget(files: Sequence[Path]) -> int:
    with opened(None, needs_languages=False) as project:
        for file in files:
            if not project.forget_file(file.resolve()):
                raise UsageError(f"{file} was not imported.")
    return 0


def export(output: Path, languages: str | None) -> int:
    with opened(languages) as project:
        project.update()
        units = project.units()
    write(output, units)
    return 0


def write(output: Path, units: Sequence[Unit]) -> None:
    """Writes units as TMX, and says how many."""
    if output.suffix.lower() != ".tmx":
        raise UsageError(f"{output} must end in .tmx.")
    try:
        exchange.write_tmx(output, units)
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {error.strerror}.") from error
    warn(f"{counted(len(units), 'segment')} written to {output}.")


def search(text: str, languages: str | None) -> int:
    """Lists the segments that are like a text or contain it. Like grep, it exits with 1 where it finds nothing."""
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
