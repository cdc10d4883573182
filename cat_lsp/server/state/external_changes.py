"""Takes in what happened to a pair outside the editor: a pull, a checkout, a save elsewhere, or the team's baselines.

Git is read in a thread, so no key waits for it.
"""

import asyncio

from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workspace import Workspace
from cat_lsp.services import history_changes


async def catch_up(workspace: Workspace, open_pair: OpenPair) -> None:
    """Looks until an answer comes back that is about the files as they still are."""
    while True:
        saves = open_pair.store.saves
        known = history_changes.Known(
            open_pair.pairing,
            open_pair.settings,
            open_pair.files.on_disk,
            open_pair.pair,
            open_pair.user.links_at_last_user_action,
            open_pair.store.decisions,
            open_pair.past.key,
        )
        newer = await asyncio.to_thread(open_pair.store.newer)
        change = await asyncio.to_thread(history_changes.look, known, newer)
        if not workspace.is_open(open_pair):
            return
        if (known.on_disk, saves) == (open_pair.files.on_disk, open_pair.store.saves):
            return workspace.caught_up(open_pair, change, newer)
