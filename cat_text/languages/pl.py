"""Polish."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "pl",
    "Polish",
    tags=Tags(names=("polski",)),
    negations=r"nie\w* nigdy bez żad\w+ ani brak",
)
