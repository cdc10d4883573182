"""Takes in what happened to a pair outside the editor: a pull, another branch, a save in another editor,
new baselines from the team.

Git is read in a thread, so no key waits for it.
"""

import asyncio
from contextlib import ExitStack, suppress
from dataclasses import replace

from cat_lsp.bitext.links import State
from cat_lsp.bitext.pair import Pair
from cat_lsp.project.baselines import local_store, team_store
from cat_lsp.project.baselines.local_store import Stored, StoreError
from cat_lsp.project.baselines.renames import Abandoned
from cat_lsp.project.git_history import baselines_from_git, git
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.server.state.open_pair import HistoryKey, OpenPair
from cat_lsp.server.state.workspace import Workspace


async def catch_up(project: Workspace, session: OpenPair) -> None:
    while True:
        before = replace(session, on_disk=[*session.on_disk])
        if newer := await asyncio.to_thread(_newer, before):
            before = replace(before, witnessed=newer.links, decisions=(*before.decisions, *newer.decisions))
        origin, past, pair = await asyncio.to_thread(_look, replace(before, origin=None) if newer else before)
        if newer and not pair:
            alone = History(before.pairing, ((before.on_disk[0], before.on_disk[1]),))
            pair = await asyncio.to_thread(alone.pair, newer.links, before.decisions, before.pair)
        if project.sessions.get(session.pairing.paths) is not session:
            return
        if (before.on_disk, before.saves) == (session.on_disk, session.saves):
            if newer:
                session.saves, session.witnessed, session.is_borrowed = newer.saves, newer.links, True
                session.decisions = tuple(dict.fromkeys((*session.decisions, *newer.decisions)))
            return project.caught_up(session, origin, past, pair)


def _newer(session: OpenPair) -> Stored | None:
    """The snapshot of an editor that saw saves one by one, where this one sees only what they add up to."""
    with suppress(StoreError):
        if session.may_store and local_store.saves(*session.pairing.paths) > session.saves:
            return local_store.recall(*session.pairing.paths, ("", ""), Abandoned(iter(())))
    return None


def _look(session: OpenPair) -> tuple[HistoryKey, History | None, Pair | None]:
    """The past, if its origin is not the session's, and the pair, if that past adds to what the session knows."""
    (source, target), settings, root = session.on_disk, session.settings, git.root_of(session.pairing.paths[1].parent)
    with ExitStack() as stack:
        repository, head, log = stack.enter_context(git.Repository(root)) if root else None, None, None
        with suppress(git.GitError):  # `past_of` names the cause
            head, log = (repository.head, repository.folder / "logs") if repository else (None, None)
        try:
            path, stamp = (
                team_store.location(settings.root, session.pairing.paths[1]),
                baselines_from_git.stamp_in(target, settings),
            )
            team = team_store.load(path) if path else None
            origin = HistoryKey(head, log, team.text if team else None, stamp.commit if stamp else None)
            if origin == session.origin:
                return origin, None, None
            past = baselines_from_git.past_of(session.pairing, settings, (source, target), repository)
        except StoreError as error:
            return HistoryKey(head, log), History(session.pairing, ((source, target),), problems=(str(error),)), None
    calm = all(link.state is State.IN_STEP or link.texts == link.baseline.texts for link in session.pair.links)
    told_by_file = session.pairing.format == "po" and not past.former and not past.shared
    if not past.is_known or told_by_file or (calm and not past.may_have_drifted and not session.pair.moves):
        return origin, past, None
    return origin, past, past.pair(session.witnessed, session.decisions, session.pair)
