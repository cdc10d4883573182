"""What the completion popup offers: terms, translations from the memory, and the model's words."""

import asyncio
import time
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from cat_lsp.features.reuse import memory_matches
from cat_lsp.inference.worker_client import Model, Priority
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import cursor_place, memory_offers
from cat_lsp.server.suggestions.cursor_place import Place
from cat_lsp.server.suggestions.word_search import Work, started, within
from cat_models.tasks import Candidate, Complete

_SOON_S = 0.02  # after this, the popup does without the words that cannot come first
_LATE_S = 0.2  # after this, a rough answer is better than none
_PHRASE_S = 0.035  # the popup waits no longer than this in all for more words than one
_REPAIR_S = 1.5  # for a fuzzy match, where the popup was opened on an empty segment


class Origin(Enum):
    """Says where an item comes from."""

    WORD = auto()
    TERM = auto()
    MEMORY = auto()


@dataclass(frozen=True)
class Item:
    """Holds one row of the popup."""

    text: str
    origin: Origin = Origin.WORD
    detail: str | None = None
    about: str | None = None


async def items_at(ls: Workbench, place: Place) -> list[Item]:
    """Lists terms, the memory's translations, the model's words, and last the fuzzy matches that are not repaired.

    A word that is finished comes before them all, so that a late Tab changes nothing.
    """
    asked = place.asked
    remembered = ls.spawn(recalled(ls, place))
    words = await _suggestions(ls, place)
    glossary, offers = await ls.memory.glossary(place.open_pair, place.side), await remembered
    words = [word for word in words if not glossary.forbidden(asked.task.source, word)]
    terms = memory_matches.term_completions(asked, glossary)
    items = [Item(text, Origin.TERM, f"Term for “{term.source}”", term.note or None) for text, term in terms.items()]
    rests = {text: Item(text, Origin.MEMORY, f"Memory {x.label}", x.match.source) for text, x in offers.items()}
    items += [rests[text] for text, offer in offers.items() if offer.fits]
    if words[:1] == [asked.task.typed] and not any(item.text.startswith(f"{words[0]} ") for item in items[:1]):
        items.insert(0, Item(words[0]))
    found: dict[str, Item] = {}
    for item in [*items, *map(Item, words), *rests.values()]:
        found.setdefault(item.text, item)
    return list(found.values())


async def recalled(ls: Workbench, place: Place) -> dict[str, memory_matches.Offer]:
    """Gives the rest of each match. A fuzzy one is repaired only for a segment that is written for the first time."""
    asked = place.asked
    if not asked.link or asked.around[1]:
        return {}
    known = await memory_offers.found(ls, place.open_pair, asked.link, place.side)
    is_empty = not asked.around[0] and not asked.task.typed
    if not (is_empty or asked.link.drafting is place.side or memory_matches.wants_translation(asked.link)):
        return memory_matches.completions(asked, [*map(memory_matches.Offer, known)])
    offers = await memory_offers.offers(
        ls, place.open_pair, asked.link, place.side, known, _REPAIR_S if is_empty else 0
    )
    return memory_matches.completions(asked, offers)


async def _suggestions(ls: Workbench, place: Place) -> list[str]:
    asked, began, style = place.asked, time.monotonic(), cursor_place.project_style(ls, place)
    if not (model := cursor_place.ready_model(ls, place)):
        texts = cursor_place.related_texts(ls, place)
        words = [word for word in style.ranked([], asked.task) if any(word in text for text in texts)]
        return asked.suggestions(words)
    search = started(ls, model, asked.task)
    words = style.ranked(await _in_time(ls, model, asked.task, search), asked.task)
    more = []
    if model.translates and (task := asked.continuation(words)):
        more = await within(started(ls, model, task), max(_PHRASE_S - (time.monotonic() - began), 0.001))
    ls.latest.restart("next letter", partial(_ask_next_letters, ls, model, place, search))
    return asked.suggestions(words, style.continued(words[0], more[0]) if more else "")


async def _in_time(ls: Workbench, model: Model, task: Complete, search: Work) -> list[Candidate]:
    """Gives the search's full answer if it comes soon, and otherwise a rough one as soon as that is good enough."""
    await asyncio.wait([search], timeout=_SOON_S)
    found = None if search.done() else await ls.models.worker.so_far(model, task, _LATE_S - _SOON_S)
    return found or await within(search, None)


async def _ask_next_letters(ls: Workbench, model: Model, place: Place, search: Work) -> None:
    words = cursor_place.project_style(ls, place).ranked(await within(search, None), place.asked.task)
    for task in place.asked.next_tasks(words):
        await ls.models.worker.ask(model, Priority.BACKGROUND, task)
