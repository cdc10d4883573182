"""Ghost text: a whole sentence where there is none yet, and else only words that are likely to be right."""

from lsprotocol import types

from cat_lsp.assist import ghost
from cat_lsp.assist.complete import Question
from cat_lsp.assist.obeying import obeys
from cat_lsp.assist.proposals import copy_beside, marker
from cat_lsp.bitext.links import Side
from cat_lsp.formats.messages import Message
from cat_lsp.memory.terms import Glossary
from cat_lsp.server import completion, places, proposals
from cat_lsp.server.models import Model
from cat_lsp.server.places import Place
from cat_lsp.server.workbench import Workbench
from cat_lsp.text.words import gap_between
from cat_models.tasks import Candidate

_MORE_S = 0.3  # that the words after the first may take
_PURPOSE = "ghost text"


async def ghost_text(ls: Workbench, params: types.InlineCompletionParams) -> types.InlineCompletionList:
    """One item or none. Only an invoked request replaces anything, and then only an untouched copy of the source."""
    invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    if invoked and (item := await _over_copy(ls, params)):
        return types.InlineCompletionList([item])
    place = places.requested(ls, params.text_document.uri, params.position)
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
        whole = await proposals.offer(ls, session, link, side)
        if whole and session.pair.documents[side].text == lines.text:
            (start, end), block = pair.place(link, side), link.segments[side][0].block
            ls.input_method.offered([whole])
            written = block.escaped(whole) if isinstance(block, Message) else whole
            return types.InlineCompletionItem(written, lines.text[start:end], ls.range(lines, start, end))
    return None


async def _at_cursor(ls: Workbench, place: Place) -> str:
    text, at, link = place.buffer.lines.text, place.cursor, place.asked.link
    before, after = text[at - 1 : at], text[at : at + 1]
    is_empty = link and not link.texts[place.side] and not place.asked.task.typed
    if link and is_empty and (whole := await proposals.offer(ls, place.session, link, place.side)):
        lead = marker(link, place.side) if before in ("", "\n") else ""
        return lead + whole + (gap_between(whole, after) if after.isalnum() else "")
    if rest := proposals.rest(place.session, place.side, place.asked):
        return rest
    if not ghost.has_room(place.asked, before, after):
        return ""
    glossary = await ls.library.glossary(place.session, place.side)
    phrase = await _remembered(ls, place, glossary) or await _predicted(ls, place, glossary)
    return ghost.untyped_part(place.asked, ghost.allowed_part(place.asked, phrase, glossary), after)


async def _remembered(ls: Workbench, place: Place, glossary: Glossary) -> str:
    """The rest of a match that fits, from the typed letters on."""
    offers = await completion.recalled(ls, place)
    source = place.asked.task.source
    return next((rest for rest, x in offers.items() if x.fits and obeys(glossary, source, x.text)), "")


async def _predicted(ls: Workbench, place: Place, glossary: Glossary) -> str:
    """The model's words from the typed letters on, with the glossary's terms in place of its own."""
    owed = ghost.owed_terms(place.asked, glossary, await ls.library.glossary(place.session, place.side.other))
    begun, is_plain = ghost.begun_term(place.asked, glossary, owed)
    if is_plain:
        return begun
    if not (model := places.ready_model(ls, place)) or ghost.is_pinyin(place.asked, place.locale):
        return ""
    asked, habits = ghost.with_terms_hidden(place.asked, owed), places.habits(ls, place)
    if begun and ghost.expects_term(asked, await _found(ls, model, asked.before_letters()), begun):
        return begun
    word = ghost.sure_word(asked, habits.chances(await _found(ls, model, asked), asked.task), place.locale)
    if not word:
        return ""
    more = []
    if model.translates and (task := asked.continuation([word])):
        more = await completion.within(completion.started(ls, model, task, _PURPOSE), _MORE_S)
    return ghost.written(asked, word + (habits.continued(word, more[0]) if more else ""), place.locale)


async def _found(ls: Workbench, model: Model, asked: Question) -> list[Candidate]:
    """The search's full answer, since a rough one does not say how sure it is."""
    return await completion.within(completion.started(ls, model, asked.task, _PURPOSE), None)
