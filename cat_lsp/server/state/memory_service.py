"""Keeps the glossaries and the memory of the open pairs up to date, and reads them off the main loop."""

import asyncio
import json
import sys
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

from lsprotocol import types

from cat_lsp.bitext.links import Side
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.memory.translations.database import Memory, MemoryUnusable
from cat_lsp.memory.translations.origins import Kind, MemorySource
from cat_lsp.project import project_terms
from cat_lsp.project.baselines import local_store
from cat_lsp.project.resources import ProjectResources, stamp
from cat_lsp.server.lsp_server import LspServer
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.text.saved_text import BrokenFile
from cat_models.tasks import Direction

T = TypeVar("T")
Shelf = tuple[ProjectResources, Direction, frozenset[str]]  # between two locales, with the target's rivals
_INDEXER = [
    sys.executable,
    "-P",
    "-m",
    "cat_lsp.project.memory_update",
]  # -P: no module is imported from the user's project
_MOST_FAULTS = 100  # that are marked in one file


class MemoryService:
    def __init__(self, editor: LspServer) -> None:
        self._editor = editor
        self._holdings: WeakKeyDictionary[OpenPair, ProjectResources] = WeakKeyDictionary()
        self._glossaries: dict[Shelf, tuple[Hashable, asyncio.Task[tuple[Glossary, Glossary]]]] = {}
        self._indexed: dict[Hashable, Hashable] = {}  # what was last taken in, of a project or of a pair
        self._indexing = asyncio.Lock()
        self._reader = ThreadPoolExecutor(1)
        self._memories: dict[Path, Memory] = {}  # the reader's own
        self._marked: dict[Path, str] = {}  # files with faults, as they were then

    def holdings(self, session: OpenPair) -> ProjectResources:
        if session not in self._holdings:
            self._holdings[session] = ProjectResources.of(
                [path.parent for path in session.pairing.paths], session.settings
            )
        return self._holdings[session]

    def origin(self, session: OpenPair) -> str:
        """Under which the memory holds the pair's own segments."""
        holdings, direction, _ = self._shelf(session)
        return MemorySource(Kind.PAIR, direction, holdings.name(session.pairing.paths[Side.TARGET])).key

    def folders(self, session: OpenPair) -> set[Path]:
        """That have to be watched."""
        holdings = self.holdings(session)
        folders = {holdings.folder, *(path.parent for path in (*holdings.named_memories, *holdings.named_glossaries))}
        return set(filter(holdings.allows, folders))

    async def glossary(self, session: OpenPair, into: Side = Side.TARGET) -> Glossary:
        if self._shelf(session) not in self._glossaries:
            self.reload(session)
        return (await asyncio.shield(self._glossaries[self._shelf(session)][1]))[into]

    def reload(self, session: OpenPair) -> None:
        """Reads the glossaries again, if they changed."""
        self._holdings.pop(session, None)
        shelf = self._shelf(session)
        for path in shelf[0].refused():
            self._editor.tell(f"{path} is not read, because it is outside a folder that is not trusted.", warning=True)
        files = shelf[0].glossaries()
        if self._glossaries.get(shelf, [None])[0] != (now := (*files, stamp(files))):
            self._glossaries[shelf] = now, self._editor.spawn(self._read_glossary(shelf))

    async def index(self, session: OpenPair) -> None:
        """Takes in the pair if it changed, and all of its project if a memory's file or git's head did."""
        async with self._indexing:
            holdings, _, _ = shelf = self._shelf(session)
            files, paths = holdings.memories(), session.pairing.paths
            whole = (*files, stamp(files), session.origin and session.origin.head)
            own = stamp([*paths, local_store.decisions_file(*paths)])
            is_whole = self._indexed.get(shelf) != whole
            if is_whole or self._indexed.get(paths) != own:
                self._indexed[shelf], self._indexed[paths] = whole, own
                origin = self.origin(session)
                if not is_whole and await self.read(session, lambda memory: [memory.origins().get(origin)]) == [own]:
                    return  # it was taken in with its project
                await self._run_indexer(shelf, paths[1], whole=is_whole)

    async def read(self, session: OpenPair, query: Callable[[Memory], list[T]]) -> list[T]:
        """Nothing, where there is no memory yet or it cannot be used."""
        path = self.holdings(session).database

        def run() -> list[T]:
            if not path.exists():
                self._memories.pop(path, None)
                return []
            if path not in self._memories:
                self._memories[path] = Memory(path)
            return query(self._memories[path])

        try:
            return await asyncio.get_running_loop().run_in_executor(self._reader, run)
        except MemoryUnusable as error:
            self._editor.tell(str(error), warning=True)
            return []

    def _shelf(self, session: OpenPair) -> Shelf:
        return self.holdings(session), session.pairing.direction(), session.pairing.rivals

    async def _read_glossary(self, shelf: Shelf) -> tuple[Glossary, Glossary]:
        """For writing the source, and for writing the target."""
        glossary, faults = await asyncio.to_thread(project_terms.read, *shelf)
        self._mark(faults)
        return await asyncio.to_thread(glossary.turned), glossary

    async def _run_indexer(self, shelf: Shelf, target: Path, *, whole: bool) -> None:
        pipe, (holdings, direction, rivals) = asyncio.subprocess.PIPE, shelf
        job = {
            "root": str(holdings.root),
            "fence": holdings.fence and str(holdings.fence),
            "direction": [direction.source, direction.target],
            "rivals": sorted(rivals),
            "target": str(target),
            "whole": whole,
        }
        process = await asyncio.create_subprocess_exec(*_INDEXER, stdin=pipe, stdout=pipe)
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(job).encode() + b"\n")
        report = json.loads(await process.stdout.read() or '{"error": "The memory could not be brought up to date."}')
        process.stdin.close()
        await process.wait()
        if "error" in report:
            self._editor.tell(report["error"], warning=True)
        self._mark([BrokenFile(Path(path), line, cause) for path, line, cause in report.get("faults", ())])

    def _mark(self, faults: list[BrokenFile]) -> None:
        """Each fault at its line, until its file changes."""
        by_file: dict[Path, list[types.Diagnostic]] = {x: [] for x, was in self._marked.items() if stamp([x]) != was}
        for fault in faults:
            line = types.Range(types.Position(fault.line - 1, 0), types.Position(fault.line, 0))
            mark = types.Diagnostic(line, fault.cause, types.DiagnosticSeverity.Error, "syntax", source="cat-lsp")
            if not by_file.setdefault(fault.path, []):
                self._editor.tell(str(fault), warning=True)
            by_file[fault.path].append(mark)
        for path, marks in by_file.items():
            self._marked.pop(path, None)
            self._marked |= {path: stamp([path])} if marks else {}
            params = types.PublishDiagnosticsParams(path.as_uri(), marks[:_MOST_FAULTS])
            self._editor.text_document_publish_diagnostics(params)
