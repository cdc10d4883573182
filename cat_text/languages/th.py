"""Thai."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "th",
    "Thai",
    tags=Tags(names=("ไทย",)),
    spaces_words=False,
    negations_in_words="ไม่|ห้าม|อย่า(?!ง)",
)
