"""The code actions for drift: the fixes of each marked link, links by hand, and "Resync all"."""

import asyncio

from lsprotocol import types

from cat_lsp.bitext.align.confidence import is_uncertain
from cat_lsp.bitext.link_status import count_drift
from cat_lsp.bitext.links import Basis, Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks import drift
from cat_lsp.features.fixes.batch import bulk_fixes
from cat_lsp.features.fixes.gaps import gap_from
from cat_lsp.features.fixes.quick_fixes import Action, Fix, can_apply, offered, stale_side, with_resync
from cat_lsp.features.fixes.relink import Relinking, joinings, relinkings
from cat_lsp.features.fixes.replacements import heirloom_for
from cat_lsp.inference.ask import no_model
from cat_lsp.inference.worker_client import Priority
from cat_lsp.server.actions.arguments import (
    FillGapArguments,
    FixArguments,
    LinkReference,
    RelinkArguments,
    digest,
    target_uri,
)
from cat_lsp.server.actions.fix_titles import title_of
from cat_lsp.server.actions.menu_parts import in_target, is_automatic, marked_in
from cat_lsp.server.state.open_pair import OpenPair, pair_texts
from cat_lsp.server.state.workbench import Workbench
from cat_models.tasks import CannotAnswer

RESYNC_ALL = "cat.resync"
SOURCE_RESYNC = "source.resync"  # not `source.fixAll`, which editors run unseen on save
RELINK = "refactor.link"
KINDS = [types.CodeActionKind.QuickFix, SOURCE_RESYNC, RELINK]
_WORKED_OUT = 5  # links in one menu whose resync is shown; the others are worked out when chosen
_MOST_LINKS = 200
_PATIENCE_S = 5.0  # that one menu waits in all for its resyncs


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Offers the fixes of each drifted sentence in the range, from either side."""
    automatic, only = is_automatic(params), params.context.only
    deadline = None
    actions = []
    for open_pair, side in ls.located(params.text_document.uri):
        if not automatic:
            ls.activate(open_pair)
        if not open_pair.active and not count_drift(open_pair.pair):
            continue
        await ls.caught_up(open_pair)
        lines = open_pair.pair.documents[side].lines
        start, end = ls.offset(lines, params.range.start), ls.offset(lines, params.range.end)
        if not only or types.CodeActionKind.QuickFix in only:
            deadline = deadline or asyncio.get_running_loop().time() + _PATIENCE_S
            actions += await ls.spawn(_quick_fixes(ls, open_pair, side, (start, end), automatic, deadline))
            actions += _joinings(ls, open_pair, side, start, end)
        # Not for a bare `source`, which is what an editor asks for when it runs every source action on save.
        wanted = not only or SOURCE_RESYNC in only or ("source" in only and not automatic)
        if wanted and bulk_fixes(open_pair.pair, two_way=open_pair.settings.two_way):
            title = f"Resync all of {open_pair.name(Side.TARGET)}"
            if open_pair.settings.two_way:
                title += " and its source"
            command = types.Command(title, RESYNC_ALL, arguments=[target_uri(ls, open_pair)])
            actions.append(types.CodeAction(title, SOURCE_RESYNC, command=command))
        if not automatic and (link := open_pair.pair.at(side, start)) and link.kind != "message":
            doubtful = link.state in (State.EXTRA, State.MISSING) or is_uncertain(open_pair.pair, link)
            if {RELINK, "refactor"}.intersection(only) if only else doubtful and start == end:
                actions += _relinkings(ls, open_pair, relinkings(open_pair.pair, link, side, start), RELINK)
    return actions


def _joinings(ls: Workbench, open_pair: OpenPair, side: Side, start: int, end: int) -> list[types.CodeAction]:
    """Offers to join links for the sentence at the cursor, or else for the first mark in the range."""
    pair = open_pair.pair
    for link in filter(None, [pair.at(side, start), *marked_in(pair, side, start, end)[:1]]):
        if options := joinings(pair, link):
            return _relinkings(ls, open_pair, options, types.CodeActionKind.QuickFix)
    return []


def _relinkings(ls: Workbench, open_pair: OpenPair, options: list[Relinking], kind: str) -> list[types.CodeAction]:
    target, texts = target_uri(ls, open_pair), digest(*pair_texts(open_pair.pair))
    return [RelinkArguments(target, texts, *option.spans).action(option.title, kind) for option in options]


async def _quick_fixes(
    ls: Workbench, open_pair: OpenPair, side: Side, span: tuple[int, int], automatic: bool, deadline: float
) -> list[types.CodeAction]:
    pair, actions = open_pair.pair, []
    in_gaps: set[Link] = set()
    for rank, link in enumerate(marked_in(pair, side, *span)[:_MOST_LINKS]):
        menu = offered(pair, link)
        if rank < _WORKED_OUT:
            menu = await _worked_out(ls, open_pair, pair, link, menu, automatic, deadline)
        shown = pair if link.moved else Pair(pair.documents, (link,))
        marks = [x for x in drift.drift(shown, side, open_pair.name(side.other)) if x.link is link and link.texts[side]]
        diagnostics = [ls.publisher.diagnostic(open_pair, side, finding) for finding in marks]
        gap = [] if link in in_gaps else gap_from(pair, link)
        if len(gap) > 1:
            in_gaps.update(gap)
        titles = [
            title_of(
                link, fix, open_pair.name(fix.side) if fix.side is not side else None, is_alone=link not in in_gaps
            )
            for fix in menu
        ]
        reference = LinkReference.to(ls, open_pair, link)
        for i, (fix, title) in enumerate(zip(menu, titles, strict=True)):
            fits = rank >= _WORKED_OUT or can_apply(pair, link, fix)
            if fits and title not in titles[:i] and _is_possible(ls, open_pair, link, fix):
                # Whoever picks an edit that its title spells out has read it.
                is_read = fix.basis is Basis.MACHINE and not title.endswith("…")
                basis = Basis.CONFIRMED if is_read else fix.basis
                action = FixArguments(reference, fix.action, fix.side, fix.text, basis).action(title)
                action.diagnostics, action.is_preferred = diagnostics or None, fix.preferred
                actions.append(action)
        if len(gap) > 1:
            title = f"Insert what is missing{in_target(open_pair, side)}: a copy of all {len(gap)} segments"
            actions.append(FillGapArguments(reference).action(title))
    return actions


async def _worked_out(
    ls: Workbench, open_pair: OpenPair, pair: Pair, link: Link, menu: list[Fix], automatic: bool, deadline: float
) -> list[Fix]:
    """Gives a link's menu with the text of its resync, if that can be had by the deadline."""
    if (stale := stale_side(link)) is None:
        return menu
    model = ls.model(open_pair, stale, load=False)
    is_ready = bool(model and model.name)
    ask = ls.lazy_asker(open_pair, stale, Priority.ASKED) if is_ready else no_model
    try:
        async with asyncio.timeout_at(deadline):
            return await with_resync(pair, link, menu, ask)
    except TimeoutError:
        return menu  # it is worked out when it is chosen
    except CannotAnswer:
        if model and model.name:
            return [fix for fix in menu if fix.action is not Action.RESYNC]
        if not automatic and stale is Side.TARGET:
            ls.model(open_pair, stale)
        return menu


def _is_possible(ls: Workbench, open_pair: OpenPair, link: Link, fix: Fix) -> bool:
    if fix.text is not None or fix.action in (Action.CONFIRM, Action.COPY):
        return True
    if fix.action is Action.INSERT and heirloom_for(open_pair.pair, link):
        return True
    model = ls.model(open_pair, fix.side, load=False)
    return model.translates if model else open_pair.settings.models_on
