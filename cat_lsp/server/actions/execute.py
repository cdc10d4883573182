"""Runs the action that the user chose. Both documents are checked again just before an edit is sent."""

import asyncio
from collections.abc import Awaitable
from dataclasses import replace
from functools import partial
from uuid import uuid4

from lsprotocol import types

from cat_lsp.bitext import joined_sentences
from cat_lsp.bitext.decisions import Decision, Ruling, confirmed, relinked
from cat_lsp.bitext.links import Basis, Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.drift import count_drift
from cat_lsp.features.fixes import moved_sections, quick_fixes, replacements
from cat_lsp.features.fixes.batch import Batch, Oversight, Progress
from cat_lsp.features.fixes.gaps import copies, gap_from
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.features.fixes.relink import segments_in
from cat_lsp.features.fixes.source_commit import stamp_edits
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.inference.worker_client import Priority
from cat_lsp.project.baselines.local_store import StoreError
from cat_lsp.project.files.documents import documents_under
from cat_lsp.server.actions.action_menu import FILL_GAP, Order, digest
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import joined, shortened
from cat_models.tasks import CannotAnswer


class Outdated(Exception):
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
            raise Outdated
        batch = Batch(session.pair, two_way=False)
        batch.amend([Replacement(start, end, new)])
        await send(ls, session, batch)

    await ls.spawn(telling_failure(ls, run()))


async def resync_all(ls: Workbench, uri: str) -> None:
    """`cat.resync`: every preferred fix of a pair, as one edit that one undo takes back."""
    await ls.spawn(telling_failure(ls, _resync_all(ls, uri)))


async def _fix(ls: Workbench, order: Order) -> None:
    if order.spans:
        return _relink(ls, order, order.spans)
    session, link = ordered_link(ls, order)
    if order.action == FILL_GAP:
        return await _fill_gap(ls, session, link)
    chosen = Fix(
        Action(order.action), Side(order.side), text=order.text, basis=Basis(order.basis) if order.basis else None
    )
    if chosen.action is Action.CONFIRM:
        return await confirm(ls, session, link)
    chosen = await resolve_fix(ls, session, session.pair, link, chosen)
    session, link = ordered_link(ls, order)
    batch = Batch(session.pair, two_way=session.settings.two_way)
    batch.choose(link, chosen)
    if not batch.made:
        result = "would leave this sentence as it is"
        result = "translates this into the same words that are there" if chosen.action is Action.TRANSLATE else result
        raise CannotAnswer(f"The model {result}. If you agree, choose “Still correct”.")
    await send(ls, session, batch)


async def _fill_gap(ls: Workbench, session: OpenPair, first: Link) -> None:
    """Copies a run of missing links from the source, as one edit."""
    pair = session.pair
    batch = Batch(pair, two_way=session.settings.two_way)
    await batch.add_all(copies(pair, gap_from(pair, first)))
    if [d.text for d in session.pair.documents] != [d.text for d in pair.documents]:
        raise Outdated
    await send(ls, session, batch)
    if batch.refusals:
        ls.tell("Not everything could be inserted. The rest stays marked.", once=False)


async def confirm(ls: Workbench, session: OpenPair, link: Link) -> None:
    """The decision holds at once. A flag or a recorded commit follows it as an edit."""
    ruled = Decision.confirming(session.pair, link)
    ls.project.decide(session, ruled, confirmed(session.pair, link, ruled))
    batch = Batch(session.pair, two_way=False)
    batch.confirm(link)
    await send(ls, session, batch)
    await _ask_about_join(ls, session, link.id)


async def _ask_about_join(ls: Workbench, session: OpenPair, link_id: int) -> None:
    """Where a confirmed sentence seems to translate its untranslated neighbours too."""
    link = session.pair.link(link_id)
    if link is None or not (run := joined_sentences.likely(session.pair, link)):
        return
    others = joined(other.texts[Side.SOURCE] for other in run if other is not link)
    if not await ls.agrees(f"Does this sentence also translate “{shortened(others)}”?", "Yes", "No"):
        return
    link = session.pair.link(link_id)
    now = joined_sentences.likely(session.pair, link) if link else []
    if link is None or [x.texts for x in now] != [x.texts for x in run]:
        raise Outdated
    pair, decision = joined_sentences.confirmed(session.pair, link, now)
    ls.project.decide(session, [decision], pair)


def _relink(ls: Workbench, order: Order, spans: list[int]) -> None:
    session = _session(ls, order.target)
    pair = session.pair
    sources, targets = (segments_in(pair, side, (spans[2 * side], spans[2 * side + 1])) for side in Side)
    if digest(*(document.text for document in pair.documents)) != order.texts or not sources or not targets:
        raise Outdated
    texts = joined(segment.text for segment in sources), joined(segment.text for segment in targets)
    ls.project.decide(session, [Decision(Ruling.LINKED, texts)], relinked(pair, sources, targets))


async def _resync_all(ls: Workbench, uri: str) -> None:
    await ls.caught_up(_session(ls, uri))
    session = _session(ls, uri)
    pair, token = session.pair, f"cat-{uuid4()}"

    def check_texts() -> None:
        if [d.text for d in session.pair.documents] != [d.text for d in pair.documents]:
            raise Outdated

    def progress(done: int, total: int) -> None:
        check_texts()
        ls.show_progress(token, f"Resyncing {session.name(Side.TARGET)}", 100 * done // total)

    try:
        with ls.cancellable(token):
            batch = await resynced(ls, session, Oversight.RESULT, progress)
    except asyncio.CancelledError:
        return ls.tell("The resync was cancelled, and nothing was edited.", once=False)
    if _session(ls, uri) is not session:
        raise Outdated
    check_texts()
    await send(ls, session, batch)
    if left := count_drift(batch.pair):
        ls.tell(f"Not everything was edited: {left} still marked, for you to look at.", once=False)


async def resynced(ls: Workbench, session: OpenPair, oversight: Oversight, progress: Progress) -> Batch:
    """Every preferred fix of the pair. An orphan stays where its source went to a page that has yet to get it."""
    pair, root = session.pair, ls.library.holdings(session).root
    others = {paths[Side.TARGET]: other.pair for paths, other in ls.project.sessions.items()}
    pages = moved_sections.Pages(root, documents_under)
    try:
        moved = await asyncio.to_thread(pages.destinations, pair, session.pairing, session.settings, others)
    except StoreError as error:
        raise CannotAnswer(str(error)) from error
    batch = Batch(pair, two_way=session.settings.two_way, oversight=oversight)
    kept = [link for link, destination in moved.items() if not destination.is_translated]
    await batch.run(partial(resolve_fix, ls, session), progress, moved=moved, kept=kept)
    if notice := moved_sections.notice(moved, lambda path: path.relative_to(root).as_posix()):
        ls.tell(notice, once=False)
    return batch


async def resolve_fix(ls: Workbench, session: OpenPair, pair: Pair, link: Link, pending: Fix) -> Fix:
    """A new segment gets the translation that it had elsewhere in the pair, or else the memory's exact match."""
    if pending.action is Action.INSERT and pending.text is None and not replacements.heirloom_for(pair, link):
        text, direction = link.texts[pending.side.other], session.pairing.direction(pending.side)
        for match in await ls.library.read(session, lambda memory: memory.exact(text, direction)):
            return quick_fixes.reusing(link, pending, match.target)
    return await quick_fixes.resolve_fix(pair, link, pending, ls.lazy_asker(session, pending.side, Priority.ASKED))


def _session(ls: Workbench, target: str) -> OpenPair:
    for session, side in ls.located(target):
        if side is Side.TARGET:
            ls.project.reread(session)
            return session
    raise Outdated


def ordered_link(ls: Workbench, order: Order) -> tuple[OpenPair, Link]:
    session = _session(ls, order.target)
    link = session.pair.link(order.link)
    if link is None or digest(*link.texts) != order.texts:
        raise Outdated
    return session, link


async def send(ls: Workbench, session: OpenPair, batch: Batch) -> None:
    """Has the editor make the batch's edits, and records the source's commit if they bring the page in step.

    The editor's answer proves nothing. A link settles when the change that it expects comes back.
    """
    batch.amend(stamp_edits(batch.pair, session.past, session.settings))
    if not (edits := batch.edits()):
        return
    changes, baselines = [], batch.baselines()
    for side, own in edits.items():
        path, lines = session.pairing.paths[side], session.pair.documents[side].lines
        buffer = ls.project.buffers.get(path)
        document = types.OptionalVersionedTextDocumentIdentifier(ls.uri(path), buffer.version if buffer else None)
        ls.input_method.offered(edit.text for edit in own)
        ordered = sorted(own, key=lambda r: (r.start, r.end))
        changes.append(
            types.TextDocumentEdit(document, [types.TextEdit(ls.range(lines, r.start, r.end), r.text) for r in ordered])
        )
    expected = {link: replace(link, expected=baselines[link.id]) for link in session.pair.links if link.id in baselines}
    session.pair = session.pair.with_links(expected)
    session.decisions += tuple(batch.decisions())
    session.awaited = [document.text for document in batch.pair.documents]
    params = types.ApplyWorkspaceEditParams(types.WorkspaceEdit(document_changes=changes), "cat-lsp")
    if not (await ls.workspace_apply_edit_async(params)).applied:
        session.pair = session.pair.with_links({link: replace(link, expected=None) for link in expected.values()})
        raise Outdated


async def telling_failure(ls: Workbench, work: Awaitable[None]) -> None:
    try:
        await work
    except (CannotAnswer, UnsafeEdit, Outdated) as error:
        ls.tell(str(error), warning=True, once=False)
