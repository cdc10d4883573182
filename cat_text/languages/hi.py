"""Hindi."""

from cat_text.languages.record import Language, Punctuation, Tags

LANGUAGE = Language(
    "hi",
    "Hindi",
    tags=Tags(names=("हिन्दी", "हिंदी"), is_word=True, home="IN"),
    punctuation=Punctuation(stops=".!?…।"),
    negations_in_words=r"नहीं|बिना|(?<!\S)(?:मत|न)(?!\S)",
)
