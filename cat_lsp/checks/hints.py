"""Hints about single sentences: one that mixes languages, and a pair that may never have said the same."""

from collections.abc import Mapping

from cat_lsp.bitext.links import Link, Side, State, Texts, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.drift import Finding, Severity
from cat_lsp.features.bilingual import foreign_spans
from cat_lsp.features.markup.masked_text import StandIns
from cat_lsp.text.words import shortened
from cat_models.tasks import Judge

MISMATCH = "mismatch"
DOUBTFUL = -2.7  # the model's verdict below which a pair gets a hint
JUDGED = range(30, 300)  # characters; Edit-MT learnt on no longer text, and says little about a shorter one


def mixed(pair: Pair, side: Side) -> list[Finding]:
    own, other = pair.documents[side].language, pair.documents[side.other].language
    found = []
    for link in pair.where(_foreign, side, own, other):
        words = ", ".join(f"“{shortened(link.texts[side][a:b], 40)}”" for a, b in _foreign(link, side, own, other))
        message = f"In {other}: {words}. Hover for the sentence in both languages."
        found.append(Finding("mixed-language", Severity.HINT, message, pair.place(link, side), link=link))
    return found


def _foreign(link: Link, side: Side, own: str, other: str) -> list[foreign_spans.Span]:
    text = link.texts[side]
    suspect = (
        foreign_spans.stretches(text, own, other) and link.has_prose and not link.over_copy and not same(*link.texts)
    )
    return foreign_spans.hinted(text, own, other, link.texts[side.other]) if suspect else []


def is_assumed(link: Link) -> bool:
    """Whether it is in step only because nothing says otherwise."""
    sized = all(len(text) in JUDGED for text in link.texts)
    return sized and link.state is State.IN_STEP and not link.baseline.is_witnessed and link.has_prose


def judgement(texts: Texts) -> Judge:
    standins = StandIns(*texts)
    return Judge(*(standins.mask(text).plain for text in texts))


def mismatches(pair: Pair, verdicts: Mapping[Texts, float]) -> list[Finding]:
    """In the target."""
    message = "This may not say the same as its source."
    doubted = {texts for texts, verdict in verdicts.items() if verdict < DOUBTFUL}
    return [
        Finding(
            MISMATCH, Severity.HINT, message, pair.place(link, Side.TARGET), pair.place(link, Side.SOURCE), link=link
        )
        for link in (pair.where(is_assumed) if doubted else ())
        if link.texts in doubted
    ]
