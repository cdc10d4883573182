"""Whole sentences as ghost text, and their preparation. The model works on one only while it has nothing else to do."""

import asyncio
from functools import partial
from itertools import islice

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.completion.words import CompletionContext
from cat_lsp.features.ghost_text import whole_sentence
from cat_lsp.features.reuse import memory_matches
from cat_lsp.inference.worker_client import Priority
from cat_lsp.server.handlers import references
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench

_PATIENCE_S = 10.0  # enough for a model to load; an editor drops the request at the next key
_AHEAD = 50  # links among which the next one to translate is looked for


async def offer(ls: Workbench, session: OpenPair, link: Link, side: Side) -> str:
    """The link's proposal, which stays on offer while it is typed. The next link's is prepared meanwhile."""
    source = link.texts[side.other]
    ls.model(session, side)
    work = ls.spawn(_worked_out(ls, session, link, side))
    ls.newest.replace("proposal", [work], (side, source))
    following = next_to_translate(session, link) if side is Side.TARGET else None
    await asyncio.wait([work], timeout=_PATIENCE_S)
    if not work.done() or work.cancelled():
        return ""
    if following:
        prepare(ls, session, following)
    session.proposed = source, work.result()
    return work.result()


def rest(session: OpenPair, side: Side, asked: CompletionContext) -> str:
    """What remains of the last proposal, where the segment holds its beginning and nothing else."""
    if not session.proposed or not asked.link or asked.around[1]:
        return ""
    (source, text), written = session.proposed, asked.around[0] + asked.task.typed
    if source == asked.link.texts[side.other] and written and text.startswith(written):
        return text[len(written) :]
    return ""


def prepare(ls: Workbench, session: OpenPair, link: Link) -> None:
    """Works out the proposal for a link's target, so that the model's answers are at hand on arrival."""
    ls.newest.restart("next proposal", partial(_worked_out, ls, session, link, Side.TARGET))


def next_to_translate(session: OpenPair, after: Link | None) -> Link | None:
    if after and after not in session.pair.index:
        return None
    return next(filter(memory_matches.wants_translation, islice(session.pair.following(after), _AHEAD)), None)


async def _worked_out(ls: Workbench, session: OpenPair, link: Link, side: Side) -> str:
    if not (now := link if link in session.pair.index else session.pair.link(link.id)) or not now.texts[side.other]:
        return ""
    pair, ask = session.pair, ls.lazy_asker(session, side, Priority.IDLE, load=False)
    known, glossary = await references.found(ls, session, now, side), await ls.library.glossary(session, side)
    return await whole_sentence.proposal(pair, now, side, known, glossary, ask)
