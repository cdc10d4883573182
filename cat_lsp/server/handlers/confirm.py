"""`cat.confirm`: the one key that confirms a segment and goes on to the next."""

import asyncio
from typing import Any

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.ghost_text import front_matter_fields
from cat_lsp.features.status import progress
from cat_lsp.server.actions import execute
from cat_lsp.server.handlers import navigation
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench

COMMAND = "cat.confirm"
_TICK_S, _MOST_TICKS = 0.01, 100


async def confirm(ls: Workbench, place: types.TextDocumentPositionParams) -> dict[str, Any] | None:
    """Answers with the next segment that has work left. One with no translation is passed, and not confirmed."""
    located = ls.located(place.text_document.uri)
    if len(located) != 1:
        cause = "Confirm in the translation, since this source has several." if located else "This file has no partner."
        ls.tell(cause, warning=True, once=False)
        return None
    session, side = located[0]
    ls.wake(session)
    pair = session.pair
    cursor = ls.offset(pair.documents[side].lines, place.position)
    if gap := _gap_arrived_at(session, side, cursor):
        following = _next(session, gap)
        return navigation.arrival(ls, session, side, following) if following else None
    if (draft := front_matter_fields.draft_at(pair, side, cursor)) and not draft.is_closed:
        # Until then its lines read as a paragraph, which would be confirmed for a sentence of the body.
        ls.tell(f"Close the front matter with {front_matter_fields.fence(pair, side)} first.", warning=True, once=False)
        here = ls.location(session, side, (cursor, cursor))
        return {"uri": here.uri, "range": here.range, "select": False}
    link = pair.at(side, cursor)
    if link is None:
        return navigation.unfinished(ls, place, 1)
    if link.texts[Side.TARGET]:
        earlier = session.awaited
        await ls.spawn(execute.telling_failure(ls, execute.confirm(ls, session, link)))
        # Editors answer an edit, such as a fuzzy flag's removal, before they send the change, which shifts lines.
        for _ in range(_MOST_TICKS):
            if session.awaited in (None, earlier):
                break
            await asyncio.sleep(_TICK_S)
    following = _next(session, link)
    return navigation.arrival(ls, session, side, following) if following else None


def _gap_arrived_at(session: OpenPair, side: Side, cursor: int) -> Link | None:
    """The last of the missing links that the loop has put the cursor at, if nothing was typed since.

    They have no text of their own, so the cursor touches a neighbour, which the user does not mean to confirm.
    """
    pair = session.pair
    if not session.arrival or session.arrival[1:] != (side, pair.documents[side].text):
        return None
    link = pair.link(session.arrival[0])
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


def _next(session: OpenPair, link: Link) -> Link | None:
    """In the source's order, going round at the end."""
    pair = session.pair
    now = pair.link(link.id)
    at = pair.index[now] if now else -1
    waiting = progress.unfinished(pair, two_way=session.settings.two_way)
    return min(waiting, key=lambda other: (pair.index[other] <= at, pair.index[other]), default=None)
