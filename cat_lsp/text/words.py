"""Words, and what counts as a change to them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA, Indel

from cat_text.letters import MARKS, UNIT, UNSPACED, WORD

WIDE = UNSPACED + "\u3000-\u303f\uff00-\uffef"  # with their punctuation
_IDLE_SPACE = re.compile(rf" (?=[{WIDE}])|(?<=[{WIDE}]) ")
_WIDE = re.compile(f"[{WIDE}]")
_TYPED = re.compile(rf"(?:[^\W_{UNSPACED}]|[{MARKS}])+\Z")
_TYPED_PINYIN = re.compile(  # with syllables set apart, or right after a number, as in 9月29ri
    r"(?<![^\W\u3400-\u9fff])(?:[a-z]+(?:'[a-z]*)+|\d+([a-z][a-z']*))\Z"
)


@dataclass(frozen=True)
class Hunk:
    """Characters `start` to `end` of an old text became `new_start` to `new_end` of a new one."""

    start: int
    end: int
    new_start: int
    new_end: int


def canonical(text: str) -> str:
    """Evens out wrapping, Unicode form and the shape of quotation marks, so that texts can be compared."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    text = _IDLE_SPACE.sub("", text) if _WIDE.search(text) else text
    return text.replace("“", '"').replace("”", '"').replace("‘", "'").replace("’", "'")


def gap_between(before: str, after: str) -> str:
    """Gives what separates two sentences on one line."""
    return "" if not before or not after or _WIDE.match(before[-1]) else " "


def joined(sentences: Iterable[str]) -> str:
    text = ""
    for sentence in sentences:
        text += gap_between(text, sentence) + sentence
    return text


def typed_before(text: str, *, pinyin: bool) -> str:
    """Gives the letters of the word that `text` ends in."""
    tail = text[-80:]
    match = (pinyin and _TYPED_PINYIN.search(tail)) or _TYPED.search(tail)
    return match[match.lastindex or 0] if match else ""


def similarity(a: str, b: str) -> float:
    """Scores the likeness of two texts from 0 to 1, by words. A word that is being typed counts by its letters."""
    by_word = Indel.normalized_similarity(UNIT.findall(a.lower()), UNIT.findall(b.lower()))
    return max(by_word, 2 * Indel.normalized_similarity(a, b) - 1)


def hunks(old: str, new: str, spans: tuple[Sequence[tuple[int, int]], Sequence[tuple[int, int]]]) -> list[Hunk]:
    """Finds the runs of words that differ, given each text's words. A hunk reaches from one kept word to the next."""
    before, after = spans
    steps = Indel.opcodes([old[a:b] for a, b in before], [new[a:b] for a, b in after])
    kept = [
        (before[step.src_start + i], after[step.dest_start + i])
        for step in steps
        if step.tag == "equal"
        for i in range(step.src_end - step.src_start)
    ]
    found, at, new_at = [], 0, 0
    for (start, end), (new_start, new_end) in [*kept, ((len(old), 0), (len(new), 0))]:
        if old[at:start] != new[new_at:new_start]:
            found.append(Hunk(at, start, new_at, new_start))
        at, new_at = end, new_end
    return found


def word_hunks(old: str, new: str) -> list[Hunk]:
    """Finds the changed words, without the spaces that both texts have around them."""
    spans = [m.span() for m in UNIT.finditer(old)], [m.span() for m in UNIT.finditer(new)]
    return [trimmed(old, new, hunk) for hunk in hunks(old, new, spans)]


def trimmed(old: str, new: str, hunk: Hunk) -> Hunk:
    """Narrows a hunk by the spaces that both texts have at its ends."""
    start, end, new_start, new_end = hunk.start, hunk.end, hunk.new_start, hunk.new_end
    while start < end and new_start < new_end and old[start].isspace() and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and old[end - 1].isspace() and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    return Hunk(start, end, new_start, new_end)


def changes(old: str, new: str) -> list[Hunk]:
    """Lists the changes for a reader. Changed words with only a space or a mark between them are one change."""
    merged: list[Hunk] = []
    for hunk in word_hunks(old, new):
        if merged and not WORD.search(old[merged[-1].end : hunk.start]):
            first = merged.pop()
            hunk = Hunk(first.start, hunk.end, first.new_start, hunk.new_end)
        merged.append(hunk)
    return merged


def summary(old: str, new: str, longest: int = 300) -> str:
    """Describes a change for a reader: `“full” → “empty”, + “now”, − “always”`."""
    parts = []
    for hunk in changes(old, new):
        gone, come = old[hunk.start : hunk.end].strip(), new[hunk.new_start : hunk.new_end].strip()
        parts.append(
            f"“{gone}” → “{come}”" if gone and come else f"+ “{come}”" if come else f"− “{gone}”" if gone else ""
        )
    return shortened(", ".join(filter(None, parts)) or "spacing", longest)


def shortened(text: str, longest: int = 100) -> str:
    return text if len(text) <= longest else text[:longest].rsplit(" ", 1)[0] + " …"


def is_typo_fix(old: str, new: str) -> bool:
    """Whether only spelling, case or punctuation differ."""
    before, after = ("".join(WORD.findall(text)).lower() for text in (old, new))
    if before == after:
        return True
    for hunk in word_hunks(old, new):
        a, b = old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]
        a, b = ("".join(WORD.findall(text)).lower() for text in (a, b))
        most = 2 if min(len(a), len(b)) >= 8 else 1
        if a != b and (re.search(r"\d", a + b) or OSA.distance(a, b) > most):
            return False
    return OSA.distance(before, after) <= (1 if _WIDE.search(old) else 3)
