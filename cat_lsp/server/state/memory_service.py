"""Keeps the glossaries and the memory of the open pairs up to date, and reads them off the main loop."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

from lsprotocol import types

from cat_lsp.bitext.links import Side
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.memory.translations.database import Memory, MemoryUnusable
from cat_lsp.project import project_terms
from cat_lsp.project.resources import ProjectResources, file_signature
from cat_lsp.server.lsp_server import LspServer
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.services import memory_update, project_process
from cat_lsp.services.memory_reader import MemoryReader, exact_matches
from cat_lsp.text.saved_text import BrokenFile
from cat_models.tasks import Direction

T = TypeVar("T")
ResourceKey = tuple[ProjectResources, Direction, frozenset[str]]  # between two locales, with the target's rivals
_MOST_FAULTS = 100  # that are marked in one file


class MemoryService:
    """Serves the open pairs their glossaries and their memory, and names the faults in those files."""

    def __init__(self, server: LspServer) -> None:
        self._server = server
        self._resources: WeakKeyDictionary[OpenPair, ProjectResources] = WeakKeyDictionary()
        self._glossaries: dict[ResourceKey, tuple[Hashable, asyncio.Task[tuple[Glossary, Glossary]]]] = {}
        self._indexed: dict[Hashable, Hashable] = {}  # what was last taken in, of a project or of a pair
        self._indexing = asyncio.Lock()
        self._reader, self._reading = MemoryReader(), ThreadPoolExecutor(1)
        self._marked: dict[Path, str] = {}  # files with faults, as they were then

    def resources(self, open_pair: OpenPair) -> ProjectResources:
        if open_pair not in self._resources:
            self._resources[open_pair] = ProjectResources.of(
                [path.parent for path in open_pair.pairing.paths], open_pair.settings
            )
        return self._resources[open_pair]

    def origin(self, open_pair: OpenPair) -> str:
        """Gives the name under which the memory holds the pair's own segments."""
        return memory_update.origin_of(open_pair.pairing, self.resources(open_pair)).key

    def folders(self, open_pair: OpenPair) -> set[Path]:
        """Lists the folders that have to be watched for the pair's resources."""
        resources = self.resources(open_pair)
        folders = {
            resources.folder,
            *(path.parent for path in (*resources.named_memories, *resources.named_glossaries)),
        }
        return set(filter(resources.allows, folders))

    async def glossary(self, open_pair: OpenPair, into: Side = Side.TARGET) -> Glossary:
        """Gives the terms for writing one side, once they are read."""
        if self._key(open_pair) not in self._glossaries:
            self.reload(open_pair)
        return (await asyncio.shield(self._glossaries[self._key(open_pair)][1]))[into]

    def reload(self, open_pair: OpenPair) -> None:
        """Reads the glossaries again, if they changed."""
        self._resources.pop(open_pair, None)
        key = self._key(open_pair)
        for path in key[0].refused():
            self._server.tell(f"{path} is not read, because it is outside a folder that is not trusted.", warning=True)
        files = key[0].glossaries()
        if self._glossaries.get(key, [None])[0] != (now := (*files, file_signature(files))):
            self._glossaries[key] = now, self._server.spawn(self._read_glossary(key))

    async def index(self, open_pair: OpenPair) -> None:
        """Takes in the pair if it changed, and all of its project if a memory's file or git's head did."""
        async with self._indexing:
            key, paths = self._key(open_pair), open_pair.pairing.paths
            files = key[0].memories()
            whole = (*files, file_signature(files), open_pair.past.key and open_pair.past.key.head)
            own = memory_update.signature_of(open_pair.pairing)
            is_whole = self._indexed.get(key) != whole
            if is_whole or (self._indexed.get(paths) != own and not await self._holds(open_pair, own)):
                try:
                    problems = await project_process.update_memory(key[0], open_pair.pairing, whole=is_whole)
                except project_process.JobFailed as error:
                    return self._server.tell(str(error), warning=True)  # the next save tries again
                self._mark([problem for problem in problems if isinstance(problem, BrokenFile)])
                for warning in (problem for problem in problems if isinstance(problem, str)):
                    self._server.tell(warning, warning=True)
            self._indexed[key], self._indexed[paths] = whole, own

    async def read(self, open_pair: OpenPair, query: Callable[[Memory], list[T]]) -> list[T]:
        """Runs a query in a thread. It gives nothing where there is no memory yet, or it cannot be used."""
        database = self.resources(open_pair).database
        try:
            return await asyncio.get_running_loop().run_in_executor(self._reading, self._reader.read, database, query)
        except MemoryUnusable as error:
            self._server.tell(str(error), warning=True)
            return []

    async def remembered(self, open_pair: OpenPair, texts: Sequence[str], into: Side) -> dict[str, str]:
        """Gives the exact matches, by text."""
        return dict(await self.read(open_pair, partial(exact_matches, texts, open_pair.pairing.direction(into))))

    async def _holds(self, open_pair: OpenPair, signature: str) -> bool:
        """Tells whether the pair was taken in as it is now, as happens along with its project."""
        origin = self.origin(open_pair)
        return await self.read(open_pair, lambda memory: [memory.origins().get(origin)]) == [signature]

    def _key(self, open_pair: OpenPair) -> ResourceKey:
        return self.resources(open_pair), open_pair.pairing.direction(), open_pair.pairing.rivals

    async def _read_glossary(self, key: ResourceKey) -> tuple[Glossary, Glossary]:
        """Reads the terms for writing the source, and those for writing the target."""
        glossary, faults = await asyncio.to_thread(project_terms.read, *key)
        self._mark(faults)
        return await asyncio.to_thread(glossary.turned), glossary

    def _mark(self, faults: list[BrokenFile]) -> None:
        """Marks each fault at its line, until its file changes."""
        by_file: dict[Path, list[types.Diagnostic]] = {
            x: [] for x, was in self._marked.items() if file_signature([x]) != was
        }
        for fault in faults:
            line = types.Range(types.Position(fault.line - 1, 0), types.Position(fault.line, 0))
            mark = types.Diagnostic(line, fault.cause, types.DiagnosticSeverity.Error, "syntax", source="cat-lsp")
            if not by_file.setdefault(fault.path, []):
                self._server.tell(str(fault), warning=True)
            by_file[fault.path].append(mark)
        for path, marks in by_file.items():
            self._marked.pop(path, None)
            self._marked |= {path: file_signature([path])} if marks else {}
            params = types.PublishDiagnosticsParams(path.as_uri(), marks[:_MOST_FAULTS])
            self._server.text_document_publish_diagnostics(params)
