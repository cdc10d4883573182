"""Puts the source's tags (links, emphasis, XML) around the right words of a translation."""

import re
from dataclasses import replace

from cat_lsp.features.markup.masked_text import Masked, Tag
from cat_lsp.features.markup.tag_edges import fitted
from cat_lsp.features.resync.literal_changes import patched
from cat_lsp.formats.inline.destinations import destinations_in_markup
from cat_lsp.inference.ask import Ask
from cat_lsp.text.addresses import Address
from cat_lsp.text.words import similarity
from cat_models.tasks import CannotAnswer, Locate
from cat_text.letters import WORD


async def with_tags(target: Masked, source: Masked, tags: list[Tag], ask: Ask) -> Masked:
    """Adds `tags`, which stand in `source`. The model is asked only about words that do not stand in both."""
    spans: dict[Tag, tuple[int, int]] = {}
    for tag in tags:
        if span := _verbatim(source.plain, tag, target.plain):
            spans[tag] = span
    if unknown := [tag for tag in tags if tag not in spans]:
        found = await ask(Locate(source.plain, target.plain, tuple((tag.start, tag.end) for tag in unknown)))
        for tag, (start, end) in zip(unknown, found, strict=True):
            spans[tag] = fitted(target.plain, start, end, source.plain[tag.start : tag.end])
    placed = list(target.tags)
    for tag in tags:
        start, end = spans[tag]
        for other in placed:  # tags may nest, but not cross
            if other.start < start < other.end < end:
                start = end - len(target.plain[other.end : end].lstrip())
            elif start < other.start < end < other.end:
                end = start + len(target.plain[start : other.start].rstrip())
        placed.append(replace(tag, start=start, end=max(start, end)))
    return Masked(target.plain, _nested(placed))


async def retagged(target: Masked, old_target: Masked, old: Masked, new: Masked, ask: Ask) -> Masked:
    """Repeats on `target` what the source's change did to its tags."""
    successors = _successors(old, new)
    originals = _originals(old_target, old)
    kept, placed = [], set()
    for tag in target.tags:
        original = originals.get(tag.order)
        if original is None:
            kept.append(tag)  # the translator's own
        elif successor := successors.get(original):
            opening, closing = patched(original.open, successor.open, tag.open), successor.close
            kept.append(replace(tag, open=opening, close=patched(original.close, closing, tag.close)))
            placed.add(successor)
    left_out = {successors.get(tag) for tag in _paired(old) if tag not in originals.values()}
    added = [tag for tag in _paired(new) if tag not in placed and tag not in left_out]
    for own in (tag for tag in _paired(target) if tag.order not in originals):
        if there := next((tag for tag in added if _says_the_same(own, tag)), None):
            added.remove(there)
    result = Masked(target.plain, tuple(kept))
    if added:
        result = await with_tags(result, new, added, ask)
    links = [tag for tag in result.tags if _is_link(tag)]
    if added and any(a is not b and a.start < b.end and b.start < a.end for a in links for b in links):
        raise CannotAnswer("The translation has a link of its own where the source has a new one.")
    return result


def _is_link(tag: Tag) -> bool:
    return tag.open == "[" or tag.open.startswith("<a ")


def _pages(tag: Tag) -> list[tuple[str, str]]:
    halves = tag.open, tag.close
    return [Address.of(half[start:end]).page for half in halves for start, end in destinations_in_markup(half)]


def _says_the_same(own: Tag, new: Tag) -> bool:
    """Whether a tag of the translator's is one that the source has only now."""
    if _pages(own) or _pages(new):
        return _pages(own) == _pages(new)
    return (own.open + own.close).replace("_", "*") == (new.open + new.close).replace("_", "*")


def _paired(masked: Masked) -> list[Tag]:
    return [tag for tag in masked.tags if tag.close]


def _successors(old: Masked, new: Masked) -> dict[Tag, Tag]:
    moved = {tag.order: tag for tag in old.reworded(new.plain).tags}

    def likeness(a: Tag, b: Tag) -> float:
        words = similarity(old.plain[a.start : a.end], new.plain[b.start : b.end])
        now = moved.get(a.order)
        overlaps = now is not None and now.start < b.end and b.start < now.end
        return words + 0.6 * overlaps + 0.3 * ((a.open, a.close) == (b.open, b.close))

    found: dict[Tag, Tag] = {}
    for a, b in sorted(((a, b) for a in _paired(old) for b in _paired(new)), key=lambda both: -likeness(*both)):
        if a not in found and b not in found.values() and likeness(a, b) >= 0.6:
            found[a] = b
    return found


def _originals(target: Masked, source: Masked) -> dict[tuple[int, int], Tag]:
    """The source's tag for each of the target's: with the same words, else markup, else page, else kind."""

    def key(tag: Tag, masked: Masked) -> tuple[object, ...]:
        return tag.open.split(" ")[0], _pages(tag), tag.close, masked.plain[tag.start : tag.end]

    found: dict[tuple[int, int], Tag] = {}
    ours, theirs = ([(tag, key(tag, masked)) for tag in _paired(masked)] for masked in (target, source))
    for strictness in (4, 3, 2, 1):
        for tag, own_key in ours:
            for other, other_key in theirs:
                are_free = tag.order not in found and other not in found.values()
                if are_free and own_key[:strictness] == other_key[:strictness]:
                    found[tag.order] = other
    return found


def _verbatim(source: str, tag: Tag, target: str) -> tuple[int, int] | None:
    first, last = not WORD.search(source[: tag.start]), not WORD.search(source[tag.end :])
    if not tag.close:
        return (0, 0) if first else (len(target), len(target))
    if first and last:
        keeps_stop = tag.end == len(source)
        return 0, len(target) if keeps_stop else len(re.sub(r"\W+\Z", "", target))
    if first and source.count(":") == target.count(":") == 1 and source[: tag.end].endswith(":"):  # a label
        return 0, target.index(":") + 1
    pattern = re.compile(rf"(?<![A-Za-z0-9]){re.escape(source[tag.start : tag.end])}(?![A-Za-z0-9à-ÿ])")
    ours, theirs = list(pattern.finditer(source)), list(pattern.finditer(target))
    if len(ours) == len(theirs):
        return next((b.span() for a, b in zip(ours, theirs, strict=True) if a.start() == tag.start), None)
    return None


def _nested(tags: list[Tag]) -> tuple[Tag, ...]:
    """Numbers the halves so that, at one place, tags close from the inside and then open from the outside."""
    outer_first = sorted(tags, key=lambda tag: (tag.start, -tag.end, tag.order))
    return tuple(replace(tag, order=(i, -1 - i if tag.start < tag.end else i)) for i, tag in enumerate(outer_first))
