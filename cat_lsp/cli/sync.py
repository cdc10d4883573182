"""`cat-lsp sync`: the edits of "Resync all" for whole folders, as a diff or written to the files."""

import asyncio
import codecs
import difflib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from cat_lsp.assist import fixes
from cat_lsp.assist.obeying import obeying
from cat_lsp.assist.stamping import stamp_edits
from cat_lsp.assist.sync import Batch, settling_decisions
from cat_lsp.bitext import disk, former_sources, settling
from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.store import StoreError
from cat_lsp.cli import pairs
from cat_lsp.cli.asking import Asker
from cat_lsp.cli.check import entries
from cat_lsp.cli.console import TROUBLE, counted, name_of, show, warn
from cat_lsp.cli.consulting import Memories
from cat_lsp.formats.charsets import UnwritableCharacter
from cat_lsp.memory import project_terms
from cat_lsp.memory.holdings import Holdings
from cat_lsp.memory.terms import Glossary
from cat_models.tasks import Direction

Terms = Callable[[Holdings, Direction], Glossary]


class _Refused(Exception):
    pass


def sync(paths: Sequence[Path], write: bool) -> int:
    return asyncio.run(_sync_all(pairs.find(paths), write))


async def _sync_all(found: list[pairs.Found], write: bool) -> int:
    asker, memories, problems, status, edits, left = Asker(), Memories(), dict[str, None](), 0, 0, 0

    @cache
    def terms(holdings: Holdings, direction: Direction) -> Glossary:
        glossary, faults = project_terms.read(holdings, direction)
        problems.update(dict.fromkeys(map(str, faults)))
        return glossary

    for item in pairs.opened(found):
        if isinstance(item, pairs.Failed):
            problems[item.reason], status = None, TROUBLE
            continue
        problems |= dict.fromkeys(item.past.problems)
        if not (item.past.may_have_drifted or item.past.commit or item.stored):
            continue
        batch, (source, target) = await _resynced(item, asker, memories, terms), map(name_of, item.found.pairing.paths)
        try:
            diff = _deliver(item, batch, write)
        except (_Refused, disk.Unreadable, StoreError, OSError) as error:
            problems[str(error)], status = None, TROUBLE
            continue
        show(diff)
        problems |= dict.fromkeys(f"{target}: {x}" for x in batch.refusals if isinstance(x, UnwritableCharacter))
        edits += len(batch.made)
        for entry in entries(batch.pair, source):
            warn(f"left to you: {target}:{entry.line}: {entry.message}")
            left += 1
    for problem in problems:
        warn(problem)
    done = "made" if write else "proposed" + " (--write makes them)" * bool(edits)
    warn(f"{counted(len(found), 'pair')}: {counted(edits, 'edit')} {done}, {left} left to you.")
    return status


async def _resynced(item: pairs.Opened, asker: Asker, memories: Memories, terms: Terms) -> Batch:
    """The memory gives what a fuzzy translation was made for, and the translation of a new segment."""
    found, settings, back = item.found, item.found.settings, item.pair.direction(Side.SOURCE)
    pair = former_sources.recalled(item.pair, lambda text: [x.target for x in memories.exact(found, text, back)])

    async def work_out(link: Link, fix: fixes.Fix) -> fixes.Fix:
        direction = pair.direction(fix.side)
        for match in (
            memories.exact(found, link.texts[fix.side.other], direction) if fix.action is fixes.Action.INSERT else ()
        ):
            return fixes.reusing(link, fix, match.target)
        glossary = terms(found.holdings, back.reversed)
        ask = obeying(asker.of(settings, direction), glossary if fix.side is Side.TARGET else glossary.turned())
        return await fixes.worked_out(pair, link, fix, ask)

    batch = Batch(pair, two_way=settings.two_way, reviewed=False)
    await batch.run(work_out)
    batch.amend(stamp_edits(batch.pair, item.past, settings))
    return batch


def _deliver(item: pairs.Opened, batch: Batch, write: bool) -> str:
    """Gives the diff. Both files must still read as they did, since the edits of one follow from the other."""
    paths, sides = item.found.pairing.paths, list(batch.edits())
    for path, document in zip(paths, item.pair.documents, strict=True) if sides else ():
        if disk.read(path) != document.text or not disk.is_inside(path, item.found.root):
            raise _Refused(f"{name_of(path)} changed meanwhile, so {name_of(paths[sides[0]])} is left as it is.")
    for side in sides:
        if write and not os.access(paths[side], os.W_OK):
            raise _Refused(f"{name_of(paths[side])} is read-only, so it is left as it is.")
    diff = ""
    for side in sides:
        mark = "\ufeff" * paths[side].read_bytes().startswith(codecs.BOM_UTF8)
        old, new = (mark + pair.documents[side].text for pair in (item.pair, batch.pair))
        if write:
            disk.write(paths[side], new.encode())
        diff += "".join(_diff(name_of(paths[side]), old, new))
    if write and sides:
        try:
            item.keep(settling.saved(batch.pair, Side.TARGET), settling_decisions(batch.made))
        except (StoreError, OSError) as error:
            raise _Refused(
                f"{name_of(paths[sides[0]])} was edited, but its baselines were not saved: {error}"
            ) from error
    return diff


def _diff(name: str, old: str, new: str) -> Iterator[str]:
    """As `git apply` reads it."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"):
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
