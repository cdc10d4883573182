"""Both clean versions of a mixed-language sentence. What the writer wrote in each language stays as it is."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from cat_lsp.assist.asking import Ask
from cat_lsp.assist.masking import Masked, Standins, masked_offset
from cat_lsp.assist.mixing import Span
from cat_lsp.assist.tags import with_tags
from cat_lsp.text.words import WIDE, word_hunks
from cat_models.joining import assembled, opened
from cat_models.letters import WORD
from cat_models.tasks import CannotAnswer, Infill, Translate, Unmix

_EDGE = re.compile(r"\A[\W_]+|[\W_]+\Z")


@dataclass(frozen=True)
class Versions:
    own: str
    other: str


async def both_versions(
    text: str, foreign: Sequence[Span], language: str, counterpart: str, into_own: Ask, into_other: Ask
) -> Versions:
    """`text` is in `language`, but for the `foreign` spans. A `counterpart` that has their words is left alone."""
    standins = Standins(text, counterpart)
    masked = standins.mask(text)
    cuts = [0, *(masked_offset(text, masked.plain, at) for span in foreign for at in span)]
    parts = tuple(masked.plain[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True))
    theirs = standins.mask(counterpart).plain
    known = theirs if foreign and all(part.strip().lower() in theirs.lower() for part in parts[1::2]) else ""
    try:
        own, other = await into_own(Unmix(parts, language, known))
    except CannotAnswer:
        own, other = await _span_by_span(parts, known, into_own, into_other)
    if any(standins.counts(version) != standins.counts(masked.plain) for version in (own, other)[: 2 - bool(known)]):
        raise CannotAnswer("The model found no version that keeps this sentence's code and markup.")
    mine = masked.reworded(own)
    tagged = Masked(other) if known else await with_tags(Masked(other), mine, list(mine.tags), into_other)
    return Versions(standins.unmask(mine), counterpart if known else standins.unmask(tagged))


def translated_spans(text: str, version: str) -> list[Span]:
    """The parts of `version` that the writer did not write in `text`."""
    spans = [(hunk.new_start, hunk.new_end) for hunk in word_hunks(text, version)]
    return [(start, end) for start, end in spans if WORD.search(version, start, end)]


async def _span_by_span(parts: tuple[str, ...], known: str, into_own: Ask, into_other: Ask) -> tuple[str, str]:
    """With no dual decoder: a rough draft in the other language, and then each version's gaps in context."""
    draft = known
    if not known:
        rough = [await _rough(part, into_other) for part in parts[0::2]]
        draft = assembled(rough, parts[1::2])
    own = await _filled(draft, parts, into_own)
    if known:
        return own, known
    with suppress(CannotAnswer):  # a whole translation that happens to keep the writer's words reads best
        for whole in await into_other(Translate(own)):
            if all(part.strip().lower() in whole.lower() for part in parts[1::2]):
                return own, whole
    stop = own[len(own.rstrip(".!?。！？")) :]
    stop = stop.translate(str.maketrans(*(".!?", "。！？")[:: 1 if re.search(f"[{WIDE}]", parts[1]) else -1]))
    return own, await _filled(own, opened(parts, stop), into_other)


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
