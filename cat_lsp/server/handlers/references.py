"""The handler of “Find references”, which searches the memory."""

from lsprotocol import types

from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import concordance


async def references(ls: Workbench, params: types.ReferenceParams) -> list[types.Location]:
    """Lists the translations in the memory whose source or target has the word or the term under the cursor."""
    locations: list[types.Location] = []
    for open_pair, side in ls.located(params.text_document.uri):
        ls.activate(open_pair)
        offset = ls.offset(open_pair.pair.documents[side].lines, params.position)
        for path, lines, span in await concordance.hits(ls, open_pair, side, offset):
            location = types.Location(ls.uri(path), ls.range(lines, *span))
            if location not in locations:
                locations.append(location)
    return locations
