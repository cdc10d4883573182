"""Code actions for what the checks find: the certain fix, and a dismissal."""

from dataclasses import replace

from lsprotocol import types

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Side
from cat_lsp.checks.drift import Finding
from cat_lsp.checks.runner import Flaw
from cat_lsp.features.fixes.quick_fixes import Action, Fix, can_apply
from cat_lsp.features.fixes.source_commit import lacking_fields
from cat_lsp.server.actions import execute
from cat_lsp.server.actions.action_menu import FIX, REMEDY, Order, action_of, digest, is_wanted, order_for
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.words import summary

DISMISS = "cat.dismiss"
_MOST = 50  # faults in one menu


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """From either side, for the faults of the segments in the range."""
    actions = []
    for session, side in ls.located(params.text_document.uri):
        if not session.awake or not is_wanted(params, "quickfix"):
            continue
        flaws, pair = await ls.flaws(session), session.pair
        start, end = (ls.offset(pair.documents[side].lines, at) for at in (params.range.start, params.range.end))
        here = [x for x in flaws if (place := pair.place(x.link, side))[0] <= end and start <= place[1]][:_MOST]
        if side is Side.TARGET:
            stamps = [x for x in ls.stale_stamps(session) if x.span[0] <= end and start <= x.span[1]]
            if start <= pair.documents[side].body:  # also where they are not marked
                stamps += [x for x in lacking_fields(pair) if x not in stamps]
            actions += [_remedy(ls, session, x) for x in (*stamps, *(flaw.finding for flaw in here)) if x.remedy]
        for flaw in here:
            actions += [x for x in _actions(ls, session, side, flaw) if x.command not in [y.command for y in actions]]
    return actions


async def dismiss(ls: Workbench, order: Order) -> None:
    """`cat.dismiss`: the order's action is the check's code."""

    async def run() -> None:
        session, link = execute.ordered_link(ls, order)
        ls.project.decide(session, [Decision.dismissing(order.action, link.texts)])

    await ls.spawn(execute.telling_failure(ls, run()))


def _actions(ls: Workbench, session: OpenPair, side: Side, flaw: Flaw) -> list[types.CodeAction]:
    link, code, where = flaw.link, flaw.finding.code, f" in {session.name(Side.TARGET)}" * (side is Side.SOURCE)
    order = order_for(ls, session, link, code)
    actions = [action_of(f"Dismiss the {code} check for this segment{where}", order, command=DISMISS)]
    if flaw.corrected and can_apply(session.pair, link, Fix(Action.CORRECT, Side.TARGET, text=flaw.corrected)):
        change = (
            summary(link.texts[Side.TARGET], flaw.corrected, 90) if flaw.corrected != link.texts[1] else "line breaks"
        )
        order = replace(order, action=Action.CORRECT, text=flaw.corrected)
        actions.insert(0, action_of(f"Correct{where}: {change}", order, command=FIX))
    for action in actions if side is Side.TARGET else ():
        action.diagnostics = [ls.diagnostic(session, side, flaw.finding)]
    return actions


def _remedy(ls: Workbench, session: OpenPair, finding: Finding) -> types.CodeAction:
    assert finding.remedy
    title, edit = finding.remedy
    uri, text = ls.uri(session.pairing.paths[Side.TARGET]), session.pair.documents[Side.TARGET].text
    command = types.Command(title, REMEDY, arguments=[uri, digest(text), edit.start, edit.end, edit.text])
    diagnostics = [ls.diagnostic(session, Side.TARGET, finding)]
    return types.CodeAction(title, types.CodeActionKind.QuickFix, diagnostics, command=command)
