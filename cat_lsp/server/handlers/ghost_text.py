"""Ghost text: a whole sentence where there is none yet, and else only words that are likely to be right."""

from lsprotocol import types

from cat_lsp.bitext.links import Side
from cat_lsp.features.fixes import gaps
from cat_lsp.features.ghost_text import front_matter_fields
from cat_lsp.features.ghost_text.whole_sentence import copy_beside
from cat_lsp.formats.messages.entries import Message
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import cursor_place, ghost_field, ghost_sentence, ghost_words
from cat_lsp.text.positions import LINE_END


async def ghost_text(ls: Workbench, params: types.InlineCompletionParams) -> types.InlineCompletionList:
    """Offers one item or none. Only an invoked request replaces anything: an untouched copy of the source."""
    invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    if invoked and (item := await _over_copy(ls, params)):
        return types.InlineCompletionList([item])
    if item := await _structure(ls, params, invoked=invoked):
        return types.InlineCompletionList([item])
    place = cursor_place.requested(ls, params.text_document.uri, params.position)
    if not place or not (invoked or place.open_pair.active):
        return types.InlineCompletionList([])
    ls.activate(place.open_pair)
    lines = place.buffer.lines
    text = await ghost_words.at_cursor(ls, place)
    if not text or place.buffer.lines is not lines:
        return types.InlineCompletionList([])
    ls.input_method.offered([text])
    span = ls.range(lines, place.cursor, place.cursor)
    return types.InlineCompletionList([types.InlineCompletionItem(place.asked.spelt(text), range=span)])


async def _over_copy(ls: Workbench, params: types.InlineCompletionParams) -> types.InlineCompletionItem | None:
    """Offers the proposal in place of the untouched copy that starts or ends at the cursor."""
    for open_pair, side in ls.located(params.text_document.uri):
        pair, lines = open_pair.pair, open_pair.pair.documents[side].lines
        if side is not Side.TARGET or not (link := copy_beside(pair, ls.offset(lines, params.position))):
            continue
        ls.activate(open_pair)
        whole = await ghost_sentence.offer(ls, open_pair, link, side)
        if whole and open_pair.pair.documents[side].text == lines.text:
            (start, end), block = pair.place(link, side), link.segments[side][0].block
            ls.input_method.offered([whole])
            written = block.escaped(whole) if isinstance(block, Message) else whole
            return types.InlineCompletionItem(written, lines.text[start:end], ls.range(lines, start, end))
    return None


async def _structure(
    ls: Workbench, params: types.InlineCompletionParams, *, invoked: bool
) -> types.InlineCompletionItem | None:
    """Offers the front matter, code or markup that comes next. Only an invoked request starts a line for code."""
    for open_pair, side in ls.located(params.text_document.uri):
        pair, document = open_pair.pair, open_pair.pair.documents[side]
        cursor, text = ls.offset(document.lines, params.position), ""
        if not (invoked or open_pair.active):
            continue
        if draft := front_matter_fields.draft_at(pair, side, cursor):
            ls.activate(open_pair)
            text = LINE_END.sub(document.line_end, await ghost_field.at_cursor(ls, open_pair, side, draft))
        elif not cursor and not document.text.strip() and front_matter_fields.fence(pair, side):
            ls.activate(open_pair)
            text = LINE_END.sub(document.line_end, await ghost_field.whole(ls, open_pair, side))
        elif side is Side.TARGET:
            text = gaps.code_at(pair, cursor, on_new_line=invoked)
        if text and open_pair.pair.documents[side].text == document.text:
            ls.input_method.offered([text])
            return types.InlineCompletionItem(text, range=ls.range(document.lines, cursor, cursor))
    return None
