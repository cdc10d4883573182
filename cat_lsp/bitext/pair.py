"""An immutable snapshot of a document, its translation and the links between them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.moves import misplaced
from cat_lsp.formats.blocks import Block, Segment
from cat_lsp.formats.catalog import BILINGUAL
from cat_lsp.formats.document import Document
from cat_lsp.formats.messages import Message
from cat_models.tasks import Direction


@dataclass(frozen=True, eq=False)
class Pair:
    documents: tuple[Document, Document]
    links: tuple[Link, ...]  # in the source's order; every segment is in exactly one

    @property
    def is_one_file(self) -> bool:
        """Its source is then never edited."""
        return self.documents[Side.TARGET].format in BILINGUAL

    def direction(self, into: Side) -> Direction:
        return Direction(self.documents[into.other].language, self.documents[into].language)

    def link(self, link_id: int) -> Link | None:
        return next((link for link in self.links if link.id == link_id), None)

    def with_links(self, changed: dict[Link, Link]) -> "Pair":
        return replace(self, links=tuple(changed.get(link, link) for link in self.links)) if changed else self

    def with_document(self, side: Side, document: Document) -> tuple[Document, Document]:
        """Both documents after a change to the file of one."""
        source, target = side.put(document, self.documents)
        return source.edited(target.text) if self.is_one_file else source, target

    def span(self, link: Link, side: Side) -> tuple[int, int] | None:
        segments, document = link.segments[side], self.documents[side]
        return (document.span(segments[0])[0], document.span(segments[-1])[1]) if segments else None

    def place(self, link: Link, side: Side) -> tuple[int, int]:
        """Its span, or the point where it would stand."""
        if span := self.span(link, side):
            return span
        before = self.neighbour(link, side, -1)
        at = self.documents[side].span(before.segments[side][-1])[1] if before else 0
        return at, at

    def neighbour(self, link: Link, side: Side, step: int) -> Link | None:
        """The nearest link before (-1) or after (1) that has text on `side`."""
        at = self._index[link] + step
        while 0 <= at < len(self.links) and not self.links[at].segments[side]:
            at += step
        return self.links[at] if 0 <= at < len(self.links) else None

    def following(self, link: Link | None) -> tuple[Link, ...]:
        return self.links[self._index[link] + 1 :] if link else self.links

    def in_block(self, side: Side, block: Block) -> list[tuple[Segment, Link]]:
        links = self.links
        if isinstance(block, Message) and self.is_one_file:  # a link for each message in order, and some that are gone
            place = self.documents[side].index.get(block, 0)
            links = links[place : place + 1 + len(links) - len(self.documents[side].blocks)]
        held = [(s, link) for link in links for s in link.segments[side] if s.block is block]
        return sorted(held, key=lambda item: item[0].start)

    def at(self, side: Side, offset: int) -> Link | None:
        """The link whose sentence is at `offset`, or nearest to it in the same block."""
        document = self.documents[side]
        block = document.block_before(offset)
        if block is None or offset > document.end_of(block):
            return None
        held = self.in_block(side, block)
        started = [link for segment, link in held if document.span(segment)[0] <= offset]
        return started[-1] if started else held[0][1] if held else None

    def text_offset(self, link: Link, side: Side, offset: int) -> int | None:
        """Where an offset of the document is in the link's text, if it is in it."""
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
        """The runs of links that moved in the source and not in the target."""
        return misplaced(self.links, self.documents[Side.TARGET])

    def moving_with(self, link: Link) -> list[Link]:
        """The move that starts with this link, if one does."""
        return next((run for run in self.moves if run[0] is link), [])

    @cached_property
    def _index(self) -> dict[Link, int]:
        return dict(zip(self.links, range(len(self.links)), strict=True))


def in_order(links: list[Link], documents: tuple[Document, Document]) -> tuple[Link, ...]:
    """By the source. A link with no source follows the link before it in the target, or stays where it was."""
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
