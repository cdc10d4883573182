"""One translation for several source sentences. Lengths only suggest that; the translator has to say so."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cat_lsp.bitext import decisions
from cat_lsp.bitext.align.clues import clues
from cat_lsp.bitext.decisions import Decision, Ruling
from cat_lsp.bitext.links import Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.blocks import OPAQUE_KINDS, Segment
from cat_lsp.text.words import joined

_REACH = 2  # untranslated sentences on each side of a link
_TOO_LONG = 0.3  # the log ratio of lengths past which a translation seems to say more than its source


def possible(pair: Pair, link: Link) -> list[list[Link]]:
    """Gives the runs of this link and the untranslated sentences beside it in its source's block, the best first."""
    is_translated = link.state is State.IN_STEP and all(link.texts) and not same(*link.texts)
    if not is_translated or link.kind in (*OPAQUE_KINDS, "message"):
        return []
    before, after = _untranslated_beside(pair, link, -1), _untranslated_beside(pair, link, 1)
    runs = [[*reversed(before[:i]), link, *after[:j]] for i in range(len(before) + 1) for j in range(len(after) + 1)]
    return sorted((run for run in runs if len(run) > 1), key=lambda run: abs(_excess(run)))


def likely(pair: Pair, link: Link) -> list[Link]:
    """Gives the run that the link's target fits better than its own source, if that is worth a question."""
    for run in possible(pair, link)[:1]:
        is_suspect = _excess([link]) > _TOO_LONG or all(_had_copy(other) for other in run if other is not link)
        if is_suspect and abs(_excess(run)) < abs(_excess([link])):
            return run
    return []


def confirmed(pair: Pair, link: Link, run: Sequence[Link]) -> tuple[Pair, Decision]:
    """Gives the pair with one confirmed link for the run, and that decision. The link keeps the id of `link`."""
    sources = _segments(run, Side.SOURCE)
    result = decisions.relinked(pair, sources, link.segments[Side.TARGET])
    made = next(x for x in result.links if sources[0] in x.segments[Side.SOURCE])
    decision = Decision(Ruling.LINKED, (joined(segment.text for segment in sources), link.texts[Side.TARGET]))
    return result.with_links({made: replace(made, id=link.id)}), decision


def _untranslated_beside(pair: Pair, link: Link, step: int) -> list[Link]:
    """The nearest first."""
    block = link.segments[Side.SOURCE][0 if step < 0 else -1].block
    found: list[Link] = []
    other = pair.neighbour(link, Side.SOURCE, step)
    while other and len(found) < _REACH:
        is_bare = other.state is State.MISSING and not other.segments[Side.TARGET]
        if not is_bare or other.segments[Side.SOURCE][0].block is not block:
            break
        found.append(other)
        other = pair.neighbour(other, Side.SOURCE, step)
    return found


def _had_copy(link: Link) -> bool:
    return any(baseline.texts[Side.TARGET] for baseline in link.recorded.history())


def _segments(run: Sequence[Link], side: Side) -> list[Segment]:
    return [segment for link in run for segment in link.segments[side]]


def _excess(run: Sequence[Link]) -> float:
    """The log ratio of the target's length to the source's."""
    source, target = (sum(clues(segment).length for segment in _segments(run, side)) + 1 for side in Side)
    return math.log(target / source)
