"""Joins the given parts of a sentence with what a model wrote between them. Nothing here imports torch."""

import re
from collections.abc import Sequence

from cat_text.letters import UNSPACED, WORD

_LETTER = re.compile(rf"[^\W{UNSPACED}]")
_WIDE = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_ELIDED = re.compile(r"(?:(?<![\w'’])[cdjlmnst]|qu)['’]\s*\Z", re.IGNORECASE)
_VOWEL = re.compile(r" ?(?!uni|us[eu]|eu|one|once|oui|onz)[aeiouéèêâîô]", re.IGNORECASE)
_BEFORE_VOWEL = {
    "en": (r"(\A[Aa]| a)( ?)\Z", r"\1n\2"),
    "fr": (r"(?i)(?<![\w-])(?:(l)a|([djlmnst]|qu)e) ?\Z", r"\1\2'"),
}


def assembled(parts: Sequence[str], fills: Sequence[str], language: str = "") -> str:
    """The parts stay as they are, but for the spaces and the elisions that the language asks for at a seam."""
    text = parts[0]
    for piece in (piece for both in zip(fills, parts[1:], strict=True) for piece in both):
        if language in _BEFORE_VOWEL and _VOWEL.match(piece):
            text = re.sub(*_BEFORE_VOWEL[language], text)
        if _ELIDED.search(text) or (_WIDE.match(text.rstrip()[-1:]) and _WIDE.match(piece.lstrip()[:1])):
            text, piece = text.rstrip(), piece.lstrip()
        elif (_LETTER.match(text[-1:]) or text[-1:] == ",") and _LETTER.match(piece[:1]):
            text += " "
        text += piece
    return text


def opened(parts: Sequence[str]) -> tuple[str, ...]:
    """A sentence of which every second part is foreign, as the other language sees it. Marks alone are no gap."""
    last = parts[-1].rstrip(" \xa0.!?。！？")
    marks = (".!?", "。！？") if _WIDE.search("".join(parts[1::2])) else ("。！？", ".!?")
    turned = [""]
    for i, part in enumerate([*parts[:-1], last]):
        words = part.strip()
        if i % 2 or not WORD.search(part):
            turned[-1] += part
        else:  # the spaces around a gap stay with its neighbours
            turned[-1:] = [turned[-1] + part[: part.index(words)], words, part[len(part.rstrip()) :]]
    turned[-1] += parts[-1][len(last) :].strip().translate(str.maketrans(*marks))
    return tuple(turned)
