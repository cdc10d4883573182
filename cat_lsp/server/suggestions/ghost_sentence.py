"""Whole sentences as ghost text, and their preparation. The model works on one only while it has nothing else to do."""

import asyncio
from functools import partial
from itertools import islice

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.completion.words import CompletionContext
from cat_lsp.features.ghost_text import whole_sentence
from cat_lsp.features.reuse import memory_matches
from cat_lsp.inference.worker_client import Priority
from cat_lsp.server.state.feature_notes import Proposal
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import memory_offers

_PATIENCE_S = 10.0  # enough for a model to load; an editor drops the request at the next key
_AHEAD = 50  # links among which the next one to translate is looked for


async def offer(ls: Workbench, open_pair: OpenPair, link: Link, side: Side) -> str:
    """Proposes a whole translation, which stays on offer while it is typed. The next link's is prepared meanwhile."""
    source = link.texts[side.other]
    ls.model(open_pair, side)
    work = ls.spawn(_worked_out(ls, open_pair, link, side))
    ls.latest.replace("proposal", [work], (side, source))
    following = next_to_translate(open_pair, link) if side is Side.TARGET else None
    await asyncio.wait([work], timeout=_PATIENCE_S)
    if not work.done() or work.cancelled():
        return ""
    if following:
        prepare(ls, open_pair, following)
    open_pair.notes.proposed = Proposal(source, work.result())
    return work.result()


def rest(open_pair: OpenPair, side: Side, asked: CompletionContext) -> str:
    """Gives what remains of the last proposal, where the segment holds its beginning and nothing else."""
    if not open_pair.notes.proposed or not asked.link or asked.around[1]:
        return ""
    (source, text), written = open_pair.notes.proposed, asked.around[0] + asked.task.typed
    if source == asked.link.texts[side.other] and written and text.startswith(written):
        return text[len(written) :]
    return ""


def prepare(ls: Workbench, open_pair: OpenPair, link: Link) -> None:
    """Works out the proposal for a link's target, so that the model's answers are at hand on arrival."""
    ls.latest.restart("next proposal", partial(_worked_out, ls, open_pair, link, Side.TARGET))


def next_to_translate(open_pair: OpenPair, after: Link | None) -> Link | None:
    if after and after not in open_pair.pair.index:
        return None
    return next(filter(memory_matches.wants_translation, islice(open_pair.pair.following(after), _AHEAD)), None)


async def _worked_out(ls: Workbench, open_pair: OpenPair, link: Link, side: Side) -> str:
    if not (now := link if link in open_pair.pair.index else open_pair.pair.link(link.id)) or not now.texts[side.other]:
        return ""
    pair, ask = open_pair.pair, ls.lazy_asker(open_pair, side, Priority.IDLE, load=False)
    known, glossary = await memory_offers.found(ls, open_pair, now, side), await ls.memory.glossary(open_pair, side)
    return await whole_sentence.proposal(pair, now, side, known, glossary, ask)
