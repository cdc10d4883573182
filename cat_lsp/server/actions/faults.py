"""Code actions for what the checks find: the certain fix, and a dismissal."""

from lsprotocol import types

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Side
from cat_lsp.checks.finding import CheckFinding, Finding
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.quick_fixes import Action, Fix, can_apply
from cat_lsp.features.fixes.source_commit import lacking_fields
from cat_lsp.server.actions.apply import Outdated, command, current_link, current_pair, send
from cat_lsp.server.actions.arguments import (
    DismissArguments,
    FixArguments,
    LinkReference,
    RemedyArguments,
    digest,
    target_uri,
)
from cat_lsp.server.actions.menu_parts import in_target, is_wanted
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import summary

_MOST = 50  # faults in one menu


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Offers actions for the faults of the segments in the range, from either side."""
    actions = []
    for open_pair, side in ls.located(params.text_document.uri):
        if not open_pair.active or not is_wanted(params, "quickfix"):
            continue
        findings, pair = await ls.publisher.check_findings(open_pair), open_pair.pair
        start, end = (ls.offset(pair.documents[side].lines, at) for at in (params.range.start, params.range.end))
        here = [x for x in findings if (place := pair.place(x.owner, side))[0] <= end and start <= place[1]][:_MOST]
        if side is Side.TARGET:
            stamps = [
                x for x in ls.publisher.stale_source_commits(open_pair) if x.span[0] <= end and start <= x.span[1]
            ]
            if start <= pair.documents[side].body:  # also where they are not marked
                stamps += [x for x in lacking_fields(pair) if x not in stamps]
            actions += [_remedy(ls, open_pair, x) for x in (*stamps, *here) if x.remedy]
        for finding in here:
            actions += [
                x for x in _actions(ls, open_pair, side, finding) if x.command not in [y.command for y in actions]
            ]
    return actions


@command
async def dismiss(ls: Workbench, arguments: DismissArguments) -> None:
    """Stops one check from marking a link, for as long as its texts stay."""
    open_pair, link = current_link(ls, arguments.link)
    ls.state.decide(open_pair, [Decision.dismissing(arguments.code, link.texts)])


@command
async def remedy(ls: Workbench, arguments: RemedyArguments) -> None:
    """Makes the certain fix of a check."""
    open_pair = current_pair(ls, arguments.target)
    if digest(open_pair.pair.documents[Side.TARGET].text) != arguments.digest:
        raise Outdated
    batch = Batch(open_pair.pair, two_way=False)
    batch.amend([Replacement(*arguments.span, arguments.text)])
    await send(ls, open_pair, batch)


def _actions(ls: Workbench, open_pair: OpenPair, side: Side, finding: CheckFinding) -> list[types.CodeAction]:
    link, code, where = finding.owner, finding.code, in_target(open_pair, side)
    reference, target = LinkReference.to(ls, open_pair, link), link.texts[Side.TARGET]
    actions = [DismissArguments(reference, code).action(f"Dismiss the {code} check for this segment{where}")]
    if finding.corrected and can_apply(open_pair.pair, link, Fix(Action.CORRECT, Side.TARGET, text=finding.corrected)):
        change = summary(target, finding.corrected, 90) if finding.corrected != target else "line breaks"
        correction = FixArguments(reference, Action.CORRECT, text=finding.corrected)
        actions.insert(0, correction.action(f"Correct{where}: {change}"))
    if side is Side.TARGET:
        for action in actions:
            action.diagnostics = [ls.publisher.diagnostic(open_pair, side, finding)]
    return actions


def _remedy(ls: Workbench, open_pair: OpenPair, finding: Finding) -> types.CodeAction:
    assert finding.remedy
    title, edit = finding.remedy
    text = open_pair.pair.documents[Side.TARGET].text
    action = RemedyArguments(target_uri(ls, open_pair), digest(text), (edit.start, edit.end), edit.text).action(title)
    action.diagnostics = [ls.publisher.diagnostic(open_pair, Side.TARGET, finding)]
    return action
