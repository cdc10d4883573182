"""`cat-lsp sync`: the edits of "Resync all" for whole folders, as a diff or written to the files."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cat_lsp.bitext.links import Basis, Link, Side, State, is_in
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.drift import MINOR, is_marked, syntax
from cat_lsp.cli import pairs, write_files
from cat_lsp.cli.asking import Asker
from cat_lsp.cli.commands.check import entries
from cat_lsp.cli.console import TROUBLE, counted, name_of, show, warn
from cat_lsp.cli.consulting import Memories
from cat_lsp.features.fixes import moved_sections, quick_fixes, replacements
from cat_lsp.features.fixes.batch import Batch, Hazard, Oversight
from cat_lsp.features.fixes.moved_sections import Destination, Pages
from cat_lsp.features.fixes.replacements import Heirloom
from cat_lsp.features.fixes.source_commit import stamp_edits
from cat_lsp.features.glossary.enforce_terms import obeying
from cat_lsp.formats.messages.charsets import UnwritableCharacter
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.project import project_terms
from cat_lsp.project.files.documents import documents_under
from cat_lsp.project.git_history import former_sources
from cat_lsp.project.resources import ProjectResources
from cat_models.tasks import Direction


def sync(paths: Sequence[Path], write: bool) -> int:
    survey = pairs.survey(paths)
    for message in survey.warnings:
        warn(message)
    for file in survey.sourceless:
        warn(f"left to you: {name_of(file.path)}:1: {file.described(name_of)}")
    return asyncio.run(_Sync(write).run(survey.pairs))


class _Sync:
    """One run over some pairs. A page that text has moved to goes before the page that it came from."""

    def __init__(self, write: bool) -> None:
        self._write = write
        self._asker, self._memories = Asker(), Memories()
        self._pages = cache(lambda root: Pages(root, documents_under))
        self._terms = cache(self._read_terms)
        self._arriving: dict[Path, list[Heirloom]] = defaultdict(list)  # by the target that they are to go into
        self._done: dict[Path, Pair] = {}  # those targets, once they are edited
        self._problems: dict[str, None] = {}
        self._status = self._edits = self._drafts = self._left = 0

    async def run(self, found: list[pairs.Found]) -> int:
        first, last = [], []
        for item in pairs.opened(found):
            if isinstance(item, pairs.Failed):
                self._fail(item.reason)
                continue
            self._problems |= dict.fromkeys(item.past.problems)
            if item.refusal or item.unseen:
                name = name_of(item.found.pairing.paths[Side.TARGET])
                self._fail(item.refusal or f"{name} may have more drift, because {item.unseen}.")
            if not _may_need_edits(item):
                first.append(item)
            elif self._send_orphans(item):
                last.append(item)
            elif item.past.commit or item.pair.moves or item.pair.where(is_marked) or _is_broken(item.pair):
                first.append(item)
        for item in (*first, *last):
            if _may_need_edits(item) or item.found.pairing.paths[Side.TARGET] in self._arriving:
                await self._sync(item)
        for problem in self._problems:
            warn(problem)
        self._sum_up(len(found))
        return self._status

    def _send_orphans(self, item: pairs.Opened) -> bool:
        """Whether another page waits for translations of this one."""
        waiting = {link: x.target for link, x in self._destinations(item).items() if x.target and not x.is_translated}
        for link, target in waiting.items():
            self._arriving[target].append(Heirloom.of(link))
        return bool(waiting)

    def _destinations(self, item: pairs.Opened) -> dict[Link, Destination]:
        found = item.found
        return self._pages(found.root).destinations(item.pair, found.pairing, found.settings, self._done)

    async def _sync(self, item: pairs.Opened) -> None:
        paths = item.found.pairing.paths
        source, target = map(name_of, paths)
        try:
            destinations = self._destinations(item)
            batch = await self._resynced(item, destinations)
            show(write_files.deliver(item, batch, write=self._write))
        except Hazard as hazard:
            warn(f"left to you: {target}: {hazard}")
            self._left += 1
            return
        except write_files.FAILURES as error:
            return self._fail(str(error))
        if paths[Side.TARGET] in self._arriving:
            self._done[paths[Side.TARGET]] = batch.pair
        unwritable = (error for error in batch.refusals if isinstance(error, UnwritableCharacter))
        self._problems |= dict.fromkeys(f"{target}: {error}" for error in unwritable)
        self._edits += len(batch.made)
        self._drafts += sum(fix.basis is Basis.MACHINE for _, fix in batch.made)
        for entry in (entry for entry in entries(batch.pair, source) if entry.code != MINOR):
            warn(f"left to you: {target}:{entry.line}: {entry.message}")
            self._left += 1
        if notice := moved_sections.notice(destinations, name_of):
            warn(f"{target}: {notice}")

    async def _resynced(self, item: pairs.Opened, destinations: dict[Link, Destination]) -> Batch:
        """The memory gives what a fuzzy translation was made for, and the translation of a new segment."""
        found, settings, back = item.found, item.found.settings, item.pair.direction(Side.SOURCE)
        start = former_sources.recalled(item.pair, lambda x: [m.target for m in self._memories.exact(found, x, back)])
        heirlooms = self._arriving.get(found.pairing.paths[Side.TARGET], [])

        async def work_out(pair: Pair, link: Link, fix: quick_fixes.Fix) -> quick_fixes.Fix:
            direction = pair.direction(fix.side)
            glossary = self._terms(found.holdings, found.pairing.direction(), found.pairing.rivals)
            ask = obeying(
                self._asker.of(settings, direction), glossary if fix.side is Side.TARGET else glossary.turned()
            )
            if fix.action is quick_fixes.Action.INSERT and not replacements.heirloom_for(pair, link):
                if fix.side is Side.TARGET and (heirloom := replacements.nearest(link, heirlooms)):
                    return await quick_fixes.inheriting(pair, link, heirloom, ask)
                for match in self._memories.exact(found, link.texts[fix.side.other], direction):
                    return quick_fixes.reusing(link, fix, match.target)
            return await quick_fixes.resolve_fix(pair, link, fix, ask)

        untranslated = start.where(is_in, State.MISSING, State.COPY) if heirlooms else []
        batch = Batch(start, two_way=settings.two_way, oversight=Oversight.NONE)
        await batch.run(
            work_out,
            moved=destinations,
            kept=[link for link, destination in destinations.items() if not destination.is_translated],
            arriving=[link for link in untranslated if replacements.nearest(link, heirlooms)],
        )
        batch.amend(stamp_edits(batch.pair, item.past, settings))
        return batch

    def _read_terms(self, holdings: ProjectResources, direction: Direction, rivals: frozenset[str]) -> Glossary:
        glossary, faults = project_terms.read(holdings, direction, rivals)
        self._problems |= dict.fromkeys(map(str, faults))
        return glossary

    def _fail(self, reason: str) -> None:
        self._problems[reason], self._status = None, TROUBLE

    def _sum_up(self, count: int) -> None:
        done = "made" if self._write else "proposed"
        if self._edits and not self._write:
            done += " (--write makes them)"
        if self._drafts and self._write:
            warn(
                f"A model wrote {self._drafts} of the edits. Read them, and then run `cat-lsp confirm` on their files."
            )
        warn(f"{counted(count, 'pair')}: {counted(self._edits, 'edit')} {done}, {self._left} left to you.")


def _may_need_edits(item: pairs.Opened) -> bool:
    return bool(item.past.may_have_drifted or item.past.commit or item.stored)


def _is_broken(pair: Pair) -> bool:
    return bool(syntax(pair.documents[Side.TARGET]))
