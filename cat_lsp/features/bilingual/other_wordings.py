"""Other wordings of a word or a phrase, which fit the rest of its sentence."""

from cat_lsp.features.bilingual.foreign_spans import Span
from cat_lsp.features.markup.masked_text import StandIns, masked_offset
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.protected import protected_spans
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.inference.ask import Ask
from cat_models.tasks import Infill
from cat_text.letters import WORD
from cat_text.seams import assembled

_OFFERED = 4
_LONGEST = 8  # words


async def other_wordings(
    source: str, text: str, span: Span, ask: Ask, syntax: InlineSyntax = ALL_MARKUP
) -> dict[str, str]:
    """Asks the model for other wordings of a span, and gives each with the sentence that it makes."""
    chosen = text[slice(*span)]
    if not 0 < len(WORD.findall(chosen)) <= _LONGEST or any(
        s.start < span[1] and span[0] < s.end for s in protected_spans(text, syntax)
    ):
        return {}
    standins = StandIns(source, text, syntax=syntax)
    original, masked = standins.mask(source), standins.mask(text)
    start, end = (masked_offset(text, masked.plain, at) for at in span)
    parts = masked.plain[:start], masked.plain[end:]
    found: dict[str, str] = {}
    for (fill,) in await ask(Infill(original.plain, parts, 4 + len(chosen.encode()) // 2)):
        if WORD.findall(fill.lower()) != WORD.findall(chosen.lower()) and not standins.pattern.search(fill):
            found[fill] = standins.unmask(masked.reworded(assembled(parts, [fill])))
    return dict(list(found.items())[:_OFFERED])
