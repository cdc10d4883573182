"""Hungarian."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "hu",
    "Hungarian",
    tags=Tags(names=("magyar",)),
    negations=r"nem ne sem se soha nincs\w* nélkül\w*",
)
