"""Russian."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "ru",
    "Russian",
    tags=Tags(names=("русский",), aliases=("rus", "russian")),
    script="\u0400-\u04ff",
    negations=r"не\w* нет никогда ни без ника\w+ ничего",
)
