"""`cat-lsp sync`: the edits of "Resync all" for whole folders, as a diff or written to the files."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from cat_lsp.bitext.link_status import is_marked
from cat_lsp.bitext.links import Basis, Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.drift import MINOR, syntax
from cat_lsp.cli.console import TROUBLE, counted, show, warn
from cat_lsp.cli.report import drift_rows
from cat_lsp.features.fixes import moved_sections
from cat_lsp.features.fixes.batch import Batch, Hazard, Oversight
from cat_lsp.features.fixes.moved_sections import Destination, Pages
from cat_lsp.features.fixes.replacements import Heirloom
from cat_lsp.features.fixes.source_commit import stamp_edits
from cat_lsp.features.glossary.enforce_terms import obeying
from cat_lsp.formats.messages.charsets import UnwritableCharacter
from cat_lsp.inference.ask import Ask
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.project import project_terms
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.files.documents import documents_under
from cat_lsp.project.resources import ProjectResources
from cat_lsp.services import find_pairs, load_pairs, write_files
from cat_lsp.services.find_pairs import Found
from cat_lsp.services.load_pairs import Failed, Opened
from cat_lsp.services.memory_reader import UpdatingReader
from cat_lsp.services.model_choice import ModelChoice, Unattended
from cat_lsp.services.resync import Resolver, with_former_sources
from cat_models.tasks import Direction


def sync(paths: Sequence[Path], write: bool) -> int:
    survey = find_pairs.survey(paths)
    for message in survey.warnings:
        warn(message)
    for file in survey.sourceless:
        warn(f"left to you: {name_of(file.path)}:1: {file.described(name_of)}")
    with closing(UpdatingReader(warn)) as memories:
        return asyncio.run(_Sync(write, memories).run(survey.pairs))


class _Sync:
    """Runs once over some pairs. A page that text has moved to goes before the page that it came from."""

    def __init__(self, write: bool, memories: UpdatingReader) -> None:
        self._write = write
        self._models, self._memories = ModelChoice(Unattended(warn)), memories
        self._pages = cache(lambda root: Pages(root, documents_under))
        self._terms = cache(self._read_terms)
        self._arriving: dict[Path, list[Heirloom]] = defaultdict(list)  # by the target that they are to go into
        self._done: dict[Path, Pair] = {}  # those targets, once they are edited
        self._problems: dict[str, None] = {}
        self._status = self._edits = self._drafts = self._left = 0

    async def run(self, found: list[Found]) -> int:
        first, last = [], []
        for item in load_pairs.opened(found):
            if isinstance(item, Failed):
                self._fail(item.reason)
                continue
            self._problems |= dict.fromkeys(item.history.problems)
            if item.refusal or item.unseen:
                name = name_of(item.pairing.paths[Side.TARGET])
                self._fail(item.refusal or f"{name} may have more drift, because {item.unseen}.")
            if not _may_need_edits(item):
                first.append(item)
            elif self._send_orphans(item):
                last.append(item)
            elif item.history.commit or item.pair.moves or item.pair.where(is_marked) or _is_broken(item.pair):
                first.append(item)
        for item in (*first, *last):
            if _may_need_edits(item) or item.pairing.paths[Side.TARGET] in self._arriving:
                await self._sync(item)
        for problem in self._problems:
            warn(problem)
        self._sum_up(len(found))
        return self._status

    def _send_orphans(self, item: Opened) -> bool:
        """Hands orphans to the pages that their sources moved to, and tells whether any page waits for one."""
        waiting = {link: x.target for link, x in self._destinations(item).items() if x.target and not x.is_translated}
        for link, target in waiting.items():
            self._arriving[target].append(Heirloom.of(link))
        return bool(waiting)

    def _destinations(self, item: Opened) -> dict[Link, Destination]:
        found = item.found
        return self._pages(found.root).destinations(item.pair, found.pairing, found.settings, self._done)

    async def _sync(self, item: Opened) -> None:
        paths = item.pairing.paths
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
        for entry in (entry for entry in drift_rows(batch.pair, source) if entry.code != MINOR):
            warn(f"left to you: {target}:{entry.line}: {entry.message}")
            self._left += 1
        if notice := moved_sections.notice(destinations, name_of):
            warn(f"{target}: {notice}")

    async def _resynced(self, item: Opened, destinations: dict[Link, Destination]) -> Batch:
        found, heirlooms = item.found, self._arriving.get(item.pairing.paths[Side.TARGET], [])
        resolver = Resolver(partial(self._memories.remembered, found), partial(self._asker, item), heirlooms)
        start = with_former_sources(item.pair, await resolver.former_sources(item.pair))
        batch = Batch(start, two_way=found.settings.two_way, oversight=Oversight.NONE)
        await resolver.resync_all(batch, destinations)
        batch.amend(stamp_edits(batch.pair, item.history, found.settings))
        return batch

    def _asker(self, item: Opened, into: Side) -> Ask:
        glossary = self._terms(item.found.resources, item.pairing.direction(), item.pairing.rivals)
        ask = self._models.lazy_asker(item.pair.direction(into), item.found.settings)
        return obeying(ask, glossary if into is Side.TARGET else glossary.turned())

    def _read_terms(self, resources: ProjectResources, direction: Direction, rivals: frozenset[str]) -> Glossary:
        glossary, faults = project_terms.read(resources, direction, rivals)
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


def _may_need_edits(item: Opened) -> bool:
    return bool(item.history.may_have_drifted or item.history.commit or item.stored)


def _is_broken(pair: Pair) -> bool:
    return bool(syntax(pair.documents[Side.TARGET]))
