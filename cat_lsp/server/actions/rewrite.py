"""Code actions that help with writing a sentence: both versions of a mixed one, and other wordings."""

import asyncio
from contextlib import suppress
from functools import partial

from lsprotocol import types

from cat_lsp.bitext.links import Basis, Side, State, Texts
from cat_lsp.checks import mismatch
from cat_lsp.features.bilingual import foreign_spans
from cat_lsp.features.bilingual.other_wordings import other_wordings
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.features.resync import smallest_edit
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.formats.prose.sentence_edits import escaped
from cat_lsp.inference.worker_client import Priority
from cat_lsp.server.actions.apply import command, current_link, send
from cat_lsp.server.actions.arguments import (
    FixArguments,
    LinkReference,
    PostEditArguments,
    RewordArguments,
    RewriteArguments,
)
from cat_lsp.server.actions.menu_parts import in_target, is_automatic, is_wanted
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.services import mixed_sentences
from cat_models.tasks import CannotAnswer
from cat_text.languages.registry import language_name

BILINGUAL, REWORD = "refactor.rewrite.bilingual", "refactor.rewrite.wording"
KINDS = [BILINGUAL, REWORD]
_PATIENCE_S = 2.0


async def code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Offers ways to write the sentence at the cursor anew."""
    automatic = is_automatic(params)
    kinds = [kind for kind in (*KINDS, "quickfix") if is_wanted(params, kind)]
    actions = []
    located = ls.located(params.text_document.uri)
    for open_pair, side in located:
        pair = open_pair.pair
        start, end = (ls.offset(pair.documents[side].lines, at) for at in (params.range.start, params.range.end))
        link = pair.at(side, start)
        if (
            not (open_pair.active and open_pair.settings.models_on and link and link.has_prose)
            or link.kind in OPAQUE_KINDS
        ):
            continue
        text, first, last = link.texts[side], *(pair.text_offset(link, side, at) for at in (start, end))
        span = (first, last) if first is not None and last is not None and first < last < first + len(text) else None
        languages = pair.documents[side].language, pair.documents[side.other].language
        reference = LinkReference.to(ls, open_pair, link)
        if (
            "quickfix" in kinds
            and open_pair.notes.verdicts.get(link.texts, 0) < mismatch.DOUBTFUL
            and mismatch.is_assumed(link)
        ):
            actions += _doubt_actions(open_pair, side, reference)
        # Unasked, it would light the bulb on every sentence.
        if BILINGUAL in kinds and (
            not automatic or span or foreign_spans.hinted(text, *languages, link.texts[side.other], link.syntax)
        ):
            own, other = map(language_name, languages)
            title = f"Write it in {own}"
            if not pair.is_one_file:
                title += f" here and in {other} in {open_pair.name(side.other)}"
            if span:
                title += f", taking the selection as {other}"
            actions.append(RewriteArguments(reference, side, span).action(title, BILINGUAL))
        if REWORD in kinds and span and not automatic and link.texts[side.other] and len(located) == 1:
            ask = ls.lazy_asker(open_pair, side, Priority.ASKED)
            work = ls.spawn(other_wordings(link.texts[side.other], text, span, ask, link.syntax))
            with suppress(CannotAnswer, TimeoutError):  # the menu does without them
                for wording, sentence in (await asyncio.wait_for(work, _PATIENCE_S)).items():
                    actions.append(RewordArguments(reference, side, sentence).action(f"Reword: “{wording}”", REWORD))
    return actions


@command
async def rewrite(ls: Workbench, arguments: RewriteArguments) -> None:
    """Writes both clean versions of a mixed sentence."""
    open_pair, link = current_link(ls, arguments.link)
    asker = partial(ls.lazy_asker, open_pair, priority=Priority.ASKED)
    texts = await mixed_sentences.unmixed(open_pair.pair, link, arguments.side, arguments.foreign, asker)
    await _write(ls, arguments.link, texts, Action.CORRECT, Basis.MACHINE)


@command
async def reword(ls: Workbench, arguments: RewordArguments) -> None:
    """Writes the wording that the user chose, which settles no drift."""
    _, link = current_link(ls, arguments.link)
    action = Action.CORRECT if link.state is State.IN_STEP else Action.REWORD
    await _write(ls, arguments.link, arguments.side.put(arguments.text, link.texts), action, None)


@command
async def post_edit(ls: Workbench, arguments: PostEditArguments) -> None:
    """Has the model edit a doubtful translation until it matches its source."""
    open_pair, link = current_link(ls, arguments.link)
    ask, (source, target) = ls.lazy_asker(open_pair, Side.TARGET, Priority.ASKED), link.texts
    edited = await smallest_edit.post_edit(source, target, open_pair.pair.documents[Side.TARGET], ask)
    await _write(ls, arguments.link, (source, edited), Action.CORRECT, Basis.MACHINE)


async def _write(ls: Workbench, reference: LinkReference, texts: Texts, action: Action, basis: Basis | None) -> None:
    open_pair, link = current_link(ls, reference)
    batch = Batch(open_pair.pair, two_way=False)
    for side in Side:
        if texts[side] != link.texts[side]:
            block = (link.segments[side] or link.segments[side.other])[0].block
            batch.add(link, Fix(action, side, text=escaped(texts[side], block), basis=basis))
    await send(ls, open_pair, batch)


def _doubt_actions(open_pair: OpenPair, side: Side, link: LinkReference) -> list[types.CodeAction]:
    return [
        PostEditArguments(link).action(f"Post-edit it to match its source{in_target(open_pair, side)}"),
        FixArguments(link, Action.CONFIRM).action("Still correct"),
    ]
