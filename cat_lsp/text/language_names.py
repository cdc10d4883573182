"""Language names as people type them, in English or in the language itself: "German", "Português do Brasil"."""

import re
import unicodedata
from collections.abc import Iterator

from cat_text.languages.record import Language
from cat_text.languages.registry import LANGUAGES


def tag_named(name: str) -> str | None:
    """Finds the tag for a name: `de` for "German", `pt-BR` for "Portuguese (Brazil)". A code is no name."""
    words = _words(name)
    return next((tag for language in LANGUAGES for tag, own in _names(language) if _words(own) == words), None)


def _names(language: Language) -> Iterator[tuple[str, str]]:
    """Yields each name of a language and of its variants, after its tag."""
    for name in (language.name, *language.tags.names):
        yield language.code, name
        for tag, words in language.tags.variant_words.items():
            yield from ((tag, f"{name} {word}") for word in words)
    for tag, names in language.tags.variant_names.items():
        yield from ((tag, name) for name in names)


def _words(name: str) -> list[str]:
    """A name's words, whatever their order, case and accents."""
    letters = unicodedata.normalize("NFD", name.casefold())
    return sorted(re.findall(r"[^\s(),_-]+", "".join(x for x in letters if not unicodedata.combining(x))))
