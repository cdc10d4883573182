"""A proposal is the whole translation that ghost text offers for a segment with none of the translator's words."""

from collections.abc import Sequence
from contextlib import suppress

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.features.fixes import quick_fixes
from cat_lsp.features.glossary.enforce_terms import obeys
from cat_lsp.features.reuse import memory_matches
from cat_lsp.formats.messages.entries import Message
from cat_lsp.formats.prose import front_matter
from cat_lsp.formats.prose.line_wrap import continuation
from cat_lsp.inference.ask import Ask
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.memory.translations.database import MemoryMatch
from cat_models.tasks import CannotAnswer


async def proposal(
    pair: Pair, link: Link, side: Side, known: Sequence[MemoryMatch], glossary: Glossary, ask: Ask
) -> str:
    """Proposes the best match that fits, or else the model's translation. Empty where neither follows the glossary."""
    source, fix = link.texts[side.other], quick_fixes.Fix(quick_fixes.Action.TRANSLATE, side)

    for match in known:
        if match.score == 100 and obeys(glossary, source, match.target):
            return _placed(pair, link, quick_fixes.reusing(link, fix, match.target))
    if known and known[0].score < 100:
        sentences = [segment.text for segment in link.segments[side.other]]
        with suppress(CannotAnswer):
            offer = await memory_matches.repaired(known[0], sentences, pair.documents[side], ask)
            # A repair that changes nothing has missed what sets the two sources apart.
            if offer.text != offer.match.target and obeys(glossary, source, offer.text):
                return _placed(pair, link, quick_fixes.reusing(link, fix, offer.text))
    with suppress(CannotAnswer):
        translated = await quick_fixes.resolve_fix(pair, link, fix, ask)
        if obeys(glossary, source, translated.text or ""):
            return _placed(pair, link, translated)
    return ""


def copy_beside(pair: Pair, cursor: int) -> Link | None:
    """Finds the untouched copy of a source that starts or ends at this place in the target."""
    link = pair.at(Side.TARGET, cursor)
    if link and link.state is State.COPY and cursor in pair.place(link, Side.TARGET):
        return link
    return None


def with_syntax(text: str, link: Link, side: Side, typed: str, after: str) -> str:
    """Gives a translation its block's own syntax, such as `## `, `> `, `:::tip[` and `]`, or a heading's anchor.

    `typed` and `after` are what its line has on either side of the cursor. What they have already is left out.
    """
    first, last = link.segments[side.other][0], link.segments[side.other][-1]
    block = first.block
    if isinstance(block, Message) or block.kind == "cell" or block.kind.startswith("field"):
        return text
    if first.start == 0 and block.lead.startswith(typed):
        text, typed = block.lead.removeprefix(typed) + text, block.lead
    has_lead = typed.split() == block.lead.split() or (block.kind.startswith("heading") and typed.startswith("#"))
    if has_lead and last.end == len(last.block.text) and not after.strip():
        text += last.block.trail.rstrip()
    return text


def _placed(pair: Pair, link: Link, fix: quick_fixes.Fix) -> str:
    """The fix's text as it can be inserted. Empty in place of a front-matter value, if it would need quotes."""
    text, block = fix.text or "", (link.segments[fix.side] or link.segments[fix.side.other])[0].block
    if block.kind.startswith("field") and link.segments[fix.side] and front_matter.needs_quotes(text, block.lead):
        return ""
    if isinstance(block, Message):
        return text
    return text.replace("\n", pair.documents[fix.side].line_end + continuation(block))
