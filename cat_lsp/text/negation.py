"""Counts the negations in a sentence. One that comes or goes turns the meaning round, so a translation must follow."""

import re
from functools import cache

from cat_text.languages.registry import language_for


def is_known(language: str) -> bool:
    return _pattern(language) is not None


def count(text: str, language: str) -> int:
    """Counts the negations in a text. It finds none in a language whose negations are not known."""
    pattern = _pattern(language)
    return len(pattern.findall(text)) if pattern else 0


@cache
def _pattern(language: str) -> re.Pattern[str] | None:
    record = language_for(language)
    choices = [rf"\b{word}\b" for word in record.negations.split()]
    if record.negations_in_words:
        choices.append(record.negations_in_words)
    return re.compile("|".join(choices), re.IGNORECASE) if choices else None
