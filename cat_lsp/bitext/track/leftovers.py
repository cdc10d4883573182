"""The words of a copied source that still stand in a sentence which is being overwritten."""

import re

from rapidfuzz.distance import LCSseq

from cat_lsp.formats.inline.protected import blanked
from cat_text.letters import WORD

_RUN = 3  # fewer words in a row may be a name or a term


def without_leftovers(text: str, source: str, *, over_copy: bool = False) -> str:
    """Drops runs of the source's words. Over a copy, a text made only of them is dropped however short it is."""
    found = list(WORD.finditer(blanked(text)))
    words, theirs = [match[0] for match in found], WORD.findall(blanked(source))
    blocks = [b for b in LCSseq.opcodes(words, theirs).as_matching_blocks() if b.size]
    if over_copy and sum(block.size for block in blocks) == len(words) and _reads_as_prose(words):
        return ""
    for block in reversed(blocks):
        run = words[block.a : block.a + block.size]
        if (block.size >= _RUN and _reads_as_prose(run)) or (over_copy and block.size == len(theirs)):
            start, end = found[block.a].start(), found[block.a + block.size - 1].end()
            text = text[:start] + re.sub(r"^\W*", "", text[end:])
    return text


def has_leftover(text: str, source: str) -> bool:
    """Says whether the text starts or ends with a good part of the source."""
    words, theirs = WORD.findall(blanked(text)), WORD.findall(blanked(source))
    size = min(_RUN + 1, len(theirs))
    ends = (words[:size], theirs[:size]), (words[-size:], theirs[-size:])
    return size > 1 and any(ours == other and _reads_as_prose(ours) for ours, other in ends)


def _reads_as_prose(words: list[str]) -> bool:
    return any(word.isalpha() and not word[0].isupper() for word in words)
