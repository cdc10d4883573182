"""Runs the action that the user chose. Both documents are checked again just before an edit is sent."""

from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace

from lsprotocol import types

from cat_lsp.assist import fixes
from cat_lsp.assist.fixes import Action, Fix
from cat_lsp.assist.sync import Batch, bulk_fixes
from cat_lsp.bitext import settling, tracking
from cat_lsp.bitext.links import Link, Side, State, same
from cat_lsp.formats.writing import UnsafeEdit
from cat_lsp.server.actions import Order, digest
from cat_lsp.server.models import Priority
from cat_lsp.server.project import Session
from cat_lsp.server.workbench import Workbench
from cat_lsp.text.positions import Replacement, replaced
from cat_models.tasks import CannotAnswer, Task


class _Outdated(Exception):
    def __init__(self) -> None:
        super().__init__("The text changed after this fix was offered, so nothing was edited. Ask for it again.")


async def fix(ls: Workbench, order: Order) -> None:
    """`cat.fix`"""
    await ls.spawn(_telling_failure(ls, _fix(ls, order)))


async def remedy(ls: Workbench, uri: str, text: str, start: int, end: int, new: str) -> None:
    """`cat.remedy`: the certain fix of a check."""

    async def run() -> None:
        session = _session(ls, uri)
        if digest(session.pair.documents[Side.TARGET].text) != text:
            raise _Outdated
        pair, edit, expected = session.pair, Replacement(start, end, new), {}
        source, target = pair.documents
        after = tracking.edited(pair, (source, target.edited(replaced(target.text, [edit]))))
        link = pair.at(Side.TARGET, start)
        if link and link.state is State.IN_STEP and (mended := after.link(link.id)):
            expected[link] = settling.expecting(link, Side.TARGET, mended.texts[Side.TARGET])
        await _send(ls, session, {Side.TARGET: [edit]}, expected)

    await ls.spawn(_telling_failure(ls, run()))


async def resync_all(ls: Workbench, uri: str) -> None:
    """`cat.resync`: every preferred fix of a pair, as one edit that one undo takes back."""
    await ls.spawn(_telling_failure(ls, _resync_all(ls, uri)))


async def _fix(ls: Workbench, order: Order) -> None:
    session, link = _link(ls, order)
    chosen = Fix(Action(order.action), Side(order.side), text=order.text)
    if chosen.action is Action.CONFIRM:
        ls.project.update(session, settling.confirmed(session.pair, link))
        return ls.store()
    chosen = await _worked_out(ls, session, link, chosen)
    session, link = _link(ls, order)
    assert chosen.text is not None
    if same(chosen.text, link.texts[chosen.side]):
        raise CannotAnswer("The model would leave this sentence as it is. If you agree, choose “Still correct”.")
    edits = fixes.edit(session.pair, link, chosen)
    await _send(ls, session, {chosen.side: edits}, {link: fixes.expecting(link, chosen)})


async def _resync_all(ls: Workbench, uri: str) -> None:
    session = _session(ls, uri)
    pair, wanted = session.pair, bulk_fixes(session.pair, two_way=session.settings.two_way)
    batch, token = Batch(pair, two_way=session.settings.two_way), f"cat-resync-{id(wanted)}"
    try:
        for done, (link, pending) in enumerate(wanted):
            ls.show_progress(token, f"Resyncing {session.name(pending.side)}", 100 * done // len(wanted))
            with suppress(CannotAnswer, UnsafeEdit):
                batch.add(link, await _worked_out(ls, session, link, pending))
            if _session(ls, uri).pair.documents != pair.documents:
                raise _Outdated
    finally:
        ls.show_progress(token, None)
    if batch.made:
        now = {link.id: link for link in session.pair.links}
        expected = {now[link.id]: fixes.expecting(now[link.id], made) for link, made in batch.made if link.id in now}
        await _send(ls, session, batch.edits(), expected)
    if left := len(wanted) - len(batch.made):
        ls.tell(f"{left} of {len(wanted)} sentences were not edited, and stay marked for you to look at.", once=False)


async def _worked_out(ls: Workbench, session: Session, link: Link, pending: Fix) -> Fix:
    async def ask(task: Task) -> list[object]:  # loads a model only once one is needed
        return await ls.asker(ls.model(session, pending.side), Priority.ASKED)(task)

    return await fixes.worked_out(session.pair, link, pending, ask)


def _session(ls: Workbench, target: str) -> Session:
    for session, side in ls.located(target):
        if side is Side.TARGET:
            ls.project.reread(session)
            return session
    raise _Outdated


def _link(ls: Workbench, order: Order) -> tuple[Session, Link]:
    session = _session(ls, order.target)
    link = session.pair.link(order.link)
    if link is None or digest(*link.texts) != order.texts:
        raise _Outdated
    return session, link


async def _send(
    ls: Workbench, session: Session, edits: dict[Side, list[Replacement]], expected: dict[Link, Link]
) -> None:
    """The editor's answer proves nothing. A link settles when the change that it expects comes back."""
    changes = []
    for side, replacements in edits.items():
        path, lines = session.pairing.paths[side], session.pair.documents[side].lines
        buffer = ls.project.buffers.get(path)
        document = types.OptionalVersionedTextDocumentIdentifier(ls.uri(path), buffer.version if buffer else None)
        ordered = sorted(replacements, key=lambda r: (r.start, r.end))
        changes.append(
            types.TextDocumentEdit(document, [types.TextEdit(ls.range(lines, r.start, r.end), r.text) for r in ordered])
        )
    session.pair = session.pair.with_links(expected)
    params = types.ApplyWorkspaceEditParams(types.WorkspaceEdit(document_changes=changes), "cat-lsp")
    if not (await ls.workspace_apply_edit_async(params)).applied:
        session.pair = session.pair.with_links({link: replace(link, expected=None) for link in expected.values()})
        raise _Outdated


async def _telling_failure(ls: Workbench, work: Awaitable[None]) -> None:
    try:
        await work
    except (CannotAnswer, UnsafeEdit, _Outdated) as error:
        ls.tell(str(error), warning=True, once=False)
