"""pygls, set up to leave the text to us, and the ways in which the server speaks to the user."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcParseError
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.language_server import lsp_method

from cat_lsp.text.positions import Lines
from cat_models.tasks import Direction

T = TypeVar("T")


class _Protocol(LanguageServerProtocol):
    """pygls splits lines where editors do not, so its own copies of the documents are not kept up."""

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_OPEN](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CLOSE](params)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request with bad parameters unanswered."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        """So it does with one that is not JSON-RPC 2.0, or that comes after `shutdown`."""
        is_plain = not hasattr(message, "jsonrpc")
        fields = message if isinstance(message, dict) else {}
        is_request = hasattr(message, "id") and hasattr(message, "method")
        if is_plain or (is_request and (message.jsonrpc != self.VERSION or self._shutdown)):
            self.refuse(fields.get("id") if is_plain else message.id, JsonRpcInvalidRequest())
        else:
            super().handle_message(message)

    def refuse(self, request_id: object, error: JsonRpcException) -> None:
        """The id may be null, which pygls would leave out."""
        self._send_data({"jsonrpc": self.VERSION, "id": request_id, "error": error.to_response_error()})

    def _handle_cancel_notification(self, msg_id: int | str) -> None:
        """pygls logs a warning where the answer has already gone, as it has after most keys."""
        if msg_id in self._request_futures:
            super()._handle_cancel_notification(msg_id)

    def _execute_handler(self, msg_id: int | str, *arguments: Any, **named: Any) -> None:
        """pygls never forgets the future of a notification, or of a command's own handler."""
        super()._execute_handler(msg_id, *arguments, **named)
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))


def _shown(message: str) -> str:
    """A message for the user. VS Code turns [text](command:...) into a button, and a file's name could hold one."""
    return "cat-lsp: " + message.replace("](", "] (")


class LspServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("cat-lsp", version("cat-lsp"), protocol_cls=_Protocol)
        self.work: set[asyncio.Task[Any]] = set()
        self._told: set[str] = set()
        self._progress: dict[str, asyncio.Queue[tuple[str | None, int | None]]] = {}
        self._cancellable: dict[str, asyncio.Task[Any] | None] = {}

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError) and source is JsonRpcException:
            assert isinstance(self.protocol, _Protocol)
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
        """The server is not idle until it is done."""
        task = asyncio.ensure_future(work)
        self.work.add(task)
        task.add_done_callback(self._finished)
        return task

    def tell(self, message: str, *, warning: bool = False, once: bool = True) -> None:
        if not once or message not in self._told:
            self._told.add(message)
            kind = types.MessageType.Warning if warning else types.MessageType.Info
            self.window_show_message(types.ShowMessageParams(kind, _shown(message)))

    def tell_no_model(self, problem: str, retry: Callable[[], None]) -> None:
        """Says it once, with a button where the editor has them. The remedy is first, as editors cut a message off."""
        remedy = "or name a model under [models] in cat-lsp.toml."
        window, button = self.client_capabilities.window, types.MessageActionItem("Try again")

        def answered(choice: types.MessageActionItem | None) -> None:
            if choice == button:
                self._told.discard(problem)
                retry()

        if not window or not window.show_message:
            self.tell(f"Restart the server, {remedy} {problem}", warning=True)
        elif problem not in self._told:
            self._told.add(problem)
            message = _shown(f"Try again, {remedy} {problem}")
            params = types.ShowMessageRequestParams(types.MessageType.Warning, message, [button])
            self.window_show_message_request(params, answered)

    async def may_download(self, name: str, size: int, direction: Direction) -> bool:
        accept, decline = types.MessageActionItem("Download"), types.MessageActionItem("Not now")
        weight = f"{size / 1e6:.0f} MB" if size else "private or unknown; asking for it sends your Hugging Face token"
        question = (
            f"cat-lsp: Help with writing {direction.target} from {direction.source} needs the model {name} "
            f"({weight}), which runs on this machine. Download it?"
        )
        with suppress(JsonRpcException):
            params = types.ShowMessageRequestParams(types.MessageType.Info, question, [accept, decline])
            return await self.window_show_message_request_async(params) == accept
        return False

    async def agrees(self, question: str, yes: str, no: str) -> bool:
        """A question that is dismissed, or that the editor cannot show, is answered with no."""
        accept, decline = types.MessageActionItem(yes), types.MessageActionItem(no)
        with suppress(JsonRpcException):
            params = types.ShowMessageRequestParams(types.MessageType.Info, _shown(question), [accept, decline])
            return await self.window_show_message_request_async(params) == accept
        return False

    @contextmanager
    def cancellable(self, token: str) -> Iterator[None]:
        """The progress under this token gets a button that cancels the present task, and ends with the block."""
        self._cancellable[token] = asyncio.current_task()
        try:
            yield
        finally:
            del self._cancellable[token]
            self.show_progress(token, None)

    def show_progress(self, token: str, text: str | None, percent: int | None = None) -> None:
        """No text ends it."""
        window = self.client_capabilities.window
        if window and window.work_done_progress and (text is not None or token in self._progress):
            if token not in self._progress:
                self._progress[token] = asyncio.Queue()
                self.spawn(self._relay_progress(token))
            self._progress[token].put_nowait((text, percent))

    async def _relay_progress(self, token: str) -> None:
        with suppress(JsonRpcException):
            await self.work_done_progress.create_async(token)
            text, _ = await self._progress[token].get()
            begin = types.WorkDoneProgressBegin("cat-lsp", cancellable=token in self._cancellable, message=text)
            self.work_done_progress.begin(token, begin)
            self.work_done_progress.tokens[token].add_done_callback(lambda _: self._cancel(token))
            while (step := await self._progress[token].get())[0] is not None:
                self.work_done_progress.report(token, types.WorkDoneProgressReport(message=step[0], percentage=step[1]))
            self.work_done_progress.end(token, types.WorkDoneProgressEnd())
        del self._progress[token]
        self.work_done_progress.tokens.pop(token, None)

    def _cancel(self, token: str) -> None:
        if task := self._cancellable.get(token):
            task.cancel()

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self.work.discard(task)
        if not task.cancelled() and task.exception():
            logging.getLogger(__name__).error("Background work failed", exc_info=task.exception())
