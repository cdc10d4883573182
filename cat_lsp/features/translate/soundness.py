"""Tests that a new translation must pass before it is offered. All texts are plain, with their atoms written out."""

import re
from collections import Counter

from cat_lsp.text import negation
from cat_lsp.text.signs import numbers, signs
from cat_text.languages.registry import LANGUAGES
from cat_text.letters import WORD

_ELIDED = re.compile(r"(?i)\b([^\W\d]{1,2})['’](?=\w)")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}\b")
_VERB_END = re.compile(r"(?:(?<=(\w))\1)?ing\Z|e\Z")
_SOURCES = [language.code for language in LANGUAGES if language.is_resync_source]
_SPELT_OUT = 12  # a number up to this may be written as a word


def follows_signs(old: str, new: str, target: str, text: str) -> bool:
    """Whether `text` gained the operators and signs that the source did, and lost those that it lost."""
    before, after, theirs, now = (Counter(signs(each)) for each in (old, new, target, text))
    if before == after and signs(target) == signs(old):  # two may have changed places
        return signs(text) == signs(new)
    return _follows(before, after, theirs, now) and not (theirs & after) - now


def follows_numbers(old: str, new: str, target: str, text: str) -> bool:
    """Whether `text` gained and lost the numbers that the source did.

    A small one may be put in words, unless it takes the place of digits.
    """
    before, after, theirs, now = (numbers(each) for each in (old, new, target, text))
    if not (before - after) & theirs and text != target:
        after = Counter({x: n for x, n in after.items() if len(x) > 2 or int(x) > _SPELT_OUT or x in before})
    return _follows(before, after, theirs, now) and not (theirs & after) - now


def cuts_word(target: str, text: str) -> bool:
    """Whether an edit left the first half of a word such as n'est standing alone."""
    halves = {half.lower() for half in _ELIDED.findall(target)}
    before, after = (
        Counter(word[0].lower() for word in WORD.finditer(each) if not each.startswith(("'", "’"), word.end()))
        for each in (target, text)
    )
    return any(after[half] > before[half] for half in halves if not re.search("[aeiouy]$", half) or half == "qu")


def keeps_names(old: str, new: str, target: str, text: str) -> bool:
    """Whether `text` still has each name that both sources and the target have."""
    names = set(_NAME.findall(old)) & set(_NAME.findall(new)) & set(WORD.findall(target))
    return names <= set(WORD.findall(text)) or old.istitle() or new.istitle()


def rewords_needlessly(old: str, new: str, target: str, text: str) -> bool:
    """Whether an English verb only gained or lost its -ing, and `text` answers that with another word."""
    before, after = ([_VERB_END.sub("", word) for word in _words(each) if word != "to"] for each in (old, new))
    if before != after or sum(word.endswith("ing") for word in set(_words(old)) ^ set(_words(new))) != 1:
        return False
    stems = {word[:3] for word in _words(target)}
    return any(len(word) > 3 and word[:3] not in stems for word in _words(text))


def changes_meaning(old: str, new: str) -> bool:
    """Whether the source gained or lost a negation, or several words, so that a translation must change too."""
    before, after = (sum(len(word) > 3 and word.isalpha() for word in _words(each)) for each in (old, new))
    denies = any(negation.count(old, language) != negation.count(new, language) for language in _SOURCES)
    return abs(after - before) >= 3 or denies


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _follows(before: Counter[str], after: Counter[str], theirs: Counter[str], now: Counter[str]) -> bool:
    gained = all(now[x] >= min(after[x], theirs[x] + count) for x, count in (after - before).items())
    lost = all(now[x] <= max(after[x], theirs[x] - count) for x, count in (before - after).items())
    return gained and lost
