"""Dutch."""

from cat_text.languages.record import Endings, Language, Tags

LANGUAGE = Language(
    "nl",
    "Dutch",
    tags=Tags(
        names=("Nederlands",),
        aliases=("nld", "dutch"),
        variant_words={"nl-BE": ("Belgian", "Belgium", "België")},
        variant_names={"nl-BE": ("Flemish", "Vlaams")},
    ),
    common_words="het een van niet voor zijn je",
    endings=Endings(inflected="s e en t de te"),
    negations="niet niets nooit geen niemand zonder noch",
    length_ratio=1.12,
)
