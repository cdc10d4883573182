"""An immutable snapshot of a document, its translation and the links between them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from cat_lsp.bitext.links import Link, Side, has_pen, has_side
from cat_lsp.bitext.lookup import Lookup, Splice, Test
from cat_lsp.bitext.track.moves import misplaced
from cat_lsp.formats.blocks import Block, Segment
from cat_lsp.formats.document import Document
from cat_lsp.text.sentences import is_finished
from cat_lsp.text.spliced_sequences import exchanged
from cat_models.tasks import Direction


@dataclass(frozen=True, eq=False)
class Pair:
    """Holds a source, its translation and the links between them at one moment. An edit makes a new pair."""

    documents: tuple[Document, Document]
    links: tuple[Link, ...]  # in the source's order; every segment is in exactly one

    @property
    def is_one_file(self) -> bool:
        """Says whether one file holds both sides. Its source is then never edited."""
        return self.documents[Side.TARGET].rules.is_bilingual

    def direction(self, into: Side) -> Direction:
        return Direction(self.documents[into.other].language, self.documents[into].language)

    def link(self, link_id: int) -> Link | None:
        return next((link for link in self.links if link.id == link_id), None)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.links)

    @property
    def index(self) -> Mapping[Link, int]:
        return self.lookup.index

    def where(self, test: Test, *given: Hashable) -> list[Link]:
        """Gives the links that pass `test(link, *given)`, in order. See `Lookup.mask` for what a test may be."""
        return [self.links[at] for at in self.lookup.places(test, *given)]

    def since(self, old: "Pair") -> list[Link]:
        """Gives the links that `old` lacks, in order."""
        return exchanged(old.links, self.links)[1]

    def with_links(self, changed: Mapping[Link, Link]) -> "Pair":
        return self.with_parts({old: (new,) for old, new in changed.items() if new is not old})

    def with_parts(self, changed: Mapping[Link, Sequence[Link]]) -> "Pair":
        """Gives the pair with any number of links in the place of each changed one."""
        places = sorted(self.index[link] for link in changed if link in self.index)
        return self.spliced([(at, at + 1, changed[self.links[at]]) for at in places]) if places else self

    def spliced(self, splices: Sequence[Splice], documents: tuple[Document, Document] | None = None) -> "Pair":
        lookup = self.lookup.spliced(splices) if splices else self.lookup
        pair = Pair(documents or self.documents, lookup.links)
        vars(pair)["lookup"] = lookup
        return pair

    def with_document(self, side: Side, document: Document) -> tuple[Document, Document]:
        """Gives both documents after a change to the file of one."""
        source, target = side.put(document, self.documents)
        return source.following(target.lines) if self.is_one_file else source, target

    def span(self, link: Link, side: Side) -> tuple[int, int] | None:
        segments, document = link.segments[side], self.documents[side]
        return (document.span(segments[0])[0], document.span(segments[-1])[1]) if segments else None

    def place(self, link: Link, side: Side) -> tuple[int, int]:
        """Gives the span of one side of a link, or the point where it would stand."""
        if span := self.span(link, side):
            return span
        if side is Side.TARGET and link.pen:
            return link.pen[1], link.pen[1]
        before = self.neighbour(link, side, -1)
        at = self.documents[side].span(before.segments[side][-1])[1] if before else 0
        return at, at

    def neighbour(self, link: Link, side: Side, step: int) -> Link | None:
        """Gives the nearest link before (-1) or after (1) that has text on `side`."""
        mask, at = self.lookup.mask(has_side, side), self.index[link]
        at = mask.find(1, at + 1) if step > 0 else mask.rfind(1, 0, at)
        return self.links[at] if at >= 0 else None

    def preceding(self, side: Side, segment: Segment) -> Iterator[Link]:
        """Gives the links whose text on `side` starts before this segment, the nearest first."""
        document = self.documents[side]
        for at in reversed(range(document.index[segment.block] + 1)):
            for own, link in reversed(self.in_block(side, document.blocks[at])):
                if own is link.segments[side][0] and (own.block is not segment.block or own.start < segment.start):
                    yield link

    def following(self, link: Link | None) -> tuple[Link, ...]:
        return self.links[self.index[link] + 1 :] if link else self.links

    def in_block(self, side: Side, block: Block) -> list[tuple[Segment, Link]]:
        held = [(s, link) for link in self.lookup.holding([block]) for s in link.segments[side] if s.block is block]
        return sorted(held, key=lambda item: item[0].start)

    def at(self, side: Side, offset: int) -> Link | None:
        """Gives the link whose sentence is at `offset`, or nearest to it in the same block."""
        if side is Side.TARGET and (writing := self.under_pen(offset)):
            return writing
        document = self.documents[side]
        block = document.block_before(offset)
        if block is None or offset > document.end_of(block):
            return None
        held = self.in_block(side, block)
        started = [link for segment, link in held if document.span(segment)[0] <= offset]
        return started[-1] if started else held[0][1] if held else None

    def under_pen(self, offset: int) -> Link | None:
        """Gives the link that is being typed at this offset of the target.

        After a finished sentence, it is the next one.
        """
        found = [link for link in self.where(has_pen) if link.pen and link.pen[0] <= offset <= link.pen[1]]
        if len(found) > 1 and found[0].texts[Side.TARGET] and is_finished(found[0].texts[Side.TARGET]):
            return found[0] if offset <= self.place(found[0], Side.TARGET)[1] else found[1]
        return found[0] if found else None

    def text_offset(self, link: Link, side: Side, offset: int) -> int | None:
        """Says where an offset of the document is in the link's text, if it is in it."""
        document, at = self.documents[side], 0
        for segment in link.segments[side]:
            at = link.texts[side].index(segment.text, at)
            start, end = document.span(segment)
            if start <= offset <= end:
                return at + segment.block.text_offset(offset - document.start_of(segment.block)) - segment.start
            at += len(segment.text)
        return None

    @cached_property
    def moves(self) -> list[list[Link]]:
        """Gives the runs of links that moved in the source and not in the target."""
        return misplaced(self.links, self.documents[Side.TARGET]) if self.where(_is_moved) else []

    def moving_with(self, link: Link) -> list[Link]:
        """Gives the move that starts with this link, if one does."""
        return next((run for run in self.moves if run[0] is link), [])


def _is_moved(link: Link) -> bool:
    return link.moved


def in_order(links: list[Link], documents: tuple[Document, Document]) -> tuple[Link, ...]:
    """Orders links by their source.

    A link with no source follows the link before it in the target, or stays where it was.
    """
    targeted = [link for link in links if link.segments[1]]
    targeted.sort(key=lambda link: documents[1].order(link.segments[1][0]))
    leader: dict[Link, Link | None] = dict(zip(links, [None, *links], strict=False))
    leader.update(zip(targeted, [None, *targeted], strict=False))
    followers: dict[Link | None, list[Link]] = defaultdict(list)
    for link in links:
        if not link.segments[0]:
            followers[leader[link]].append(link)
    sourced = sorted((link for link in links if link.segments[0]), key=lambda x: documents[0].order(x.segments[0][0]))
    ordered: list[Link] = []
    stack = [*reversed(sourced), *reversed(followers.pop(None, []))]
    while stack:
        ordered.append(stack.pop())
        stack += reversed(followers.pop(ordered[-1], []))
    return (*ordered, *(link for stray in followers.values() for link in stray))
