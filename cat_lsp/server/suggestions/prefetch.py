"""The work that is done ahead of the next key or hover. It loads no model."""

from dataclasses import replace
from functools import partial

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.completion.words import CompletionContext, next_word, opening
from cat_lsp.features.reuse import memory_matches
from cat_lsp.inference.worker_client import Model, Priority
from cat_lsp.server.state.buffer import Buffer
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import cursor_place, ghost_sentence, hover_rows
from cat_lsp.text.sentences import is_finished


def on_open(ls: Workbench, uri: str) -> None:
    """Has the model read the first sentence, and the first to translate, while the user does."""
    for open_pair, side in ls.located(uri):
        if side is Side.TARGET and open_pair.active:
            _read_next(ls, open_pair, None)
    for open_pair, side in ls.located(uri)[:1]:
        first = next((link for link in open_pair.pair.links if link.segments[side] and link.has_prose), None)
        if first and open_pair.active:
            hover_rows.prepare(ls, open_pair, side, first)


def on_edit(ls: Workbench, buffer: Buffer) -> None:
    """Works out the next word before its space is typed, and after a full stop the next sentence."""
    place = buffer.typed and cursor_place.in_buffer(ls, buffer, buffer.typed[1])
    if not place or not (model := cursor_place.ready_model(ls, place, load=False)):
        return
    if task := next_word(place.asked):
        ls.latest.restart("next word", partial(_ask_ahead, ls, model, place.locale, replace(place.asked, task=task)))
    if place.side is Side.TARGET and is_finished(place.asked.task.left) and not place.asked.task.typed:
        _read_next(ls, place.open_pair, place.asked.link)


def on_code_actions(ls: Workbench, params: types.CodeActionParams) -> None:
    """Takes an editor's own request for actions as word of where its cursor rests."""
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        on_cursor(ls, params.text_document.uri, params.range.start)


def on_cursor(ls: Workbench, uri: str, position: types.Position) -> None:
    """Has the model read the sentence that the cursor has come to, for the first key and the first hover there."""
    place = cursor_place.requested(ls, uri, position)
    if place and place.buffer.typed and place.buffer.typed[1] == place.cursor:
        return
    for open_pair, side in ls.located(uri)[:1]:
        if link := open_pair.pair.at(side, ls.offset(open_pair.pair.documents[side].lines, position)):
            hover_rows.prepare(ls, open_pair, side, link)
    if place and (model := cursor_place.ready_model(ls, place, load=False)):
        ls.latest.restart("cursor", partial(ls.models.worker.ask, model, Priority.BACKGROUND, place.asked.first_task()))
        if place.side is Side.TARGET and place.asked.link and memory_matches.wants_translation(place.asked.link):
            ghost_sentence.prepare(ls, place.open_pair, place.asked.link)


async def _ask_ahead(ls: Workbench, model: Model, locale: str, asked: CompletionContext) -> None:
    found = await ls.models.worker.ask(model, Priority.BACKGROUND, asked.task)
    words = ls.styles.of(locale, follow=False).ranked(found, asked.task)
    if model.translates and (further := asked.continuation(words)):
        await ls.models.worker.ask(model, Priority.BACKGROUND, further)


def _read_next(ls: Workbench, open_pair: OpenPair, after: Link | None) -> None:
    """Has the model read the next sentence to translate. With none to come `after`, the user will jump there."""

    async def read(asked: CompletionContext) -> None:
        if model := ls.model(open_pair, Side.TARGET, load=False):
            await _ask_ahead(ls, model, open_pair.pairing.locales[Side.TARGET], asked)
            if not after:
                await ls.models.worker.ask(model, Priority.BACKGROUND, asked.first_task())

    if link := ghost_sentence.next_to_translate(open_pair, after):
        ghost_sentence.prepare(ls, open_pair, link)
        ls.latest.restart("next sentence", partial(read, opening(link, pinyin=cursor_place.is_pinyin(ls, open_pair))))
