"""Bokmål."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "nb",
    "Bokmål",
    tags=Tags(names=("Norwegian Bokmål", "norsk bokmål"), home="NO"),
    identifier_label="no",
    negations="ikke aldri ingen intet uten verken",
)
