"""The code action menu. An action is a command that names a link and its texts, so it is checked when it runs."""

import asyncio
import hashlib
import json
from dataclasses import dataclass

from lsprotocol import types

from cat_lsp.assist import checks, findings
from cat_lsp.assist.asking import no_model
from cat_lsp.assist.fixes import Action, Fix, fixes, has_room, stale_side, with_resync
from cat_lsp.assist.sync import bulk_fixes
from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.server.models import Priority
from cat_lsp.server.project import Session
from cat_lsp.server.workbench import Workbench
from cat_lsp.text.words import summary
from cat_models.tasks import CannotAnswer

FIX, REMEDY, RESYNC_ALL = "cat.fix", "cat.remedy", "cat.resync"
SOURCE_RESYNC = "source.resync"  # not `source.fixAll`, which editors run unseen on save
OPTIONS = types.CodeActionOptions([types.CodeActionKind.QuickFix, SOURCE_RESYNC])
_WORKED_OUT = 5  # links in one menu whose resync is shown; the others are worked out when chosen
_MOST_LINKS = 200
_PATIENCE_S = 5.0


@dataclass(frozen=True)
class Order:
    """The argument of `cat.fix`."""

    target: str  # the URI of the pair's target
    link: int
    texts: str  # a digest of what the fix was made for
    action: str
    side: int
    text: str | None = None


def digest(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:20]


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """For each drifted sentence in the range, from either side: the resync, "still correct", and the rest."""
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    only = params.context.only
    actions = []
    for session, side in ls.located(params.text_document.uri):
        if not automatic:
            ls.wake(session)
        if not session.awake:
            continue
        lines = session.pair.documents[side].lines
        start, end = ls.offset(lines, params.range.start), ls.offset(lines, params.range.end)
        if not only or types.CodeActionKind.QuickFix in only:
            actions += _remedies(ls, session, start, end) if side is Side.TARGET else []
            actions += await ls.spawn(_quick_fixes(ls, session, side, start, end, automatic))
        # Not for a bare `source`, which is what an editor asks for when it runs every source action on save.
        wanted = not only or SOURCE_RESYNC in only or ("source" in only and not automatic)
        if wanted and bulk_fixes(session.pair, two_way=session.settings.two_way):
            title = f"Resync all of {session.name(Side.TARGET)}" + " and its source" * session.settings.two_way
            command = types.Command(title, RESYNC_ALL, arguments=[ls.uri(session.pairing.paths[Side.TARGET])])
            actions.append(types.CodeAction(title, SOURCE_RESYNC, command=command))
    return actions


async def _quick_fixes(
    ls: Workbench, session: Session, side: Side, start: int, end: int, automatic: bool
) -> list[types.CodeAction]:
    pair, actions = session.pair, []
    for rank, link in enumerate(_drifted(pair, side, start, end)[:_MOST_LINKS]):
        offered = fixes(link)
        if (stale := stale_side(link)) is not None and rank < _WORKED_OUT:
            model = ls.model(session, stale, load=False)
            ask = ls.asker(model, Priority.ASKED) if model and model.name else no_model
            try:
                offered = await asyncio.wait_for(with_resync(pair, link, offered, ask), _PATIENCE_S)
            except CannotAnswer:
                if model and model.name:
                    offered = [fix for fix in offered if fix.action is not Action.RESYNC]
                elif not automatic and stale is Side.TARGET:
                    ls.model(session, stale)
            except TimeoutError:
                pass
        marks = (
            findings.drift(Pair(pair.documents, (link,)), side, session.name(side.other)) if link.texts[side] else []
        )
        diagnostics = [ls.diagnostic(session, side, finding) for finding in marks]
        titles = [_title(link, fix, session.name(fix.side) if fix.side is not side else None) for fix in offered]
        for i, (fix, title) in enumerate(zip(offered, titles, strict=True)):
            fits = rank >= _WORKED_OUT or has_room(pair, link, fix)
            if fits and title not in titles[:i] and _is_possible(ls, session, fix):
                target = ls.uri(session.pairing.paths[Side.TARGET])
                order = Order(target, link.id, digest(*link.texts), fix.action, fix.side, fix.text)
                command = types.Command(title, FIX, arguments=[vars(order)])
                kind = types.CodeActionKind.QuickFix
                actions.append(types.CodeAction(title, kind, diagnostics or None, fix.preferred, command=command))
    return actions


def _is_possible(ls: Workbench, session: Session, fix: Fix) -> bool:
    if fix.text is not None or fix.action in (Action.CONFIRM, Action.COPY):
        return True
    model = ls.model(session, fix.side, load=False)
    return model.translates if model else session.settings.models_on


def _drifted(pair: Pair, side: Side, start: int, end: int) -> list[Link]:
    """In the range. For a cursor that is in none, those on its line."""
    places = [(link, pair.place(link, side)) for link in pair.links if link.state is not State.IN_STEP]
    lines = pair.documents[side].lines
    line = lines.span(lines.number(start))
    found = [link for link, (first, last) in places if first <= end and start <= last]
    return found or [link for link, (first, last) in places if start == end and first <= line[1] and line[0] <= last]


def _title(link: Link, fix: Fix, elsewhere: str | None) -> str:
    where = f" in {elsewhere}" if elsewhere else ""
    match fix.action:
        case Action.RESYNC:
            return f"Resync{where}" + (f": {summary(link.texts[fix.side], fix.text, 90)}" if fix.text else "")
        case Action.CONFIRM:
            return (
                "Still correct"
                + ("" if all(link.texts) else ": it needs no counterpart")
                + where.replace(" in", " for")
            )
        case Action.TRANSLATE:
            return f"Translate afresh{where}"
        case Action.INSERT:
            return f"Insert the missing translation{where}"
        case Action.COPY:
            if link.segments[fix.side]:
                return f"Copy the source anew{where}"
            return (
                f"Insert a copy of the source to overwrite{where}"
                if link.has_prose
                else f"Insert what is missing{where}"
            )
        case Action.REMOVE:
            return "Remove the orphan" + (f" from {elsewhere}" if elsewhere else "")


def _remedies(ls: Workbench, session: Session, start: int, end: int) -> list[types.CodeAction]:
    actions = []
    for finding in checks.check(session.pair):
        if finding.remedy and finding.span[0] <= end and start <= finding.span[1]:
            title, edit = finding.remedy
            uri, text = ls.uri(session.pairing.paths[Side.TARGET]), session.pair.documents[Side.TARGET].text
            command = types.Command(title, REMEDY, arguments=[uri, digest(text), edit.start, edit.end, edit.text])
            diagnostics = [ls.diagnostic(session, Side.TARGET, finding)]
            actions.append(types.CodeAction(title, types.CodeActionKind.QuickFix, diagnostics, command=command))
    return actions
