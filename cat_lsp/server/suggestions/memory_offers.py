"""The memory's matches for a segment, and the repair of a fuzzy one."""

import asyncio
from contextlib import suppress

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.reuse import memory_matches
from cat_lsp.features.reuse.memory_matches import Offer
from cat_lsp.inference.worker_client import Priority
from cat_lsp.memory.translations.database import MemoryMatch
from cat_lsp.project.resources import file_signature
from cat_lsp.server.state.feature_notes import Lookup, Repair
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_models.tasks import CannotAnswer

_OFFERED = 3
_MODEL_FREE_S = 0.03  # enough for a repair that needs no model, or one that is worked out already


async def found(ls: Workbench, open_pair: OpenPair, link: Link, side: Side) -> list[MemoryMatch]:
    """Finds the best matches for writing one side of a link."""
    text, direction, origin = link.texts[side.other], open_pair.pairing.direction(side), ls.memory.origin(open_pair)
    if not text or not link.has_prose:
        return []
    database = ls.memory.resources(open_pair).database
    given = text, direction, database, file_signature([database, database.with_name(f"{database.name}-wal")])
    if not open_pair.notes.looked_up or open_pair.notes.looked_up.question != given:
        open_pair.notes.looked_up = Lookup(
            given, await ls.memory.read(open_pair, lambda memory: memory.lookup(text, direction))
        )
    stored = open_pair.notes.looked_up.matches
    recent = memory_matches.recent(open_pair.pair, text, origin) if side is Side.TARGET else []
    return memory_matches.others([*stored, *recent], link, side, origin)[:_OFFERED]


async def offers(
    ls: Workbench, open_pair: OpenPair, link: Link, side: Side, known: list[MemoryMatch], patience_s: float
) -> list[Offer]:
    """Offers the matches, and a fuzzy best one repaired if that is done in time. The work goes on if it is not."""
    listed = [Offer(match) for match in known]
    if not known or known[0].score == 100:
        return listed

    async def repair() -> list[Offer]:
        sentences = [segment.text for segment in link.segments[side.other]]
        ask = ls.lazy_asker(open_pair, side, Priority.ASKED, load=False)
        given = known[0], tuple(sentences), side, await ls.memory.glossary(open_pair, side)
        with suppress(CannotAnswer):
            if not open_pair.notes.repaired or open_pair.notes.repaired.made_from != given:
                open_pair.notes.repaired = Repair(
                    given,
                    await memory_matches.repaired(known[0], sentences, open_pair.pair.documents[side], ask),
                )
            return [open_pair.notes.repaired.offer, *listed[1:]]
        return listed

    work, model = ls.spawn(repair()), ls.model(open_pair, side, load=False)
    ls.latest.replace("repair", [work])
    await asyncio.wait([work], timeout=patience_s if model and model.name and patience_s else _MODEL_FREE_S)
    return work.result() if work.done() and not work.cancelled() else listed
