"""Aligns whole documents: long ones in parts, moved blocks where they belong, and paragraphs where sentences fail."""

import math
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from cat_lsp.bitext.align.clues import clues
from cat_lsp.bitext.align.sentences import COSTS, Match, align
from cat_lsp.formats.blocks import Block, Segment

_LARGEST_TABLE = 250_000  # pairs of segments that are compared at once
_PART = 120  # target segments between two cuts, where anchors allow; the time for each grows with it


def align_documents(sources: Sequence[Segment], targets: Sequence[Segment]) -> list[Match]:
    """Finds which segments of two documents translate each other."""
    anchors = _anchors(sources, targets)
    matches, cost = _in_parts(sources, targets, anchors)
    # A block follows the last anchored block before it.
    place, places = -1, {}
    for segment in targets:
        place = places[segment.block] = anchors.get(segment.block, place)
    moved = sorted(targets, key=lambda segment: places[segment.block])
    if moved != list(targets):
        other, other_cost = _in_parts(sources, moved, anchors)
        if other_cost + COSTS.away < cost:
            matches = other
    return _with_paragraphs(matches)


def _anchors(sources: Sequence[Segment], targets: Sequence[Segment]) -> dict[Block, int]:
    """Target blocks that share tokens with one source block alone, and the index of that block's first segment."""

    def holders(segments: Sequence[Segment]) -> dict[str, Block | None]:
        held: dict[str, Block | None] = {}
        for segment in segments:
            for token in sorted(clues(segment).firm | clues(segment).loose):
                held[token] = segment.block if held.get(token, segment.block) is segment.block else None
        return held

    ours, theirs = holders(sources), holders(targets)
    votes = Counter((block, ours[token]) for token, block in theirs.items() if block and ours.get(token))
    first = {segment.block: i for i, segment in reversed(list(enumerate(sources)))}
    least = 1 if len(first) <= 12 else 2  # in a long document, one shared word proves little
    anchors: dict[Block, int] = {}
    taken = set()
    for (target, source), count in votes.most_common():
        if source and count >= least and target not in anchors and source not in taken:
            anchors[target] = first[source]
            taken.add(source)
    return anchors


def _in_parts(
    sources: Sequence[Segment], targets: Sequence[Segment], anchors: dict[Block, int]
) -> tuple[list[Match], float]:
    """Aligns a window at a time. A window ends at an anchor; without one, only its first half is trusted."""
    placed = [(anchors[s.block], j) for j, s in enumerate(targets) if s.start == 0 and s.block in anchors]
    cuts = [placed[b.a + k] for b in LCSseq.opcodes(placed, sorted(placed)).as_matching_blocks() for k in range(b.size)]
    size = math.isqrt(_LARGEST_TABLE)
    matches: list[Match] = []
    total, i, j = 0.0, 0, 0
    while (len(sources) - i) * (len(targets) - j) > _LARGEST_TABLE and len(targets) - j > 50:
        ahead = [(a, b) for a, b in cuts if a > i and j < b <= j + size]
        near = [(a, b) for a, b in ahead if b <= j + _PART]
        end = (near or ahead[:1])[-1] if ahead else (i + 2 * size, j + size // 2)
        part, cost = align(sources[i : end[0]], targets[j : end[1]])
        if not ahead and part and end[1] < len(targets):
            part = part[: (len(part) + 1) // 2]
            end = sources.index(part[-1][0][-1], i) + 1, targets.index(part[-1][1][-1], j) + 1
        matches, total, (i, j) = matches + part, total + cost, end
    part, cost = align(sources[i:], targets[j:])
    return matches + part, total + cost


def _with_paragraphs(matches: list[Match]) -> list[Match]:
    """Links two blocks whole where they translate each other but some of their sentences found no place."""
    by_blocks: dict[tuple[Block, Block], list[Match]] = {}
    for match in matches:
        by_blocks.setdefault((match[0][0].block, match[1][0].block), []).append(match)
    partners = Counter(block for blocks in by_blocks for block in blocks)
    result = []
    for (source, target), links in by_blocks.items():
        whole = source.segments, target.segments
        linked = [s for link in links for s in link[0]], [s for link in links for s in link[1]]
        loose = len(linked[1]) < len(whole[1]) and partners[source] == partners[target] == 1
        result += [whole] if loose and _misfit(*whole) < min(_misfit(*linked), 0.25) else links
    return result


def _misfit(sources: Sequence[Segment], targets: Sequence[Segment]) -> float:
    source, target = (sum(clues(segment).length for segment in side) + 1 for side in (sources, targets))
    return abs(math.log(target / source))
