"""Romanian."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "ro",
    "Romanian",
    tags=Tags(names=("română",), aliases=("ron", "romanian")),
    common_words="și este pentru în cu sunt",
    negations=r"nu niciodată nici\w* nimic fără",
    length_ratio=1.12,
)
