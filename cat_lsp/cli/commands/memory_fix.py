"""`cat-lsp memory fix`: finds the pairs of a memory that do not say the same, and repairs them."""

import asyncio
from contextlib import suppress
from pathlib import Path

from cat_lsp.checks import corpus_repair
from cat_lsp.cli.commands import memory
from cat_lsp.cli.console import DRIFT, counted, printable, show, warn
from cat_lsp.memory.translations import exchange
from cat_lsp.project.settings import Settings
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services import memory_update
from cat_lsp.services.memory_refile import languages_of
from cat_lsp.services.model_choice import ModelChoice, Unattended
from cat_lsp.services.project_memory import Unit
from cat_lsp.text.saved_text import BrokenFile
from cat_models.tasks import CannotAnswer, Direction


def fix(file: Path | None, output: Path | None, languages: str | None) -> int:
    """Lists the doubtful pairs, and writes every pair to `output` with the repairs. What is read is never changed."""
    if output and (output.suffix.lower() != ".tmx" or (file and output.resolve() == file.resolve())):
        raise UsageError(f"{output} must end in .tmx, and be another file than the one that is read.")
    with memory.opened(languages) as project:
        if file:
            units = _read(file, project.directions)
        else:
            project.update()
            units = project.units()
    fixed, found = asyncio.run(_fixed(units, project.settings))
    repairs = sum(old != new for old, new in zip(units, fixed, strict=True))
    warn(f"{found} of {counted(len(units), 'pair')} may not match, and {repairs} can be repaired.")
    if output:
        memory.write(output, fixed)
    return DRIFT if found and not output else 0


def _read(file: Path, directions: memory_update.Directions) -> list[Unit]:
    """Reads a file's units. Faults are named only for the directions that it holds, if it holds any."""
    try:
        read = {
            way: list(exchange.pairs_and_faults(file, way.source, way.target, directions[way])) for way in directions
        }
    except BrokenFile as fault:
        raise UsageError(str(fault)) from fault
    held = {way: found for way, found in read.items() if any(isinstance(x, tuple) for x in found)}
    for message in dict.fromkeys(
        str(x) for found in (held or read).values() for x in found if isinstance(x, BrokenFile)
    ):
        warn(message)
    if not held:
        raise UsageError(f"{file} holds no finished translations for {', '.join(map(str, directions))}.")
    return [(way.source, x[0], way.target, x[1]) for way, found in held.items() for x in found if isinstance(x, tuple)]


async def _fixed(units: list[Unit], settings: Settings) -> tuple[list[Unit], int]:
    models, fixed, found, unjudged = ModelChoice(Unattended(warn)), [], 0, set()
    for source_language, source, language, target in units:
        direction = languages_of(Direction(source_language, language))
        ask, reasons = models.lazy_asker(direction, settings), corpus_repair.reasons(source, target)
        if not reasons and direction not in unjudged:
            reasons = await corpus_repair.doubts(source, target, ask)
            model = models.model(direction, settings, load=False)
            if not (model and model.judges) and corpus_repair.is_judged(source, target):
                unjudged.add(direction)
                warn(f"No model judges {direction} here, so only numbers and markup are compared.")
        if reasons:
            rows, found = [" ".join(reasons), f"  {source_language}: {source}", f"- {language}: {target}"], found + 1
            with suppress(CannotAnswer):
                target = await corpus_repair.repaired(source, target, direction.target, ask)
                rows.append(f"+ {language}: {target}")
            show("".join(f"{printable(row)}\n" for row in rows))
        fixed.append((source_language, source, language, target))
    return fixed, found
