"""Joins the given parts of a sentence with what a model wrote between them. Nothing here imports torch."""

import re
from collections.abc import Sequence

from cat_text.languages.registry import language_for, pooled
from cat_text.letters import UNSPACED, WORD

_LETTER = re.compile(rf"[^\W{UNSPACED}]")
_WIDE = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_ELIDED = re.compile(pooled(lambda language: language.elision.unspaced_after) + r"['’]\s*\Z", re.IGNORECASE)
_VOWEL = re.compile(r" ?(?!uni|us[eu]|eu|one|once|oui|onz)[aeiouéèêâîô]", re.IGNORECASE)


def assembled(parts: Sequence[str], fills: Sequence[str], language: str = "") -> str:
    """Puts the fills between the parts, with the spaces and the elisions that the language asks for at each seam."""
    text, before_vowel = parts[0], language_for(language).elision.before_vowel
    for piece in (piece for both in zip(fills, parts[1:], strict=True) for piece in both):
        if before_vowel and _VOWEL.match(piece):
            text = re.sub(*before_vowel, text)
        if _ELIDED.search(text) or (_WIDE.match(text.rstrip()[-1:]) and _WIDE.match(piece.lstrip()[:1])):
            text, piece = text.rstrip(), piece.lstrip()
        elif (_LETTER.match(text[-1:]) or text[-1:] == ",") and _LETTER.match(piece[:1]):
            text += " "
        text += piece
    return text


def opened(parts: Sequence[str]) -> tuple[str, ...]:
    """Turns the parts of a mixed sentence round, so that its native parts become the gaps.

    Every second part is foreign. Marks alone are no gap.
    """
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
