"""Finnish."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "fi",
    "Finnish",
    tags=Tags(names=("suomi",)),
    negations="ei en et emme ette eivät eikä älä älkää koskaan ilman",
)
