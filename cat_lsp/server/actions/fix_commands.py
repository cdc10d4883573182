"""The commands that repair drift: one fix, a whole gap, a link by hand, and all fixes of a pair."""

import asyncio
from uuid import uuid4

from cat_lsp.bitext import joined_sentences
from cat_lsp.bitext.decisions import Decision, Ruling, confirmed, relinked
from cat_lsp.bitext.link_status import count_drift
from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.fixes import moved_sections
from cat_lsp.features.fixes.batch import Batch, Oversight, Progress
from cat_lsp.features.fixes.gaps import copies, gap_from
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.features.fixes.relink import segments_in
from cat_lsp.project.baselines.local_store import StoreError
from cat_lsp.project.files.documents import documents_under
from cat_lsp.server.actions.apply import Outdated, command, current_link, current_pair, send
from cat_lsp.server.actions.arguments import FillGapArguments, FixArguments, RelinkArguments, digest
from cat_lsp.server.state.open_pair import OpenPair, pair_texts
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.words import joined, shortened
from cat_models.tasks import CannotAnswer


@command
async def fix(ls: Workbench, arguments: FixArguments) -> None:
    """Makes one fix of a link."""
    open_pair, link = current_link(ls, arguments.link)
    chosen = Fix(arguments.fix, arguments.side, text=arguments.text, basis=arguments.basis)
    if chosen.action is Action.CONFIRM:
        return await confirm(ls, open_pair, link)
    chosen = await ls.resolver(open_pair).resolve(open_pair.pair, link, chosen)
    open_pair, link = current_link(ls, arguments.link)
    batch = Batch(open_pair.pair, two_way=open_pair.settings.two_way)
    batch.choose(link, chosen)
    if not batch.made:
        result = "would leave this sentence as it is"
        if chosen.action is Action.TRANSLATE:
            result = "translates this into the same words that are there"
        raise CannotAnswer(f"The model {result}. If you agree, choose “Still correct”.")
    await send(ls, open_pair, batch)


@command
async def fill_gap(ls: Workbench, arguments: FillGapArguments) -> None:
    """Copies a run of missing links from the source, as one edit."""
    open_pair, first = current_link(ls, arguments.first)
    pair = open_pair.pair
    batch = Batch(pair, two_way=open_pair.settings.two_way)
    await batch.add_all(copies(pair, gap_from(pair, first)))
    if not open_pair.reads_as(pair):
        raise Outdated
    await send(ls, open_pair, batch)
    if batch.refusals:
        ls.tell("Not everything could be inserted. The rest stays marked.", once=False)


async def confirm(ls: Workbench, open_pair: OpenPair, link: Link) -> None:
    """Confirms a link. The decision holds at once, and a flag or a recorded commit follows it as an edit."""
    ruled = Decision.confirming(open_pair.pair, link)
    ls.state.decide(open_pair, ruled, confirmed(open_pair.pair, link, ruled))
    batch = Batch(open_pair.pair, two_way=False)
    batch.confirm(link)
    await send(ls, open_pair, batch)
    await _ask_about_join(ls, open_pair, link.id)


async def _ask_about_join(ls: Workbench, open_pair: OpenPair, link_id: int) -> None:
    """Asks whether a confirmed sentence translates its untranslated neighbours too, where it seems to."""
    link = open_pair.pair.link(link_id)
    if link is None or not (run := joined_sentences.likely(open_pair.pair, link)):
        return
    others = joined(other.texts[Side.SOURCE] for other in run if other is not link)
    if not await ls.agrees(f"Does this sentence also translate “{shortened(others)}”?", "Yes", "No"):
        return
    link = open_pair.pair.link(link_id)
    now = joined_sentences.likely(open_pair.pair, link) if link else []
    if link is None or [x.texts for x in now] != [x.texts for x in run]:
        raise Outdated
    pair, decision = joined_sentences.confirmed(open_pair.pair, link, now)
    ls.state.decide(open_pair, [decision], pair)


@command
async def relink(ls: Workbench, arguments: RelinkArguments) -> None:
    """Links segments by hand."""
    open_pair = current_pair(ls, arguments.target)
    pair = open_pair.pair
    sources = segments_in(pair, Side.SOURCE, arguments.source_span)
    targets = segments_in(pair, Side.TARGET, arguments.target_span)
    if digest(*pair_texts(pair)) != arguments.digest or not sources or not targets:
        raise Outdated
    texts = joined(segment.text for segment in sources), joined(segment.text for segment in targets)
    ls.state.decide(open_pair, [Decision(Ruling.LINKED, texts)], relinked(pair, sources, targets))


@command
async def resync_all(ls: Workbench, uri: str) -> None:
    """Makes every preferred fix of a pair, as one edit that one undo takes back."""
    await ls.caught_up(current_pair(ls, uri))
    open_pair = current_pair(ls, uri)
    pair, token = open_pair.pair, f"cat-{uuid4()}"

    def check_texts() -> None:
        if not open_pair.reads_as(pair):
            raise Outdated

    def progress(done: int, total: int) -> None:
        check_texts()
        ls.show_progress(token, f"Resyncing {open_pair.name(Side.TARGET)}", 100 * done // total)

    try:
        with ls.cancellable(token):
            batch = await resynced(ls, open_pair, Oversight.RESULT, progress)
    except asyncio.CancelledError:
        return ls.tell("The resync was cancelled, and nothing was edited.", once=False)
    if current_pair(ls, uri) is not open_pair:
        raise Outdated
    check_texts()
    await send(ls, open_pair, batch)
    if left := count_drift(batch.pair):
        ls.tell(f"Not everything was edited: {left} still marked, for you to look at.", once=False)


async def resynced(ls: Workbench, open_pair: OpenPair, oversight: Oversight, progress: Progress) -> Batch:
    """Works out every preferred fix of the pair, and says which orphans wait for another page."""
    pair, root = open_pair.pair, ls.memory.resources(open_pair).root
    others = {paths[Side.TARGET]: other.pair for paths, other in ls.state.pairs.items()}
    pages = moved_sections.Pages(root, documents_under)
    try:
        moved = await asyncio.to_thread(pages.destinations, pair, open_pair.pairing, open_pair.settings, others)
    except StoreError as error:
        raise CannotAnswer(str(error)) from error
    batch = Batch(pair, two_way=open_pair.settings.two_way, oversight=oversight)
    await ls.resolver(open_pair).resync_all(batch, moved, progress)
    if notice := moved_sections.notice(moved, lambda path: path.relative_to(root).as_posix()):
        ls.tell(notice, once=False)
    return batch
