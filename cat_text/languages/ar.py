"""Arabic."""

from cat_text.languages.record import Language, Punctuation, Tags

LANGUAGE = Language(
    "ar",
    "Arabic",
    tags=Tags(names=("العربية",), home=""),
    script="\u0600-\u06ff",
    punctuation=Punctuation(stops=".!؟…"),
    negations="لا ليس ليست لم لن ولا ولم ولن بدون دون غير أبدا عدم ألا",
)
