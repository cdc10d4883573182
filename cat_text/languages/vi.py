"""Vietnamese."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "vi",
    "Vietnamese",
    tags=Tags(names=("Tiếng Việt",), home="VN"),
    negations="không chưa đừng chẳng",
)
