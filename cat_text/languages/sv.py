"""Swedish."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "sv",
    "Swedish",
    tags=Tags(names=("svenska",), home="SE"),
    negations="inte ej aldrig ingen inget inga utan varken",
)
