"""`cat.confirm`: the one key that confirms a segment and goes on to the next."""

import asyncio
from typing import Any

from lsprotocol import types

from cat_lsp.assist import progress
from cat_lsp.bitext.links import Link, Side
from cat_lsp.server import commands, reading
from cat_lsp.server.session import Session
from cat_lsp.server.workbench import Workbench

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
    link = pair.at(side, ls.offset(pair.documents[side].lines, place.position))
    if link is None:
        return reading.unfinished(ls, place, 1)
    if link.texts[Side.TARGET]:
        earlier = session.awaited
        await ls.spawn(commands.telling_failure(ls, commands.confirm(ls, session, link)))
        # Editors answer an edit, such as a fuzzy flag's removal, before they send the change, which shifts lines.
        for _ in range(_MOST_TICKS):
            if session.awaited in (None, earlier):
                break
            await asyncio.sleep(_TICK_S)
    following = _next(session, link)
    return reading.arrival(ls, session, side, following) if following else None


def _next(session: Session, link: Link) -> Link | None:
    """In the source's order, going round at the end."""
    pair = session.pair
    now = pair.link(link.id)
    at = pair.index[now] if now else -1
    waiting = progress.unfinished(pair, two_way=session.settings.two_way)
    return min(waiting, key=lambda other: (pair.index[other] <= at, pair.index[other]), default=None)
