"""`cat.confirm`: the one key that confirms a segment and goes on to the next."""

import asyncio
from typing import Any

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.ghost_text import front_matter_fields
from cat_lsp.features.status import progress
from cat_lsp.server.actions import apply, fix_commands
from cat_lsp.server.handlers import navigation
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench

COMMAND = "cat.confirm"
_TICK_S, _MOST_TICKS = 0.01, 100


async def confirm(ls: Workbench, place: types.TextDocumentPositionParams) -> dict[str, Any] | None:
    """Confirms the segment at the cursor if it has a translation, and answers with the next that has work left."""
    located = ls.located(place.text_document.uri)
    if len(located) != 1:
        cause = "Confirm in the translation, since this source has several." if located else "This file has no partner."
        ls.tell(cause, warning=True, once=False)
        return None
    open_pair, side = located[0]
    ls.activate(open_pair)
    pair = open_pair.pair
    cursor = ls.offset(pair.documents[side].lines, place.position)
    if gap := _gap_arrived_at(open_pair, side, cursor):
        following = _next(open_pair, gap)
        return navigation.arrival(ls, open_pair, side, following) if following else None
    if (draft := front_matter_fields.draft_at(pair, side, cursor)) and not draft.is_closed:
        # Until then its lines read as a paragraph, which would be confirmed for a sentence of the body.
        ls.tell(f"Close the front matter with {front_matter_fields.fence(pair, side)} first.", warning=True, once=False)
        here = ls.location(open_pair, side, (cursor, cursor))
        return {"uri": here.uri, "range": here.range, "select": False}
    link = pair.at(side, cursor)
    if link is None:
        return navigation.unfinished(ls, place, 1)
    if link.texts[Side.TARGET]:
        earlier = open_pair.awaited_texts
        await apply.attempt(ls, fix_commands.confirm(ls, open_pair, link))
        # Editors answer an edit, such as a fuzzy flag's removal, before they send the change, which shifts lines.
        for _ in range(_MOST_TICKS):
            if open_pair.awaited_texts in (None, earlier):
                break
            await asyncio.sleep(_TICK_S)
    following = _next(open_pair, link)
    return navigation.arrival(ls, open_pair, side, following) if following else None


def _gap_arrived_at(open_pair: OpenPair, side: Side, cursor: int) -> Link | None:
    """Finds the last of the missing links that the loop has put the cursor at, if nothing was typed since.

    They have no text of their own, so the cursor touches a neighbour, which the user does not mean to confirm.
    """
    pair, arrival = open_pair.pair, open_pair.notes.arrival
    if not arrival or arrival.side is not side or arrival.text != pair.documents[side].text:
        return None
    link = pair.link(arrival.link_id)
    if link is None or link.segments[side]:
        return None
    place = pair.place(link, side)
    if cursor not in (place[0], place[0] - 1):  # Vim's cursor cannot go to the end of a line
        return None
    for later in pair.following(link):
        if later.segments[side] or pair.place(later, side) != place:
            break
        link = later
    return link


def _next(open_pair: OpenPair, link: Link) -> Link | None:
    """Finds the next link that has work left, in the source's order and going round at the end."""
    pair = open_pair.pair
    now = pair.link(link.id)
    at = pair.index[now] if now else -1
    waiting = progress.unfinished(pair, two_way=open_pair.settings.two_way)
    return min(waiting, key=lambda other: (pair.index[other] <= at, pair.index[other]), default=None)
