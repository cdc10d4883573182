"""Links that the aligner may have got wrong. Nothing is edited through them in bulk."""

import math

from cat_lsp.bitext.align.clues import clues
from cat_lsp.bitext.links import Basis, Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.blocks import OPAQUE_KINDS, Block, Segment

_MISFIT = 0.6  # the log ratio of lengths past which two texts hardly say the same
_SLACK = 25  # characters, since short texts vary more
_STRAY = (State.EXTRA, State.MISSING)


def is_uncertain(pair: Pair, link: Link) -> bool:
    """Says whether its baseline's texts fit badly, or a sentence beside them in the block never found a partner."""
    texts = link.baseline.texts
    baseline = link.baseline
    was_aligned = (
        baseline.basis is Basis.SUPPOSED
        and not baseline.meant
        and not (baseline.earlier and all(baseline.earlier.texts))
    )
    if not all(texts) or not was_aligned or link.kind in (*OPAQUE_KINDS, "message"):
        return False
    source, target = (_length(text, document.language) for text, document in zip(texts, pair.documents, strict=True))
    if abs(math.log((target + _SLACK) / (source + _SLACK))) > _MISFIT:
        return True
    blocks = {segment.block for side in link.segments for segment in side}
    beside = filter(None, (pair.neighbour(link, side, step) for side in Side for step in (-1, 1)))
    return any(x.state in _STRAY and any(s.block in blocks for side in x.segments for s in side) for x in beside)


def _length(text: str, language: str) -> float:
    return clues(Segment(Block("paragraph", text, ((0, len(text)),), language), 0, len(text))).length
