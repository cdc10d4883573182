"""Whether an edit by hand answers the other side's change. No model is asked, so this goes by what and where."""

import re
from collections import Counter

from cat_lsp.formats.protected import blanked, markup
from cat_lsp.text.words import is_typo_fix, word_hunks
from cat_models.letters import WORD

# How far apart two changes may be, as a share of their sentences. Less misses repairs where the word order differs;
# more takes a polish for a repair.
_REACH = 0.2


def answers(old: str, new: str, old_other: str, other: str) -> bool:
    """A typo fix, new formatting or an edit at the other end of the sentence is no repair."""
    lost, gained = _literals(old_other) - _literals(other), _literals(other) - _literals(old_other)
    before, after = _literals(old), _literals(new)
    followed = bool((after - before) & gained or (before - after) & lost)
    if not followed and gained and lost & after:
        return False  # the old number or code still stands
    if followed or _letters(old_other) == _letters(other):
        return followed or not (lost or gained) or before != after
    if is_typo_fix(_prose(old), _prose(new)):
        return _prose(old) != _prose(new) and _is_inflected(old_other, other) and _is_near(old, new, old_other, other)
    # Deleting the old words is only half of a repair.
    return (_gains_words(old, new) or not _gains_words(old_other, other)) and _is_near(old, new, old_other, other)


def answers_in_code(old: str, new: str, old_other: str, other: str) -> bool:
    """Where the translator kept the old words of a block of code, they have to go."""
    before, after, was, now = (Counter(re.findall(r"\w+|\S", text)) for text in (old, new, old_other, other))
    if (after - before) & (now - was) or (before - after) & (was - now):
        return True
    return not (was - now) & before and answers(old, new, old_other, other)


def has_followed(target: str, old_source: str, source: str) -> bool:
    """Whether only numbers, code or addresses changed, and the target has the new ones already."""
    old, new, theirs = map(_literals, (old_source, source, target))
    same_words = re.sub(r"\d", "", _letters(old_source)) == re.sub(r"\d", "", _letters(source))
    return same_words and old != new and all(theirs[x] == new[x] for x in (old - new) + (new - old))


def _literals(text: str) -> Counter[str]:
    """Numbers, code and addresses. How emphasis is spelt is formatting."""
    spans = (span.replace("_", "*") if not span.strip("*_") else span for span in markup(text))
    return Counter([*spans, *re.findall(r"\d+", blanked(text))])


def _prose(text: str) -> str:
    return " ".join(blanked(text).split())


def _letters(text: str) -> str:
    return "".join(WORD.findall(blanked(text))).lower()


def _is_inflected(old: str, new: str) -> bool:
    """Whether words only gained or lost an ending, which a translation may follow with a letter or two."""
    changed = (sorted((old[h.start : h.end], new[h.new_start : h.new_end]), key=len) for h in word_hunks(old, new))
    return any(short and long.startswith(short) for short, long in changed)


def _gains_words(old: str, new: str) -> bool:
    changed = ((old[h.start : h.end], new[h.new_start : h.new_end]) for h in word_hunks(old, new))
    return any(WORD.search(come) and not gone.startswith(come) for gone, come in changed)


def _is_near(old: str, new: str, old_other: str, other: str) -> bool:
    def places(before: str, after: str) -> list[tuple[float, float]]:
        size = max(len(before), 1)
        return [(hunk.start / size, hunk.end / size) for hunk in word_hunks(before, after)]

    ours, theirs = places(_prose(old), _prose(new)), places(_prose(old_other), _prose(other))
    return any(max(a[0] - b[1], b[0] - a[1]) <= _REACH for a in ours for b in theirs)
