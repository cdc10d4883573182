"""Bulgarian."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "bg",
    "Bulgarian",
    tags=Tags(names=("български",)),
    negations=r"не няма никога без нито никакв\w+",
)
