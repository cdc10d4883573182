"""Ghost text: a whole sentence where there is none yet, and else only words that are likely to be right."""

from lsprotocol import types

from cat_lsp.bitext.links import Side
from cat_lsp.features.completion.words import CompletionContext
from cat_lsp.features.fixes import gaps
from cat_lsp.features.ghost_text import front_matter_fields, next_words
from cat_lsp.features.ghost_text.whole_sentence import copy_beside, with_syntax
from cat_lsp.features.glossary.enforce_terms import obeys
from cat_lsp.formats.messages.entries import Message
from cat_lsp.formats.prose.front_matter import needs_quotes
from cat_lsp.inference.worker_client import Model
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.server.handlers import completion, cursor_place, ghost_field, ghost_sentence
from cat_lsp.server.handlers.cursor_place import Place
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.positions import LINE_END
from cat_lsp.text.words import gap_between
from cat_models.tasks import Candidate

_MORE_S = 0.3  # that the words after the first may take
_PURPOSE = "ghost text"


async def ghost_text(ls: Workbench, params: types.InlineCompletionParams) -> types.InlineCompletionList:
    """One item or none. Only an invoked request replaces anything, and then only an untouched copy of the source."""
    invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    if invoked and (item := await _over_copy(ls, params)):
        return types.InlineCompletionList([item])
    if item := await _structure(ls, params, invoked=invoked):
        return types.InlineCompletionList([item])
    place = cursor_place.requested(ls, params.text_document.uri, params.position)
    if not place or not (invoked or place.session.awake):
        return types.InlineCompletionList([])
    ls.wake(place.session)
    lines = place.buffer.lines
    text = await _at_cursor(ls, place)
    if not text or place.buffer.lines is not lines:
        return types.InlineCompletionList([])
    ls.input_method.offered([text])
    span = ls.range(lines, place.cursor, place.cursor)
    return types.InlineCompletionList([types.InlineCompletionItem(place.asked.spelt(text), range=span)])


async def _over_copy(ls: Workbench, params: types.InlineCompletionParams) -> types.InlineCompletionItem | None:
    """The proposal in place of the untouched copy that starts or ends at the cursor."""
    for session, side in ls.located(params.text_document.uri):
        pair, lines = session.pair, session.pair.documents[side].lines
        if side is not Side.TARGET or not (link := copy_beside(pair, ls.offset(lines, params.position))):
            continue
        ls.wake(session)
        whole = await ghost_sentence.offer(ls, session, link, side)
        if whole and session.pair.documents[side].text == lines.text:
            (start, end), block = pair.place(link, side), link.segments[side][0].block
            ls.input_method.offered([whole])
            written = block.escaped(whole) if isinstance(block, Message) else whole
            return types.InlineCompletionItem(written, lines.text[start:end], ls.range(lines, start, end))
    return None


async def _structure(
    ls: Workbench, params: types.InlineCompletionParams, *, invoked: bool
) -> types.InlineCompletionItem | None:
    """The front matter, code or markup that comes next. Only an invoked request starts a new line for code."""
    for session, side in ls.located(params.text_document.uri):
        pair, document = session.pair, session.pair.documents[side]
        cursor, text = ls.offset(document.lines, params.position), ""
        if not (invoked or session.awake):
            continue
        if draft := front_matter_fields.draft_at(pair, side, cursor):
            ls.wake(session)
            text = LINE_END.sub(document.line_end, await ghost_field.at_cursor(ls, session, side, draft))
        elif not cursor and not document.text.strip() and front_matter_fields.fence(pair, side):
            ls.wake(session)
            text = LINE_END.sub(document.line_end, await ghost_field.whole(ls, session, side))
        elif side is Side.TARGET:
            text = gaps.code_at(pair, cursor, on_new_line=invoked)
        if text and session.pair.documents[side].text == document.text:
            ls.input_method.offered([text])
            return types.InlineCompletionItem(text, range=ls.range(document.lines, cursor, cursor))
    return None


async def _at_cursor(ls: Workbench, place: Place) -> str:
    lines, at, link = place.buffer.lines, place.cursor, place.asked.link
    text = lines.text
    before, after = text[at - 1 : at], text[at : at + 1]
    is_empty = link and not link.texts[place.side] and not place.asked.task.typed and not any(place.asked.around)
    if link and is_empty and (whole := await ghost_sentence.offer(ls, place.session, link, place.side)):
        start, end = lines.span(lines.number(at))
        if link.kind.startswith("field") and needs_quotes(whole, link.segments[place.side.other][0].block.lead):
            return ""
        whole = with_syntax(whole, link, place.side, text[start:at], text[at:end])
        return whole + (gap_between(whole, after) if after.isalnum() else "")
    if rest := ghost_sentence.rest(place.session, place.side, place.asked):
        return rest
    if not next_words.can_apply(place.asked, before, after):
        return ""
    glossary = await ls.library.glossary(place.session, place.side)
    phrase = await _remembered(ls, place, glossary) or await _predicted(ls, place, glossary)
    return next_words.untyped_part(place.asked, next_words.allowed_part(place.asked, phrase, glossary), after)


async def _remembered(ls: Workbench, place: Place, glossary: Glossary) -> str:
    """The rest of a match that fits, from the typed letters on."""
    offers = await completion.recalled(ls, place)
    source = place.asked.task.source
    return next((rest for rest, x in offers.items() if x.fits and obeys(glossary, source, x.text)), "")


async def _predicted(ls: Workbench, place: Place, glossary: Glossary) -> str:
    """The model's words from the typed letters on, with the glossary's terms in place of its own."""
    owed = next_words.owed_terms(place.asked, glossary, await ls.library.glossary(place.session, place.side.other))
    begun, is_plain = next_words.begun_term(place.asked, glossary, owed)
    if is_plain:
        return begun
    if not (model := cursor_place.ready_model(ls, place)) or next_words.is_pinyin(place.asked, place.locale):
        return ""
    asked, habits = next_words.with_terms_hidden(place.asked, owed), cursor_place.habits(ls, place)
    if begun and next_words.expects_term(asked, await _found(ls, model, asked.before_letters()), begun):
        return begun
    word = next_words.sure_word(asked, habits.chances(await _found(ls, model, asked), asked.task), place.locale)
    if not word:
        return ""
    more = []
    if model.translates and (task := asked.continuation([word])):
        more = await completion.within(completion.started(ls, model, task, _PURPOSE), _MORE_S)
    return next_words.written(asked, word + (habits.continued(word, more[0]) if more else ""), place.locale)


async def _found(ls: Workbench, model: Model, asked: CompletionContext) -> list[Candidate]:
    """The search's full answer, since a rough one does not say how sure it is."""
    return await completion.within(completion.started(ls, model, asked.task, _PURPOSE), None)
