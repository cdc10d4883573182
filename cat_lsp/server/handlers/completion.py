"""The handler of the completion popup."""

from lsprotocol import types

from cat_lsp.features.completion import punctuation
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import cursor_place
from cat_lsp.server.suggestions.cursor_place import Place
from cat_lsp.server.suggestions.popup_items import Item, Origin, items_at

# Neovim asks only on these, and so does VS Code in front of Chinese text.
_LETTERS = "abcdefghijklmnopqrstuvwxyzäöüßàâçéèêëîïôùûœăîșțáíóúñ"
OPTIONS = types.CompletionOptions(
    trigger_characters=sorted({*_LETTERS, *_LETTERS.replace("ß", "").upper(), *punctuation.TYPED})
)
_KINDS = {
    Origin.WORD: types.CompletionItemKind.Text,
    Origin.TERM: types.CompletionItemKind.Keyword,
    Origin.MEMORY: types.CompletionItemKind.Reference,
}


async def complete(ls: Workbench, params: types.CompletionParams) -> types.CompletionList:
    """Offers the likeliest words that start with the typed letters, in an order that the editor keeps."""
    if not (place := cursor_place.requested(ls, params.text_document.uri, params.position)):
        return types.CompletionList(is_incomplete=bool(ls.located(params.text_document.uri)), items=[])
    last = place.buffer.lines.text[place.cursor - 1 : place.cursor]
    if marks := punctuation.wide_forms(last, place.asked.task.left, place.locale):
        return _popup(ls, place, last, [Item(mark) for mark in marks])
    invoked = not params.context or params.context.trigger_kind == types.CompletionTriggerKind.Invoked
    if last in punctuation.TYPED and not invoked:
        return types.CompletionList(is_incomplete=False, items=[])
    ls.activate(place.open_pair)
    return _popup(ls, place, place.asked.task.typed, await items_at(ls, place))


def _popup(ls: Workbench, place: Place, typed: str, offered: list[Item]) -> types.CompletionList:
    span = ls.range(place.buffer.lines, place.cursor - len(typed), place.cursor)
    ls.input_method.offered([item.text for item in offered])
    items = [
        types.CompletionItem(
            item.text,
            kind=_KINDS[item.origin],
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
