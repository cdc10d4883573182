"""Ties the open pairs to the editor and the models: after each change it publishes, prepares and stores."""

import asyncio
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

from lsprotocol import types

from cat_lsp.bitext.links import Side
from cat_lsp.features.completion.input_method import InputMethod
from cat_lsp.features.glossary.enforce_terms import obeying
from cat_lsp.formats.registry import FORMATS
from cat_lsp.inference.ask import Ask
from cat_lsp.inference.worker_client import Model, Priority
from cat_lsp.project.baselines import team_store
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.settings import FILE_NAME, Settings
from cat_lsp.server import file_uris
from cat_lsp.server.lsp_server import LspServer
from cat_lsp.server.state import external_changes, preparation, untrusted_folder
from cat_lsp.server.state.file_watcher import Watcher
from cat_lsp.server.state.latest_tasks import LatestTasks
from cat_lsp.server.state.memory_service import MemoryService
from cat_lsp.server.state.open_pair import Activity, OpenPair
from cat_lsp.server.state.project_styles import ProjectStyles
from cat_lsp.server.state.publisher import Publisher
from cat_lsp.server.state.workspace import Workspace
from cat_lsp.services.model_choice import ModelChoice
from cat_lsp.services.resync import Resolver, with_former_sources
from cat_models.tasks import Direction, Task

_TURN_S = 0.001  # that a busy thread keeps the main loop waiting, which happens several times for one key
_STORE_DELAY_S = 1.0  # after the last change, so that no key waits for the disk


class Workbench(LspServer):
    """Holds all parts of a running server, and tells each of them when a pair has changed."""

    def __init__(self) -> None:
        super().__init__()
        sys.setswitchinterval(_TURN_S)
        self.state = Workspace(
            partial(self.tell, warning=True),
            self._changed,
            self._check_external_changes,
            self.spawn,
            self._expect,
            self.fence,
        )
        self.trusted = True  # whether a project may choose its own models, and read outside its folder
        self.latest = LatestTasks(self.spawn)
        self.models = ModelChoice(self, lambda: self.trusted)
        self.memory = MemoryService(self)
        self.styles = ProjectStyles(self.state, self.latest)
        self.publisher = Publisher(self)
        self.input_method = InputMethod()
        self.edit_listeners: list[Callable[[Path], None]] = []  # each hears of every edited buffer
        self._watcher = Watcher(self._changed_on_disk)
        self._seen: WeakSet[OpenPair] = WeakSet()
        self._storing: asyncio.TimerHandle | None = None

    def located(self, uri: str) -> list[tuple[OpenPair, Side]]:
        """Lists the pairs that a document is in, each with the document's side."""
        path = file_uris.path_of(uri)
        return [(open_pair, open_pair.side(path)) for open_pair in self.state.pairs_of(path) if path]

    def uri(self, path: Path) -> str:
        """Spells a file's URI as the editor does, if it has the file open."""
        return buffer.uri if (buffer := self.state.buffers.get(path)) else path.as_uri()

    def location(self, open_pair: OpenPair, side: Side, span: tuple[int, int]) -> types.Location:
        lines = open_pair.pair.documents[side].lines
        return types.Location(self.uri(open_pair.pairing.paths[side]), self.range(lines, *span))

    def activate(self, open_pair: OpenPair) -> None:
        if not open_pair.active:
            open_pair.activate()
            self._changed(open_pair)

    def model(self, open_pair: OpenPair, into: Side, *, load: bool = True) -> Model | None:
        """Gives the model that writes one side of a pair."""
        return self.models.model(open_pair.pair.direction(into), open_pair.settings, load=load)

    def lazy_asker(self, open_pair: OpenPair, into: Side, priority: Priority, *, load: bool = True) -> Ask:
        """Gives a way to ask that loads a model only once one is needed, and holds it to the glossary."""

        async def ask(task: Task) -> list[Any]:
            plain = self.models.asker(self.model(open_pair, into, load=load), priority)
            return await obeying(plain, await self.memory.glossary(open_pair, into))(task)

        return ask

    def resolver(self, open_pair: OpenPair) -> Resolver:
        """Gives what works out the fixes that the user asks for."""
        asker = partial(self.lazy_asker, open_pair, priority=Priority.ASKED)
        return Resolver(partial(self.memory.remembered, open_pair), asker)

    def watch(self) -> None:
        """Watches the folders that matter to the open files now."""
        folders: set[Path | None] = {
            x for path, buffer in self.state.buffers.items() for x in (path.parent, *buffer.folders)
        }
        for (source, target), open_pair in self.state.pairs.items():
            root, team = open_pair.settings.root, team_store.location(open_pair.settings.root, target)
            log = open_pair.past.key.log if open_pair.past.key else None
            folders |= {source.parent, target.parent, root, team and team.parent, log}
            folders |= self.memory.folders(open_pair) if open_pair.active else set()
        self._watcher.watch(set(filter(None, folders)))

    async def caught_up(self, open_pair: OpenPair) -> None:
        """Waits until what happened to the pair elsewhere is known."""
        while task := self.latest.running((open_pair, external_changes)):
            await asyncio.wait([task])

    def refresh(self, open_pair: OpenPair) -> None:
        """Takes in changes to the pair's glossaries and memory."""

        async def update_memory() -> None:
            await self.caught_up(open_pair)
            await asyncio.shield(self.spawn(self.memory.index(open_pair)))
            sources = await self.resolver(open_pair).former_sources(open_pair.pair)
            if (pair := with_former_sources(open_pair.pair, sources)) is not open_pair.pair:
                self.state.update(open_pair, pair)

        if open_pair.active:
            open_pair.note_resources_loaded()
            self.memory.reload(open_pair)
            self.latest.restart((open_pair, MemoryService), update_memory)
            self.publisher.tolerances.expire()
            self.publisher.schedule(open_pair.pairing.paths[Side.TARGET])

    def store(self) -> None:
        """Stores and shares the baselines of all open pairs."""
        for open_pair in list(self.state.pairs.values()):
            self.state.store(open_pair)
            self.state.share(open_pair)

    def fence(self, path: Path) -> Path | None:
        """Gives the folder outside which nothing is read for a file, unless the editor trusts it."""
        return None if self.trusted else untrusted_folder.around(path, self.workspace)

    def _expect(self, pairing: Pairing, settings: Settings) -> None:
        """Loads the model of a pair that will start active while that pair is still being aligned."""
        self.models.model(Direction(*pairing.languages), settings, load=settings.root is not None)

    def _check_external_changes(self, open_pair: OpenPair) -> None:
        async def look() -> None:
            await external_changes.catch_up(self.state, open_pair)
            self.refresh(open_pair)
            self.watch()

        self.latest.restart((open_pair, external_changes), look)

    def _changed(self, open_pair: OpenPair) -> None:
        has_ended = not self.state.is_open(open_pair)
        if open_pair.is_large and (has_ended or open_pair not in self._seen):
            self.styles.read_anew(open_pair.pairing)
        self._seen.add(open_pair)
        if has_ended:
            self.publisher.tolerances.expire()
        if open_pair.activity is Activity.ACTIVE:
            self.refresh(open_pair)
            self.watch()
        for path in open_pair.pairing.paths:
            self.publisher.schedule(path)
        self.latest.restart(open_pair, partial(preparation.prepare, self, open_pair))
        if open_pair.store.written is None:
            self.state.store(open_pair)
        if self._storing:
            self._storing.cancel()
        self._storing = asyncio.get_running_loop().call_later(_STORE_DELAY_S, self.store)

    def _changed_on_disk(self, paths: set[Path]) -> None:
        known = {*self.state.buffers, *(path for both in self.state.pairs for path in both)}
        if not paths or any(path not in known or path.name == FILE_NAME or not path.exists() for path in paths):
            for path in list(self.state.buffers):
                self.state.pair_up(path)
            self.watch()
        for both, open_pair in list(self.state.pairs.items()):
            if not paths or paths.intersection(both):
                self.state.reread(open_pair)
            if not paths or any(path.suffix.lower() not in FORMATS for path in paths):
                self._check_external_changes(open_pair)
            else:
                self.refresh(open_pair)
