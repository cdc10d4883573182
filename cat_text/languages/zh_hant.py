"""Chinese in traditional characters."""

from dataclasses import replace

from cat_text.languages import zh
from cat_text.languages.record import Language, Tags

LANGUAGE = replace(
    zh.LANGUAGE,
    code="zh-hant",
    tags=Tags(aliases=("tw", "cht", "zhtw"), home="TW", script="Hant", regions=("tw", "hk", "mo")),
    identifier_label="zh",
    pinyin_is_usual=False,
    punctuation=replace(zh.LANGUAGE.punctuation, wide_forms={}),
    marian_token=">>cmn_Hant<<",
    ghost_text_threshold=Language.ghost_text_threshold,
)
