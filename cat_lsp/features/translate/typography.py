"""Makes a model's words look like the translator's."""

import re
import unicodedata

from cat_lsp.text.positions import Replacement, replaced
from cat_lsp.text.words import word_hunks
from cat_text.languages.registry import LANGUAGES, pooled_characters

_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_SPACE_BEFORE = pooled_characters(lambda language: language.punctuation.space_before)
_SPACE_AFTER = pooled_characters(lambda language: language.punctuation.space_after)
_SPACE_AT_MARK = re.compile(rf"[ \xa0\u202f](?=[{_SPACE_BEFORE}])|(?<=[{_SPACE_AFTER}])[ \xa0\u202f]")
_SPLIT_LIGATURES = {ligature: re.compile(split) for x in LANGUAGES for ligature, split in x.ligatures.items()}
# Markdown does not close emphasis between a punctuation mark and a letter.
UNCLOSED_EMPHASIS = re.compile(r"(\*\*|__|\*)(?=[^\s*_])([^*_\n]+?)([：，。！？；、）」”:]+)\1(?=[^\W_])")


def in_house_style(text: str, old: str, document: str) -> str:
    """Gives what `text` adds to `old` the translator's apostrophes, spaces and ligatures.

    The sentence's own habits count first, then the document's.
    """
    edits = []
    for pattern in (_APOSTROPHE, _SPACE_AT_MARK):
        habits = pattern.findall(old) or pattern.findall(document[:20_000])
        for hunk in word_hunks(old, text) if habits else ():
            new = [m for m in pattern.finditer(text) if hunk.new_start <= m.start() < hunk.new_end]
            edits += [Replacement(*m.span(), max(habits, key=habits.count)) for m in new]
    for ligature, split in _SPLIT_LIGATURES.items():
        if not split.search(old + document[:20_000]):
            edits += [Replacement(*match.span(1), ligature) for match in split.finditer(text)]
    text = replaced(text, edits)
    return unicodedata.normalize("NFD", text) if _is_decomposed(old) else text


def with_closed_emphasis(text: str) -> str:
    """Moves a final punctuation mark out of emphasis that Markdown would not close."""
    return UNCLOSED_EMPHASIS.sub(r"\1\2\1\3", text)


def _is_decomposed(text: str) -> bool:
    return unicodedata.is_normalized("NFD", text) and not unicodedata.is_normalized("NFC", text)
