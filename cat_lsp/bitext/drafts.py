"""Finds the source of a translation that is being written. A draft is placed anew with every key."""

from dataclasses import replace

from cat_lsp.bitext.alignment import COSTS, Match, align
from cat_lsp.bitext.leftovers import has_leftover
from cat_lsp.bitext.links import Baseline, Link, Side, State
from cat_lsp.bitext.outline import align_documents
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.bitext.settling import draft_ended, drafted, is_half_written
from cat_lsp.formats.blocks import Block, Segment

_NEAR = 300  # sources without a translation that a typed sentence is compared with
_TYPED = 40  # more new segments than this were pasted or pulled
_AWAY_UNSEEN = 9.0  # text that nobody saw being written needs shared tokens to translate a source somewhere else


def first_link(match: Match, *, added: bool = False) -> Link:
    """A link that is in step, or whose one side was `added` since the baseline."""
    link = Link(match, Baseline(("", "")), (match[0] or match[1])[0].block.kind)
    if added:
        return link
    if is_half_written(link, Side.TARGET):
        source, target = link.texts
        return drafted(link, Side.TARGET, Baseline((source, source if has_leftover(target, source) else "")))
    return replace(link, recorded=Baseline(link.texts))


class Drafts:
    """Joins the links that `side` has just gained to links that lack that side."""

    def __init__(self, pair: Pair, touched: set[Link], side: Side, *, typing: bool = True) -> None:
        self.costs = COSTS if typing else replace(COSTS, away=_AWAY_UNSEEN)
        self.pair, self.side, self.document = pair, side, pair.documents[side]
        self.blocks = {segment.block for link in touched for segment in link.segments[side]}
        self.loose = [link for link in pair.links if link in touched and self._is_loose(link)]
        self.copies = self._copies_beside() if side is Side.TARGET and 0 < len(self.blocks) <= 2 else set()

    def placed(self) -> Pair:
        ended = {
            link: draft_ended(link)
            for link in self.pair.links
            if link.drafting is self.side and self.blocks and link.segments[self.side][0].block not in self.blocks
        }
        if not self.loose:
            return _with_copies_back(self.pair.with_links(ended))
        dissolved, matches = self.loose, self._matches(self.loose)
        if self.side is Side.TARGET and self._unmatched(dissolved, matches):
            # A sentence with no place is a sign that an earlier one took the wrong place.
            wider = self.loose + self._doubtful()
            if len(dissolved) < len(wider) <= _NEAR:
                second = self._matches(wider)
                if len(self._unmatched(wider, second)) < len(self._unmatched(dissolved, matches)):
                    dissolved, matches = wider, second
        return _with_copies_back(self._relinked(dissolved, matches, ended))

    def _copies_beside(self) -> set[Link]:
        """Many translators write in a paragraph under the copied one, and delete that afterwards."""
        links, kinds = self.pair.links, {link.kind for link in self.loose if link.has_prose}
        at = links.index(self.loose[-1]) if kinds else 0
        if not kinds or any(link.segments[0] and not link.segments[1] for link in links[at + 1 : at + 2]):
            return set()
        beside = {self.document.index[block] + step for block in self.blocks for step in (-1, 1)}
        copies = (link for link in links if link.state is State.COPY and link.kind in kinds)
        return {link for link in copies if self.document.index[link.segments[1][0].block] in beside}

    def _is_loose(self, link: Link) -> bool:
        if not link.segments[self.side]:
            return False
        if self.side is Side.SOURCE:
            return link.state is State.SOURCE_ADDED or link.drafting is self.side
        if not link.segments[0]:
            return not link.baseline.texts[0] and link.changed(self.side)
        if link.over_copy:  # it stays with its source for as long as any of the copy is left
            return len(link.segments[1]) > 1 and not has_leftover(link.texts[1], link.texts[0])
        return link.drafting is self.side

    def _is_vacant(self, link: Link) -> bool:
        if link.segments[self.side] or not link.segments[self.side.other]:
            return link in self.copies
        return self.side is Side.TARGET or not any(link.baseline.texts)

    def _doubtful(self) -> list[Link]:
        """Links that are guesses: those of first translations, and those of a paragraph that was seen half written."""
        links = self.pair.links
        here = {link for link in links if link.segments[1] and link.segments[1][0].block in self.blocks}
        originals: set[Block] = {segment.block for link in here for segment in link.segments[0]}
        uneven = [link for link in links if len(link.segments[0]) > len(link.segments[1])]
        unsure = any(link.segments[0][0].block in originals for link in uneven)
        return [
            link
            for link in (links if uneven else ())
            if link.state is State.IN_STEP and all(link.segments) and link not in self.loose and not link.over_copy
            if (unsure and link in here) or link.recorded.repaired == (Side.TARGET, "")
        ]

    def _written(self, links: list[Link]) -> list[Segment]:
        return sorted((s for link in links for s in link.segments[self.side]), key=self.document.order)

    def _unmatched(self, links: list[Link], matches: list[Match]) -> list[Segment]:
        matched = {segment for _, written in matches for segment in written}
        return [segment for segment in self._written(links) if segment not in matched]

    def _matches(self, dissolved: list[Link]) -> list[Match]:
        """Each as (originals, written). Every run of written segments is aligned from its neighbour onwards."""
        side, links, freed = self.side, self.pair.links, set(dissolved)
        free = [(i, s) for i, x in enumerate(links) if x in freed or self._is_vacant(x) for s in x.segments[side.other]]
        written = self._written(dissolved)
        if not free:
            return []
        if len(written) > _TYPED:
            return align_documents([segment for _, segment in free], written)
        fixed = [
            (self.document.order(link.segments[side][0]), i)
            for i, link in enumerate(links)
            if all(link.segments) and link not in freed and link not in self.copies
        ]
        runs: dict[int, list[Segment]] = {}
        for segment in written:
            place = self.document.order(segment)
            runs.setdefault(max((f for f in fixed if f[0] < place), default=(0, -1))[1], []).append(segment)
        matches: list[Match] = []
        for after, run in runs.items():
            until = min((i for _, i in fixed if i > after), default=len(links))
            taken = {segment for originals, _ in matches for segment in originals}
            near = sorted((f for f in free if f[1] not in taken), key=lambda f: abs(f[0] - after))[:_NEAR]
            near.sort(key=lambda f: (not after < f[0] < until, f[0]))
            away = {segment for i, segment in near if not after < i < until}
            matches += align([segment for _, segment in near], run, typing=True, away=away, costs=self.costs)[0]
        return matches

    def _relinked(self, dissolved: list[Link], matches: list[Match], ended: dict[Link, Link]) -> Pair:
        side, other = self.side, self.side.other
        owners = {segment: link for link in self.pair.links for segment in link.segments[other]}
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
        matched = {segment for originals, _ in matches for segment in originals}
        for owner in consumed:
            if owner in self.copies:  # the copy stays behind, to be deleted
                made.setdefault(owner, []).append(first_link(((), owner.segments[1])))
            for segment in owner.segments[other]:
                if segment not in matched:
                    alone = Link(side.put((), ((segment,), (segment,))), self._start(owner, segment.text), owner.kind)
                    made.setdefault(owner, []).append(alone)
        links = [
            x for old in self.pair.links for x in (made.get(old, []) if old in consumed else [ended.get(old, old)])
        ]
        alone_before = {link.segments[side]: link for link in dissolved if not link.segments[other]}
        for segment in self._unmatched(dissolved, matches):
            if not self._joined_to_copy(links, segment):
                added = first_link(side.put((segment,), ((), ())), added=True)
                links.append(alone_before.get((segment,), added))
        return Pair(self.pair.documents, in_order(links, self.pair.documents))

    def _start(self, owner: Link, original: str) -> Baseline:
        """What the link returns to if its draft is deleted or turns out to belong elsewhere."""
        start = owner.recorded.earlier if owner.segments[self.side] else owner.baseline
        was_added = start is not None and not any(start.texts)
        return Baseline(("", "") if was_added else self.side.put("", (original, original)))

    def _joined_to_copy(self, links: list[Link], segment: Segment) -> bool:
        """A sentence that is typed beside a copy is the translation that will replace it."""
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
            return False
        at = min(beside)[1]
        link = links[at]
        segments = tuple(sorted((*link.segments[1], segment), key=lambda s: s.start))
        start = Baseline((link.texts[0], link.texts[0]))
        links[at] = drafted(replace(link, segments=(link.segments[0], segments)), Side.TARGET, start)
        return True


def _with_copies_back(pair: Pair) -> Pair:
    """A copy that stayed behind returns to its source once no draft claims that."""
    left = {link.texts[1]: link for link in pair.links if not link.segments[0] and link.state is State.EXTRA}
    changes: dict[Link, Link | None] = {}
    for link in pair.links if left else ():
        if link.state is State.MISSING and (copy := left.pop(link.texts[0], None)):
            changes |= {link: first_link((link.segments[0], copy.segments[1])), copy: None}
    links = tuple(kept for link in pair.links if (kept := changes.get(link, link))) if changes else ()
    return Pair(pair.documents, links) if changes else pair
