"""Text that moved in the source, and stands in its old place in the target."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import LCSseq

from cat_lsp.bitext.changes.markup_style import DEFINITION
from cat_lsp.bitext.links import Link
from cat_lsp.formats.document import Document

Place = tuple[int, int]


def with_moves_noted(links: list[Link], source: Document) -> list[Link]:
    """Marks the links that moved in the source.

    `links` are in the order that the source had before. The fewest that explain its new order have moved.
    """
    # A link definition may stand anywhere.
    sourced = [link for link in links if link.segments[0] and not DEFINITION.fullmatch(link.texts[0])]
    stayed = _rising([source.order(link.segments[0][0]) for link in sourced])
    moved = {link for i, link in enumerate(sourced) if i not in stayed and link.segments[1]}
    return [replace(link, moved=True) if link in moved else link for link in links]


def misplaced(links: Sequence[Link], target: Document) -> list[list[Link]]:
    """Finds the runs of moved links that stand together on both sides. A translator's own order is left alone."""
    both = [link for link in links if all(link.segments)]
    places = {link: target.order(link.segments[1][0]) for link in both}
    unmoved = [link for link in both if not link.moved]
    spine = {unmoved[i] for i in _rising([places[link] for link in unmoved])}
    ceilings, ceiling = {}, (len(target.blocks), 0)
    for link in reversed(both):
        ceiling = ceilings[link] = places[link] if link in spine else ceiling
    ranks = {link: rank for rank, link in enumerate(sorted(both, key=places.__getitem__))}
    runs: list[list[Link]] = []
    floor, previous = (-1, 0), None
    for link in both:
        if link in spine or (link.moved and floor < places[link] < ceilings[link]):
            floor = places[link]
        elif link.moved and runs and runs[-1][-1] is previous and ranks[link] == ranks[runs[-1][-1]] + 1:
            runs[-1].append(link)
        elif link.moved:
            runs.append([link])
        previous = link
    return runs


def _rising(places: list[Place]) -> set[int]:
    """The indices of a longest rising subsequence."""
    ranks = sorted(range(len(places)), key=places.__getitem__)
    blocks = LCSseq.opcodes(range(len(places)), ranks).as_matching_blocks()
    return {block.a + k for block in blocks for k in range(block.size)}
