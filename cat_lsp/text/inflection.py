"""Whether two words can be forms of one, judged by their endings."""

import re
import unicodedata
from functools import lru_cache

from cat_text.languages.registry import language_for

_UNKNOWN_ENDING = 3  # letters, in a language that has no list
_SHORTEST = 3  # letters that are left of a word
_ACCENTS = re.compile("[\u0300-\u036f]")
_SPELT_OUT = str.maketrans({"œ": "oe", "æ": "ae", "’": "'"})


def folded(text: str) -> str:
    """Strips case and accents, which inflection changes too: Baum, Bäume."""
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())).translate(_SPELT_OUT)


@lru_cache(maxsize=100_000)
def bases(word: str, language: str) -> frozenset[str]:
    """Lists what a word of a sentence may be a form of."""
    endings = language_for(language).endings
    return _stripped(folded(word), endings.inflected, endings.doubling)


@lru_cache(maxsize=100_000)
def lemmas(word: str, language: str) -> frozenset[str]:
    """Lists what a word of a glossary stands for: `settings` for `setting` too, but not for `set`."""
    endings = language_for(language).endings
    return _stripped(folded(word), endings.plural or endings.inflected, endings.doubling)


def root(word: str, language: str) -> str:
    """Finds the part of a word that compounds and derived words keep."""
    return min((base for base in lemmas(word, language) if len(base) > _SHORTEST), key=len, default=folded(word))


def _stripped(word: str, endings: str, doubling: tuple[str, ...]) -> frozenset[str]:
    if not endings:
        return frozenset({word, *(word[:-n] for n in range(1, _UNKNOWN_ENDING + 1) if len(word) - n > _SHORTEST)})
    found = {word}
    for ending, _, replaced in (rule.partition(":") for rule in endings.split()):
        if word.endswith(ending) and len(base := word.removesuffix(ending) + replaced) >= _SHORTEST:
            doubled = ending in doubling and base[-1] == base[-2] and len(base) > _SHORTEST
            found |= {base, base[:-1] if doubled else base}
    return frozenset(found)
