"""The code action that adds a term to the project's glossary."""

from dataclasses import replace

from lsprotocol import types

from cat_lsp.assist import new_terms
from cat_lsp.assist.asking import no_model
from cat_lsp.bitext.links import Side
from cat_lsp.memory import project_terms
from cat_lsp.memory.terms import Rule, Term
from cat_lsp.server import commands
from cat_lsp.server.actions import Order, action_of, is_wanted, order_for
from cat_lsp.server.models import Priority
from cat_lsp.server.workbench import Workbench
from cat_lsp.text.saved import BrokenFile
from cat_models.letters import WORD

ADD = "cat.addTerm"
KIND = "refactor.term"


def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """For a selection, or for the word under the cursor where refactorings are asked for."""
    actions, located = [], ls.located(params.text_document.uri)
    for session, cursor_side in located if is_wanted(params, KIND) else ():
        pair = session.pair
        start, end = (ls.offset(pair.documents[cursor_side].lines, at) for at in (params.range.start, params.range.end))
        for side in Side if pair.is_one_file else [cursor_side]:
            if not session.awake or not (link := pair.at(side, start)) or not all(link.texts) or not link.has_prose:
                continue
            first, last = (pair.text_offset(link, side, at) for at in (start, end))
            if first is None or last is None or (first == last and not params.context.only):
                continue
            reach = first == last
            words = [m for m in WORD.finditer(link.texts[side]) if m.start() < last + reach and first < m.end()]
            if words and new_terms.is_term(chosen := link.texts[side][words[0].start() : words[-1].end()]):
                order = replace(
                    order_for(ls, session, link, KIND), side=side, spans=[words[0].start(), words[-1].end()]
                )
                title = f"Add “{chosen}” to the glossary"
                if len(located) > 1:
                    title += f" for {session.pairing.locales[1]}"
                actions.append(action_of(f"{title}…", order, KIND, ADD))
    return actions


async def add(ls: Workbench, order: Order) -> None:
    """`cat.addTerm`: asks which words of the counterpart go with the chosen ones."""
    await ls.spawn(commands.telling_failure(ls, _add(ls, order)))


async def _add(ls: Workbench, order: Order) -> None:
    session, link = commands.ordered_link(ls, order)
    side, (start, end) = Side(order.side), order.spans or (0, 0)
    chosen, model = link.texts[side][start:end], ls.model(session, side.other, load=False)
    ask = ls.asker(model, Priority.ASKED) if model and model.name else no_model
    choices = await new_terms.counterparts(link.texts[side], (start, end), link.texts[side.other], ask)
    question = f"cat-lsp: What is “{chosen}” in {session.pairing.locales[side.other]}?"
    params = types.ShowMessageRequestParams(types.MessageType.Info, question, [*map(types.MessageActionItem, choices)])
    if not (answer := await ls.window_show_message_request_async(params)) or answer.title not in choices:
        return
    source, target = side.put(chosen, (answer.title, answer.title))
    term, holdings = Term(source, target, Rule.KEEP if source == target else Rule.USE), ls.library.holdings(session)
    try:
        path = project_terms.add(holdings, term, session.pairing.direction(), session.pairing.rivals)
    except (BrokenFile, OSError) as error:
        return ls.tell(f"The term was not added. {error}", warning=True, once=False)
    ls.tell(f"Added “{source}” → “{target}” to {holdings.name(path)}.", once=False)
    for each in ls.project.sessions.values():
        ls.refresh(each)
