"""The completion popup, and the work that is done ahead of the next key."""

from contextlib import suppress
from functools import partial

from lsprotocol import types

from cat_lsp.assist.complete import Question, next_word, question
from cat_lsp.bitext.links import Side
from cat_lsp.server import files
from cat_lsp.server.models import Model, Priority
from cat_lsp.server.project import Buffer, Session
from cat_lsp.server.workbench import Workbench
from cat_models.tasks import CannotAnswer, Complete

# Neovim asks only on these, and so does VS Code in front of Chinese text.
_LETTERS = "abcdefghijklmnopqrstuvwxyzäöüßàâçéèêëîïôùûœăîșțáíóúñ"
OPTIONS = types.CompletionOptions(trigger_characters=sorted({*_LETTERS, *_LETTERS.replace("ß", "").upper()}))


async def complete(ls: Workbench, params: types.CompletionParams) -> types.CompletionList:
    """The likeliest words that start with the typed letters, in an order that the editor keeps."""
    path = files.path_of(params.text_document.uri)
    buffer = ls.project.buffers.get(path) if path else None
    cursor = ls.offset(buffer.lines, params.position) if buffer else 0
    if not buffer or not (found := _question(ls, buffer, cursor)):
        return types.CompletionList(is_incomplete=bool(ls.located(params.text_document.uri)), items=[])
    session, side, asked = found
    typed = asked.task.typed
    span = ls.range(buffer.lines, cursor - len(typed), cursor)
    ls.wake(session)
    words: list[str] = []
    if (model := ls.model(session, side)) and model.name:
        with suppress(CannotAnswer):
            words = await ls.spawn(ls.models.ask(model, Priority.KEY, asked.task))
        ls.restart("next letter", partial(_ask_ahead, ls, model, asked.next_tasks(words)))
    items = [
        types.CompletionItem(
            word,
            kind=types.CompletionItemKind.Text,
            sort_text=f"{rank:02}",
            filter_text=typed or None,
            preselect=rank == 0,
            text_edit=types.TextEdit(span, word),
        )
        for rank, word in enumerate(asked.suggestions(words))
    ]
    return types.CompletionList(is_incomplete=True, items=items)


def anticipate(ls: Workbench, buffer: Buffer) -> None:
    """Works out the next word before its space is typed."""
    if buffer.typed and (found := _question(ls, buffer, buffer.typed[1])):
        session, side, asked = found
        if (model := ls.model(session, side, load=False)) and model.name and (task := next_word(asked)):
            ls.restart("next word", partial(_ask_ahead, ls, model, [task]))


def _question(ls: Workbench, buffer: Buffer, cursor: int) -> tuple[Session, Side, Question] | None:
    """From the first pair that has something to say, where a source has several."""
    typed_from = buffer.typed[0] if buffer.typed and buffer.typed[0] <= cursor <= buffer.typed[1] else None
    for session, side in ls.located(buffer.uri):
        if asked := question(session.pair, side, cursor, typed_from, pinyin=session.settings.pinyin):
            return session, side, asked
    return None


async def _ask_ahead(ls: Workbench, model: Model, tasks: list[Complete]) -> None:
    for task in tasks:
        await ls.models.ask(model, Priority.BACKGROUND, task)
