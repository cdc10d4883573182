"""Finds sentences that have words of the pair's other language."""

from collections.abc import Iterator

from cat_lsp.bitext.links import Link, Side, same
from cat_lsp.checks.check import Fault, HintCheck, HintContext
from cat_lsp.checks.finding import Severity
from cat_lsp.features.bilingual import foreign_spans
from cat_lsp.text.words import shortened


def find(page: HintContext) -> Iterator[Fault]:
    if not page.models_on:
        return
    pair, side = page.pair, page.side
    own, other = pair.documents[side].language, pair.documents[side.other].language
    for link in pair.where(_foreign, side, own, other):
        words = ", ".join(f"“{shortened(link.texts[side][a:b], 40)}”" for a, b in _foreign(link, side, own, other))
        message = f"In {other}: {words}. Hover for the sentence in both languages."
        yield Fault(message, link=link)


def _foreign(link: Link, side: Side, own: str, other: str) -> list[foreign_spans.Span]:
    text = link.texts[side]
    found = foreign_spans.stretches(text, own, other, syntax=link.syntax)
    suspect = found and link.has_prose and not link.over_copy and not same(*link.texts)
    return foreign_spans.hinted(text, own, other, link.texts[side.other], link.syntax) if suspect else []


CHECK = HintCheck("mixed-language", "A sentence mixes both languages", Severity.HINT, find)
