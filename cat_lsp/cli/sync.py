"""`cat-lsp sync`: the edits of "Resync all" for whole folders, as a diff or written to the files."""

import asyncio
import codecs
import difflib
import os
import re
from collections.abc import Awaitable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cat_lsp.assist import fixes
from cat_lsp.assist.asking import no_model
from cat_lsp.assist.stamping import stamp_edits
from cat_lsp.assist.sync import Batch, settling_decisions
from cat_lsp.bitext import disk, settling
from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.store import StoreError
from cat_lsp.cli import pairs
from cat_lsp.cli.check import entries
from cat_lsp.cli.console import TROUBLE, counted, name_of, show, warn
from cat_lsp.server.models import Models, Priority
from cat_models.tasks import Direction, Task


class _Refused(Exception):
    pass


class _Console:
    """Hears what the model worker has to say. The command line downloads without asking."""

    def __init__(self) -> None:
        self._work: list[asyncio.Task[Any]] = []

    async def may_download(self, name: str, size: int, direction: Direction) -> bool:
        warn(f"Downloading {name} ({size / 1e6:.0f} MB) for {direction}.")
        return True

    def show_progress(self, token: str, text: str | None, percent: int | None = None) -> None:
        if text and not (percent or 0) % 20:
            warn(text if percent is None else f"{text}: {percent}%")

    def tell(self, message: str, *, warning: bool = False) -> None:
        warn(message)

    def spawn(self, work: Awaitable[object]) -> asyncio.Task[Any]:
        self._work.append(asyncio.ensure_future(work))
        return self._work[-1]


def sync(paths: Sequence[Path], write: bool) -> int:
    return asyncio.run(_sync_all(pairs.find(paths), write))


async def _sync_all(found: list[pairs.Found], write: bool) -> int:
    models, problems, status, edits, left = Models(_Console()), dict[str, None](), 0, 0, 0
    for item in pairs.opened(found):
        if isinstance(item, pairs.Failed):
            problems[item.reason], status = None, TROUBLE
            continue
        problems |= dict.fromkeys(item.past.problems)
        if not (item.past.may_have_drifted or item.past.commit or item.stored):
            continue
        batch, (source, target) = await _resynced(item, models), map(name_of, item.found.pairing.paths)
        try:
            _deliver(item, batch, write)
            edits += len(batch.made)
        except (_Refused, disk.Unreadable, StoreError, OSError) as error:
            problems[str(error)], status = None, TROUBLE
            continue
        for entry in entries(batch.pair, source):
            warn(f"left to you: {target}:{entry.line}: {entry.message}")
            left += 1
    for problem in problems:
        warn(problem)
    done = "made" if write else "proposed" + " (--write makes them)" * bool(edits)
    warn(f"{counted(len(found), 'pair')}: {counted(edits, 'edit')} {done}, {left} left to you.")
    return status


async def _resynced(item: pairs.Opened, models: Models) -> Batch:
    pair, settings = item.pair, item.found.settings

    async def work_out(link: Link, fix: fixes.Fix) -> fixes.Fix:
        direction = pair.direction(fix.side)

        async def ask(task: Task) -> list[Any]:  # loads a model only once one is needed
            return await models.ask(models.load(direction, settings.models.get(direction)), Priority.ASKED, task)

        has_model = settings.models_on and direction.source != direction.target
        return await fixes.worked_out(pair, link, fix, ask if has_model else no_model)

    batch = Batch(pair, two_way=settings.two_way, reviewed=False)
    await batch.run(work_out)
    batch.amend(stamp_edits(batch.pair, item.past, settings))
    return batch


def _deliver(item: pairs.Opened, batch: Batch, write: bool) -> None:
    """Both files must still read as they did, since the edits of one follow from the other."""
    paths, sides = item.found.pairing.paths, list(batch.edits())
    for path, document in zip(paths, item.pair.documents, strict=True) if sides else ():
        if disk.read(path) != document.text or not disk.is_inside(path, item.found.root):
            raise _Refused(f"{name_of(path)} changed meanwhile, so {name_of(paths[sides[0]])} is left as it is.")
    for side in sides:
        if write and not os.access(paths[side], os.W_OK):
            raise _Refused(f"{name_of(paths[side])} is read-only, so it is left as it is.")
    for side in sides:
        mark = "\ufeff" * paths[side].read_bytes().startswith(codecs.BOM_UTF8)
        old, new = (mark + pair.documents[side].text for pair in (item.pair, batch.pair))
        if write:
            disk.write(paths[side], new.encode())
        show("".join(_diff(name_of(paths[side]), old, new)))
    if write and sides:
        item.keep(settling.saved(batch.pair, Side.TARGET), settling_decisions(batch.made))


def _diff(name: str, old: str, new: str) -> Iterator[str]:
    """As `git apply` reads it."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"):
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
