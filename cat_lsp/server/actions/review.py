"""A resync that the user reads as a diff before any of it is made."""

import asyncio
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from cat_lsp.bitext.link_status import count_drift
from cat_lsp.bitext.links import Side
from cat_lsp.features.fixes.batch import Batch, Oversight
from cat_lsp.features.fixes.source_commit import stamp_edits
from cat_lsp.server.actions import apply, fix_commands
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_models.tasks import CannotAnswer

_OUTDATED = "The text changed after this resync was asked for, so nothing was edited. Ask for it again."


@dataclass(frozen=True)
class _Proposal:
    id: str
    open_pair: OpenPair
    batch: Batch


class Review:
    """Proposes resyncs, and makes the newest one if it is accepted."""

    def __init__(self, ls: Workbench) -> None:
        self._ls = ls
        self._open: _Proposal | None = None

    async def propose(self, open_pair: OpenPair) -> dict[str, Any] | None:
        """Works out a resync, and gives the files that would change, each with its new text."""
        ls, token = self._ls, f"cat-{uuid4()}"
        ls.activate(open_pair)
        ls.state.reread(open_pair)
        await ls.caught_up(open_pair)

        def progress(done: int, total: int) -> None:
            ls.show_progress(token, f"Preparing the resync of {open_pair.name(Side.TARGET)}", 100 * done // total)

        try:
            with ls.cancellable(token):
                batch = await fix_commands.resynced(ls, open_pair, Oversight.PREVIEW, progress)
        except CannotAnswer as error:
            ls.tell(str(error), warning=True, once=False)
            return None
        except asyncio.CancelledError:
            return None
        batch.amend(stamp_edits(batch.pair, open_pair.past.history, open_pair.settings))
        left, edits = count_drift(batch.pair), batch.edits()
        texts = {side: batch.pair.documents[side].text for side in edits}
        if not texts:
            rest = f"{left} still marked, for you to look at" if left else "nothing has drifted"
            ls.tell(f"There is no edit to propose for {open_pair.name(Side.TARGET)}: {rest}.", once=False)
            return None
        self._open = _Proposal(token, open_pair, batch)
        files = [{"uri": ls.uri(open_pair.pairing.paths[side]), "text": text} for side, text in texts.items()]
        return {"id": token, "edits": len(batch.made), "left": left, "files": files}

    async def accept(self, proposal_id: str) -> None:
        proposal = self._open
        if not proposal or proposal.id != proposal_id:
            raise CannotAnswer(_OUTDATED)
        open_pair, self._open = proposal.open_pair, None
        if not self._ls.state.is_open(open_pair):
            raise CannotAnswer(_OUTDATED)
        self._ls.state.reread(open_pair)
        if not open_pair.reads_as(proposal.batch.before):
            raise CannotAnswer(_OUTDATED)
        await apply.send(self._ls, open_pair, proposal.batch)
