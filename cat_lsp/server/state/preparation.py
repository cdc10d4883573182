"""The work that a change of a pair sets off in the background: loading its model, fixes, and verdicts."""

import asyncio
import logging
from itertools import islice
from typing import TYPE_CHECKING

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.checks import mismatch
from cat_lsp.features.fixes import quick_fixes
from cat_lsp.inference.worker_client import Model, Priority
from cat_lsp.server.state.open_pair import OpenPair
from cat_models.tasks import CannotAnswer, Judge

if TYPE_CHECKING:
    from cat_lsp.server.state.workbench import Workbench

_DELAY_S = 0.15
_PREPARED = 3  # stale links whose fix is worked out ahead
_MOST_JUDGED = 300  # links of a pair, so that a book does not keep the processor busy
_NO_DOUBT = 0.0
_log = logging.getLogger(__name__)


async def prepare(ls: "Workbench", open_pair: OpenPair) -> None:
    """Loads the model that writes the target, and has the first fixes ready before their menu opens."""
    if not open_pair.active or open_pair.pairing.paths not in ls.state.pairs:
        return
    if open_pair.is_one_of_many and open_pair.pairing.paths[Side.TARGET] not in ls.state.buffers:
        return  # a closed target among several is no reason to fetch a model
    pair = open_pair.pair
    stale = pair.where(_is_stale)
    forward = ls.model(open_pair, Side.TARGET)
    if stale:
        await asyncio.sleep(_DELAY_S)
    for link in stale[:_PREPARED]:
        offered = quick_fixes.fixes(link)
        # Polishing a translation is no reason to fetch a model for the way back.
        if ls.model(open_pair, offered[0].side, load=False):
            ask = ls.lazy_asker(open_pair, offered[0].side, Priority.BACKGROUND, load=False)
            try:
                await quick_fixes.with_resync(pair, link, offered, ask)
            except CannotAnswer as error:
                _log.info("A fix was not worked out ahead. %s", error)
    has_room = len(open_pair.notes.verdicts) < _MOST_JUDGED
    if forward and has_room and mismatch.CHECK.code not in open_pair.settings.checks_off:
        await _judge(ls, open_pair, forward)


async def _judge(ls: "Workbench", open_pair: OpenPair, model: Model) -> None:
    """Has the model read the links that nothing is known about."""
    await model.settled.wait()
    if not model.can(Judge):
        return
    await asyncio.sleep(_DELAY_S)
    verdicts, syntax = open_pair.notes.verdicts, open_pair.pair.documents[Side.SOURCE].rules.inline
    unread = (link.texts for link in open_pair.pair.where(mismatch.is_assumed) if link.texts not in verdicts)
    for texts in list(islice(unread, max(_MOST_JUDGED - len(verdicts), 0))):
        try:
            answer = await ls.models.worker.ask(model, Priority.IDLE, mismatch.judgement(texts, syntax))
        except CannotAnswer as error:
            _log.warning("A translation in %s was not judged. %s", open_pair.name(Side.TARGET), error)
            if model.problem:
                return  # the next worker reads what is left
            answer = []  # this model would fail at it again
        verdicts[texts] = answer[0] if answer else _NO_DOUBT
        if verdicts[texts] < mismatch.DOUBTFUL:
            ls.publisher.schedule(open_pair.pairing.paths[Side.TARGET])


def _is_stale(link: Link) -> bool:
    return link.state in (State.SOURCE_CHANGED, State.TARGET_CHANGED) and quick_fixes.stale_side(link) is not None
