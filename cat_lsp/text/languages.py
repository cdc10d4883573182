"""Language codes as file names spell them, and a quick guess at the language of a sentence."""

import re
from collections import Counter
from functools import lru_cache

from cat_text.letters import HAN

CODES = frozenset(
    re.findall(
        r"\w+",
        """af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fil fr ga gl gu he hi hr hu hy id is it ja ka
        kk km kn ko lo lt lv mk ml mn mr ms mt my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr uk
        ur uz vi zh""",
    )
)
_ALIASES = {
    alias: code
    for code, aliases in {
        "de": "deu ger german deutsch",
        "en": "eng english",
        "es": "spa spanish",
        "fr": "fra fre french francais",
        "it": "ita italian",
        "ja": "jp jpn japanese",
        "ko": "kr kor korean",
        "nl": "nld dutch",
        "pt": "por ptbr portuguese",
        "ro": "ron romanian",
        "ru": "rus russian",
        "uk": "ua ukr ukrainian",
        "zh": "cn chs chi zho zhcn chinese",
        "zh-hant": "tw cht zhtw",
    }.items()
    for alias in aliases.split()
}
# In lower case: a language, its script, its region, and gettext's modifier, as in `sr_rs@latin`.
TAG = re.compile(r"([a-z]+)(?:[-_](hans|hant|latn|cyrl))?(?:[-_]([a-z]{2}|\d{3}))?(?:@([a-z]+))?")
# Codes that are also words or file types, as in `fix-it.md` and `docs/ml/`.
AMBIGUOUS = frozenset(re.findall(r"\w+", "am az be ca cs eu ga gl he hi hr id is it ml ms my no uk"))

_SCRIPTS = {"ja": "\u3040-\u30ff", "ko": "\uac00-\ud7af", "zh": HAN, "ru": "\u0400-\u04ff", "ar": "\u0600-\u06ff"}
_COMMON_WORDS = {
    "en": "the and of to is that for with you this are it",
    "de": "der die das und ist nicht mit ein eine zu für sie wir von den",
    "fr": "le les et est une des pour dans vous pas du avec nous au",
    "es": "el los las y es una para con por del",
    "it": "il di che è per non gli della sono",
    "pt": "não uma os com para é são você",
    "nl": "het een van niet voor zijn je",
    "ro": "și este pentru în cu sunt",
}


@lru_cache(maxsize=4096)
def language_of(tag: str) -> str | None:
    """`zh` for `zh_CN` or `zh-Hans`, `zh-hant` for `zh-TW`, `pt` for `pt-BR`; None for what is no language."""
    if not (match := TAG.fullmatch(tag.lower())):
        return None
    code, script, region, _ = match.groups()
    code = _ALIASES.get(code, code)
    if code == "zh" and (script == "hant" or (not script and region in ("tw", "hk", "mo"))):
        return "zh-hant"
    return code if code.partition("-")[0] in CODES else None


def guess_language(text: str) -> str | None:
    """One of a few languages, by script and common words. It loads nothing; `identify_language` knows them all."""
    sample = re.sub(r"(?s)```.*?```|\]\(\S*\)", " ", text[:6000]).lower()
    letters = sum(map(str.isalpha, sample))
    for code, script in _SCRIPTS.items():
        if 8 * len(re.findall(f"[{script}]", sample)) > letters > 0:
            return code
    words = Counter(re.findall(r"\w+", sample))
    hits = {code: sum(words[word] for word in common.split()) for code, common in _COMMON_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] else None
