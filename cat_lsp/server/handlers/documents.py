"""Handlers that keep the project equal to the editor's buffers."""

from lsprotocol import types

from cat_lsp.formats.registry import FORMATS
from cat_lsp.project.files import atomic
from cat_lsp.project.settings import FILE_NAME
from cat_lsp.server import file_uris
from cat_lsp.server.state.buffer import Buffer
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import prefetch
from cat_lsp.text.positions import Lines, Replacement, difference


def initialize(ls: Workbench, params: types.InitializeParams) -> None:
    options = params.initialization_options
    ls.trusted = not isinstance(options, dict) or options.get("trusted") is not False


def did_open(ls: Workbench, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    if (path := file_uris.path_of(document.uri)) and path.suffix.lower() in FORMATS:
        ls.state.open(path, Buffer(document.uri, document.version, Lines(document.text)))
        ls.watch()
        prefetch.on_open(ls, document.uri)


def did_change(ls: Workbench, params: types.DidChangeTextDocumentParams) -> None:
    path = file_uris.path_of(params.text_document.uri)
    if not path or not (buffer := ls.state.buffers.get(path)):
        return
    # Editors send a bulk edit from its end backwards. It is made in one step, since each step copies the text.
    waiting: list[Replacement] = []
    for change in params.content_changes:
        edit, is_whole = _edit(ls, buffer.lines, change), not hasattr(change, "range")
        if waiting and (is_whole or edit.end >= waiting[-1].start):
            buffer.apply(waiting)
            edit, waiting = _edit(ls, buffer.lines, change), []
        left_open = [
            s
            for s, side in ls.located(buffer.uri)
            if s.pairing.languages[side][:2] == "zh" and s.settings.pinyin is None
        ]
        if left_open and ls.input_method.sees(buffer.lines.text[edit.start : edit.end], edit.text):
            ls.tell(
                "You use an input method, so Latin letters are no longer read as pinyin. "
                f"Set pinyin in {FILE_NAME} to decide yourself."
            )
        waiting.append(edit)
    if waiting:
        buffer.apply(waiting)
    buffer.version = params.text_document.version
    ls.state.edited(path)
    prefetch.on_edit(ls, buffer)
    for listener in ls.edit_listeners:
        listener(path)


def _edit(ls: Workbench, lines: Lines, change: types.TextDocumentContentChangeEvent) -> Replacement:
    if not isinstance(change, types.TextDocumentContentChangePartial):
        return difference(lines.text, change.text)
    start, end = sorted(ls.offset(lines, at) for at in (change.range.start, change.range.end))
    return Replacement(start, end, change.text)


def did_save(ls: Workbench, params: types.DidSaveTextDocumentParams) -> None:
    if (path := file_uris.path_of(params.text_document.uri)) and path in ls.state.buffers:
        ls.state.saved(path)
        ls.watch()
        ls.store()


def did_close(ls: Workbench, params: types.DidCloseTextDocumentParams) -> None:
    if path := file_uris.path_of(params.text_document.uri):
        ls.state.close(path)
        ls.watch()


def shutdown(ls: Workbench, params: None) -> None:
    ls.store()
    atomic.commit()
