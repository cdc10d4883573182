"""Turns tokens back into text without losing what a vocabulary cannot spell."""

from rapidfuzz.distance import Indel

from cat_models.decoder.missing_letters import respell
from cat_models.decoder.translator import Reader
from cat_models.decoder.tree import Prefix


def spliced(model: Reader, text: str, tokens: Prefix, source: str) -> str:
    """Writes out `tokens`, an edit of `text`. Kept tokens are copied from it, with its own letters and spaces."""
    pieces, vocabulary = model.target_pieces(text), model.vocabulary
    ends = [0, *(piece.end for piece in pieces)]
    parts = []
    for step in Indel.opcodes([piece.token for piece in pieces], list(tokens)):
        new = vocabulary.decode(tokens[step.dest_start : step.dest_end])
        if step.tag == "equal":
            space = " " if not step.src_start and new.startswith(" ") else ""
            new = space + text[ends[step.src_start] : ends[step.src_end]]
        parts.append(new)
    return respell("".join(parts).strip(), f"{source} {text}", vocabulary.language)
