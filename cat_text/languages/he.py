"""Hebrew."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "he",
    "Hebrew",
    tags=Tags(names=("עברית",), is_word=True, home="IL"),
    negations=r"לא ולא שלא אין ואין אל ללא בלי אינ\w+",
)
