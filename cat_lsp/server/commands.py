"""Runs the action that the user chose. Both documents are checked again just before an edit is sent."""

import asyncio
from collections.abc import Awaitable
from dataclasses import replace
from functools import partial
from uuid import uuid4

from lsprotocol import types

from cat_lsp.assist import catalog_edits, fixes
from cat_lsp.assist.findings import count_drift
from cat_lsp.assist.fixes import Action, Fix
from cat_lsp.assist.linking import segments_in
from cat_lsp.assist.stamping import stamp_edits
from cat_lsp.assist.sync import Batch, settling_decisions
from cat_lsp.bitext import settling, tracking
from cat_lsp.bitext.decisions import Decision, Ruling, relinked
from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.writing import UnsafeEdit
from cat_lsp.server.actions import Order, digest
from cat_lsp.server.models import Priority
from cat_lsp.server.session import Session
from cat_lsp.server.workbench import Workbench
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import joined
from cat_models.tasks import CannotAnswer


class _Outdated(Exception):
    def __init__(self) -> None:
        super().__init__("The text changed after this fix was offered, so nothing was edited. Ask for it again.")


async def fix(ls: Workbench, order: Order) -> None:
    """`cat.fix`"""
    await ls.spawn(telling_failure(ls, _fix(ls, order)))


async def remedy(ls: Workbench, uri: str, text: str, start: int, end: int, new: str) -> None:
    """`cat.remedy`: the certain fix of a check."""

    async def run() -> None:
        session = _session(ls, uri)
        if digest(session.pair.documents[Side.TARGET].text) != text:
            raise _Outdated
        pair, edit, expected = session.pair, Replacement(start, end, new), {}
        source, target = pair.documents
        after = tracking.edited(pair, (source, target.with_edits([edit])))
        link = pair.at(Side.TARGET, start)
        if link and link.state is State.IN_STEP and (mended := after.link(link.id)):
            expected[link] = settling.expecting(link, Side.TARGET, mended.texts[Side.TARGET])
        await send(ls, session, {Side.TARGET: [edit]}, expected)

    await ls.spawn(telling_failure(ls, run()))


async def resync_all(ls: Workbench, uri: str) -> None:
    """`cat.resync`: every preferred fix of a pair, as one edit that one undo takes back."""
    await ls.spawn(telling_failure(ls, _resync_all(ls, uri)))


async def _fix(ls: Workbench, order: Order) -> None:
    if order.spans:
        return _relink(ls, order, order.spans)
    session, link = ordered_link(ls, order)
    chosen = Fix(Action(order.action), Side(order.side), text=order.text)
    if chosen.action is Action.CONFIRM:
        decisions = Decision.confirming(session.pair, link)
        is_text = decisions[0].ruling is Ruling.IN_STEP
        ls.project.decide(session, decisions, settling.confirmed(session.pair, link) if is_text else None)
        flag = catalog_edits.confirmation(session.pair, link)
        if marks := flag + stamp_edits(session.pair, session.past, session.settings):
            await send(ls, session, {Side.TARGET: marks}, {})
        return
    chosen = await worked_out(ls, session, link, chosen)
    session, link = ordered_link(ls, order)
    batch = Batch(session.pair, two_way=session.settings.two_way)
    batch.add(link, chosen)
    if not batch.made:
        result = "would leave this sentence as it is"
        result = "translates this into the same words that are there" if chosen.action is Action.TRANSLATE else result
        raise CannotAnswer(f"The model {result}. If you agree, choose “Still correct”.")
    edits = {chosen.side: fixes.edit(session.pair, link, chosen)}
    if stamping := stamp_edits(batch.pair, session.past, session.settings, session.pair.documents[Side.TARGET].text):
        edits[Side.TARGET] = edits.get(Side.TARGET, []) + stamping
    await send_fixes(ls, session, edits, batch.made)


def _relink(ls: Workbench, order: Order, spans: list[int]) -> None:
    session = _session(ls, order.target)
    pair = session.pair
    sources, targets = (segments_in(pair, side, (spans[2 * side], spans[2 * side + 1])) for side in Side)
    if digest(*(document.text for document in pair.documents)) != order.texts or not sources or not targets:
        raise _Outdated
    texts = joined(segment.text for segment in sources), joined(segment.text for segment in targets)
    ls.project.decide(session, [Decision(Ruling.LINKED, texts)], relinked(pair, sources, targets))


async def _resync_all(ls: Workbench, uri: str) -> None:
    await ls.caught_up(_session(ls, uri))
    session = _session(ls, uri)
    pair, batch, token = session.pair, Batch(session.pair, two_way=session.settings.two_way), f"cat-{uuid4()}"

    def check_texts() -> None:
        if [d.text for d in session.pair.documents] != [d.text for d in pair.documents]:
            raise _Outdated

    def progress(done: int, total: int) -> None:
        check_texts()
        ls.show_progress(token, f"Resyncing {session.name(Side.TARGET)}", 100 * done // total)

    try:
        with ls.cancellable(token):
            await batch.run(partial(worked_out, ls, session, pair=pair), progress)
    except asyncio.CancelledError:
        return ls.tell("The resync was cancelled, and nothing was edited.", once=False)
    if _session(ls, uri) is not session:
        raise _Outdated
    check_texts()
    batch.amend(stamp_edits(batch.pair, session.past, session.settings))
    if edits := batch.edits():
        await send_fixes(ls, session, edits, batch.made)
    if left := count_drift(batch.pair):
        ls.tell(f"Not everything was edited: {left} still marked, for you to look at.", once=False)


async def send_fixes(
    ls: Workbench, session: Session, edits: dict[Side, list[Replacement]], made: list[tuple[Link, Fix]]
) -> None:
    now = {link.id: link for link in session.pair.links}
    expected = {now[link.id]: fixes.expecting(now[link.id], fix) for link, fix in made if link.id in now}
    session.decisions += tuple(settling_decisions(made))
    await send(ls, session, edits, expected)


async def worked_out(ls: Workbench, session: Session, link: Link, pending: Fix, pair: Pair | None = None) -> Fix:
    """A new segment gets the memory's exact match, if there is one."""
    if pending.action is Action.INSERT and pending.text is None:
        text, direction = link.texts[pending.side.other], session.pairing.direction(pending.side)
        for match in await ls.library.read(session, lambda memory: memory.exact(text, direction)):
            return fixes.reusing(link, pending, match.target)
    ask = ls.lazy_asker(session, pending.side, Priority.ASKED)
    return await fixes.worked_out(pair or session.pair, link, pending, ask)


def _session(ls: Workbench, target: str) -> Session:
    for session, side in ls.located(target):
        if side is Side.TARGET:
            ls.project.reread(session)
            return session
    raise _Outdated


def ordered_link(ls: Workbench, order: Order) -> tuple[Session, Link]:
    session = _session(ls, order.target)
    link = session.pair.link(order.link)
    if link is None or digest(*link.texts) != order.texts:
        raise _Outdated
    return session, link


async def send(
    ls: Workbench, session: Session, edits: dict[Side, list[Replacement]], expected: dict[Link, Link]
) -> None:
    """The editor's answer proves nothing. A link settles when the change that it expects comes back."""
    changes = []
    for side, replacements in edits.items():
        path, lines = session.pairing.paths[side], session.pair.documents[side].lines
        buffer = ls.project.buffers.get(path)
        document = types.OptionalVersionedTextDocumentIdentifier(ls.uri(path), buffer.version if buffer else None)
        ls.input_method.offered(edit.text for edit in replacements)
        ordered = sorted(replacements, key=lambda r: (r.start, r.end))
        changes.append(
            types.TextDocumentEdit(document, [types.TextEdit(ls.range(lines, r.start, r.end), r.text) for r in ordered])
        )
    session.pair = session.pair.with_links(expected)
    params = types.ApplyWorkspaceEditParams(types.WorkspaceEdit(document_changes=changes), "cat-lsp")
    if not (await ls.workspace_apply_edit_async(params)).applied:
        session.pair = session.pair.with_links({link: replace(link, expected=None) for link in expected.values()})
        raise _Outdated


async def telling_failure(ls: Workbench, work: Awaitable[None]) -> None:
    try:
        await work
    except (CannotAnswer, UnsafeEdit, _Outdated) as error:
        ls.tell(str(error), warning=True, once=False)
