"""Finds translations with no history that a model doubts: they may never have said the same as their source."""

from collections.abc import Iterator

from cat_lsp.bitext.links import Link, Side, State, Texts
from cat_lsp.checks.check import Fault, HintCheck, HintContext
from cat_lsp.checks.finding import Severity
from cat_lsp.features.markup.masked_text import StandIns
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_models.tasks import Judge

DOUBTFUL = -2.7  # the model's verdict below which a pair gets a hint
JUDGED = range(30, 300)  # characters; Edit-MT learnt on no longer text, and says little about a shorter one


def find(page: HintContext) -> Iterator[Fault]:
    if page.side is not Side.TARGET:
        return
    doubted = {texts for texts, verdict in page.verdicts.items() if verdict < DOUBTFUL}
    if not doubted:
        return
    for link in page.pair.where(is_assumed):
        if link.texts in doubted:
            related = page.pair.place(link, Side.SOURCE)
            yield Fault("This may not say the same as its source.", link=link, related=related)


def is_assumed(link: Link) -> bool:
    """Tells whether a link is in step only because nothing says otherwise."""
    sized = all(len(text) in JUDGED for text in link.texts)
    return sized and link.state is State.IN_STEP and not link.baseline.is_witnessed and link.has_prose


def judgement(texts: Texts, syntax: InlineSyntax = ALL_MARKUP) -> Judge:
    """Makes the task that asks a model for its verdict on two texts."""
    standins = StandIns(*texts, syntax=syntax)
    return Judge(*(standins.mask(text).plain for text in texts))


CHECK = HintCheck("mismatch", "A translation may not say the same as its source", Severity.HINT, find)
