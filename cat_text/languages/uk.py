"""Ukrainian."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "uk",
    "Ukrainian",
    tags=Tags(names=("українська",), aliases=("ua", "ukr", "ukrainian"), is_word=True, home="UA"),
    negations=r"не\w* ні ніколи без жодн\w+ нічого",
)
