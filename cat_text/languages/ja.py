"""Japanese."""

from cat_text.languages.record import Language, Punctuation, Tags

LANGUAGE = Language(
    "ja",
    "Japanese",
    tags=Tags(names=("日本語",), aliases=("jp", "jpn", "japanese"), home="JP"),
    script="\u3040-\u30ff",
    owns_script=True,
    spaces_words=False,
    punctuation=Punctuation(
        wide_stops="。！？", quotes=("「」", "『』"), wide_forms={".": "。", ",": "、", "?": "？", "!": "！"}
    ),
    negations_in_words="ない|なかっ|なく|なし|なけれ|ません|ず(?![つれ])|[不無非未]|禁止",
    length_ratio=1.25,
)
