"""Chinese."""

from cat_text.languages.record import GlossaryWords, Language, Numbers, Punctuation, Tags
from cat_text.letters import HAN

LANGUAGE = Language(
    "zh",
    "Chinese",
    tags=Tags(
        names=("Mandarin", "中文", "汉语"),
        aliases=("cn", "chs", "chi", "zho", "zhcn", "chinese"),
        home="CN",
        variant_words={
            "zh-CN": ("Simplified", "China", "简体"),
            "zh-HK": ("Hong Kong", "香港"),
            "zh-TW": ("Traditional", "Taiwan", "繁體", "台灣"),
        },
        variant_names={"zh-CN": ("简体中文",), "zh-TW": ("繁體中文", "正體中文")},
        script="Hans",
    ),
    script=HAN,
    owns_script=True,
    spaces_words=False,
    typed_as_pinyin=True,
    pinyin_is_usual=True,
    punctuation=Punctuation(
        wide_stops="。！？",
        quotes=("“”", "‘’", "「」", "『』", "《》"),
        wide_forms={".": "。", ",": "，、", "?": "？", "!": "！", ":": "：", ";": "；"},
    ),
    negations_in_words="[不没沒无無未非别別勿]|禁止",
    numbers=Numbers(
        words="零 一 [二两] 三 四 五 六 七 八 九 十 十一 十二",
        numerals="〇零二两三四五六七八九十百千万亿",
        scales="[万亿千百萬億]",
        group_signs="万亿",
        month_sign="月",
    ),
    length_ratio=0.93,
    english_clues={
        "i|me|my": "我(?!们)",
        "we|us|our": "我们",
        "you|your": "[你您]",
        "he|him|his": "(?<!其)他(?!们)",
        "she|her": "她",
        "they|them|their": "[他它]们",
        "said|says?|told": "说|表示|称",
        r"not|no|never|\w+n.t": "不|没|无|未",
        "but|however|though": "但|然而|不过",
        "if": "如果",
        "because": "因为|由于",
        "also|too": "也|还",
        "or": "或",
        "years?": "年|岁",
        "first": "第一|首",
        "two|both": "两",
        "three": "三",
        r"\w+days?": "周[一二三四五六日]|星期|天",
    },
    glossary=GlossaryWords(
        source="原文|术语",
        target="译文|翻译",
        status="状态",
        note="备注",
        forbidden="禁用",
        keep="不翻译",
        yes="是",
        no="否",
        languages={"英文": "en", "中文": "zh"},
    ),
    marian_token=">>cmn_Hans<<",
    ghost_text_threshold=0.8,  # the small Chinese model is surer of itself than it should be
)
