"""Moves the edges of a link or of emphasis, which a model has only roughly placed, to where a person would put them."""

import re

_SMALL_WORDS = (
    "the|an?|of|to|in|on|at|for|with|by"
    "|l[ae]|les|une?|des?|du|aux?|à|dans|sur|pour|par|avec|en"
    "|d(?:e[rmns]|ie|as)|ein(?:e[rmns]?)?|vo[nm]|zu[mr]?|im|auf|für|mit|sie|sich"
)
_LEADING = re.compile(rf"(?i)(?:{_SMALL_WORDS}) |[ld]['’]")
_TRAILING = re.compile(rf"(?i) (?:{_SMALL_WORDS})\Z")
_OPENING, _CLOSING = '"“„«‘‚(', '"”“»’‘)'
_SPACES = " \xa0\u202f"


def fitted(text: str, start: int, end: int, original: str) -> tuple[int, int]:
    """Gives the span with an article, quotes or a stop at its edges only where the `original` words have one."""
    first, last = start, end
    if not original or not any(map(str.isalnum, text[start:end])):
        return start, end
    if original[0].isalnum() or original[0] in _OPENING:
        while not text[first].isalnum():
            first += 1
        while not _LEADING.match(original) and (small := _LEADING.match(text, first, last - 1)):
            first = small.end()
    if original[-1].isalnum() or original[-1] in _CLOSING:
        while last > first + 1 and text[last - 1] in f".,:;!?'{_SPACES}{_CLOSING}{_OPENING}":
            last -= 1
        while not _TRAILING.search(original) and (small := _TRAILING.search(text, max(first, last - 8), last)):
            last = small.start()
    # Quotes and brackets stay in pairs.
    before, after = text[:first].rstrip(_SPACES), text[last:].lstrip(_SPACES)
    inner = text[first:last]
    opened, closed = (len(re.findall(marks, inner)) for marks in (r"[„«(]|(?<!\S)[“\"]", r"[»)”]|(?<=\S)[“\"]"))
    if before.endswith(tuple(_OPENING)) and (original[0] in _OPENING or closed > opened):
        first = len(before) - 1
    if after.startswith(tuple(_CLOSING)) and (original[-1] in _CLOSING or opened > closed):
        last = len(text) - len(after) + 1
    return first, last
