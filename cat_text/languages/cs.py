"""Czech."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "cs",
    "Czech",
    tags=Tags(names=("čeština", "česky"), is_word=True, home="CZ"),
    negations=r"ne\w* nikdy bez žádn\w+ ani",
)
