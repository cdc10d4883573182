"""pygls's protocol, changed to leave the text to us and to answer every request."""

import json
import logging
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.language_server import lsp_method

# pygls warns where a cancelled request has already been answered, as it has after most keys.
logging.getLogger("pygls.protocol.json_rpc").addFilter(
    lambda record: not str(record.msg).startswith("Cancel notification for unknown message id")
)


class Protocol(LanguageServerProtocol):
    """Passes document changes straight to our handlers, since pygls splits lines where editors do not."""

    _is_shut_down = False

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
        """Refuses a request with bad parameters, which pygls leaves unanswered."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self.refuse(data["id"], error)
            raise

    def handle_message(self, message: Any) -> None:
        """Refuses a request that is not JSON-RPC 2.0 or comes after `shutdown`, which pygls leaves unanswered."""
        is_plain = not hasattr(message, "jsonrpc")
        fields = message if isinstance(message, dict) else {}
        is_request = hasattr(message, "id") and hasattr(message, "method")
        if is_plain or (is_request and (message.jsonrpc != self.VERSION or self._is_shut_down)):
            self.refuse(fields.get("id") if is_plain else message.id, JsonRpcInvalidRequest())
        else:
            if is_request and message.method == types.SHUTDOWN:
                self._is_shut_down = True
            super().handle_message(message)

    def refuse(self, request_id: object, error: JsonRpcException) -> None:
        """Answers a request with an error. The id is null where it could not be read."""
        answer = {"jsonrpc": self.VERSION, "id": request_id, "error": {"code": error.code, "message": error.message}}
        body = json.dumps(answer).encode()
        assert self.writer
        self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _execute_handler(self, msg_id: int | str, *arguments: Any, **named: Any) -> None:
        """Forgets the future of a notification or of a command's own handler, which pygls would keep for ever.

        pygls 3 has no public way to do so.
        """
        super()._execute_handler(msg_id, *arguments, **named)
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))
