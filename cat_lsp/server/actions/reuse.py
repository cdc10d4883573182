"""Code actions that reuse a translation: one from the memory, or this one for identical segments."""

from contextlib import suppress
from dataclasses import replace

from lsprotocol import types

from cat_lsp.bitext.links import Basis, Side
from cat_lsp.features.fixes import quick_fixes
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.features.reuse import memory_matches
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.server.actions import execute
from cat_lsp.server.actions.action_menu import Order, action_of, is_wanted, marked_in, order_for
from cat_lsp.server.handlers import references
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.words import shortened

COPY = "cat.copyToIdentical"
KIND = "refactor.rewrite.identical"
_PATIENCE_S = 2.0


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    actions = []
    for session, side in ls.located(params.text_document.uri):
        pair = session.pair
        start = ls.offset(pair.documents[side].lines, params.range.start)
        gaps = (link for link in marked_in(pair, side, start, start) if not link.segments[side])
        if not session.awake or not (link := pair.at(side, start) or next(gaps, None)):
            continue
        where = f" in {session.name(Side.TARGET)}" * (side is Side.SOURCE)
        if (
            is_wanted(params, KIND)
            and memory_matches.is_written(link)
            and (alike := memory_matches.identical(pair, link))
        ):
            title = f"Copy this translation to {len(alike)} identical segment{'s' * (len(alike) > 1)}{where}"
            actions.append(action_of(title, order_for(ls, session, link, KIND), KIND, COPY))
        if is_wanted(params, "quickfix") and memory_matches.wants_translation(link):
            known = await references.found(ls, session, link, Side.TARGET)
            for offer in await references.offers(ls, session, link, Side.TARGET, known, _PATIENCE_S):
                fix = quick_fixes.reusing(link, Fix(Action.INSERT, Side.TARGET), offer.text)
                if offer.fits and quick_fixes.can_apply(pair, link, fix):
                    order = replace(order_for(ls, session, link, fix.action), text=fix.text)
                    order = replace(order, basis=Basis.MACHINE if offer.repaired else Basis.CONFIRMED)
                    actions.append(action_of(f"From memory{where} ({offer.label}): {shortened(offer.text, 80)}", order))
    return actions


async def copy_to_identical(ls: Workbench, order: Order) -> None:
    """`cat.copyToIdentical`"""

    async def run() -> None:
        session, link = execute.ordered_link(ls, order)
        batch = Batch(session.pair, two_way=False)
        copy = Fix(Action.CORRECT, Side.TARGET, basis=link.baseline.basis)
        for other in memory_matches.identical(session.pair, link):
            with suppress(UnsafeEdit):
                batch.add(other, quick_fixes.reusing(other, copy, link.texts[Side.TARGET]))
        if not batch.edits():
            raise UnsafeEdit
        await execute.send(ls, session, batch)

    await ls.spawn(execute.telling_failure(ls, run()))
