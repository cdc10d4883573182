"""Aligns segments by structure, length and shared tokens (after Gale and Church 1993), with no model."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cat_lsp.bitext.align.clues import clues
from cat_lsp.formats.blocks import OPAQUE_KINDS, Segment

Floats = NDArray[np.floating]
Match = tuple[tuple[Segment, ...], tuple[Segment, ...]]
_NEVER = 1e6
_BAND = 32  # target items whose costs are worked out at once, so that the tables stay in the processor's cache


@dataclass(frozen=True)
class AlignmentCosts:
    """Holds what each kind of link costs, in nats, against a link of two sentences of unrelated lengths."""

    spread: float = 0.16  # of the log ratio of two long sentences' lengths
    spread_short: float = 1.2  # what short ones add to its square, over their length
    spread_unrelated: float = 0.7
    missing: float = 2.0  # a source sentence with no translation
    extra: float = 5.5  # a target sentence with no source
    split: float = 3.2  # each further target sentence of a link
    merge: float = 3.8  # each further source sentence
    boundary: float = 3.0  # a block boundary that one side lacks
    jump: float = 8.0  # any long run of missing sentences, as in a half-written translation
    jump_typing: float = 3.5  # a translator who goes on somewhere else
    gaps: float = 2.0  # a draft that has its full stop, but still lacks words
    rest: float = 4.0  # such a run at the end
    other_kind: float = 3.5  # a heading against a paragraph
    heading: float = 0.0  # what that costs besides, while a source of the right sort is free; see `_heading_costs`
    passing: float = 0.02  # with such a cost, each item that a heading goes past to the next heading of its level
    firm: float = 1.0  # reward for a shared token, times its rarity
    loose: float = 0.8
    unshared: float = 0.5  # a firm token that only one side has
    away: float = 3.0  # a source that is out of order


COSTS = AlignmentCosts()


def align(
    sources: Sequence[Segment],
    targets: Sequence[Segment],
    *,
    typing: bool = False,
    away: Collection[Segment] = (),
    costs: AlignmentCosts = COSTS,
) -> tuple[list[Match], float]:
    """Finds the links, in the order of the sources, and their cost. A segment in no link has no counterpart.

    While `typing`, an unfinished target may be any amount too short. Sources that are `away` need more evidence.
    """
    if not sources or not targets:
        return [], costs.extra * len(targets)
    return _Table(_with_boundaries(sources), _with_boundaries(targets), typing, away, costs).best()


def is_heading(segment: Segment) -> bool:
    return segment.block.kind.startswith("heading")


def _with_boundaries(segments: Sequence[Segment]) -> list[Segment | None]:
    """None stands before each block, so that blocks align with their sentences."""
    items: list[Segment | None] = []
    for i, segment in enumerate(segments):
        if segment.start == 0 or (i and segments[i - 1].block is not segment.block):
            items.append(None)
        items.append(segment)
    return items


class _Table:
    """One row for each target item; a row is computed over all source items at once."""

    def __init__(
        self,
        sources: list[Segment | None],
        targets: list[Segment | None],
        typing: bool,
        away: Collection[Segment],
        costs: AlignmentCosts,
    ) -> None:
        self.sources, self.targets, self.typing, self.costs = sources, targets, typing, costs
        found = [segment and clues(segment) for segment in sources]
        self.is_boundary = np.array([segment is None for segment in sources])
        self.lengths = np.array([c.length if c else 0.0 for c in found])
        self.firm_counts = np.array([len(c.firm) if c else 0 for c in found])
        self.finished = np.array([bool(c and c.finished) for c in found])
        self.away = np.array([costs.away if segment in away else 0.0 for segment in sources], np.float32)
        self.kinds, self.kind_of = np.unique([s.block.kind if s else "" for s in sources], return_inverse=True)
        self.is_heading = np.array([bool(segment and is_heading(segment)) for segment in sources])
        in_targets = Counter(t for s in targets if s for t in _tokens(clues(s).firm, clues(s).loose))
        holders: dict[tuple[bool, str], list[int]] = {}
        for is_firm in (True, False):
            wanted = {token for kind, token in in_targets if kind is is_firm}
            for i, c in enumerate(found):
                for token in wanted & (c.firm if is_firm else c.loose) if c else ():
                    holders.setdefault((is_firm, token), []).append(i)
        count = max(int((~self.is_boundary).sum()), 20)
        # For each token that both sides have, the source items that hold it and the reward for sharing it.
        self.shared: dict[tuple[bool, str], tuple[list[int], float]] = {}
        for key, items in holders.items():
            rarity = math.log(count / max(len(items), in_targets[key]))
            self.shared[key] = items, max(rarity, 0.3) * (costs.firm if key[0] else costs.loose)

    def best(self) -> tuple[list[Match], float]:
        costs, n = self.costs, len(self.sources)
        skipped = np.concatenate([[0.0], np.where(self.is_boundary, costs.boundary, costs.missing).cumsum()])
        jumped = np.linspace(0, 0.01 * n, n + 1)
        shapes = [(0, 1), (1, 1), (2, 1), (3, 1), (1, 2), (1, 3)]
        # Half a sentence is too little evidence to send it far ahead, and so is one that continues a block.
        jump = costs.jump_typing if self.typing and (last := self.targets[-1]) and clues(last).finished else costs.jump
        rows: list[Floats] = []
        links: dict[tuple[int, int], Floats] = {}
        trail, first = [], 0
        for j in range(len(self.targets) + 1):
            if j % _BAND == 1:
                first = max(j - 3, 0)
                links = self._link_costs(shapes[1:], first, j - 1 + _BAND)
            options = np.full((len(shapes), n + 1), _NEVER)
            if j == 0:
                options[0, 0] = 0
            elif self.targets[j - 1] is None:
                options[0] = rows[-1] + costs.boundary
                options[1, 1:] = rows[-1][:-1] + np.where(self.is_boundary, 0, _NEVER)
            else:
                options[0] = rows[-1] + costs.extra
                for shape, (a, b) in enumerate(shapes[1:], 1):
                    if b <= j and a <= n:
                        options[shape, a:] = rows[-b][:-a] + links[a, b][j - b - first]
            linked = options.min(0)
            near, near_from = _running_best(linked, self._skipped_before(j, skipped))
            far, far_from = _running_best(linked, jumped)
            far += jump if j == len(self.targets) or self.targets[j] is None else costs.jump
            rows = [*rows[-2:], np.minimum(near, far)]
            trail.append((options.argmin(0).astype(np.int8), np.where(near <= far, near_from, far_from)))
        ends = rows[-1] + np.minimum(skipped[-1] - skipped, 0.0 if self.typing else costs.rest)
        i, j = int(ends.argmin()), len(self.targets)
        matches: list[Match] = []
        while j:
            i = int(trail[j][1][i])
            a, b = shapes[trail[j][0][i]]
            match = tuple(filter(None, self.sources[i - a : i])), tuple(filter(None, self.targets[j - b : j]))
            if match[0]:
                matches.append(match)
            i, j = i - a, j - b
        return matches[::-1], float(ends.min())

    def _skipped_before(self, j: int, usual: Floats) -> Floats:
        """The running cost of leaving source items out. A heading goes past all but its like nearly for free."""
        coming = self.targets[j + 1] if j + 1 < len(self.targets) and self.targets[j] is None else None
        if not self.costs.heading or coming is None or not is_heading(coming):
            return usual
        is_alike = (self.kinds == coming.block.kind)[self.kind_of]
        return np.concatenate([[0.0], np.where(is_alike, self.costs.missing, self.costs.passing).cumsum()])

    def _evidence(self, targets: list[Segment | None]) -> tuple[Floats, Floats]:
        """For each target item and source item, the reward for the tokens that they share, and how many are firm."""
        shape, cells, rewards, firm = (len(targets), len(self.sources)), [], [], []
        for j, target in enumerate(targets):
            for token in _tokens(clues(target).firm, clues(target).loose) if target else ():
                if token in self.shared:
                    items, reward = self.shared[token]
                    cells += [j * shape[1] + i for i in items]
                    rewards += [reward] * len(items)
                    firm += [token[0]] * len(items)
        at, size = np.array(cells, dtype=int), math.prod(shape)
        sums = [np.bincount(at, weights, size).reshape(shape).astype(np.float32) for weights in (rewards, firm)]
        return sums[0], sums[1]

    def _link_costs(self, shapes: list[tuple[int, int]], start: int, end: int) -> dict[tuple[int, int], Floats]:
        """For each shape (a, b), the cost of linking b target items in this band with a source items, at each place."""
        costs, targets = self.costs, self.targets[start:end]
        items = [(t.block.is_opaque, clues(t)) if t else (False, None) for t in targets]
        facts = [(c.length, len(c.firm), 0, c.finished, code) if c else (0, 0, 1, 0, 0) for code, c in items]
        # Columns, with a row for each target item.
        lengths, firm_counts, boundaries, finished, opaque = np.array(facts, dtype=np.float64).T[:, :, None]
        open_ended = (finished == 0) & (self.typing | (np.arange(len(targets)) + start == len(self.targets) - 1))[
            :, None
        ]
        evidence, places = self._evidence(targets), self._kind_costs(targets) + self.away
        if costs.heading:
            places += self._heading_costs(targets)
        tables = {}
        for a, b in ((a, b) for a, b in shapes if a <= len(self.sources) and b <= len(targets)):
            source_length, length = _windows(self.lengths, a) + 4, _windows(lengths, b) + 4
            variance = costs.spread**2 + costs.spread_short / np.maximum(source_length, length)
            ratio = np.log(length / source_length)
            cost = 3 * np.log1p(ratio**2 / (5 * variance)) + 0.5 * np.log(variance / costs.spread_unrelated**2)
            reward, shared = (_windows(_windows(table, b).T, a).T for table in evidence)
            if a > 1 or b > 1:
                reward = 0.85 * reward  # a token that two sentences of one side hold is counted twice
            only_target = np.maximum(_windows(firm_counts, b) - shared, 0)
            only_source = np.maximum(_windows(self.firm_counts, a) - shared, 0)
            if self.typing:
                cost = np.where(ratio < 0, np.minimum(cost, costs.gaps), cost)
            if open_ended.any():
                partial = open_ended[b - 1 :] & (ratio < 0) & (self.typing | self.finished[a - 1 :])
                cost, only_source = np.where(partial, np.minimum(cost, 0.3), cost), only_source * ~partial
            is_code, reward = opaque[: len(cost), 0] > 0, np.minimum(reward, 25)
            cost[is_code], reward[is_code] = np.minimum(cost[is_code], 1.0), np.minimum(reward[is_code], 8)
            cost += costs.unshared * np.minimum(only_source + only_target, 5) - reward
            crossed = _windows(self.is_boundary, a) + _windows(boundaries, b)
            cost += (a - 1) * costs.merge + (b - 1) * costs.split + _NEVER * crossed
            tables[a, b] = cost + places[: len(cost), a - 1 :]
        return tables

    def _heading_costs(self, targets: list[Segment | None]) -> Floats:
        """Keeps a heading from the body and a finished sentence from a heading, while its own sort is free in order."""
        is_body, in_order = ~self.is_heading & ~self.is_boundary, self.away == 0
        table = np.zeros((len(targets), len(self.sources)), np.float32)
        for row, target in zip(table, targets, strict=True):
            if target and is_heading(target):
                if (self.is_heading & in_order).any():
                    row[is_body] = self.costs.heading
            elif target and clues(target).finished and (is_body & in_order).any():
                row[self.is_heading & ~self.finished] = self.costs.heading
        return table

    def _kind_costs(self, targets: list[Segment | None]) -> Floats:
        """For each target item and source item."""
        theirs, rows = np.unique([target.block.kind if target else "" for target in targets], return_inverse=True)
        table = np.array([[self._kind_cost(str(a), str(b)) for b in self.kinds] for a in theirs])
        return np.asarray(table, np.float32)[:, self.kind_of][rows]

    def _kind_cost(self, a: str, b: str) -> float:
        if a == b:
            return 0.0
        if {a, b} == {"markup", "title"}:  # `:::tip` and `:::tip[Tipp]`
            return 0.0
        if {a, b}.intersection(OPAQUE_KINDS) or (a.startswith("field") and b.startswith("field")):
            return _NEVER
        related = a[:4] == b[:4] or {a, b} == {"item", "paragraph"}
        return self.costs.other_kind / (2 if related else 1)


def _tokens(firm: frozenset[str], loose: frozenset[str]) -> list[tuple[bool, str]]:
    return [*((True, token) for token in sorted(firm)), *((False, token) for token in sorted(loose))]


def _windows(values: NDArray[np.generic], size: int) -> Floats:
    """The sums of each `size` neighbours along the first axis."""
    rows, count = np.asarray(values, dtype=np.float32), len(values) - size + 1
    return sum((rows[k : k + count] for k in range(1, size)), rows[:count])


def _running_best(row: Floats, skipped: Floats) -> tuple[Floats, NDArray[np.int32]]:
    """For each i, the least of row[k] + skipped[i] - skipped[k] over k <= i, and that k."""
    shifted = row - skipped
    least = np.minimum.accumulate(shifted)
    return least + skipped, np.maximum.accumulate(np.where(shifted <= least, np.arange(len(row), dtype=np.int32), 0))
