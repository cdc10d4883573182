"""The list of all languages. docs/adding-a-language.md shows how to add one."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from importlib import import_module

from cat_text.languages import named_only
from cat_text.languages.record import Language

# Modules of this package, each with a record named LANGUAGE. Where a text could be in two of them, the earlier is
# guessed, so add a new one at the end.
_MODULES = (
    "en",
    "de",
    "fr",
    "es",
    "it",
    "pt",
    "nl",
    "ro",
    "ja",
    "ko",
    "zh",
    "zh_hant",
    "ru",
    "ar",
    "bg",
    "ca",
    "cs",
    "da",
    "el",
    "fi",
    "fil",
    "he",
    "hi",
    "hu",
    "id",
    "nb",
    "pl",
    "sr",
    "sv",
    "th",
    "uk",
    "vi",
)
LANGUAGES: tuple[Language, ...] = (
    *(import_module(f"cat_text.languages.{name}").LANGUAGE for name in _MODULES),
    *named_only.LANGUAGES,
)
BY_CODE: Mapping[str, Language] = {language.code: language for language in LANGUAGES}
ENGLISH = BY_CODE["en"]  # lengths and clues are measured against it


@lru_cache(maxsize=1024)
def language_for(tag: str) -> Language:
    """Finds the record for a tag such as `de`, `pt_BR` or `zh-TW`. An unknown language gets the defaults."""
    code, *subtags = tag.lower().partition("@")[0].replace("_", "-").split("-")
    if not subtags:
        return BY_CODE.get(code) or Language(code)
    # A script comes before a region, and so decides.
    by_region = (x for x in LANGUAGES if x.code.startswith(f"{code}-") and subtags[0] in x.tags.regions)
    return BY_CODE.get(f"{code}-{subtags[0]}") or next(by_region, None) or language_for(code)


def language_name(tag: str) -> str:
    """Gives a language's name in English, or its tag where no record has one."""
    return language_for(tag).name or tag


def pooled(pattern_of: Callable[[Language], str]) -> str:
    """Joins one pattern of every language into a group that matches any of them."""
    return any_of(map(pattern_of, LANGUAGES))


def pooled_characters(characters_of: Callable[[Language], Iterable[str]]) -> str:
    """Joins some characters of every language, each once."""
    return "".join(dict.fromkeys(character for language in LANGUAGES for character in characters_of(language)))


def any_of(patterns: Iterable[str]) -> str:
    """Joins patterns into a group that matches any of them. Empty ones are left out."""
    return f"(?:{'|'.join(dict.fromkeys(filter(None, patterns))) or '(?!)'})"
