"""What a segment has in common with its translation, seen without a model: its length and some of its tokens."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary, WeakValueDictionary

from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.inline.protected import blanked, has_open_markup, markup
from cat_lsp.text.sentences import is_finished
from cat_text.languages.record import Language
from cat_text.languages.registry import ENGLISH, LANGUAGES, language_for
from cat_text.letters import HAN, UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")
_MARKS = {"?": "?？", "!": "!！", '"': '"“”„«»「', ":": ":：", "(": "(（", "%": "%％"}
_SOUNDS = str.maketrans("kzy", "cci")
_LANGUAGE_FOLDER = re.compile(r"/[a-z]{2}(?:-\w{2,4})?(?=/)")
# For a language that shares no spelling with English, a few words that nearly always translate each other stand in.
_ENGLISH_CLUES = [re.compile(english) for english in dict.fromkeys(key for x in LANGUAGES for key in x.english_clues)]
_TRANSLATED_CLUES = [
    (english, re.compile(translation))
    for english, translation in dict.fromkeys(item for x in LANGUAGES for item in x.english_clues.items())
]


@dataclass(frozen=True)
class Clues:
    """What alignment compares of a segment."""

    length: float  # in characters of English
    firm: frozenset[str]  # tokens that a translation keeps: code, link targets, numbers, marks
    loose: frozenset[str]  # beginnings of words, which names and related words share
    finished: bool


# Kept for as long as a segment has that text, so that typing leaves nothing behind.
_OF_SEGMENTS: WeakKeyDictionary[Segment, Clues] = WeakKeyDictionary()
_OF_TEXTS: WeakValueDictionary[tuple[str, str, bool, str], Clues] = WeakValueDictionary()


def clues(segment: Segment) -> Clues:
    """Gives a segment's clues, which are worked out once for each text."""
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


def _common(prose: str, language: Language) -> list[str]:
    """Lists the English clues that a text has, in English or in translation."""
    if language is not ENGLISH and not language.english_clues:
        return []
    found = [name for word in re.findall(r"\w+(?:['’]t\b)?", prose.lower()) for name in _common_names(word)]
    if language.english_clues or (not prose.isascii() and _UNSPACED.search(prose)):
        found += [english for english, translation in _TRANSLATED_CLUES if translation.search(prose)]
    return found


@lru_cache(maxsize=50_000)
def _common_names(word: str) -> list[str]:
    return [english.pattern for english in _ENGLISH_CLUES if english.fullmatch(word)]


def _clues(text: str, language: str, opaque: bool, anchor: str) -> Clues:
    prose = text if opaque else blanked(text)
    spans = [text] if opaque else markup(text)
    written = [anchor] if anchor.startswith("{") else []
    firm = {_LANGUAGE_FOLDER.sub("", span) for span in [*spans, *written] if span.strip("[*_!")}
    firm |= {number.rstrip("0") or "0" for number in re.findall(r"\d+", re.sub(r"(?<=\d)[.,\s](?=\d{3})", "", prose))}
    firm |= {mark for mark, forms in _MARKS.items() if any(form in prose for form in forms)}
    plain = unicodedata.normalize("NFKD", re.sub(f"[{HAN}]", " ", text)).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z]{4,}|[A-Z][A-Za-z]+", plain)
    record = language_for(language)
    common = _common(prose, record)
    words_only = " ".join(prose.split())
    length = len(words_only) + 2 * len(_UNSPACED.findall(words_only)) + 6 * len(spans)
    return Clues(
        length / record.length_ratio,
        frozenset(firm),
        frozenset([*map(_sound, words), *common, *re.findall(r"#[\w-]+", anchor)]),
        is_finished(prose) and not has_open_markup(text),
    )
