"""The completion popup, ghost text, and the work that is done ahead of the next key."""

import asyncio
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from lsprotocol import types

from cat_lsp.assist import matches
from cat_lsp.assist.complete import Question, next_word, opening, question
from cat_lsp.assist.habits import Habits
from cat_lsp.assist.proposals import copy_beside, marker
from cat_lsp.bitext.links import Link, Side
from cat_lsp.formats.messages import Message
from cat_lsp.server import files, proposals, recall
from cat_lsp.server.models import Model, Priority
from cat_lsp.server.session import Buffer, Session
from cat_lsp.server.workbench import Workbench
from cat_lsp.text.sentences import is_finished
from cat_lsp.text.words import gap_between
from cat_models.tasks import Complete, Task

# Neovim asks only on these, and so does VS Code in front of Chinese text.
_LETTERS = "abcdefghijklmnopqrstuvwxyzäöüßàâçéèêëîïôùûœăîșțáíóúñ"
OPTIONS = types.CompletionOptions(trigger_characters=sorted({*_LETTERS, *_LETTERS.replace("ß", "").upper()}))
_SOON_S = 0.02  # after this, the popup does without the words that cannot come first
_LATE_S = 0.2  # after this, a rough answer is better than none
_PHRASE_S = 0.035  # the popup waits no longer than this in all for more words than one
_GHOST_S = 0.3
_REPAIR_S = 1.5  # for a fuzzy match, where the popup was opened on an empty segment
_Work = asyncio.Task[list[Any]]


@dataclass(frozen=True)
class _Place:
    buffer: Buffer
    cursor: int
    session: Session
    side: Side
    asked: Question

    @property
    def locale(self) -> str:
        """That is being written."""
        return self.session.pairing.locales[self.side]


@dataclass(frozen=True)
class _Item:
    text: str
    kind: types.CompletionItemKind = types.CompletionItemKind.Text
    detail: str | None = None
    about: str | None = None


async def complete(ls: Workbench, params: types.CompletionParams) -> types.CompletionList:
    """The likeliest words that start with the typed letters, in an order that the editor keeps."""
    if not (place := _requested(ls, params)):
        return types.CompletionList(is_incomplete=bool(ls.located(params.text_document.uri)), items=[])
    typed = place.asked.task.typed
    span = ls.range(place.buffer.lines, place.cursor - len(typed), place.cursor)
    ls.wake(place.session)
    offered = await _items(ls, place)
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


async def ghost_text(ls: Workbench, params: types.InlineCompletionParams) -> types.InlineCompletionList:
    """A whole sentence where the segment is empty or a copy. Else the next words, as far as the model is confident."""
    invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    if invoked and (item := await _over_copy(ls, params)):
        return types.InlineCompletionList([item])
    place = _requested(ls, params)
    if not place or not (invoked or place.session.awake):
        return types.InlineCompletionList([])
    ls.wake(place.session)
    lines = place.buffer.lines
    ghost = await _ghost(ls, place)
    if not ghost or place.buffer.lines is not lines:
        return types.InlineCompletionList([])
    ls.input_method.offered([ghost])
    span = ls.range(lines, place.cursor, place.cursor)
    return types.InlineCompletionList([types.InlineCompletionItem(place.asked.spelt(ghost), range=span)])


async def _ghost(ls: Workbench, place: _Place) -> str:
    text, at, link = place.buffer.lines.text, place.cursor, place.asked.link
    before, after = text[at - 1 : at], text[at : at + 1]
    is_empty = link and not link.texts[place.side] and not place.asked.task.typed
    if link and is_empty and (whole := await proposals.offer(ls, place.session, link, place.side)):
        lead = marker(link, place.side) if before in ("", "\n") else ""
        return lead + whole + (gap_between(whole, after) if after.isalnum() else "")
    if rest := proposals.rest(place.session, place.side, place.asked):
        return rest
    items = await _items(ls, place, ghost=True)
    return place.asked.ghost(items[0].text, before, after) if items else ""


async def _over_copy(ls: Workbench, params: types.InlineCompletionParams) -> types.InlineCompletionItem | None:
    """The proposal in place of the untouched copy that starts or ends at the cursor."""
    for session, side in ls.located(params.text_document.uri):
        pair, lines = session.pair, session.pair.documents[side].lines
        if side is not Side.TARGET or not (link := copy_beside(pair, ls.offset(lines, params.position))):
            continue
        ls.wake(session)
        whole = await proposals.offer(ls, session, link, side)
        if whole and session.pair.documents[side].text == lines.text:
            (start, end), block = pair.place(link, side), link.segments[side][0].block
            ls.input_method.offered([whole])
            written = block.escaped(whole) if isinstance(block, Message) else whole
            return types.InlineCompletionItem(written, lines.text[start:end], ls.range(lines, start, end))
    return None


def on_open(ls: Workbench, uri: str) -> None:
    """Has the model read the first sentence to translate while the user does."""
    for session, side in ls.located(uri):
        if side is Side.TARGET and session.awake:
            _read_next(ls, session, None)


def anticipate(ls: Workbench, buffer: Buffer) -> None:
    """Works out the next word before its space is typed, and after a full stop the next sentence's first."""
    place = buffer.typed and _place(ls, buffer, buffer.typed[1])
    if not place or not (model := _ready(ls, place, load=False)):
        return
    if task := next_word(place.asked):
        ls.newest.restart("next word", partial(_ask_ahead, ls, model, place.locale, replace(place.asked, task=task)))
    if place.side is Side.TARGET and is_finished(place.asked.task.left) and not place.asked.task.typed:
        _read_next(ls, place.session, place.asked.link)


def on_cursor(ls: Workbench, params: types.CodeActionParams) -> None:
    """An editor that asks for actions tells where its cursor is, so the first key there finds the sentence read."""
    buffer = ls.project.buffers.get(path) if (path := files.path_of(params.text_document.uri)) else None
    place = buffer and _place(ls, buffer, ls.offset(buffer.lines, params.range.start))
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    typing = buffer and buffer.typed and place and buffer.typed[1] == place.cursor
    if place and automatic and not typing and (model := _ready(ls, place, load=False)):
        ls.newest.restart("cursor", partial(ls.models.ask, model, Priority.BACKGROUND, place.asked.first_task()))
        if place.side is Side.TARGET and place.asked.link and matches.wants_translation(place.asked.link):
            proposals.prepare(ls, place.session, place.asked.link)


async def _items(ls: Workbench, place: _Place, *, ghost: bool = False) -> list[_Item]:
    """Terms, the memory's translations, the model's words, and last the fuzzy matches that are not repaired.

    Ghost text must be right where it stands, so it has no such match, and no term until a letter of it is typed.
    """
    asked, kinds = place.asked, types.CompletionItemKind
    recalled = ls.spawn(_recalled(ls, place))
    words = await _suggestions(ls, place, ghost)
    glossary, offers = await ls.library.glossary(place.session, place.side), await recalled
    terms = matches.term_completions(asked, glossary) if asked.task.typed or not ghost else {}
    items = [_Item(text, kinds.Keyword, f"Term for “{term.source}”", term.note or None) for text, term in terms.items()]
    rests = {text: _Item(text, kinds.Reference, f"Memory {x.label}", x.match.source) for text, x in offers.items()}
    items += [rests[text] for text, offer in offers.items() if offer.fits]
    items += [_Item(word) for word in words if not glossary.forbidden(asked.task.source, word)]
    found: dict[str, _Item] = {}
    for item in items if ghost else [*items, *rests.values()]:
        found.setdefault(item.text, item)
    return list(found.values())


async def _recalled(ls: Workbench, place: _Place) -> dict[str, matches.Offer]:
    """A fuzzy match is repaired only for a segment that is being written for the first time."""
    asked = place.asked
    if not asked.link or asked.around[1]:
        return {}
    known = await recall.found(ls, place.session, asked.link, place.side)
    is_empty = not asked.around[0] and not asked.task.typed
    if not (is_empty or asked.link.drafting is place.side or matches.wants_translation(asked.link)):
        return matches.completions(asked, [*map(matches.Offer, known)])
    offers = await recall.offers(ls, place.session, asked.link, place.side, known, _REPAIR_S * is_empty)
    return matches.completions(asked, offers)


async def _suggestions(ls: Workbench, place: _Place, ghost: bool) -> list[str]:
    asked, began = place.asked, time.monotonic()
    if not (model := _ready(ls, place)):
        return asked.suggestions(_habits(ls, place).ranked([], asked.task))
    search = _started(ls, model, asked.task)
    words = _habits(ls, place).ranked(await _in_time(ls, model, asked.task, search), asked.task)
    if ghost and words[:1] == [asked.task.typed]:
        return []  # the word is likely finished
    more, phrase_s = [], _GHOST_S if ghost else _PHRASE_S
    if model.translates and (task := asked.continuation(words)):
        more = await _within(_started(ls, model, task), max(phrase_s - (time.monotonic() - began), 0.001))
    ls.newest.restart("next letter", partial(_ask_next_letters, ls, model, place, search))
    return asked.suggestions(words, more[0] if more else "")


def _started(ls: Workbench, model: Model, task: Task) -> _Work:
    """The work goes on until another key makes it stale, whether or not anything waits for it."""
    work = ls.spawn(ls.models.answer(model, Priority.KEY, task))
    ls.newest.replace(type(task).__name__, [work], task)
    return work


async def _within(work: _Work, seconds: float | None) -> list[Any]:
    """Nothing, where it is late or stale."""
    await asyncio.wait([work], timeout=seconds)
    return work.result() if work.done() and not work.cancelled() else []


async def _in_time(ls: Workbench, model: Model, task: Complete, search: _Work) -> list[Any]:
    """The longer the search takes, the less will do."""
    await asyncio.wait([search], timeout=_SOON_S)
    found = None if search.done() else await ls.models.so_far(model, task, _LATE_S - _SOON_S)
    return found or await _within(search, None)


def _ready(ls: Workbench, place: _Place, *, load: bool = True) -> Model | None:
    return model if (model := ls.model(place.session, place.side, load=load)) and model.name else None


def _habits(ls: Workbench, place: _Place) -> Habits:
    return ls.habits(place.locale, follow=not place.asked.task.typed[1:])  # once a word is enough


def _requested(ls: Workbench, params: types.CompletionParams | types.InlineCompletionParams) -> _Place | None:
    buffer = ls.project.buffers.get(path) if (path := files.path_of(params.text_document.uri)) else None
    return _place(ls, buffer, ls.offset(buffer.lines, params.position)) if buffer else None


def _place(ls: Workbench, buffer: Buffer, cursor: int) -> _Place | None:
    """From the first pair that has something to say, where a source has several."""
    typed_from = buffer.typed[0] if buffer.typed and buffer.typed[0] <= cursor <= buffer.typed[1] else None
    for session, side in ls.located(buffer.uri):
        if asked := question(session.pair, side, cursor, typed_from, pinyin=_is_pinyin(ls, session)):
            return _Place(buffer, cursor, session, side, asked)
    return None


def _is_pinyin(ls: Workbench, session: Session) -> bool:
    return not ls.input_method.in_use if session.settings.pinyin is None else session.settings.pinyin


async def _ask_ahead(ls: Workbench, model: Model, locale: str, asked: Question) -> None:
    found = await ls.models.ask(model, Priority.BACKGROUND, asked.task)
    words = ls.habits(locale, follow=False).ranked(found, asked.task)
    if model.translates and (further := asked.continuation(words)):
        await ls.models.ask(model, Priority.BACKGROUND, further)


def _read_next(ls: Workbench, session: Session, after: Link | None) -> None:
    """With no sentence to come `after`, the user will jump there."""

    async def read(asked: Question) -> None:
        if model := ls.model(session, Side.TARGET, load=False):
            await _ask_ahead(ls, model, session.pairing.locales[Side.TARGET], asked)
            if not after:
                await ls.models.ask(model, Priority.BACKGROUND, asked.first_task())

    if link := proposals.next_to_translate(session, after):
        proposals.prepare(ls, session, link)
        ls.newest.restart("next sentence", partial(read, opening(link, pinyin=_is_pinyin(ls, session))))


async def _ask_next_letters(ls: Workbench, model: Model, place: _Place, search: _Work) -> None:
    words = _habits(ls, place).ranked(await _within(search, None), place.asked.task)
    for task in place.asked.next_tasks(words):
        await ls.models.ask(model, Priority.BACKGROUND, task)
