"""Whether typed letters spell the start of a word: without case or accents, and as pinyin."""

import re
import unicodedata
from functools import cache, lru_cache

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff"
UNSPACED = HAN + "\u3040-\u30ff\u0e00-\u0e7f"  # scripts that put no space between words
MARKS = "\u0300-\u036f\u0900-\u0903\u093a-\u094f\u0962\u0963"  # parts of a word that `\w` misses
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{MARKS}])+")
UNIT = re.compile(rf"{WORD.pattern}|\S")  # a word, a Chinese character or a punctuation mark
_HAN = re.compile(f"[{HAN}]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_LIGATURES = {"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "ł": "l"}


def is_unspaced(character: str) -> bool:
    """Tells whether a character is of a script that puts no space between words."""
    return bool(_UNSPACED.match(character))


@lru_cache(maxsize=200_000)
def untyped(typed: str, text: str) -> str | None:
    """Gives the letters of `typed` that `text` leaves over, or None where the two disagree.

    A character may be spelt in full or, in pinyin, by its initial; `'` separates syllables.
    """
    if not typed or not text:
        return typed
    rests = []
    for spelling in spellings(text[0]):
        if typed.startswith(spelling):
            rests.append(untyped(typed[len(spelling) :].removeprefix("'"), text[1:]))
        elif spelling.startswith(typed):
            return ""
    return min((rest for rest in rests if rest is not None), key=len, default=None)


@cache
def spellings(character: str) -> frozenset[str]:
    """Lists the ways to type a character."""
    if _HAN.match(character):
        syllables = readings(character)
        initials = {s[:2] if s[1:2] == "h" else s[0] for s in syllables} | {s[0] for s in syllables}
        return frozenset({character, *syllables, *initials})
    plain = unicodedata.normalize("NFD", character)[0]
    return frozenset({character, character.lower(), plain, plain.lower(), _LIGATURES.get(character.lower(), plain)})


@cache
def readings(character: str) -> tuple[str, ...]:
    """Lists a Chinese character's toneless readings, the commonest first, with ü as v."""
    from pypinyin import Style, pinyin  # a third of a second, which only Chinese needs

    found = pinyin(character, style=Style.NORMAL, heteronym=True, errors="ignore")
    return tuple(found[0]) if found else ()
