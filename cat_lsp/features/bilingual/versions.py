"""Both clean versions of a mixed-language sentence. What the writer wrote in each language stays as it is."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from cat_lsp.features.bilingual.foreign_spans import Span
from cat_lsp.features.markup.masked_text import Masked, StandIns, masked_offset
from cat_lsp.features.markup.tags import with_tags
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.inference.ask import Ask
from cat_lsp.text.words import word_hunks
from cat_models.tasks import CannotAnswer, Infill, Translate, Unmix
from cat_text.letters import WORD
from cat_text.seams import assembled, opened

_EDGE = re.compile(r"\A[\W_]+|[\W_]+\Z")


@dataclass(frozen=True)
class Versions:
    """One sentence, written wholly in each of the two languages."""

    own: str
    other: str


async def both_versions(
    text: str,
    foreign: Sequence[Span],
    counterpart: str,
    into_own: Ask,
    into_other: Ask,
    syntax: InlineSyntax = ALL_MARKUP,
) -> AsyncIterator[Versions]:
    """Yields at least one pair of clean versions, each better than the last.

    A `counterpart` that has the `foreign` words is left alone.
    """
    standins = StandIns(text, counterpart, syntax=syntax)
    masked, theirs = standins.mask(text), standins.mask(counterpart).plain
    cuts = [0, *(masked_offset(text, masked.plain, at) for span in foreign for at in span)]
    parts = tuple(masked.plain[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True))
    known, sound = theirs if foreign and _keeps(parts, theirs) else "", False
    async for own, other in _improving(parts, known, into_own, into_other):
        written = [own] if known else [own, other]
        if all(standins.counts(each) == standins.counts(masked.plain) for each in written):
            mine, sound = masked.reworded(own), True
            tags = [] if known else list(mine.tags)
            tagged = await with_tags(Masked(other), mine, tags, into_other) if tags else Masked(other)
            yield Versions(standins.unmask(mine), counterpart if known else standins.unmask(tagged))
    if not sound:
        raise CannotAnswer("The model found no version that keeps this sentence's code and markup.")


def translated_spans(text: str, version: str) -> list[Span]:
    """Finds the parts of `version` that the writer did not write in `text`."""
    spans = [(hunk.new_start, hunk.new_end) for hunk in word_hunks(text, version)]
    return [(start, end) for start, end in spans if WORD.search(version, start, end)]


async def _improving(
    parts: tuple[str, ...], known: str, into_own: Ask, into_other: Ask
) -> AsyncIterator[tuple[str, str]]:
    """The dual decoder's pair, and then its other version by that direction's own model, where there is one."""
    other = known
    try:
        own, other = await into_own(Unmix(parts, known))
    except CannotAnswer:  # a rough draft in the other language has to do as the source
        draft = known or assembled([await _rough(part, into_other) for part in parts[0::2]], parts[1::2])
        own = await _filled(draft, parts, into_own)
    if other:
        yield own, other
    if not known:
        try:
            better = await _translated(own, parts, into_other)
        except CannotAnswer:
            if not other:
                raise
        else:
            yield own, better


async def _translated(own: str, parts: tuple[str, ...], ask: Ask) -> str:
    """A plain translation reads best, if it happens to have the writer's words."""
    beams = (1,) if len(parts) > 1 else (1, 5)
    for beam in beams:
        for whole in await ask(Translate(own, beam)):
            if _keeps(parts, whole):
                return str(whole)
    if len(parts) == 1:
        raise CannotAnswer("The model found no whole translation.")
    try:
        return str((await ask(Unmix(opened(parts), own)))[0])
    except CannotAnswer:
        return await _filled(own, opened(parts), ask)


def _keeps(parts: Sequence[str], other: str) -> bool:
    words = f" {' '.join(WORD.findall(other.lower()))} "
    return all(f" {' '.join(WORD.findall(part.lower()))} " in words for part in parts[1::2])


async def _rough(part: str, ask: Ask) -> str:
    if not WORD.search(part):
        return part
    words = _EDGE.sub("", part)
    return part.replace(words, _EDGE.sub("", next(iter(await ask(Translate(words, 2))), words)))


async def _filled(source: str, parts: Sequence[str], ask: Ask) -> str:
    """Every second part gives way to a translation."""
    if len(parts) == 1:
        return parts[0]
    longest = min(4 + max(len(part.encode()) for part in parts[1::2]) // 2, 80)
    for fills in await ask(Infill(source, tuple(parts[0::2]), longest)):
        return assembled(parts[0::2], fills)
    return assembled(parts[0::2], [await _rough(part, ask) for part in parts[1::2]])
