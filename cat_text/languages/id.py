"""Indonesian."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "id",
    "Indonesian",
    tags=Tags(names=("Bahasa Indonesia",), is_word=True),
    negations="tidak tak bukan jangan belum tanpa",
)
