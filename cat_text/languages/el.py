"""Greek."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "el",
    "Greek",
    tags=Tags(names=("ελληνικά",), home="GR"),
    negations="δεν δε μην μη όχι ποτέ χωρίς ούτε",
)
