"""Whether two words can be forms of one, judged by their endings."""

import re
import unicodedata
from functools import lru_cache

# Each ending, and after a colon what it replaced.
_PLURALS = {"en": "s es ies:y ves:f ves:fe ices:ex ices:ix"}
_ENDINGS = {
    "en": _PLURALS["en"] + " ed ed:e ied:y ing ing:e",
    "de": "e en er es em ern ens n s se sen ses nen t te ten et st ien en:um en:us en:a",
    "fr": "s x e es aux:al aux:ail le les ne nes ve:f ves:f se:x ses:x er ez ent ons ee ees ant ait era ir it is issez",
    "es": "s es a as o os ces:z ar er ir an en ado ada ados adas ido ida ando",
    "it": "a e i o he hi are ere ire ato ata ati ate",
    "pt": "s es a as o os oes:ao aes:ao is:l ns:m ar er ir ado ada",
    "nl": "s e en t de te",
}
_UNKNOWN_ENDING = 3  # letters, in a language that has no list
_SHORTEST = 3  # letters that are left of a word
_ACCENTS = re.compile("[\u0300-\u036f]")
_SPELT_OUT = str.maketrans({"œ": "oe", "æ": "ae", "’": "'"})


def folded(text: str) -> str:
    """Without case or accents, which inflection changes too: Baum, Bäume."""
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())).translate(_SPELT_OUT)


@lru_cache(maxsize=100_000)
def bases(word: str, language: str) -> frozenset[str]:
    """What a word of a sentence may be a form of."""
    return _stripped(folded(word), _ENDINGS.get(language))


@lru_cache(maxsize=100_000)
def lemmas(word: str, language: str) -> frozenset[str]:
    """What a word of a glossary stands for: `settings` for `setting` too, but not for `set`."""
    return _stripped(folded(word), _PLURALS.get(language) or _ENDINGS.get(language))


def root(word: str, language: str) -> str:
    """The part that compounds and derived words keep."""
    return min((base for base in lemmas(word, language) if len(base) > _SHORTEST), key=len, default=folded(word))


def _stripped(word: str, endings: str | None) -> frozenset[str]:
    if endings is None:
        return frozenset({word, *(word[:-n] for n in range(1, _UNKNOWN_ENDING + 1) if len(word) - n > _SHORTEST)})
    found = {word}
    for ending, _, replaced in (rule.partition(":") for rule in endings.split()):
        if word.endswith(ending) and len(base := word.removesuffix(ending) + replaced) >= _SHORTEST:
            doubled = ending in ("ed", "ing") and base[-1] == base[-2] and len(base) > _SHORTEST
            found |= {base, base[:-1] if doubled else base}
    return frozenset(found)
