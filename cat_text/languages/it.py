"""Italian."""

from cat_text.languages.record import Elision, Endings, Language, Tags

LANGUAGE = Language(
    "it",
    "Italian",
    tags=Tags(names=("italiano",), aliases=("ita", "italian"), is_word=True),
    common_words="il di che è per non gli della sono",
    elision=Elision(words={"(?i:[ld]|(?:de|a|ne|su|da|que)ll|quest)": ""}),
    endings=Endings(inflected="a e i o he hi are ere ire ato ata ati ate"),
    negations=r"non no mai nessun\w* niente nulla senza né",
    length_ratio=1.15,
)
