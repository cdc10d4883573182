"""Catalan."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "ca",
    "Catalan",
    tags=Tags(names=("català",), is_word=True, home="ES"),
    negations="no mai sense cap ni tampoc",
)
