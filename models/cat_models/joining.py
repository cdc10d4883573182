"""Joins the given parts of a sentence with what a model wrote between them. Nothing here imports torch."""

import re
from collections.abc import Sequence

from cat_models.letters import UNSPACED, WORD

_LETTER = re.compile(rf"[^\W{UNSPACED}]")
_WIDE = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_ELIDED = re.compile(r"(?:\b[cdjlmnst]|qu)['’]\s*\Z", re.IGNORECASE)


def assembled(parts: Sequence[str], fills: Sequence[str]) -> str:
    """The parts keep their own spaces, but not after an elision or between Chinese characters."""
    text = parts[0]
    for piece in (piece for both in zip(fills, parts[1:], strict=True) for piece in both):
        if _ELIDED.search(text) or (_WIDE.match(text.rstrip()[-1:]) and _WIDE.match(piece.lstrip()[:1])):
            text, piece = text.rstrip(), piece.lstrip()
        elif (_LETTER.match(text[-1:]) or text[-1:] == ",") and _LETTER.match(piece[:1]):
            text += " "
        text += piece
    return text


def opened(parts: Sequence[str], stop: str) -> list[str]:
    """The same sentence as its other language sees it: its own parts come first, and marks alone are no gap."""
    turned = ["", *parts, stop]
    if not WORD.search(turned[-2]):
        turned[-3:] = [turned[-3] + stop]
    if len(turned) > 2 and not WORD.search(turned[1]):
        turned[:3] = [turned[1] + turned[2]]
    for i in range(len(turned) - 2, 0, -2):
        if not WORD.search(turned[i]):
            turned[i - 1 : i + 2] = ["".join(turned[i - 1 : i + 2])]
    return turned
