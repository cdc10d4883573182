"""The completion popup, and the search for words that ghost text shares with it."""

import asyncio
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from lsprotocol import types

from cat_lsp.features.completion import punctuation
from cat_lsp.features.reuse import memory_matches
from cat_lsp.inference.worker_client import Model, Priority
from cat_lsp.server.handlers import cursor_place, references
from cat_lsp.server.handlers.cursor_place import Place
from cat_lsp.server.state.workbench import Workbench
from cat_models.tasks import Candidate, Complete, Task

# Neovim asks only on these, and so does VS Code in front of Chinese text.
_LETTERS = "abcdefghijklmnopqrstuvwxyzäöüßàâçéèêëîïôùûœăîșțáíóúñ"
OPTIONS = types.CompletionOptions(
    trigger_characters=sorted({*_LETTERS, *_LETTERS.replace("ß", "").upper(), *punctuation.TYPED})
)
_SOON_S = 0.02  # after this, the popup does without the words that cannot come first
_LATE_S = 0.2  # after this, a rough answer is better than none
_PHRASE_S = 0.035  # the popup waits no longer than this in all for more words than one
_REPAIR_S = 1.5  # for a fuzzy match, where the popup was opened on an empty segment
_Work = asyncio.Task[list[Any]]


@dataclass(frozen=True)
class _Item:
    text: str
    kind: types.CompletionItemKind = types.CompletionItemKind.Text
    detail: str | None = None
    about: str | None = None


async def complete(ls: Workbench, params: types.CompletionParams) -> types.CompletionList:
    """The likeliest words that start with the typed letters, in an order that the editor keeps."""
    if not (place := cursor_place.requested(ls, params.text_document.uri, params.position)):
        return types.CompletionList(is_incomplete=bool(ls.located(params.text_document.uri)), items=[])
    last = place.buffer.lines.text[place.cursor - 1 : place.cursor]
    if marks := punctuation.wide_forms(last, place.asked.task.left, place.locale):
        return _popup(ls, place, last, [_Item(mark) for mark in marks])
    invoked = not params.context or params.context.trigger_kind == types.CompletionTriggerKind.Invoked
    if last in punctuation.TYPED and not invoked:
        return types.CompletionList(is_incomplete=False, items=[])
    ls.wake(place.session)
    return _popup(ls, place, place.asked.task.typed, await _items(ls, place))


def _popup(ls: Workbench, place: Place, typed: str, offered: list[_Item]) -> types.CompletionList:
    span = ls.range(place.buffer.lines, place.cursor - len(typed), place.cursor)
    ls.input_method.offered([item.text for item in offered])
    items = [
        types.CompletionItem(
            item.text,
            kind=item.kind,
            detail=item.detail,
            documentation=item.about,
            sort_text=f"{rank:02}",
            filter_text=typed or None,
            preselect=rank == 0,
            text_edit=types.TextEdit(span, place.asked.spelt(item.text)),
        )
        for rank, item in enumerate(offered)
    ]
    return types.CompletionList(is_incomplete=True, items=items)


async def _items(ls: Workbench, place: Place) -> list[_Item]:
    """Terms, the memory's translations, the model's words, and last the fuzzy matches that are not repaired.

    A word that is finished comes before them all, so that a late Tab changes nothing.
    """
    asked, kinds = place.asked, types.CompletionItemKind
    remembered = ls.spawn(recalled(ls, place))
    words = await _suggestions(ls, place)
    glossary, offers = await ls.library.glossary(place.session, place.side), await remembered
    words = [word for word in words if not glossary.forbidden(asked.task.source, word)]
    terms = memory_matches.term_completions(asked, glossary)
    items = [_Item(text, kinds.Keyword, f"Term for “{term.source}”", term.note or None) for text, term in terms.items()]
    rests = {text: _Item(text, kinds.Reference, f"Memory {x.label}", x.match.source) for text, x in offers.items()}
    items += [rests[text] for text, offer in offers.items() if offer.fits]
    if words[:1] == [asked.task.typed] and not any(item.text.startswith(f"{words[0]} ") for item in items[:1]):
        items.insert(0, _Item(words[0]))
    found: dict[str, _Item] = {}
    for item in [*items, *map(_Item, words), *rests.values()]:
        found.setdefault(item.text, item)
    return list(found.values())


async def recalled(ls: Workbench, place: Place) -> dict[str, memory_matches.Offer]:
    """The rest of each match. A fuzzy one is repaired only for a segment that is being written for the first time."""
    asked = place.asked
    if not asked.link or asked.around[1]:
        return {}
    known = await references.found(ls, place.session, asked.link, place.side)
    is_empty = not asked.around[0] and not asked.task.typed
    if not (is_empty or asked.link.drafting is place.side or memory_matches.wants_translation(asked.link)):
        return memory_matches.completions(asked, [*map(memory_matches.Offer, known)])
    offers = await references.offers(ls, place.session, asked.link, place.side, known, _REPAIR_S * is_empty)
    return memory_matches.completions(asked, offers)


async def _suggestions(ls: Workbench, place: Place) -> list[str]:
    asked, began, habits = place.asked, time.monotonic(), cursor_place.habits(ls, place)
    if not (model := cursor_place.ready_model(ls, place)):
        texts = cursor_place.related_texts(ls, place)
        words = [word for word in habits.ranked([], asked.task) if any(word in text for text in texts)]
        return asked.suggestions(words)
    search = started(ls, model, asked.task)
    words = habits.ranked(await _in_time(ls, model, asked.task, search), asked.task)
    more = []
    if model.translates and (task := asked.continuation(words)):
        more = await within(started(ls, model, task), max(_PHRASE_S - (time.monotonic() - began), 0.001))
    ls.newest.restart("next letter", partial(_ask_next_letters, ls, model, place, search))
    return asked.suggestions(words, habits.continued(words[0], more[0]) if more else "")


def started(ls: Workbench, model: Model, task: Task, purpose: str = "popup") -> _Work:
    """Work that goes on until another key makes it stale, whether or not anything waits for it.

    A popup's work goes first. Where two purposes ask the same, they share one answer.
    """
    work = ls.spawn(ls.models.answer(model, Priority.KEY if purpose == "popup" else Priority.ASKED, task))
    ls.newest.replace((purpose, type(task).__name__), [work], task)
    return work


async def within(work: _Work, seconds: float | None) -> list[Any]:
    """The answer, or nothing where it is late or stale."""
    await asyncio.wait([work], timeout=seconds)
    return work.result() if work.done() and not work.cancelled() else []


async def _in_time(ls: Workbench, model: Model, task: Complete, search: _Work) -> list[Candidate]:
    """The words that were found. The longer the search takes, the less will do."""
    await asyncio.wait([search], timeout=_SOON_S)
    found = None if search.done() else await ls.models.so_far(model, task, _LATE_S - _SOON_S)
    return found or await within(search, None)


async def _ask_next_letters(ls: Workbench, model: Model, place: Place, search: _Work) -> None:
    words = cursor_place.habits(ls, place).ranked(await within(search, None), place.asked.task)
    for task in place.asked.next_tasks(words):
        await ls.models.ask(model, Priority.BACKGROUND, task)
