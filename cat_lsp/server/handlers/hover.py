"""The handler of the hover, which answers at once with the rows that are ready."""

import asyncio

from lsprotocol import types

from cat_lsp.features.hover.render import preview
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.server.handlers.navigation import links_at
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions.hover_rows import Sheet

_PATIENCE_S = 0.035


async def hover(ls: Workbench, params: types.HoverParams) -> types.Hover | None:
    """Shows the sentence in each paired file, or both clean versions of a mixed one."""
    found = [item for item in links_at(ls, params) if item[2].kind not in OPAQUE_KINDS]
    if not found:
        return None
    wants = ls.client_capabilities.text_document and ls.client_capabilities.text_document.hover
    markdown = bool(wants and types.MarkupKind.Markdown in (wants.content_format or ()))
    open_pair, side, link = found[0]
    span = ls.location(open_pair, side, open_pair.pair.place(link, side)).range
    cursor = ls.offset(open_pair.pair.documents[side].lines, params.position)
    # Over a source with many targets, a hover is no reason to fetch a model for each.
    sheets = [Sheet(ls, *item, cursor, load=len(found) == 1) for item in found]
    work = [ls.spawn(job()) for sheet in sheets for job in sheet.jobs]
    ls.latest.replace("hover", work)
    late = (await asyncio.wait(work, timeout=_PATIENCE_S))[1] if work else ()
    for sheet in sheets:
        sheet.load_way_back()
    parts = [preview([row for _, row in sorted(sheet.rows.items())], markdown=markdown) for sheet in sheets]
    text = ("\n\n---\n\n" if markdown else "\n\n").join(parts)
    if late:
        text += "\n\nMore on the next hover…"
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, text), span)
