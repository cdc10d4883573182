"""Filipino."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "fil",
    "Filipino",
    tags=Tags(home="PH"),
    identifier_label="tl",
)
