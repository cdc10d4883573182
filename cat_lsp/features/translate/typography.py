"""Makes a model's words look like the translator's."""

import re
import unicodedata

from cat_lsp.text.positions import Replacement, replaced
from cat_lsp.text.words import word_hunks

_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_FRENCH_SPACE = re.compile(r"[ \xa0\u202f](?=[:;!?»])|(?<=«)[ \xa0\u202f]")
_SPLIT_LIGATURE = re.compile(r"\b(?:[csvnb]|ch)?(oe)(?=u[rvfdx]|u\b|il\b)")
# Markdown does not close emphasis between a punctuation mark and a letter.
UNCLOSED_EMPHASIS = re.compile(r"(\*\*|__|\*)(?=[^\s*_])([^*_\n]+?)([：，。！？；、）」”:]+)\1(?=[^\W_])")


def in_house_style(text: str, old: str, document: str) -> str:
    """Changes only what `text` adds to `old`. The sentence's own habits count first, then the document's."""
    edits = []
    for pattern in (_APOSTROPHE, _FRENCH_SPACE):
        habits = pattern.findall(old) or pattern.findall(document[:20_000])
        for hunk in word_hunks(old, text) if habits else ():
            new = [m for m in pattern.finditer(text) if hunk.new_start <= m.start() < hunk.new_end]
            edits += [Replacement(*m.span(), max(habits, key=habits.count)) for m in new]
    if not _SPLIT_LIGATURE.search(old + document[:20_000]):
        edits += [Replacement(*match.span(1), "œ") for match in _SPLIT_LIGATURE.finditer(text)]
    text = replaced(text, edits)
    return unicodedata.normalize("NFD", text) if _is_decomposed(old) else text


def with_closed_emphasis(text: str) -> str:
    return UNCLOSED_EMPHASIS.sub(r"\1\2\1\3", text)


def _is_decomposed(text: str) -> bool:
    return unicodedata.is_normalized("NFD", text) and not unicodedata.is_normalized("NFC", text)
