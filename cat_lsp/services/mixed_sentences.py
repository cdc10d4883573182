"""Turns a sentence that mixes a pair's languages into a clean version in each."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from cat_lsp.bitext.links import Link, Side, State, Texts, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.features.bilingual import foreign_spans
from cat_lsp.features.bilingual.foreign_spans import Span
from cat_lsp.features.bilingual.versions import Versions, both_versions
from cat_lsp.features.resync.smallest_edit import resync
from cat_lsp.inference.ask import Ask
from cat_models.tasks import CannotAnswer
from cat_text.languages.registry import language_name

Asker = Callable[[Side], Ask]  # by the side that is to be written


async def unmixed(pair: Pair, link: Link, side: Side, selected: Span | None, asker: Asker) -> Texts:
    """Gives the best texts for a link whose `side` has foreign words.

    `selected` is the span of those words, if the user marked it. Otherwise they are searched for.
    """
    text, own, other = link.texts[side], pair.documents[side].language, pair.documents[side.other].language
    is_settled = link.state is State.IN_STEP and link.drafting is None
    if is_settled and not selected and not foreign_spans.stretches(text, own, other, syntax=link.syntax):
        raise CannotAnswer(f"No words here look like {language_name(other)}. Select those that are, and ask again.")
    foreign = [selected] if selected else foreign_spans.likeliest(text, own, other, syntax=link.syntax)
    best = [each async for each in versions(pair, link, side, foreign, asker)][-1]
    return (best.own, best.other) if side is Side.SOURCE else (best.other, best.own)


async def versions(pair: Pair, link: Link, side: Side, foreign: list[Span], asker: Asker) -> AsyncIterator[Versions]:
    """Yields better and better versions. A counterpart keeps its wording as far as the foreign words allow."""
    text, counterpart = link.texts[side], link.texts[side.other]
    own, other = asker(side), asker(side.other)
    if pair.is_one_file:  # the source of a message is not the translator's to change
        async for found in both_versions(text, foreign, counterpart, own, other, syntax=link.syntax):
            yield Versions(found.own, counterpart)
            return
    async for found in both_versions(
        text, foreign, "" if same(*link.texts) else counterpart, own, other, syntax=link.syntax
    ):
        if found.other != counterpart and link.was_translated and counterpart:
            with suppress(CannotAnswer):  # the fresh translation serves
                theirs = pair.documents[side.other]
                for edited in await resync(link.baseline.texts[side], [found.own], counterpart, theirs, other):
                    if all(text[a:b].lower() in edited.lower() for a, b in foreign):
                        yield Versions(found.own, edited)
                        return
        yield found
