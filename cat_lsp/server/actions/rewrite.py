"""Code actions that help with writing a sentence: both versions of a mixed one, and other wordings."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace

from lsprotocol import types

from cat_lsp.bitext.links import Basis, Link, Side, State, same
from cat_lsp.checks import hints
from cat_lsp.features.bilingual import foreign_spans
from cat_lsp.features.bilingual.other_wordings import other_wordings
from cat_lsp.features.bilingual.versions import Versions, both_versions
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.features.resync.smallest_edit import post_edit, resync
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.formats.prose.sentence_edits import escaped
from cat_lsp.inference.worker_client import Priority
from cat_lsp.server.actions import execute
from cat_lsp.server.actions.action_menu import Order, action_of, digest, is_wanted
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_models.catalogue.registry import language_name
from cat_models.tasks import CannotAnswer

BILINGUAL, REWORD = "refactor.rewrite.bilingual", "refactor.rewrite.wording"
KINDS = [BILINGUAL, REWORD]
COMMAND = "cat.rewrite"
_POST_EDIT = "post-edit"
_PATIENCE_S = 2.0


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    kinds = [kind for kind in (*KINDS, "quickfix") if is_wanted(params, kind)]
    actions = []
    located = ls.located(params.text_document.uri)
    for session, side in located:
        pair = session.pair
        start, end = (ls.offset(pair.documents[side].lines, at) for at in (params.range.start, params.range.end))
        link = pair.at(side, start)
        if not (session.awake and session.settings.models_on and link and link.has_prose) or link.kind in OPAQUE_KINDS:
            continue
        text, first, last = link.texts[side], *(pair.text_offset(link, side, at) for at in (start, end))
        span = (first, last) if first is not None and last is not None and first < last < first + len(text) else None
        languages = pair.documents[side].language, pair.documents[side.other].language
        order = Order(ls.uri(session.pairing.paths[Side.TARGET]), link.id, digest(*link.texts), BILINGUAL, side)
        if "quickfix" in kinds and session.verdicts.get(link.texts, 0) < hints.DOUBTFUL and hints.is_assumed(link):
            actions += _doubt_actions(session, side, replace(order, side=Side.TARGET))
        # Unasked, it would light the bulb on every sentence.
        if BILINGUAL in kinds and (
            not automatic or span or foreign_spans.hinted(text, *languages, link.texts[side.other])
        ):
            own, other = map(language_name, languages)
            title = f"Write it in {own}"
            title += f" here and in {other} in {session.name(side.other)}" * (not pair.is_one_file)
            title += f", taking the selection as {other}" if span else ""
            actions.append(action_of(title, replace(order, spans=span and list(span)), BILINGUAL, COMMAND))
        if REWORD in kinds and span and not automatic and link.texts[side.other] and len(located) == 1:
            ask = ls.lazy_asker(session, side, Priority.ASKED)
            work = ls.spawn(other_wordings(link.texts[side.other], text, span, ask))
            with suppress(CannotAnswer, TimeoutError):
                for wording, sentence in (await asyncio.wait_for(work, _PATIENCE_S)).items():
                    reworded = replace(order, action=REWORD, text=sentence)
                    actions.append(action_of(f"Reword: “{wording}”", reworded, REWORD, COMMAND))
    return actions


async def rewrite(ls: Workbench, order: Order) -> None:
    """`cat.rewrite`"""
    await ls.spawn(execute.telling_failure(ls, _rewrite(ls, order)))


async def versions(
    ls: Workbench, session: OpenPair, link: Link, side: Side, foreign: list[foreign_spans.Span]
) -> AsyncIterator[Versions]:
    """The last is the best. A counterpart keeps the translator's wording, as far as the foreign words allow."""
    text, counterpart = link.texts[side], link.texts[side.other]
    own, other = (ls.lazy_asker(session, into, Priority.ASKED) for into in (side, side.other))
    if session.pair.is_one_file:  # the source of a message is not the translator's to change
        async for found in both_versions(text, foreign, counterpart, own, other):
            yield Versions(found.own, counterpart)
            return
    async for found in both_versions(text, foreign, counterpart * (not same(*link.texts)), own, other):
        if found.other != counterpart and link.was_translated and counterpart:
            with suppress(CannotAnswer):
                theirs = session.pair.documents[side.other]
                for edited in await resync(link.baseline.texts[side], [found.own], counterpart, theirs, other):
                    if all(text[a:b].lower() in edited.lower() for a, b in foreign):
                        yield Versions(found.own, edited)
                        return
        yield found


async def _rewrite(ls: Workbench, order: Order) -> None:
    session, link = execute.ordered_link(ls, order)
    side, texts = Side(order.side), link.texts
    if order.text is not None:
        texts = side.put(order.text, texts)
    elif order.action == _POST_EDIT:
        ask, document = ls.lazy_asker(session, side, Priority.ASKED), session.pair.documents[side]
        texts = side.put(await post_edit(texts[side.other], texts[side], document, ask), texts)
        session, link = execute.ordered_link(ls, order)
    else:
        own, other = (session.pair.documents[each].language for each in (side, side.other))
        foreign = (
            [(order.spans[0], order.spans[1])] if order.spans else foreign_spans.likeliest(texts[side], own, other)
        )
        settled = link.state is State.IN_STEP and link.drafting is None
        if settled and not order.spans and not foreign_spans.stretches(texts[side], own, other):
            raise CannotAnswer(f"No words here look like {language_name(other)}. Select those that are, and ask again.")
        found = [each async for each in versions(ls, session, link, side, foreign)][-1]
        texts = side.put(found.own, (found.other, found.other))
        session, link = execute.ordered_link(ls, order)
    block = link.segments[side][0].block
    batch = Batch(session.pair, two_way=False)
    basis = Basis.MACHINE if order.text is None else None  # another wording is the user's own choice
    for each in Side:
        if texts[each] != link.texts[each]:
            text = escaped(texts[each], link.segments[each][0].block if link.segments[each] else block)
            settles = order.text is None or link.state is State.IN_STEP
            batch.add(link, Fix(Action.CORRECT if settles else Action.REWORD, each, text=text, basis=basis))
    await execute.send(ls, session, batch)


def _doubt_actions(session: OpenPair, side: Side, order: Order) -> list[types.CodeAction]:
    where = f" in {session.name(Side.TARGET)}" * (side is Side.SOURCE)
    return [
        action_of(f"Post-edit it to match its source{where}", replace(order, action=_POST_EDIT), command=COMMAND),
        action_of("Still correct", replace(order, action=Action.CONFIRM)),
    ]
