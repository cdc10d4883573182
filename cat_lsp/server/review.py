"""A resync that the user reads as a diff before any of it is made."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import uuid4

from cat_lsp.assist.findings import count_drift
from cat_lsp.assist.fixes import Fix
from cat_lsp.assist.stamping import stamp_edits
from cat_lsp.assist.sync import Batch
from cat_lsp.bitext.links import Link, Side
from cat_lsp.server import commands
from cat_lsp.server.session import Session
from cat_lsp.server.workbench import Workbench
from cat_lsp.text.positions import Replacement
from cat_models.tasks import CannotAnswer

_OUTDATED = "The text changed after this resync was asked for, so nothing was edited. Ask for it again."


@dataclass(frozen=True)
class _Proposal:
    id: str
    session: Session
    texts: list[str]  # that it was made for
    edits: dict[Side, list[Replacement]]
    made: list[tuple[Link, Fix]]


class Review:
    """Only the newest proposal can be accepted."""

    def __init__(self, ls: Workbench) -> None:
        self._ls = ls
        self._open: _Proposal | None = None

    async def propose(self, session: Session) -> dict[str, Any] | None:
        """The files that would change, each with its new text."""
        ls, token = self._ls, f"cat-{uuid4()}"
        ls.wake(session)
        ls.project.reread(session)
        await ls.caught_up(session)
        pair, batch = session.pair, Batch(session.pair, two_way=session.settings.two_way)

        def progress(done: int, total: int) -> None:
            ls.show_progress(token, f"Preparing the resync of {session.name(Side.TARGET)}", 100 * done // total)

        try:
            with ls.cancellable(token):
                await batch.run(partial(commands.worked_out, ls, session, pair=pair), progress)
        except asyncio.CancelledError:
            return None
        batch.amend(stamp_edits(batch.pair, session.past, session.settings))
        left, edits = count_drift(batch.pair), batch.edits()
        texts = {side: batch.pair.documents[side].text for side in edits}
        if not texts:
            rest = f"{left} still marked, for you to look at" if left else "nothing has drifted"
            ls.tell(f"There is no edit to propose for {session.name(Side.TARGET)}: {rest}.", once=False)
            return None
        self._open = _Proposal(token, session, [document.text for document in pair.documents], edits, batch.made)
        files = [{"uri": ls.uri(session.pairing.paths[side]), "text": text} for side, text in texts.items()]
        return {"id": token, "edits": len(batch.made), "left": left, "files": files}

    async def accept(self, proposal_id: str) -> None:
        proposal = self._open
        if not proposal or proposal.id != proposal_id:
            raise CannotAnswer(_OUTDATED)
        session, self._open = proposal.session, None
        if self._ls.project.sessions.get(session.pairing.paths) is not session:
            raise CannotAnswer(_OUTDATED)
        self._ls.project.reread(session)
        if [document.text for document in session.pair.documents] != proposal.texts:
            raise CannotAnswer(_OUTDATED)
        await commands.send_fixes(self._ls, session, proposal.edits, proposal.made)
