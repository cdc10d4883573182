"""Serbian."""

from cat_text.languages.record import Language, Tags

LANGUAGE = Language(
    "sr",
    "Serbian",
    tags=Tags(
        names=("српски", "srpski"),
        home="RS",
        has_usual_script=False,
        variant_words={"sr-Cyrl": ("Cyrillic",), "sr-Latn": ("Latin", "latinica")},
    ),
)
