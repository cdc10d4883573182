"""Ghost text within a segment: the rest of a proposal or of a match, or the model's next words."""

from cat_lsp.features.completion.words import CompletionContext
from cat_lsp.features.ghost_text import next_words
from cat_lsp.features.ghost_text.whole_sentence import with_syntax
from cat_lsp.features.glossary.enforce_terms import obeys
from cat_lsp.formats.prose.front_matter import needs_quotes
from cat_lsp.inference.worker_client import Model
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import cursor_place, ghost_sentence, popup_items
from cat_lsp.server.suggestions.cursor_place import Place
from cat_lsp.server.suggestions.word_search import started, within
from cat_lsp.text.words import gap_between
from cat_models.tasks import Candidate

_MORE_S = 0.3  # that the words after the first may take
_PURPOSE = "ghost text"


async def at_cursor(ls: Workbench, place: Place) -> str:
    """Gives the text to show at a cursor in a segment, which is empty unless it is likely to be right."""
    lines, at, link = place.buffer.lines, place.cursor, place.asked.link
    text = lines.text
    before, after = text[at - 1 : at], text[at : at + 1]
    is_empty = link and not link.texts[place.side] and not place.asked.task.typed and not any(place.asked.around)
    if link and is_empty and (whole := await ghost_sentence.offer(ls, place.open_pair, link, place.side)):
        start, end = lines.span(lines.number(at))
        if link.kind.startswith("field") and needs_quotes(whole, link.segments[place.side.other][0].block.lead):
            return ""
        whole = with_syntax(whole, link, place.side, text[start:at], text[at:end])
        return whole + (gap_between(whole, after) if after.isalnum() else "")
    if rest := ghost_sentence.rest(place.open_pair, place.side, place.asked):
        return rest
    if not next_words.can_apply(place.asked, before, after):
        return ""
    glossary = await ls.memory.glossary(place.open_pair, place.side)
    phrase = await _remembered(ls, place, glossary) or await _predicted(ls, place, glossary)
    return next_words.untyped_part(place.asked, next_words.allowed_part(place.asked, phrase, glossary), after)


async def _remembered(ls: Workbench, place: Place, glossary: Glossary) -> str:
    """Gives the rest of a match that fits, from the typed letters on."""
    offers = await popup_items.recalled(ls, place)
    source = place.asked.task.source
    return next((rest for rest, x in offers.items() if x.fits and obeys(glossary, source, x.text)), "")


async def _predicted(ls: Workbench, place: Place, glossary: Glossary) -> str:
    """Gives the model's words from the typed letters on, with the glossary's terms in place of its own."""
    owed = next_words.owed_terms(place.asked, glossary, await ls.memory.glossary(place.open_pair, place.side.other))
    begun, is_plain = next_words.begun_term(place.asked, glossary, owed)
    if is_plain:
        return begun
    if not (model := cursor_place.ready_model(ls, place)) or next_words.is_pinyin(place.asked, place.locale):
        return ""
    asked, style = next_words.with_terms_hidden(place.asked, owed), cursor_place.project_style(ls, place)
    if begun and next_words.expects_term(asked, await _found(ls, model, asked.before_letters()), begun):
        return begun
    word = next_words.sure_word(asked, style.chances(await _found(ls, model, asked), asked.task), place.locale)
    if not word:
        return ""
    more = []
    if model.translates and (task := asked.continuation([word])):
        more = await within(started(ls, model, task, _PURPOSE), _MORE_S)
    return next_words.written(asked, word + (style.continued(word, more[0]) if more else ""), place.locale)


async def _found(ls: Workbench, model: Model, asked: CompletionContext) -> list[Candidate]:
    """Waits for the search's full answer, since a rough one does not say how sure it is."""
    return await within(started(ls, model, asked.task, _PURPOSE), None)
