"""What a segment has in common with its translation, seen without a model: its length and some of its tokens."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary, WeakValueDictionary

from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.inline.protected import blanked, has_open_markup, markup
from cat_lsp.text.sentences import is_finished
from cat_text.letters import HAN, UNSPACED

# Characters that a language needs for one of English. A Chinese or Japanese character counts as three.
_WORDINESS = {"de": 1.18, "fr": 1.2, "es": 1.15, "it": 1.15, "pt": 1.1, "ro": 1.12, "nl": 1.12, "ja": 1.25, "ko": 0.55}
_WORDINESS |= {"zh": 0.93, "zh-hant": 0.93}
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MARKS = {"?": "?？", "!": "!！", '"': '"“”„«»「', ":": ":：", "(": "(（", "%": "%％"}
_SOUNDS = str.maketrans("kzy", "cci")
_LANGUAGE_FOLDER = re.compile(r"/[a-z]{2}(?:-\w{2,4})?(?=/)")
# Chinese shares no spelling with English, so a few words that nearly always translate each other stand in.
_COMMON = [
    (re.compile(english), re.compile(chinese))
    for english, chinese in {
        "i|me|my": "我(?!们)",
        "we|us|our": "我们",
        "you|your": "[你您]",
        "he|him|his": "(?<!其)他(?!们)",
        "she|her": "她",
        "they|them|their": "[他它]们",
        "said|says?|told": "说|表示|称",
        "not|no|never|\\w+n.t": "不|没|无|未",
        "but|however|though": "但|然而|不过",
        "if": "如果",
        "because": "因为|由于",
        "also|too": "也|还",
        "or": "或",
        "years?": "年|岁",
        "first": "第一|首",
        "two|both": "两",
        "three": "三",
        "\\w+days?": "周[一二三四五六日]|星期|天",
    }.items()
]


@dataclass(frozen=True)
class Clues:
    length: float  # in characters of English
    firm: frozenset[str]  # tokens that a translation keeps: code, link targets, numbers, marks
    loose: frozenset[str]  # beginnings of words, which names and related words share
    finished: bool


# Kept for as long as a segment has that text, so that typing leaves nothing behind.
_OF_SEGMENTS: WeakKeyDictionary[Segment, Clues] = WeakKeyDictionary()
_OF_TEXTS: WeakValueDictionary[tuple[str, str, bool, str], Clues] = WeakValueDictionary()


def clues(segment: Segment) -> Clues:
    if (found := _OF_SEGMENTS.get(segment)) is None:
        given = segment.text, segment.block.language, segment.block.is_opaque, _anchor(segment)
        found = _OF_SEGMENTS[segment] = _OF_TEXTS[given] = _OF_TEXTS.get(given) or _clues(*given)
    return found


def _anchor(segment: Segment) -> str:
    """A heading's own, or else the one that its text gives it, which a translation may spell out."""
    block = segment.block
    if block.anchor or not block.kind.startswith("heading"):
        return block.anchor
    return "#" + "-".join(re.findall(r"[^\W_]+", block.text.lower()))


@lru_cache(maxsize=50_000)
def _sound(word: str) -> str:
    return word[:4].lower().translate(_SOUNDS)


def _common(prose: str) -> list[str]:
    found = [name for word in re.findall(r"\w+(?:['’]t\b)?", prose.lower()) for name in _common_names(word)]
    is_chinese = not prose.isascii() and _UNSPACED.search(prose)
    return found + [english.pattern for english, chinese in _COMMON if is_chinese and chinese.search(prose)]


@lru_cache(maxsize=50_000)
def _common_names(word: str) -> list[str]:
    return [english.pattern for english, _ in _COMMON if english.fullmatch(word)]


def _clues(text: str, language: str, opaque: bool, anchor: str) -> Clues:
    prose = text if opaque else blanked(text)
    spans = [text] if opaque else markup(text)
    written = [anchor] if anchor.startswith("{") else []
    firm = {_LANGUAGE_FOLDER.sub("", span) for span in [*spans, *written] if span.strip("[*_!")}
    firm |= {number.rstrip("0") or "0" for number in re.findall(r"\d+", re.sub(r"(?<=\d)[.,\s](?=\d{3})", "", prose))}
    firm |= {mark for mark, forms in _MARKS.items() if any(form in prose for form in forms)}
    plain = unicodedata.normalize("NFKD", re.sub(f"[{HAN}]", " ", text)).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z]{4,}|[A-Z][A-Za-z]+", plain)
    common = _common(prose) if language[:2] in ("en", "zh") else []
    words_only = " ".join(prose.split())
    length = len(words_only) + 2 * len(_UNSPACED.findall(words_only)) + 6 * len(spans)
    return Clues(
        length / _WORDINESS.get(language, 1.0),
        frozenset(firm),
        frozenset([*map(_sound, words), *common, *re.findall(r"#[\w-]+", anchor)]),
        is_finished(prose) and not has_open_markup(text),
    )
