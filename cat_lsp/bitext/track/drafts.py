"""Finds the source of a translation that is being written. A draft is placed anew with every key."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from cat_lsp.bitext.align.clues import clues
from cat_lsp.bitext.align.documents import align_documents
from cat_lsp.bitext.align.sentences import COSTS, Match, align, is_heading
from cat_lsp.bitext.baseline_rules import draft_ended, drafted, is_half_written
from cat_lsp.bitext.links import Baseline, Basis, Link, Side, State, is_in
from cat_lsp.bitext.order import ordered
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track.leftovers import has_leftover
from cat_lsp.formats.blocks import Block, Segment

_NEAR = 300  # sources without a translation that a typed sentence is compared with
_TYPED = 40  # more new segments than this were pasted or pulled
# Text that nobody saw being written, or that may be new in a two-way pair, needs shared tokens to translate a source
# somewhere else.
_AWAY_UNSEEN = 9.0
_HEADING_TYPED = 30.0  # more than any shared tokens earn
_SHIFTED = 30  # guessed links around a draft that may move to make room for it
_CHANCE = 1  # shared tokens that guesses may lose to get in order, since one may be shared by chance


def first_link(match: Match, *, added: bool = False) -> Link:
    """Makes a link that is in step, or whose one side was `added` since the baseline."""
    link = Link(match, Baseline(("", "")), (match[0] or match[1])[0].block.kind)
    if added:
        return link
    if is_half_written(link, Side.TARGET):
        source, target = link.texts
        return drafted(link, Side.TARGET, Baseline((source, source if has_leftover(target, source) else "")))
    return replace(link, recorded=Baseline(link.texts))


class Drafts:
    """Joins the links that `side` has just gained to links that lack that side."""

    def __init__(self, pair: Pair, touched: list[Link], side: Side, *, typing: bool, two_way: bool) -> None:
        away = COSTS.away if typing and not two_way else _AWAY_UNSEEN
        self.typing, self.costs = typing, replace(COSTS, away=away, heading=_HEADING_TYPED if typing else 0.0)
        self.pair, self.side, self.document = pair, side, pair.documents[side]
        self.blocks = {segment.block for link in touched for segment in link.segments[side]}
        self.loose = [link for link in touched if self._is_loose(link)]
        self.copies = self._copies_beside() if side is Side.TARGET and 0 < len(self.blocks) <= 2 else set()

    def placed(self) -> Pair:
        drafts = self.pair.where(_is_whole_draft, self.side) if self.blocks else ()
        ended = {link: draft_ended(link) for link in drafts if link.segments[self.side][0].block not in self.blocks}
        if not self.loose:
            return _with_copies_back(self.pair.with_links(ended))
        dissolved = self.loose + self._run_on()
        matches = self._matches(dissolved)
        if self.side is Side.TARGET:
            # A sentence with no place, or an unlikely one, is a sign that an earlier one took the wrong place.
            if self.typing and self._count_misplaced(dissolved, matches):
                dissolved, matches = self._guessed_anew(dissolved, matches, self._nearest(self._doubtful()))
            if self._unmatched(dissolved, matches):
                dissolved, matches = self._guessed_anew(dissolved, matches, self._doubtful())
        return _with_copies_back(self._relinked(dissolved, matches, ended))

    def _guessed_anew(
        self, dissolved: list[Link], matches: list[Match], guesses: list[Link]
    ) -> tuple[list[Link], list[Match]]:
        """With these guesses dissolved too, if that gives better matches."""
        wider = list(dict.fromkeys(dissolved + guesses))
        if len(dissolved) < len(wider) <= _NEAR:
            second = self._matches(wider)
            if self._is_better(wider, second, dissolved, matches):
                return wider, second
        return dissolved, matches

    def _nearest(self, links: list[Link]) -> list[Link]:
        """Those of them that stand nearest to the draft."""
        index = self.document.index
        at = index[self.loose[0].segments[self.side][0].block]
        return sorted(links, key=lambda link: abs(index[link.segments[self.side][0].block] - at))[:_SHIFTED]

    def _is_better(self, wider: list[Link], second: list[Match], dissolved: list[Link], first: list[Match]) -> bool:
        """Whether the second matches place more sentences, or put more in order and keep their shared tokens."""
        if len(self._unmatched(wider, second)) < len(self._unmatched(dissolved, first)):
            return True
        if not self.typing:
            return False
        first = first + [link.segments for link in wider if link not in dissolved]
        keeps_evidence = _count_shared(second) >= _count_shared(first) - _CHANCE
        return keeps_evidence and self._count_misplaced(wider, second) < self._count_misplaced(wider, first)

    def _count_misplaced(self, links: list[Link], matches: list[Match]) -> int:
        """The sentences of these links that have no source, one of another level, or one that is out of order."""
        other_level = sum(_level(originals[0]) != _level(written[0]) for originals, written in matches)
        return len(self._unmatched(links, matches)) + other_level + self._count_crossing(links, matches)

    def _count_crossing(self, links: list[Link], matches: list[Match]) -> int:
        """The matches whose source is out of order with that of the translation before or after them."""
        source, target = self.pair.documents
        freed, near = set(links), dict.fromkeys(matches)
        for _, written in matches:
            at = target.index[written[0].block]
            held = self.pair.lookup.holding(target.blocks[max(at - 1, 0) : at + 2])
            near |= dict.fromkeys(link.segments for link in held if all(link.segments) and link not in freed)
        places = [source.order(x[0][0]) for x in sorted(near, key=lambda x: target.order(x[1][0]))]
        return sum(first > second for first, second in pairwise(places))

    def _copies_beside(self) -> set[Link]:
        """Many translators write in a paragraph under the copied one, and delete that afterwards."""
        links, kinds = self.pair.links, {link.kind for link in self.loose if link.has_prose}
        at = self.pair.index[self.loose[-1]] if kinds else 0
        if not kinds or any(link.segments[0] and not link.segments[1] for link in links[max(at - 1, 0) : at + 2]):
            return set()
        if any(link.segments[0] for link in self.loose) and not self.pair.where(is_in, State.EXTRA):
            return set()  # the draft has a source that had no copy
        beside = {self.document.index[block] + step for block in self.blocks for step in (-1, 1)}
        held = self.pair.lookup.holding(
            self.document.blocks[at] for at in beside if 0 <= at < len(self.document.blocks)
        )
        copies = (link for link in held if link.state is State.COPY and link.kind in kinds)
        return {link for link in copies if self.document.index[link.segments[1][0].block] in beside}

    def _is_loose(self, link: Link) -> bool:
        if not link.segments[self.side]:
            return False
        if self.side is Side.SOURCE:
            return link.state is State.SOURCE_ADDED or link.drafting is self.side
        if not link.segments[0]:
            return not link.baseline.texts[0] and link.changed(self.side)
        if link.recorded.basis is Basis.WRITTEN:
            return False
        if link.over_copy:  # it stays with its source for as long as any of the copy is left
            return len(link.segments[1]) > 1 and not has_leftover(link.texts[1], link.texts[0])
        return link.drafting is self.side

    def _run_on(self) -> list[Link]:
        """The guessed links of the block before the draft, if they reach into a second block of the source.

        That a new block was begun is evidence that its last sentence was only the rest of a long one.
        """
        at = self.document.index[self.loose[0].segments[self.side][0].block]
        if self.side is Side.SOURCE or not at:
            return []
        block = self.document.blocks[at - 1]
        held = [x for x in self.pair.lookup.holding([block]) if all(x.segments) and x.segments[1][0].block is block]
        guessed = [x for x in held if _is_first_translation(x) and x not in self.loose and not x.over_copy]
        return guessed if len({link.segments[0][0].block for link in guessed}) > 1 else []

    def _doubtful(self) -> list[Link]:
        """Links that are guesses: those of first translations, and those of a paragraph that was seen half written."""
        lookup = self.pair.lookup
        if 1 not in lookup.mask(_is_uneven):
            return []
        here = [link for link in lookup.holding(self.blocks) if link.segments[1][0].block in self.blocks]
        originals: set[Block] = {segment.block for link in here for segment in link.segments[0]}
        unsure = any(_is_uneven(x) and x.segments[0][0].block in originals for x in lookup.holding(originals))
        guesses = self.pair.where(_is_first_translation)
        return [
            link
            for link in lookup.sorted(guesses + here if unsure else guesses)
            if link.state is State.IN_STEP and all(link.segments) and link not in self.loose and not link.over_copy
            if link.recorded.basis is not Basis.CONFIRMED
        ]

    def _written(self, links: list[Link]) -> list[Segment]:
        return sorted((s for link in links for s in link.segments[self.side]), key=self.document.order)

    def _unmatched(self, links: list[Link], matches: list[Match]) -> list[Segment]:
        matched = {segment for _, written in matches for segment in written}
        return [segment for segment in self._written(links) if segment not in matched]

    def _matches(self, dissolved: list[Link]) -> list[Match]:
        """Each as (originals, written). Every run of written segments is aligned from its neighbour onwards."""
        side, pair, written = self.side, self.pair, self._written(dissolved)
        freed = {pair.index[link] for link in (*dissolved, *self.copies)}
        vacant = pair.lookup.places(_is_vacant, side)

        def originals_at(places: list[int]) -> list[tuple[int, Segment]]:
            return [(i, s) for i in sorted(freed.union(places)) for s in pair.links[i].segments[side.other]]

        if not vacant and not originals_at([]):
            return []
        if len(written) > _TYPED:
            return align_documents([segment for _, segment in originals_at(vacant)], written)
        fixed = pair.lookup.mask(_has_both).copy()
        for at in freed:
            fixed[at] = 0
        runs: dict[int, list[Segment]] = {}
        for segment in written:
            earlier = (pair.index[link] for link in pair.preceding(side, segment))
            runs.setdefault(next((at for at in earlier if fixed[at]), -1), []).append(segment)
        matches: list[Match] = []
        for after, run in runs.items():
            until = at if (at := fixed.find(1, after + 1)) >= 0 else len(fixed)
            taken = {segment for originals, _ in matches for segment in originals}
            middle, reach = bisect_left(vacant, after), _NEAR + len(taken)
            free = originals_at(vacant[max(middle - reach, 0) : middle + reach])
            free = [f for f in free if _may_translate(f[1], run)]
            near = sorted((f for f in free if f[1] not in taken), key=lambda f: abs(f[0] - after))[:_NEAR]
            near.sort(key=lambda f: (not after < f[0] < until, f[0]))
            away = {segment for i, segment in near if not after < i < until}
            matches += align([segment for _, segment in near], run, typing=True, away=away, costs=self.costs)[0]
        return matches

    def _relinked(self, dissolved: list[Link], matches: list[Match], ended: dict[Link, Link]) -> Pair:
        side, other = self.side, self.side.other
        matched = {segment for originals, _ in matches for segment in originals}
        owners = {s: link for link in self.pair.lookup.holding(s.block for s in matched) for s in link.segments[other]}
        consumed = {*dissolved, *(owners[segment] for originals, _ in matches for segment in originals)}
        made: dict[Link, list[Link]] = {}
        for originals, written in matches:
            owner = owners[originals[0]]
            link = Link(
                side.put(written, (originals, originals)),
                owner.recorded,
                (written if side is Side.SOURCE else originals)[0].block.kind,
            )
            link = replace(link, id=owner.id) if owner.segments[other] == originals else link
            if owner.drafting is not None or not owner.was_translated or link.id != owner.id or owner in dissolved:
                link = drafted(link, side, self._start(owner, link.texts[other]))
            made.setdefault(owner, []).append(link)
        for owner in consumed:
            if owner in self.copies:  # the copy stays behind, to be deleted
                made.setdefault(owner, []).append(first_link(((), owner.segments[1])))
            for segment in owner.segments[other]:
                if segment not in matched:
                    alone = Link(side.put((), ((segment,), (segment,))), self._start(owner, segment.text), owner.kind)
                    made.setdefault(owner, []).append(alone)
        parts = {old: [new] for old, new in ended.items() if new is not old} | {x: made.get(x, []) for x in consumed}
        pair, added = self.pair.with_parts(parts), []
        alone_before = {link.segments[side]: link for link in dissolved if not link.segments[other]}
        for segment in self._unmatched(dissolved, matches):
            if joined := self._joined_to_copy(pair, segment):
                pair = joined
            else:
                added.append(alone_before.get((segment,)) or first_link(side.put((segment,), ((), ())), added=True))
        return ordered(pair, pair.since(self.pair), added)

    def _start(self, owner: Link, original: str) -> Baseline:
        """What the link returns to if its draft is deleted or turns out to belong elsewhere."""
        start = owner.recorded.earlier if owner.segments[self.side] else owner.baseline
        was_added = start is not None and not any(start.texts)
        return Baseline(("", "") if was_added else self.side.put("", (original, original)))

    def _joined_to_copy(self, pair: Pair, segment: Segment) -> Pair | None:
        """A sentence that is typed beside a copy is the translation that will replace it."""
        links = pair.lookup.holding([segment.block])
        beside = [
            (link.segments[1][0].start < segment.start, i)
            for i, link in enumerate(links)
            if self.side is Side.TARGET
            and link.segments[1]
            and link.segments[1][0].block is segment.block
            and (link.state is State.COPY or link.over_copy)
            and min(abs(link.segments[1][0].start - segment.end), abs(segment.start - link.segments[1][-1].end)) <= 1
        ]
        if not beside:
            return None
        link = links[min(beside)[1]]
        segments = tuple(sorted((*link.segments[1], segment), key=lambda s: s.start))
        start = Baseline((link.texts[0], link.texts[0]))
        return pair.with_links(
            {link: drafted(replace(link, segments=(link.segments[0], segments)), Side.TARGET, start)}
        )


def _level(segment: Segment) -> str:
    return segment.block.kind if is_heading(segment) else "body"


def _count_shared(matches: list[Match]) -> int:
    """The tokens that both sides of a match have. A number or a code span counts twice."""
    count = 0
    for match in matches:
        firm = [{token for segment in side for token in clues(segment).firm} for side in match]
        loose = [{token for segment in side for token in clues(segment).loose} for side in match]
        count += 2 * len(firm[0] & firm[1]) + len(loose[0] & loose[1])
    return count


def _may_translate(original: Segment, written: list[Segment]) -> bool:
    """Front matter and code are no reason to think that prose has no place: a translator may leave them for later."""

    def sort(segment: Segment) -> str:
        kind = segment.block.kind
        return "field" if kind.startswith("field") else "opaque" if segment.block.is_opaque else "prose"

    return sort(original) in map(sort, written)


def _is_whole_draft(link: Link, side: Side) -> bool:
    return link.drafting is side and not is_half_written(link, side)


def _is_vacant(link: Link, side: Side) -> bool:
    lacks_it = link.segments[side.other] and not link.segments[side]
    return bool(lacks_it) and not link.pen and (side is Side.TARGET or not any(link.baseline.texts))


def _has_both(link: Link) -> bool:
    return all(link.segments)


def _is_uneven(link: Link) -> bool:
    return len(link.segments[0]) > len(link.segments[1])


def _is_first_translation(link: Link) -> bool:
    return link.recorded.repaired == (Side.TARGET, "") and link.recorded.basis is Basis.SUPPOSED


def _with_copies_back(pair: Pair) -> Pair:
    """A copy that stayed behind returns to its source once no draft claims that."""
    left = {link.texts[1]: link for link in pair.where(is_in, State.EXTRA) if not link.segments[0]}
    changes: dict[Link, list[Link]] = {}
    for link in pair.where(is_in, State.MISSING) if left else ():
        if copy := left.pop(link.texts[0], None):
            changes |= {link: [first_link((link.segments[0], copy.segments[1]))], copy: []}
    return pair.with_parts(changes)
