"""The ways in which the server speaks to the user: messages, questions and progress."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcParseError
from pygls.lsp.server import LanguageServer

from cat_lsp.server.protocol import Protocol
from cat_lsp.text.positions import Lines
from cat_models.tasks import Direction

T = TypeVar("T")
_log = logging.getLogger(__name__)


def _shown(message: str) -> str:
    """Makes a message safe to show. VS Code turns [text](command:...) into a button, even in a file's name."""
    return "cat-lsp: " + message.replace("](", "] (")


class LspServer(LanguageServer):
    """Converts positions, keeps track of background work, and speaks to the user. It knows nothing of pairs."""

    def __init__(self) -> None:
        super().__init__("cat-lsp", version("cat-lsp"), protocol_cls=Protocol)
        self.work: set[asyncio.Task[Any]] = set()
        self._told: set[str] = set()
        self._offers: dict[str, asyncio.Task[None]] = {}
        self._progress: dict[str, asyncio.Queue[tuple[str | None, int | None]]] = {}
        self._cancellable: dict[str, asyncio.Task[Any] | None] = {}

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError) and source is JsonRpcException:
            assert isinstance(self.protocol, Protocol)
            self.protocol.refuse(None, JsonRpcParseError())
        else:
            super().report_server_error(error, source)

    @property
    def encoding(self) -> str:
        return str(types.PositionEncodingKind(self.workspace.position_encoding or "utf-16").value)

    def offset(self, lines: Lines, position: types.Position) -> int:
        return lines.offset(position.line, position.character, self.encoding)

    def range(self, lines: Lines, start: int, end: int) -> types.Range:
        return types.Range(*(types.Position(*lines.position(offset, self.encoding)) for offset in (start, end)))

    def spawn(self, work: Awaitable[T]) -> asyncio.Task[T]:
        """Starts background work. The server is not idle until it is done."""
        task = asyncio.ensure_future(work)
        self.work.add(task)
        task.add_done_callback(self._finished)
        return task

    def tell(self, message: str, *, warning: bool = False, once: bool = True) -> None:
        """Shows a message, by default only the first time."""
        if not once or message not in self._told:
            self._told.add(message)
            kind = types.MessageType.Warning if warning else types.MessageType.Info
            self.window_show_message(types.ShowMessageParams(kind, _shown(message)))

    async def choice(self, question: str, answers: Sequence[str], *, warning: bool = False) -> str | None:
        """Asks a question with a button for each answer. It gives None if that is dismissed or cannot be shown."""
        kind = types.MessageType.Warning if warning else types.MessageType.Info
        params = types.ShowMessageRequestParams(kind, _shown(question), [*map(types.MessageActionItem, answers)])
        try:
            chosen = await self.window_show_message_request_async(params)
        except JsonRpcException as error:
            _log.warning("The editor could not ask a question: %s", error)
            return None
        return chosen.title if chosen else None

    async def agrees(self, question: str, yes: str, no: str) -> bool:
        return await self.choice(question, [yes, no]) == yes

    async def may_download(self, name: str, size: int, direction: Direction) -> bool:
        weight = f"{size / 1e6:.0f} MB" if size else "private or unknown; asking for it sends your Hugging Face token"
        question = (
            f"Help with writing {direction.target} from {direction.source} needs the model {name} "
            f"({weight}), which runs on this machine. Download it?"
        )
        return await self.agrees(question, "Download", "Not now")

    def tell_no_model(self, problem: str, retry: Callable[[], None]) -> None:
        """Says once that a model cannot be had, with a button to try again where the editor has buttons."""
        remedy = "or name a model under [models] in cat-lsp.toml."  # it goes first, as editors cut a message off
        window = self.client_capabilities.window

        async def offer() -> None:
            if await self.choice(f"Try again, {remedy} {problem}", ["Try again"], warning=True):
                self._told.discard(problem)
                retry()

        if not window or not window.show_message:
            self.tell(f"Restart the server, {remedy} {problem}", warning=True)
        elif problem not in self._told:
            self._told.add(problem)
            self._offers[problem] = asyncio.create_task(offer())  # not work, since the user may never answer

    @contextmanager
    def cancellable(self, token: str) -> Iterator[None]:
        """Gives the progress under this token a button that cancels the present task, and ends it with the block."""
        self._cancellable[token] = asyncio.current_task()
        try:
            yield
        finally:
            del self._cancellable[token]
            self.show_progress(token, None)

    def show_progress(self, token: str, text: str | None, percent: int | None = None) -> None:
        """Begins or updates the progress under a token, or with no text ends it."""
        window = self.client_capabilities.window
        if window and window.work_done_progress and (text is not None or token in self._progress):
            if token not in self._progress:
                self._progress[token] = asyncio.Queue()
                self.spawn(self._relay_progress(token))
            self._progress[token].put_nowait((text, percent))

    async def _relay_progress(self, token: str) -> None:
        try:
            await self.work_done_progress.create_async(token)
            text, _ = await self._progress[token].get()
            begin = types.WorkDoneProgressBegin("cat-lsp", cancellable=token in self._cancellable, message=text)
            self.work_done_progress.begin(token, begin)
            self.work_done_progress.tokens[token].add_done_callback(lambda _: self._cancel(token))
            while (step := await self._progress[token].get())[0] is not None:
                self.work_done_progress.report(token, types.WorkDoneProgressReport(message=step[0], percentage=step[1]))
            self.work_done_progress.end(token, types.WorkDoneProgressEnd())
        except JsonRpcException as error:
            _log.info("The editor shows no progress: %s", error)
        del self._progress[token]
        self.work_done_progress.tokens.pop(token, None)

    def _cancel(self, token: str) -> None:
        if task := self._cancellable.get(token):
            task.cancel()

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self.work.discard(task)
        if not task.cancelled() and task.exception():
            _log.error("Background work failed", exc_info=task.exception())
