"""A small editor that drives a real server over stdio, for the demo, the tests and the benchmarks."""

import itertools
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from types import TracebackType
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

from cat_lsp.project.files.disk import read
from cat_lsp.text.positions import Lines, Replacement, difference, replaced

Json = dict[str, Any]
SERVER = (sys.executable, "-P", "-m", "cat_lsp", "serve")


class Client:
    """Starts a server and plays its editor.

    Buffers change in memory, and `save` writes one. It accepts every download unless `consents` is turned off.
    """

    def __init__(
        self,
        root: Path,
        *,
        env: Mapping[str, str] | None = None,
        encoding: str = "utf-16",
        command: Sequence[str] = SERVER,
        options: Json | None = None,
        listener: Callable[[str, Json], None] = lambda method, params: None,
    ) -> None:
        self.texts: dict[Path, str] = {}
        self.diagnostics: dict[Path, list[Json]] = {}
        self.received: list[tuple[str, Json]] = []  # every request and notification from the server
        self.consents = True
        self.sent = 0.0  # when the last message left, by `time.perf_counter`
        self._versions: dict[Path, int] = {}
        self._known: dict[Path, Lines] = {}
        self._encoding, self._listener = encoding, listener
        self._ids, self._writing = itertools.count(1), threading.Lock()
        self._replies: dict[int, Future[Any]] = {}
        self.process = subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "window": {"workDoneProgress": True},
            "textDocument": {"hover": {"contentFormat": ["markdown"]}},
        }
        self.request("initialize", rootUri=root.as_uri(), capabilities=capabilities, initializationOptions=options)
        self.notify("initialized")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait()

    def request(self, method: str, **params: object) -> Any:
        number = next(self._ids)
        reply = self._replies[number] = Future()
        self._send(id=number, method=method, params=params)
        return reply.result(timeout=600)

    def notify(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    def status(self) -> Json:
        return dict(self.execute("cat.status"))

    def execute(self, command: str, *arguments: object) -> Any:
        return self.request("workspace/executeCommand", command=command, arguments=arguments)

    def settle(self) -> None:
        while not self.status()["idle"]:
            time.sleep(0.01)

    def open(self, path: Path) -> None:
        self.texts[path], self._versions[path] = read(path), 1
        document = {"uri": path.as_uri(), "languageId": "markdown", "version": 1, "text": self.texts[path]}
        self.notify("textDocument/didOpen", textDocument=document)

    def change(self, path: Path, text: str) -> None:
        self.edit(path, difference(self.texts[path], text))

    def edit(self, path: Path, *edits: Replacement) -> None:
        """Sends edits as editors do: in one message, from the end backwards."""
        backwards = sorted(edits, key=lambda edit: (edit.start, edit.end))[::-1]
        changes = [{"range": self._range(path, edit.start, edit.end), "text": edit.text} for edit in backwards]
        self._known[path] = self._lines(path).with_edits([*edits])
        self.texts[path] = self._known[path].text
        self._versions[path] += 1
        document = {"uri": path.as_uri(), "version": self._versions[path]}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def save(self, path: Path) -> None:
        path.write_bytes(self.texts[path].encode())
        self.notify("textDocument/didSave", textDocument={"uri": path.as_uri()})

    def close(self, path: Path) -> None:
        del self.texts[path]
        self.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def at(self, method: str, path: Path, offset: int, **more: object) -> Any:
        return self.request(f"textDocument/{method}", **self.place(path, offset), **more)

    def place(self, path: Path, offset: int) -> Json:
        return {"textDocument": {"uri": path.as_uri()}, "position": self._range(path, offset, offset)["start"]}

    def actions(self, path: Path, within: tuple[int, int] | None = None, **context: object) -> list[Json]:
        """Asks for the code actions in a span, or in the whole document."""
        document, span = {"uri": path.as_uri()}, self._range(path, *(within or (0, len(self.texts[path]))))
        context = {"diagnostics": [], **context}
        return list(self.request("textDocument/codeAction", textDocument=document, range=span, context=context))

    def run(self, action: Json) -> None:
        self.execute(action["command"]["command"], *action["command"]["arguments"])
        self.settle()

    def edited(self, path: Path, edits: list[Json]) -> str:
        """Gives the buffer as the edits would leave it."""
        return replaced(self.texts[path], self._replacements(path, edits))

    def span(self, path: Path, span: Json) -> tuple[int, int]:
        lines = self._lines(path) if path in self.texts else Lines(read(path))
        start, end = (lines.offset(span[at]["line"], span[at]["character"], self._encoding) for at in ("start", "end"))
        return start, end

    def _replacements(self, path: Path, edits: list[Json]) -> list[Replacement]:
        return [Replacement(*self.span(path, edit["range"]), edit["newText"]) for edit in edits]

    def _lines(self, path: Path) -> Lines:
        if path not in self._known or self._known[path].text is not self.texts[path]:
            self._known[path] = Lines(self.texts[path])
        return self._known[path]

    def _range(self, path: Path, start: int, end: int) -> Json:
        lines = self._lines(path)
        first, last = (lines.position(offset, self._encoding) for offset in (start, end))
        return {"start": {"line": first[0], "character": first[1]}, "end": {"line": last[0], "character": last[1]}}

    def _send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._writing:
            self.sent = time.perf_counter()
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def _listen(self) -> None:
        assert self.process.stdout
        length = 0
        try:
            while line := self.process.stdout.readline():
                if line.startswith(b"Content-Length:"):
                    length = int(line.partition(b":")[2])
                elif not line.strip():
                    self._receive(json.loads(self.process.stdout.read(length)))
                elif not line.startswith(b"Content-Type:"):
                    break
        finally:
            for reply in list(self._replies.values()):
                reply.set_exception(ConnectionError("The server stopped, or broke the protocol."))

    def _receive(self, message: Json) -> None:
        if "method" not in message:
            reply = self._replies.pop(message["id"])
            if "error" in message:
                return reply.set_exception(RuntimeError(message["error"]["message"]))
            return reply.set_result(message.get("result"))
        method, params, result = message["method"], message.get("params", {}), None
        self.received.append((method, params))
        self._listener(method, params)
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[_path(params)] = params["diagnostics"]
        elif method == "window/showMessageRequest":
            result = params["actions"][0 if self.consents else -1]
        elif method == "workspace/applyEdit":
            result = {"applied": self._apply(params["edit"]["documentChanges"])}
        if "id" in message:
            self._send(id=message["id"], result=result)

    def _apply(self, changes: list[Json]) -> bool:
        documents = [change["textDocument"] for change in changes]
        if any(d.get("version") not in (None, self._versions.get(_path(d))) for d in documents):
            return False
        for change in changes:
            if (path := _path(change["textDocument"])) not in self.texts:
                self.open(path)
            self.edit(path, *self._replacements(path, change["edits"]))
        return True


def _path(document: Json) -> Path:
    return Path(url2pathname(urlsplit(document["uri"]).path)).resolve()
