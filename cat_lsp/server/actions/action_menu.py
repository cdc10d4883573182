"""The code action menu. An action is a command that names a link and its texts, so it is checked when it runs."""

import asyncio
import hashlib
import json
from dataclasses import dataclass, replace

from lsprotocol import types

from cat_lsp.bitext.align.confidence import is_uncertain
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
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.words import summary
from cat_models.tasks import CannotAnswer

FIX, REMEDY, RESYNC_ALL = "cat.fix", "cat.remedy", "cat.resync"
SOURCE_RESYNC = "source.resync"  # not `source.fixAll`, which editors run unseen on save
FILL_GAP = "fill"  # the action of an order that copies a whole run of missing links
RELINK = "refactor.link"
KINDS = [types.CodeActionKind.QuickFix, SOURCE_RESYNC, RELINK]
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
    spans: list[int] | None = None  # of a link by hand: its start and end in the source, then in the target
    basis: str | None = None  # of the baseline that its text leads to


def digest(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:20]


def order_for(ls: Workbench, session: OpenPair, link: Link, action: str) -> Order:
    return Order(ls.uri(session.pairing.paths[Side.TARGET]), link.id, digest(*link.texts), action, Side.TARGET)


def action_of(title: str, order: Order, kind: str = "quickfix", command: str = FIX) -> types.CodeAction:
    return types.CodeAction(title, kind, command=types.Command(title, command, arguments=[vars(order)]))


def is_wanted(params: types.CodeActionParams, kind: str) -> bool:
    return not params.context.only or any(f"{kind}.".startswith(f"{only}.") for only in params.context.only)


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """For each drifted sentence in the range, from either side: the resync, "still correct", and the rest."""
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    only = params.context.only
    actions = []
    for session, side in ls.located(params.text_document.uri):
        if not automatic:
            ls.wake(session)
        if not session.awake and not drift.count_drift(session.pair):
            continue
        await ls.caught_up(session)
        lines = session.pair.documents[side].lines
        start, end = ls.offset(lines, params.range.start), ls.offset(lines, params.range.end)
        if not only or types.CodeActionKind.QuickFix in only:
            actions += await ls.spawn(_quick_fixes(ls, session, side, start, end, automatic))
            actions += _joinings(ls, session, side, start, end)
        # Not for a bare `source`, which is what an editor asks for when it runs every source action on save.
        wanted = not only or SOURCE_RESYNC in only or ("source" in only and not automatic)
        if wanted and bulk_fixes(session.pair, two_way=session.settings.two_way):
            title = f"Resync all of {session.name(Side.TARGET)}" + " and its source" * session.settings.two_way
            command = types.Command(title, RESYNC_ALL, arguments=[ls.uri(session.pairing.paths[Side.TARGET])])
            actions.append(types.CodeAction(title, SOURCE_RESYNC, command=command))
        if not automatic and (link := session.pair.at(side, start)) and link.kind != "message":
            doubtful = link.state in (State.EXTRA, State.MISSING) or is_uncertain(session.pair, link)
            if {RELINK, "refactor"}.intersection(only) if only else doubtful and start == end:
                actions += _relinkings(ls, session, link, relinkings(session.pair, link, side, start), RELINK)
    return actions


def _joinings(ls: Workbench, session: OpenPair, side: Side, start: int, end: int) -> list[types.CodeAction]:
    """For the sentence at the cursor, or else for the first mark in the range."""
    pair = session.pair
    for link in filter(None, [pair.at(side, start), *marked_in(pair, side, start, end)[:1]]):
        if options := joinings(pair, link):
            return _relinkings(ls, session, link, options, types.CodeActionKind.QuickFix)
    return []


def _relinkings(
    ls: Workbench, session: OpenPair, link: Link, options: list[Relinking], kind: str
) -> list[types.CodeAction]:
    target, texts = ls.uri(session.pairing.paths[Side.TARGET]), digest(*(d.text for d in session.pair.documents))
    actions = []
    for option in options:
        order = Order(target, link.id, texts, "link", Side.TARGET, spans=[at for span in option.spans for at in span])
        command = types.Command(option.title, FIX, arguments=[vars(order)])
        actions.append(types.CodeAction(option.title, kind, command=command))
    return actions


async def _quick_fixes(
    ls: Workbench, session: OpenPair, side: Side, start: int, end: int, automatic: bool
) -> list[types.CodeAction]:
    pair, actions = session.pair, []
    in_gaps: set[Link] = set()
    for rank, link in enumerate(marked_in(pair, side, start, end)[:_MOST_LINKS]):
        menu = offered(pair, link)
        if (stale := stale_side(link)) is not None and rank < _WORKED_OUT:
            model = ls.model(session, stale, load=False)
            ask = ls.lazy_asker(session, stale, Priority.ASKED) if model and model.name else no_model
            try:
                menu = await asyncio.wait_for(with_resync(pair, link, menu, ask), _PATIENCE_S)
            except CannotAnswer:
                if model and model.name:
                    menu = [fix for fix in menu if fix.action is not Action.RESYNC]
                elif not automatic and stale is Side.TARGET:
                    ls.model(session, stale)
            except TimeoutError:
                pass
        shown = pair if link.moved else Pair(pair.documents, (link,))
        marks = [x for x in drift.drift(shown, side, session.name(side.other)) if x.link is link and link.texts[side]]
        diagnostics = [ls.diagnostic(session, side, finding) for finding in marks]
        gap = [] if link in in_gaps else gap_from(pair, link)
        if len(gap) > 1:
            in_gaps.update(gap)
        titles = [
            _title(link, fix, session.name(fix.side) if fix.side is not side else None, is_alone=link not in in_gaps)
            for fix in menu
        ]
        for i, (fix, title) in enumerate(zip(menu, titles, strict=True)):
            fits = rank >= _WORKED_OUT or can_apply(pair, link, fix)
            if fits and title not in titles[:i] and _is_possible(ls, session, link, fix):
                order = replace(order_for(ls, session, link, fix.action), side=fix.side, text=fix.text)
                # Whoever picks an edit that its title spells out has read it.
                is_read = fix.basis is Basis.MACHINE and not title.endswith("…")
                order = replace(order, basis=Basis.CONFIRMED if is_read else fix.basis)
                command = types.Command(title, FIX, arguments=[vars(order)])
                kind = types.CodeActionKind.QuickFix
                actions.append(types.CodeAction(title, kind, diagnostics or None, fix.preferred, command=command))
        if len(gap) > 1:
            where = "" if side is Side.TARGET else f" in {session.name(Side.TARGET)}"
            title = f"Insert what is missing{where}: a copy of all {len(gap)} segments"
            actions.append(action_of(title, order_for(ls, session, link, FILL_GAP)))
    return actions


def _is_possible(ls: Workbench, session: OpenPair, link: Link, fix: Fix) -> bool:
    if fix.text is not None or fix.action in (Action.CONFIRM, Action.COPY):
        return True
    if fix.action is Action.INSERT and heirloom_for(session.pair, link):
        return True
    model = ls.model(session, fix.side, load=False)
    return model.translates if model else session.settings.models_on


def marked_in(pair: Pair, side: Side, start: int, end: int) -> list[Link]:
    """In the range. For a cursor that is in none, those on its line."""
    marked = pair.lookup.sorted([*pair.where(drift.is_marked), *(run[0] for run in pair.moves)])
    if pair.is_one_file and start == end:  # anywhere in its entry
        return [link for link in [pair.at(side, start)] if link and link in marked]
    places = [(x, pair.place(x, side)) for x in marked]
    lines = pair.documents[side].lines
    line = lines.span(lines.number(start))
    found = [link for link, (first, last) in places if first <= end and start <= last]
    found = found or [link for link, (first, last) in places if start == end and first <= line[1] and line[0] <= last]
    # A run that was never translated has one place and one mark. Its first sentence stands for it.
    gaps = {link: pair.place(link, side) for link in found if link.state is State.MISSING and not link.segments[side]}
    firsts = {place: link for link, place in reversed(gaps.items())}
    return [link for link in found if link not in gaps or firsts[gaps[link]] is link]


def _title(link: Link, fix: Fix, elsewhere: str | None, *, is_alone: bool) -> str:
    """`is_alone` is false for one of a run of missing links."""
    where = f" in {elsewhere}" if elsewhere else ""
    match fix.action:
        case Action.RESYNC:
            return f"Resync{where}" + (f": {summary(link.texts[fix.side], fix.text, 90)}" if fix.text else "")
        case Action.CONFIRM if link.needs_review:
            return f"Confirm{where.replace(' in', ' for', 1)}"
        case Action.CONFIRM:
            why = ": left out on purpose" if not link.texts[1] else "" if link.texts[0] else ": translator's addition"
            return f"Still correct{why}{where.replace(' in', ' for', 1)}"
        case Action.MERGE:
            return f"Make the same change{where}: {summary(link.texts[fix.side], fix.text or '', 90)}"
        case Action.SHIFT:
            return f"Rearrange this array as its source{where}"
        case Action.RESHAPE if link.kind == "message":
            return f"Move the cues to their source's times{where}"
        case Action.RESHAPE if link.kind in ("code", "title"):
            return f"Change its {'indentation' if link.kind == 'code' else 'kind'} likewise{where}"
        case Action.RESHAPE:
            return f"Change its {'level or anchor' if link.kind.startswith('heading') else 'quoting'} likewise{where}"
        case Action.MOVE:
            return f"Move it to its new place{where}"
        case Action.TRANSLATE | Action.CORRECT | Action.REWORD:
            return f"Translate afresh{where}"
        case Action.INSERT:
            return f"Insert the missing translation{where}"
        case Action.COPY:
            if link.texts[fix.side]:
                return f"Copy the source anew{where}"
            if link.has_prose:
                return f"Insert a copy of the source to overwrite{where}"
            return f"Insert what is missing{where}" if is_alone else f"Insert only this block{where}"
        case Action.REMOVE:
            return "Remove the orphan" + (f" from {elsewhere}" if elsewhere else "")
