"""Identifies the language that a file is written in.

py3langid takes half a second and 100 MB to load, so it is asked only about text that leaves a doubt.
"""

import re
from functools import cache, lru_cache
from typing import Any

from cat_lsp.text.languages import CODES, guess_language
from cat_text.languages.registry import ENGLISH, language_for

_SAMPLE = 6000  # characters
_NO_PROSE = re.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`|\]\(\S*\)|https?://\S+|<[^<>]*>|\{[^{}]*\}")
# English words that hardly occur in any other language.
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """the and of that with you your this these those are from which when where what how not can should would
        have has been it its they their there or if into about each other only more than then use using used""",
    )
)
# Their share of a text's words: in an English list or table, in most English prose, and in nothing else.
_SOME_ENGLISH, _MUCH_ENGLISH, _ONLY_ENGLISH = 0.02, 0.06, 0.12
_FEW_WORDS = 40  # among fewer different ones, the lack of those words says nothing
_SURE = 0.5  # the probability from which an answer counts


def identify_language(text: str) -> str | None:
    """Names the language of a text, or gives None where it is too short or too mixed to tell."""
    prose = _prose(text)
    guess = guess_language(prose)
    if guess and language_for(guess).owns_script:
        return guess
    if guess in (ENGLISH.code, None) and _is_nearly_ascii(prose):
        if _english_share(prose) >= _SOME_ENGLISH:
            return ENGLISH.code
        if len(set(_words(prose))) < _FEW_WORDS:
            return None
    if not _words(prose):
        return None
    language, probability = next(iter(_probabilities(prose).items()))
    return language if probability >= _SURE else guess


def looks_english(text: str) -> bool:
    """Whether a text has enough of the commonest English words to be English. This loads nothing."""
    prose = _prose(text)
    return guess_language(prose) == ENGLISH.code and _english_share(prose) >= _MUCH_ENGLISH


def is_english_rather_than(language: str, text: str) -> bool:
    """Whether a file that is named for `language` is written in English."""
    if not looks_english(text):
        return False
    prose = _prose(text)
    if _is_nearly_ascii(prose) and _english_share(prose) >= _ONLY_ENGLISH:
        return True
    probabilities = _probabilities(prose)
    label = language_for(language).identifier_label or language
    return probabilities[ENGLISH.code] > probabilities.get(label, 0)


def _prose(text: str) -> str:
    return _NO_PROSE.sub(" ", text[:_SAMPLE])


def _words(prose: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", prose.lower())


def _english_share(prose: str) -> float:
    words = _words(prose)
    return sum(word in _ENGLISH for word in words) / max(len(words), 1)


def _is_nearly_ascii(prose: str) -> bool:
    """English has a foreign name here and there."""
    words = _words(prose)
    return 20 * sum(not word.isascii() for word in words) <= len(words)


@lru_cache(maxsize=64)
def _probabilities(prose: str) -> dict[str, float]:
    """By language, the likeliest first."""
    return dict(_identifier().rank(prose))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(sorted(CODES.intersection(identifier.labels)))
    return identifier
