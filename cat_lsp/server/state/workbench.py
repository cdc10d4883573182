"""Ties the project to the editor and the models: after each change it publishes, prepares and stores."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.checks import drift, hints
from cat_lsp.checks.runner import Checker, Flaw
from cat_lsp.features.completion.input_method import InputMethod
from cat_lsp.features.fixes import quick_fixes, source_commit
from cat_lsp.features.glossary.enforce_terms import obeying
from cat_lsp.features.translate.project_style import ProjectStyle
from cat_lsp.formats.blocks import Block
from cat_lsp.formats.document import FORMATS
from cat_lsp.inference.ask import Ask, no_model
from cat_lsp.inference.worker_client import Model, Models, Priority
from cat_lsp.project.baselines import team_store
from cat_lsp.project.git_history import former_sources
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.settings import FILE_NAME, Settings
from cat_lsp.server import file_uris
from cat_lsp.server.lsp_server import LspServer
from cat_lsp.server.state import diagnostic_jobs, external_changes, untrusted_folder
from cat_lsp.server.state.file_watcher import Watcher
from cat_lsp.server.state.latest_tasks import LatestTasks
from cat_lsp.server.state.memory_service import MemoryService
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workspace import Workspace
from cat_models.tasks import CannotAnswer, Direction, Task

T = TypeVar("T")
_LARGE = 2000  # links of a pair whose marks are worked out in a thread, once typing pauses
_LARGE_DELAY_S = 0.3
_TURN_S = 0.001  # that a busy thread keeps the main loop waiting, which happens several times for one key
_PUBLISH_DELAY_S = 0.02  # lets the completion for the same key go first
_PREPARE_DELAY_S = 0.15
_STORE_DELAY_S = 1.0  # after the last change, so that no key waits for the disk
_PREPARED = 3  # stale links whose fix is worked out ahead
_MOST_JUDGED = 300  # links of a pair, so that a book does not keep the processor busy


class Workbench(LspServer):
    def __init__(self) -> None:
        super().__init__()
        sys.setswitchinterval(_TURN_S)
        self.project = Workspace(
            partial(self.tell, warning=True),
            self._changed,
            self._check_external_changes,
            self.spawn,
            self._expect,
            self._fence,
        )
        self.models = Models(self)
        self.library = MemoryService(self)
        self._marker = ThreadPoolExecutor(1)
        self.trusted = True  # whether a project may choose its own models, and read outside its folder
        self._habits: dict[str, ProjectStyle] = {}  # by locale
        self.edit_listeners: list[Callable[[Path], None]] = []  # each hears of every edited buffer
        self.input_method = InputMethod()
        self.newest = LatestTasks(self.spawn)
        self._watcher = Watcher(self._changed_on_disk)
        self._published: dict[Path, tuple[str, list[types.Diagnostic]]] = {}
        self._storing: asyncio.TimerHandle | None = None

    def located(self, uri: str) -> list[tuple[OpenPair, Side]]:
        path = file_uris.path_of(uri)
        return [(session, session.side(path)) for session in self.project.sessions_of(path) if path]

    def uri(self, path: Path) -> str:
        return buffer.uri if (buffer := self.project.buffers.get(path)) else path.as_uri()

    def location(self, session: OpenPair, side: Side, span: tuple[int, int]) -> types.Location:
        lines = session.pair.documents[side].lines
        return types.Location(self.uri(session.pairing.paths[side]), self.range(lines, *span))

    def wake(self, session: OpenPair) -> None:
        if not session.awake:
            session.awake = True
            self._changed(session)

    def model(self, session: OpenPair, into: Side, *, load: bool = True) -> Model | None:
        return self._model(session.pair.direction(into), session.settings, load=load)

    def _model(self, direction: Direction, settings: Settings, *, load: bool) -> Model | None:
        if not settings.models_on or direction.source == direction.target:
            return None
        chosen = settings.models.get(direction) if self.trusted else None
        return self.models.load(direction, chosen) if load else self.models.known.get((direction, chosen))

    def asker(self, model: Model | None, priority: Priority) -> Ask:
        return partial(self.models.ask, model, priority) if model else no_model

    def lazy_asker(self, session: OpenPair, into: Side, priority: Priority, *, load: bool = True) -> Ask:
        """Loads a model only once one is needed, and holds it to the glossary."""

        async def ask(task: Task) -> list[Any]:
            plain = self.asker(self.model(session, into, load=load), priority)
            return await obeying(plain, await self.library.glossary(session, into))(task)

        return ask

    def watch(self) -> None:
        folders: set[Path | None] = {
            x for path, buffer in self.project.buffers.items() for x in (path.parent, *buffer.folders)
        }
        for (source, target), session in self.project.sessions.items():
            root, team = session.settings.root, team_store.location(session.settings.root, target)
            log = session.origin.log if session.origin else None
            folders |= {source.parent, target.parent, root, team and team.parent, log}
            folders |= self.library.folders(session) if session.awake else set()
        self._watcher.watch(set(filter(None, folders)))

    async def caught_up(self, session: OpenPair) -> None:
        """Waits until what happened to the pair elsewhere is known."""
        while task := self.newest.running((session, external_changes)):
            await asyncio.wait([task])

    def habits(self, language: str, *, follow: bool) -> ProjectStyle:
        """Of the open documents, as they are now if it is to `follow` them."""
        habits = self._habits.setdefault(language, ProjectStyle(language))
        if follow and not self.newest.running((language, ProjectStyle)):
            habits.follow(self._blocks(language))
        return habits

    def stale_stamps(self, session: OpenPair) -> list[drift.Finding]:
        return source_commit.stale_stamp(session.pair, session.past, session.settings)

    async def flaws(self, session: OpenPair) -> list[Flaw]:
        """What the checks find in the target as it is when this returns."""
        while True:
            glossary, pair = await self.library.glossary(session), session.pair
            if not session.checker or session.checker.glossary is not glossary:
                session.checker = Checker(glossary)
            found = await self._aside(diagnostic_jobs.checking(session, list(self.project.sessions.values())))
            if session.pair is pair:
                return found

    def refresh(self, session: OpenPair) -> None:
        """Takes in changes to the pair's glossaries and memory."""

        async def stock() -> None:
            await self.caught_up(session)
            await asyncio.shield(self.spawn(self.library.index(session)))
            await self._recall_sources(session)

        if session.awake:
            session.is_stocked = True
            self.library.reload(session)
            self.newest.restart((session, MemoryService), stock)
            self.newest.restart(path := session.pairing.paths[Side.TARGET], partial(self._publish, path))

    def store(self) -> None:
        for session in list(self.project.sessions.values()):
            self.project.store(session)
            self.project.share(session)

    def diagnostic(self, session: OpenPair, side: Side, finding: drift.Finding) -> types.Diagnostic:
        related = finding.related and self.location(session, side.other, finding.related)
        return types.Diagnostic(
            self.range(session.pair.documents[side].lines, *finding.span),
            finding.message,
            types.DiagnosticSeverity(finding.severity),
            finding.code,
            source="cat-lsp",
            related_information=[types.DiagnosticRelatedInformation(related, "Its counterpart")] if related else None,
        )

    def _fence(self, path: Path) -> Path | None:
        return None if self.trusted else untrusted_folder.around(path, self.workspace)

    def _expect(self, pairing: Pairing, settings: Settings) -> None:
        """A pair with settings starts awake, so its model loads while it is aligned."""
        self._model(Direction(*pairing.languages), settings, load=settings.root is not None)

    def _check_external_changes(self, session: OpenPair) -> None:
        async def look() -> None:
            await external_changes.catch_up(self.project, session)
            self.refresh(session)
            self.watch()

        self.newest.restart((session, external_changes), look)

    async def _aside(self, work: Callable[[], T]) -> T:
        is_long = any(map(_is_large, self.project.sessions.values()))
        return await asyncio.get_running_loop().run_in_executor(self._marker, work) if is_long else work()

    def _blocks(self, locale: str) -> tuple[Block, ...]:
        sides = [(session, side) for session in self.project.sessions.values() for side in Side]
        return sum((x.pair.documents[side].blocks for x, side in sides if x.pairing.locales[side] == locale), ())

    async def _read_habits(self, language: str) -> None:
        """Anew and in a thread, where a large pair has come or gone."""
        habits = ProjectStyle(language)
        await asyncio.to_thread(habits.follow, self._blocks(language))
        self._habits[language] = habits

    async def _recall_sources(self, session: OpenPair) -> None:
        """The memory may know what a fuzzy translation was made for."""
        back = session.pairing.direction(Side.SOURCE)
        texts = [link.baseline.texts[Side.TARGET] for link in session.pair.where(former_sources.is_unknown)]
        found = await self.library.read(session, lambda m: [(x, y.target) for x in texts for y in m.exact(x, back)[:1]])
        sources = dict(found)
        if (pair := former_sources.recalled(session.pair, lambda text: [sources.get(text, "")])) is not session.pair:
            self.project.update(session, pair)

    def _changed(self, session: OpenPair) -> None:
        has_ended = self.project.sessions.get(session.pairing.paths) is not session
        if (not session.is_seen or has_ended) and _is_large(session):
            for language in session.pairing.locales[session.pairing.is_one_file :]:
                self.newest.restart((language, ProjectStyle), partial(self._read_habits, language))
        session.is_seen = True
        if session.awake and not session.is_stocked:
            self.refresh(session)
            self.watch()
        for path in session.pairing.paths:
            self.newest.restart(path, partial(self._publish, path))
        self.newest.restart(session, partial(self._prepare, session))
        if session.stored is None:
            self.project.store(session)
        if self._storing:
            self._storing.cancel()
        self._storing = asyncio.get_running_loop().call_later(_STORE_DELAY_S, self.store)

    def _changed_on_disk(self, paths: set[Path]) -> None:
        known = {*self.project.buffers, *(path for both in self.project.sessions for path in both)}
        if not paths or any(path not in known or path.name == FILE_NAME or not path.exists() for path in paths):
            for path in list(self.project.buffers):
                self.project.pair_up(path)
            self.watch()
        for both, session in list(self.project.sessions.items()):
            if not paths or paths.intersection(both):
                self.project.reread(session)
            if not paths or any(path.suffix.lower() not in FORMATS for path in paths):
                self._check_external_changes(session)
            else:
                self.refresh(session)

    async def _publish(self, path: Path) -> None:
        is_large = any(map(_is_large, self.project.sessions_of(path)))
        await asyncio.sleep(_LARGE_DELAY_S if is_large else _PUBLISH_DELAY_S)
        found = []
        for session in self.project.sessions_of(path):
            side = session.side(path)
            if session.awake:
                own = await self._aside(diagnostic_jobs.marking(session, side))
                if side is Side.TARGET:
                    own += [flaw.finding for flaw in await self.flaws(session)] + self.stale_stamps(session)
                for problem in session.past.problems if session.past else ():
                    self.tell(problem)
            elif side is Side.TARGET:  # a pair that the user only reads shows its drift, and no more
                own = await self._aside(
                    partial(drift.pending, session.pair, session.name(Side.SOURCE), diagnostic_jobs.MOST)
                )
            else:
                own = []
            found += [(session, side, finding) for finding in own]
        found.sort(key=lambda item: item[2].severity)
        diagnostics = await self._aside(lambda: [self.diagnostic(*item) for item in found[: diagnostic_jobs.MOST]])
        uri = self.uri(path)
        old_uri, old = self._published.pop(path, (uri, []))
        if old and old_uri != uri:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(old_uri, []))
        buffer = self.project.buffers.get(path)
        if diagnostics or old or buffer:
            params = types.PublishDiagnosticsParams(uri, diagnostics, buffer.version if buffer else None)
            self.text_document_publish_diagnostics(params)
        if diagnostics:
            self._published[path] = uri, diagnostics

    async def _prepare(self, session: OpenPair) -> None:
        """Loads the model that writes the target, and has the first fixes ready before their menu opens."""
        if not session.awake or session.pairing.paths not in self.project.sessions:
            return
        if session.is_one_of_many and session.pairing.paths[Side.TARGET] not in self.project.buffers:
            return  # a closed target among several is no reason to fetch a model
        pair = session.pair
        stale = pair.where(_is_stale)
        forward = self.model(session, Side.TARGET)
        if stale:
            await asyncio.sleep(_PREPARE_DELAY_S)
        for link in stale[:_PREPARED]:
            offered = quick_fixes.fixes(link)
            # Polishing a translation is no reason to fetch a model for the way back.
            if self.model(session, offered[0].side, load=False):
                with suppress(CannotAnswer):
                    ask = self.lazy_asker(session, offered[0].side, Priority.BACKGROUND, load=False)
                    await quick_fixes.with_resync(pair, link, offered, ask)
        if forward and len(session.verdicts) < _MOST_JUDGED and hints.MISMATCH not in session.settings.checks_off:
            await self._judge(session, forward)

    async def _judge(self, session: OpenPair, model: Model) -> None:
        """Has the model read the pairs that nothing is known about."""
        await model.settled.wait()
        if not model.judges:
            return
        await asyncio.sleep(_PREPARE_DELAY_S)
        unread = (link.texts for link in session.pair.where(hints.is_assumed) if link.texts not in session.verdicts)
        for texts in list(islice(unread, max(_MOST_JUDGED - len(session.verdicts), 0))):
            verdict = await self.models.answer(model, Priority.IDLE, hints.judgement(texts))
            session.verdicts[texts] = verdict[0] if verdict else 0.0
            if session.verdicts[texts] < hints.DOUBTFUL:
                self.newest.restart(path := session.pairing.paths[Side.TARGET], partial(self._publish, path))


def _is_large(session: OpenPair) -> bool:
    return len(session.pair.links) > _LARGE


def _is_stale(link: Link) -> bool:
    return link.state in (State.SOURCE_CHANGED, State.TARGET_CHANGED) and quick_fixes.stale_side(link) is not None
