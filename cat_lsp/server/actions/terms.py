"""The code action that adds a term to the project's glossary."""

from dataclasses import replace

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.glossary import new_terms
from cat_lsp.inference.ask import no_model
from cat_lsp.inference.worker_client import Priority
from cat_lsp.memory.terms.glossary import Rule, Term
from cat_lsp.project import project_terms
from cat_lsp.server.actions import execute
from cat_lsp.server.actions.action_menu import Order, action_of, is_wanted, order_for
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.saved_text import BrokenFile
from cat_text.letters import WORD

ADD = "cat.addTerm"
KIND = "refactor.term"
_OTHER_WORDS = "Other words…"


def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """For a selection, or for the word under the cursor where refactorings are asked for."""
    actions, located = [], ls.located(params.text_document.uri)
    for session, cursor_side in located if is_wanted(params, KIND) else ():
        for side in Side if session.pair.is_one_file else [cursor_side]:
            if not session.awake or not (selected := _selected(ls, params, session, side)):
                continue
            link, start, end = selected
            chosen = link.texts[side][start:end]
            order = replace(order_for(ls, session, link, KIND), side=side, spans=[start, end])
            where = f" for {session.pairing.locales[Side.TARGET]}" if len(located) > 1 else ""
            if session.open_term and session.open_term[0] is side.other:
                waiting = session.open_term[1]
                title = f"Use “{chosen}” as the term for “{waiting}”"
                actions.append(action_of(title, replace(order, text=waiting), KIND, ADD))
            if all(link.texts) and new_terms.is_term(chosen):
                actions.append(action_of(f"Add “{chosen}” to the glossary{where}…", order, KIND, ADD))
    return actions


def _selected(
    ls: Workbench, params: types.CodeActionParams, session: OpenPair, side: Side
) -> tuple[Link, int, int] | None:
    """The link, and the span of its text that the range's words cover."""
    pair = session.pair
    start, end = (ls.offset(pair.documents[side].lines, at) for at in (params.range.start, params.range.end))
    if not (link := pair.at(side, start)) or not link.has_prose:
        return None
    first, last = (pair.text_offset(link, side, at) for at in (start, end))
    if first is None or last is None or (first == last and not params.context.only):
        return None
    reach = first == last
    words = [m for m in WORD.finditer(link.texts[side]) if m.start() < last + reach and first < m.end()]
    return (link, words[0].start(), words[-1].end()) if words else None


async def add(ls: Workbench, order: Order) -> None:
    """`cat.addTerm`: pairs the chosen words with the order's `text`, or else asks which words go with them."""
    await ls.spawn(execute.telling_failure(ls, _add(ls, order)))


async def _asked(ls: Workbench, session: OpenPair, link: Link, side: Side, span: tuple[int, int]) -> str:
    """The words that the user picks for those at `span`. Empty if there are none, or they are yet to be selected."""
    chosen, model = link.texts[side][slice(*span)], ls.model(session, side.other, load=False)
    ask = ls.asker(model, Priority.ASKED) if model and model.name else no_model
    choices = await new_terms.counterparts(link.texts[side], span, link.texts[side.other], ask)
    question = f"cat-lsp: What is “{chosen}” in {session.pairing.locales[side.other]}?"
    buttons = [types.MessageActionItem(title) for title in (*choices, _OTHER_WORDS)]
    params = types.ShowMessageRequestParams(types.MessageType.Info, question, buttons)
    answer = await ls.window_show_message_request_async(params)
    if answer and answer.title == _OTHER_WORDS:
        session.open_term = side, chosen
        ls.tell(
            f"Select the words for “{chosen}” in {session.name(side.other)}, after typing them if they are not there. "
            "Then take the code action “Use … as the term”.",
            once=False,
        )
    return answer.title if answer and answer.title in choices else ""


async def _add(ls: Workbench, order: Order) -> None:
    session, link = execute.ordered_link(ls, order)
    side, (start, end) = Side(order.side), order.spans or (0, 0)
    session.open_term = None
    chosen = link.texts[side][start:end]
    given = await _asked(ls, session, link, side, (start, end)) if order.text is None else " ".join(order.text.split())
    if not chosen or not given:
        return
    source, target = side.put(chosen, (given, given))
    term, holdings = Term(source, target, Rule.KEEP if source == target else Rule.USE), ls.library.holdings(session)
    try:
        path = project_terms.add(holdings, term, session.pairing.direction(), session.pairing.rivals)
    except (BrokenFile, OSError) as error:
        return ls.tell(f"The term was not added. {error}", warning=True, once=False)
    ls.tell(f"Added “{source}” → “{target}” to {holdings.name(path)}.", once=False)
    for each in ls.project.sessions.values():
        ls.refresh(each)
