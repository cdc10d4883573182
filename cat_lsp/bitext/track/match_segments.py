"""After an edit, finds which of one side's new segments continue which links.

Links are recognised by their texts and places alone, so typing, pasting, undo and a change on disk come out alike.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from cat_lsp.bitext.changes.markup_style import DEFINITION, is_restyled
from cat_lsp.bitext.links import Link, Side
from cat_lsp.formats.blocks import OPAQUE_KINDS, Segment
from cat_lsp.text.words import joined, similarity
from cat_text.letters import WORD

Claim = tuple[tuple[Link, ...], tuple[Segment, ...]]
_LONGEST_RUN = 12  # segments in a link
_LARGEST_GAP = 900  # links times segments that are matched by their order
_MOST_COMPARED = 1_000_000  # links times segments that are matched by their words
_TWIN, _LEAD = 75, 4  # in %: how alike two sentences must be, and by how much more than any others
_SHAPES = ((1, 1), (1, 2), (1, 3), (2, 1), (3, 1))


@dataclass
class SegmentMatcher:
    """Gives each link that lost its segments in an edit the new ones that continue them."""

    side: Side
    links: Sequence[Link]  # in order: the released ones, each with the link before it and the last with this side
    released: list[Link]  # those that lost segments in this edit or an earlier one
    pool: list[Segment]  # segments without a link, in order
    owner_before: Callable[[Segment], Link | Segment | None]  # the link before a segment, or else the pool's segment
    strict: bool  # a place alone proves nothing, because the other side changed at the same time

    def claims(self, typed: Sequence[Claim] = ()) -> tuple[list[Claim], list[Segment]]:
        """Gives the links that go on, each with its segments, and the segments that are new.

        The `typed` ones are known.
        """
        self._claims: list[Claim] = []
        self._owners: dict[Segment, Link] = {}
        self._open = dict.fromkeys(self.released)
        for claim in typed:
            self._claim(*claim)
        self._unmoved()
        for step in (
            self._by_text,
            self._run_together,
            self._by_label,
            self._side_by_side,
            self._by_twins,
            self._by_place,
            self._by_likeness,
            self._by_place,
        ):
            if self._open and len(self._owners) < len(self.pool):
                step()
        edited, free = [link for link in self._open if link.segments[self.side]], self._free()
        # In a document that is out of order, one sentence that was rewritten has other neighbours than its link.
        if len(edited) == len(free) == 1 and edited[0].kind == free[0].block.kind:
            old, new = edited[0].segments[self.side][0].block, free[0].block
            if similarity(old.text, new.text) >= 0.3:
                self._claim(edited, free)
        return self._claims, self._free()

    def _free(self) -> list[Segment]:
        return [segment for segment in self.pool if segment not in self._owners]

    def _claim(self, links: Sequence[Link], segments: Sequence[Segment]) -> None:
        self._claims.append((tuple(links), tuple(segments)))
        self._owners.update(dict.fromkeys(segments, links[0]))
        for link in links:
            del self._open[link]

    def _baselines(self, link: Link) -> list[str]:
        """The texts that this side of the link may have gone back to, the likeliest first."""
        baselines = [link.recorded] if link.drafting is self.side else [link.baseline, *link.recorded.history()]
        return [baseline.texts[self.side] for baseline in filter(None, [link.expected, *baselines])]

    def _unmoved(self) -> None:
        """Equal sentences are told apart by their order."""
        old, free = [(link, segment) for link in self._open for segment in link.segments[self.side]], self._free()
        steps = LCSseq.opcodes([_key(segment) for _, segment in old], [_key(segment) for segment in free])
        places: dict[Link, list[int]] = defaultdict(list)
        for block in steps.as_matching_blocks():
            for k in range(block.size):
                places[old[block.a + k][0]].append(block.b + k)
        for link, at in places.items():
            whole = len(at) == len(link.segments[self.side]) == at[-1] - at[0] + 1
            if whole and not link.expected and not link.changed(self.side):
                self._claim([link], free[at[0] : at[-1] + 1])

    def _by_text(self) -> None:
        free = self._free()
        runs: dict[str, list[list[Segment]]] = defaultdict(list)
        for i, first in enumerate(free):
            for last in range(i, min(i + _LONGEST_RUN, len(free))):
                if last > i and self.owner_before(free[last]) is not free[last - 1]:
                    break
                if last <= i + 1 or free[last].block is first.block:
                    runs[_squeezed("".join(s.key for s in free[i : last + 1]))].append(free[i : last + 1])
        waiting = sorted(self._open, key=lambda link: (not link.expected, not link.segments[self.side]))
        # Every link's baselines come before any link's last text, so that undo puts a split sentence together again.
        wishes = [(link, text) for link in waiting for text in self._baselines(link)]
        for link, text in [*wishes, *((link, link.texts[self.side]) for link in waiting)]:
            found = (run for run in runs.get(_squeezed(text), ()) if not any(s in self._owners for s in run))
            if link in self._open and (run := next(found, None)):
                self._claim([link], run)

    def _side_by_side(self) -> None:
        """Cuts a sentence that is the unchanged texts of several links, which the translator wrote one by one."""
        waiting = [link for link in self._open if link.segments[self.side]]
        for block, run in groupby(self._free(), lambda segment: segment.block) if len(waiting) > 1 else ():
            free = list(run)
            text = block.text[free[0].start : free[-1].end]
            links = self._tiling(waiting, text) if not block.is_opaque else []
            if len(links) < 2 or self.pool[(at := self.pool.index(free[0])) + len(free) - 1] is not free[-1]:
                continue
            start, parts = free[0].start, list[Segment]()
            for link in links:
                start = block.text.index(link.texts[self.side], start)
                end = start + len(link.texts[self.side])
                own = [part for segment in free if (part := segment.part(start, end))]
                self._claim([link], own)
                start, parts = end, parts + own
            self.pool[at : at + len(free)] = parts

    def _tiling(self, waiting: list[Link], text: str) -> list[Link]:
        """The open links whose last texts make up this one; none if there are no such."""
        found: list[Link] = []
        while text:
            fitting = (x for x in waiting if x in self._open and x not in found and text.startswith(x.texts[self.side]))
            if not (link := max(fitting, key=lambda x: len(x.texts[self.side]), default=None)):
                return []
            found.append(link)
            text = text.removeprefix(link.texts[self.side]).lstrip()
        return found

    def _run_together(self) -> None:
        """A sentence without its full stop runs into the next one. Cuts them apart where the next one is intact."""
        if len(self._free()) * len(self._open) > 100 * _LARGEST_GAP:
            return
        for before, link in reversed(list(pairwise(self.links))):
            if link not in self._open or not link.segments[self.side]:
                continue
            vacant = before in self._open or not before.segments[self.side]
            if vacant and _share_block(before, link, self.side.other) and link.baseline.texts[self.side]:
                self._cut(link, link.baseline.texts[self.side])

    def _cut(self, link: Link, tail: str) -> None:
        """An open backtick may have joined several sentences, or split them elsewhere."""
        for last in self._free():
            block, start = last.block, last.end - len(tail)
            if start <= 0 or not block.text.startswith(tail, start):
                continue
            covered = [s for s in self.pool if s.block is block and s.end > start and s.start < last.end]
            if any(segment in self._owners for segment in covered):
                continue
            first, whole = covered[0], covered[0].whole or covered[0]
            head = Segment(block, first.start, len(block.text[:start].rstrip()), whole)
            parts = [*([head] if head.start < head.end else []), Segment(block, start, last.end, whole)]
            at = self.pool.index(first)
            self.pool[at : at + len(covered)] = parts
            return self._claim([link], parts[-1:])

    def _by_label(self) -> None:
        """A link definition is known by its label, wherever it stands."""
        found = ((DEFINITION.fullmatch(x.text), x) for x in self._free() if x.block.kind == "markup")
        free = {definition[1].lower(): segment for definition, segment in found if definition}
        for link in list(self._open) if free else ():
            definition = DEFINITION.fullmatch(link.texts[self.side])
            if definition and (segment := free.pop(definition[1].lower(), None)):
                self._claim([link], [segment])

    def _by_twins(self) -> None:
        """Where several blocks changed at once, a place says little. Matches those that are clearly most alike."""
        links = [link for link in self._open if link.segments[self.side] and link.kind not in OPAQUE_KINDS]
        free = [segment for segment in self._free() if not segment.block.is_opaque]
        blocks = {link.segments[self.side][0].block for link in links}, {segment.block for segment in free}
        if not 0 < len(links) * len(free) <= _MOST_COMPARED or len(blocks[0]) == len(blocks[1]) == 1:
            return
        scores = process.cdist(
            [_words(x.texts[self.side]) for x in links], [_words(x.text) for x in free], scorer=fuzz.ratio
        )
        for row, link in enumerate(links):
            column = int(scores[row].argmax())
            near = scores[row, column] - _LEAD
            if (
                near >= _TWIN - _LEAD
                and not _are_apart(link, free[column])
                and not self._is_foreign_field(link, free[column])
                and (scores[row] > near).sum() == (scores[:, column] > near).sum() == 1
            ):
                self._claim([link], [free[column]])

    def _by_likeness(self) -> None:
        """Finds what was moved and changed."""
        free = {segment: segment.text for segment in self._free() if not segment.block.is_opaque}
        for link in [link for link in self._open if link.segments[self.side] and link.kind not in OPAQUE_KINDS]:
            if match := process.extractOne(link.texts[self.side], free, scorer=fuzz.ratio, score_cutoff=75):
                if _are_apart(link, match[2]) or self._is_foreign_field(link, match[2]):
                    continue
                self._claim([link], [match[2]])
                del free[match[2]]

    def _by_place(self) -> None:
        """Matches what stands between the same two neighbours."""
        links: dict[Link | None, list[Link]] = defaultdict(list)
        claimed = {link: found[0] for found, _ in self._claims for link in found}
        neighbour = None
        for link in self.links:
            if link in self._open:
                if link.pen and not link.segments[self.side] and self.side is Side.TARGET:
                    continue  # only what is typed there is its text
                if any(link.texts) and link.baseline.texts[self.side] + link.texts[self.side]:
                    links[neighbour].append(link)
            elif link in claimed or link.segments[self.side]:
                neighbour = claimed.get(link, link)
        segments: dict[Link | None, list[Segment]] = defaultdict(list)
        for i, segment in enumerate(self.pool):
            before = self.owner_before(segment.whole or segment)
            follows = i and segment.whole and self.pool[i - 1].whole is segment.whole
            if not follows and not isinstance(before, Segment):
                neighbour = before
            if segment in self._owners:
                neighbour = self._owners[segment]
            else:
                segments[neighbour].append(segment)
        for neighbour, gap in segments.items():
            if 0 < len(links[neighbour]) * len(gap) <= _LARGEST_GAP:
                for claim in self._in_order(links[neighbour], gap):
                    self._claim(*claim)

    def _in_order(self, links: list[Link], segments: list[Segment]) -> tuple[Claim, ...]:
        best: dict[tuple[int, int], tuple[float, tuple[Claim, ...]]] = defaultdict(lambda: (0.0, ()))
        for i in reversed(range(len(links))):
            for j in reversed(range(len(segments))):
                options = []
                for a, b in _SHAPES:
                    claim = tuple(links[i : i + a]), tuple(segments[j : j + b])
                    if (len(claim[0]), len(claim[1])) == (a, b) and (gain := self._gain(*claim)) > 0:
                        rest, claims = best[i + a, j + b]
                        options.append((gain + rest, (claim, *claims)))
                best[i, j] = max([*options, best[i + 1, j], best[i, j + 1]], key=lambda option: option[0])
        return best[0, 0][1]

    def _is_foreign_field(self, link: Link, segment: Segment) -> bool:
        """Whether a target's field would translate body text, as it seemed to while its front matter was open."""
        if self.side is Side.SOURCE or not link.segments[Side.SOURCE]:
            return False
        return segment.block.kind.startswith("field") and not link.kind.startswith("field")

    def _gain(self, links: tuple[Link, ...], segments: tuple[Segment, ...]) -> float:
        side, kind = self.side, segments[0].block.kind
        if {kind in OPAQUE_KINDS, *(link.kind in OPAQUE_KINDS for link in links)} == {True, False}:
            return 0
        if side is Side.SOURCE and _are_apart(links[0], segments[0]):
            return 0
        if self._is_foreign_field(links[0], segments[0]):
            return 0
        settled = all(link.baseline.texts[side] and link.drafting is None for link in links)
        if len(links) > 1 and (kind in OPAQUE_KINDS or not settled):
            return 0
        if segments[0].block is not segments[-1].block and any(s.block.kind != "paragraph" for s in segments):
            return 0
        text = joined(segment.text for segment in segments)
        # By the baselines where there are any, so that the result does not depend on the edits between.
        known = joined(link.baseline.texts[side] or link.texts[side] for link in links)
        likeness = 1.0 if kind == "markup" and is_restyled(known, text, kind) else similarity(known, text)
        if len(links) > 1 or len(segments) > 1:
            return likeness - 0.04 * (len(links) + len(segments) - 2) if likeness > 0.5 else 0
        # What replaces a copy, or a draft, is a first translation: the aligner places that better.
        unwritten = side is Side.TARGET and not links[0].was_translated and bool(links[0].texts[Side.SOURCE])
        other_kind = kind == "markup" or links[0].kind != kind  # two lines of markup may open unlike containers
        needs_likeness = self.strict or other_kind or unwritten or links[0].drafting is side
        return 0 if needs_likeness and likeness < 0.4 else likeness + 0.01


def _share_block(a: Link, b: Link, side: Side) -> bool:
    return bool(a.segments[side] and b.segments[side]) and a.segments[side][-1].block is b.segments[side][0].block


def _key(segment: Segment) -> str:
    """The same for both spellings of emphasis."""
    return segment.key.replace("_", "*")


def _are_apart(link: Link, segment: Segment) -> bool:
    """A sentence that goes into a table or comes out of one needs another block, and so another link."""
    return (link.kind == "cell") != (segment.block.kind == "cell")


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _squeezed(text: str) -> str:
    return text.replace(" ", "")
