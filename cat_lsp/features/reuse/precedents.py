"""Sentences of a page that differ from a new one only in code or addresses, and so show its translation."""

from collections import Counter
from dataclasses import replace

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.features.resync.literal_changes import same_words
from cat_lsp.features.translate import line_by_line
from cat_lsp.formats.inline.destinations import destinations, destinations_in_markup
from cat_lsp.formats.inline.line_breaks import lines
from cat_lsp.formats.inline.protected import blanked, markup
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.inference.ask import no_model
from cat_lsp.text.addresses import Address
from cat_models.tasks import CannotAnswer


async def by_precedent(pair: Pair, link: Link, side: Side) -> str | None:
    """Translates a new sentence in the words of the nearest such one. A message depends on its key, so it has none."""
    if link.kind == "message" or link.segments[side] or not (other := _precedent(pair, link, side)):
        return None
    sources, targets = link.segments[side.other], other.segments[side]
    try:
        text = (await line_by_line.resynced(other.texts[side.other], sources, targets, pair.documents[side], no_model))[
            0
        ]
    except CannotAnswer:  # its code stands elsewhere, so the model translates it
        return None
    breaks = sum(line.end.count("\n") for line in lines(sources))
    is_whole = text.count("\n") == breaks and _literals(text, link.syntax) == _literals(
        link.texts[side.other], link.syntax
    )
    return text if is_whole else None


def _literals(text: str, syntax: InlineSyntax) -> Counter[object]:
    """Its code, its tags and its addresses, whatever their language folders."""
    spans = destinations(text, syntax)
    addresses = (replace(Address.of(text[start:end]), language="", folder="") for start, end in spans)
    return Counter([*addresses, *(span for span in markup(text, syntax) if not destinations_in_markup(span))])


def _precedent(pair: Pair, link: Link, side: Side) -> Link | None:
    text = link.texts[side.other]
    words = blanked(text, syntax=link.syntax)
    alike = (x for x in pair.links if x.texts[side.other][:4] == text[:4] and x.kind == link.kind)
    translated = (x for x in alike if x.state is State.IN_STEP and x.was_translated and not x.needs_review)
    found = [x for x in translated if same_words(blanked(x.texts[side.other], syntax=link.syntax), words)]
    at = pair.index.get(link, 0)
    return min(found, key=lambda x: abs(pair.index[x] - at), default=None)
