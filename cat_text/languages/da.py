"""Danish."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "da",
    "Danish",
    tags=Tags(names=("dansk",), home="DK"),
    negations="ikke aldrig ingen intet uden hverken",
)
