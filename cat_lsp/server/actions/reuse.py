"""Code actions that reuse a translation: one from the memory, or this one for identical segments."""

from contextlib import suppress

from lsprotocol import types

from cat_lsp.bitext.links import Basis, Side
from cat_lsp.features.fixes import quick_fixes
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.features.reuse import memory_matches
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.server.actions.apply import command, current_link, send
from cat_lsp.server.actions.arguments import CopyArguments, FixArguments, LinkReference
from cat_lsp.server.actions.menu_parts import in_target, is_wanted, marked_in
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import memory_offers
from cat_lsp.text.words import shortened

KIND = "refactor.rewrite.identical"
_PATIENCE_S = 2.0


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Offers the translations that the segment at the cursor could get from elsewhere, or give to others."""
    actions = []
    for open_pair, side in ls.located(params.text_document.uri):
        pair = open_pair.pair
        start = ls.offset(pair.documents[side].lines, params.range.start)
        gaps = (link for link in marked_in(pair, side, start, start) if not link.segments[side])
        if not open_pair.active or not (link := pair.at(side, start) or next(gaps, None)):
            continue
        where = in_target(open_pair, side)
        if (
            is_wanted(params, KIND)
            and memory_matches.is_written(link)
            and (alike := memory_matches.identical(pair, link))
        ):
            segments = "segments" if len(alike) > 1 else "segment"
            title = f"Copy this translation to {len(alike)} identical {segments}{where}"
            actions.append(CopyArguments(LinkReference.to(ls, open_pair, link)).action(title, KIND))
        if is_wanted(params, "quickfix") and memory_matches.wants_translation(link):
            known = await memory_offers.found(ls, open_pair, link, Side.TARGET)
            for offer in await memory_offers.offers(ls, open_pair, link, Side.TARGET, known, _PATIENCE_S):
                fix = quick_fixes.reusing(link, Fix(Action.INSERT, Side.TARGET), offer.text)
                if offer.fits and quick_fixes.can_apply(pair, link, fix):
                    basis = Basis.MACHINE if offer.repaired else Basis.CONFIRMED
                    arguments = FixArguments(
                        LinkReference.to(ls, open_pair, link), fix.action, fix.side, fix.text, basis
                    )
                    actions.append(arguments.action(f"From memory{where} ({offer.label}): {shortened(offer.text, 80)}"))
    return actions


@command
async def copy_to_identical(ls: Workbench, arguments: CopyArguments) -> None:
    """Gives a link's translation to each segment with the same source that can take it."""
    open_pair, link = current_link(ls, arguments.link)
    batch = Batch(open_pair.pair, two_way=False)
    copy = Fix(Action.CORRECT, Side.TARGET, basis=link.baseline.basis)
    for other in memory_matches.identical(open_pair.pair, link):
        with suppress(UnsafeEdit):  # that segment stays as it is
            batch.add(other, quick_fixes.reusing(other, copy, link.texts[Side.TARGET]))
    if not batch.edits():
        raise UnsafeEdit
    await send(ls, open_pair, batch)
