"""The code action that adds a term to the project's glossary."""

from dataclasses import replace

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.glossary import new_terms
from cat_lsp.inference.ask import no_model
from cat_lsp.inference.worker_client import Priority
from cat_lsp.memory.terms.glossary import Rule, Term
from cat_lsp.project import project_terms
from cat_lsp.server.actions.apply import command, current_link
from cat_lsp.server.actions.arguments import (
    AddTermArguments,
    LinkReference,
)
from cat_lsp.server.actions.menu_parts import is_wanted
from cat_lsp.server.state.feature_notes import OpenTerm
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.saved_text import BrokenFile
from cat_text.letters import WORD

KIND = "refactor.term"
_OTHER_WORDS = "Other words…"


def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Offers to add a term for a selection, or for the word under the cursor where refactorings are asked for."""
    actions, located = [], ls.located(params.text_document.uri)
    for open_pair, cursor_side in located if is_wanted(params, KIND) else ():
        for side in Side if open_pair.pair.is_one_file else [cursor_side]:
            if not open_pair.active or not (selected := _selected(ls, params, open_pair, side)):
                continue
            link, start, end = selected
            chosen = link.texts[side][start:end]
            arguments = AddTermArguments(LinkReference.to(ls, open_pair, link), side, (start, end))
            where = f" for {open_pair.pairing.locales[Side.TARGET]}" if len(located) > 1 else ""
            if open_pair.notes.open_term and open_pair.notes.open_term.side is side.other:
                waiting = open_pair.notes.open_term.words
                title = f"Use “{chosen}” as the term for “{waiting}”"
                actions.append(replace(arguments, text=waiting).action(title, KIND))
            if all(link.texts) and new_terms.is_term(chosen, link.syntax):
                actions.append(arguments.action(f"Add “{chosen}” to the glossary{where}…", KIND))
    return actions


def _selected(
    ls: Workbench, params: types.CodeActionParams, open_pair: OpenPair, side: Side
) -> tuple[Link, int, int] | None:
    """Finds the link in the range, and the span of its text that the range's words cover."""
    pair = open_pair.pair
    start, end = (ls.offset(pair.documents[side].lines, at) for at in (params.range.start, params.range.end))
    if not (link := pair.at(side, start)) or not link.has_prose:
        return None
    first, last = (pair.text_offset(link, side, at) for at in (start, end))
    if first is None or last is None or (first == last and not params.context.only):
        return None
    reach = first == last
    words = [m for m in WORD.finditer(link.texts[side]) if m.start() < last + reach and first < m.end()]
    return (link, words[0].start(), words[-1].end()) if words else None


async def _asked(ls: Workbench, open_pair: OpenPair, link: Link, side: Side, span: tuple[int, int]) -> str:
    """Asks which words go with those at `span`. It gives none if they are yet to be selected."""
    chosen, model = link.texts[side][slice(*span)], ls.model(open_pair, side.other, load=False)
    ask = ls.models.asker(model, Priority.ASKED) if model and model.name else no_model
    choices = await new_terms.counterparts(link.texts[side], span, link.texts[side.other], ask, link.syntax)
    question = f"What is “{chosen}” in {open_pair.pairing.locales[side.other]}?"
    answer = await ls.choice(question, [*choices, _OTHER_WORDS])
    if answer == _OTHER_WORDS:
        open_pair.notes.open_term = OpenTerm(side, chosen)
        ls.tell(
            f"Select the words for “{chosen}” in {open_pair.name(side.other)}, "
            "after typing them if they are not there. Then take the code action “Use … as the term”.",
            once=False,
        )
    return answer if answer and answer in choices else ""


@command
async def add(ls: Workbench, arguments: AddTermArguments) -> None:
    """Adds the chosen words to the glossary with the given counterpart, or else with one that the user picks."""
    open_pair, link = current_link(ls, arguments.link)
    open_pair.notes.open_term = None
    side = arguments.side
    chosen = link.texts[side][slice(*arguments.span)]
    if arguments.text is None:
        given = await _asked(ls, open_pair, link, side, arguments.span)
    else:
        given = " ".join(arguments.text.split())
    if not chosen or not given:
        return
    source, target = side.put(chosen, (given, given))
    term, resources = Term(source, target, Rule.KEEP if source == target else Rule.USE), ls.memory.resources(open_pair)
    try:
        path = project_terms.add(resources, term, open_pair.pairing.direction(), open_pair.pairing.rivals)
    except (BrokenFile, OSError) as error:
        return ls.tell(f"The term was not added. {error}", warning=True, once=False)
    ls.tell(f"Added “{source}” → “{target}” to {resources.name(path)}.", once=False)
    for each in ls.state.pairs.values():
        ls.refresh(each)
