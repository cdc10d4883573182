"""Proposes what a selected word or phrase might be paired with in the glossary."""

from contextlib import suppress

from cat_lsp.assist.asking import Ask
from cat_lsp.formats.protected import blanked
from cat_models.letters import WORD, is_unspaced
from cat_models.tasks import CannotAnswer, Locate

LONGEST = 6  # words of a term
_PROPOSED = 6
_SHORT = 3  # words of a segment that may be a term as a whole


def is_term(text: str) -> bool:
    size = sum(0.5 if is_unspaced(word[0]) else 1 for word in WORD.findall(text))
    return 0 < size <= LONGEST and blanked(text) == text and any(map(str.isalpha, text))


async def counterparts(text: str, span: tuple[int, int], other: str, ask: Ask) -> list[str]:
    """Of the words at `span` of `text`, within `other`. The model's choice comes first, then the nearest words."""
    prose, found = blanked(other), []
    if text[slice(*span)] in prose:
        found.append(text[slice(*span)])
    with suppress(CannotAnswer):
        found += [prose[a:b] for a, b in await ask(Locate(blanked(text), prose, (span,)))]
    if len(WORD.findall(text)) <= _SHORT and len(WORD.findall(text[slice(*span)])) == len(WORD.findall(text)):
        found.append(prose)
    middle = sum(span) / len(text)
    words = sorted(
        WORD.finditer(prose), key=lambda word: (len(word[0]) < 4, abs(sum(word.span()) / len(prose) - middle))
    )
    found += [
        prose[word.start() : word.end() + is_unspaced(word[0][0])]
        for word in words
        if word[0][1:] or is_unspaced(word[0])
    ]
    return [x for x in dict.fromkeys(x.strip(" .,:;!?。，：；！？") for x in found) if is_term(x)][:_PROPOSED]
