"""A file's text as blocks. Parsing never fails, and an edit is parsed only around itself."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Self

from cat_lsp.formats.blocks import Block, Scanned, Segment
from cat_lsp.formats.format import Format, ProseFormat
from cat_lsp.formats.prose import enclosures, front_matter
from cat_lsp.formats.registry import NAMED
from cat_lsp.text.positions import LINE_END, Lines, Replacement, separated
from cat_lsp.text.spliced_sequences import Overlay, common_ends, numbered, renumbered, spliced

_LEAST_GAP = 10_000  # characters between two changes that are parsed apart


@dataclass(frozen=True, eq=False)
class Document:
    """Holds an immutable text in one language, with the blocks that its format finds in it."""

    format: str  # its name in the registry
    language: str
    text: str = ""
    blocks: tuple[Block, ...] = ()
    starts: Sequence[int] = field(default_factory=lambda: array("q"))  # of the blocks

    @property
    def rules(self) -> Format:
        """Gives the record of its format."""
        return NAMED[self.format]

    def edited(self, text: str) -> Self:
        """Gives the document with this text. Blocks away from the change stay the same objects."""
        return self.following(Lines(text))

    def with_edits(self, edits: list[Replacement]) -> Self:
        """Does the same as `edited`, without the search for what changed. The edits do not overlap."""
        return self.following(self.lines.with_edits(edits))

    def following(self, lines: Lines) -> Self:
        """Does the same as `edited`, and quickly where `lines` were made from its own."""
        if lines.text == self.text:
            return self
        changes = separated(self.text, lines.since(self.lines), max(len(self.text) // 100, _LEAST_GAP))
        result = self._parsed_apart(lines.text, changes)
        vars(result)["lines"] = lines
        return result

    def _parsed_apart(self, text: str, changes: list[Replacement]) -> Self:
        result = self
        for change in reversed(changes[1:]):
            result = result.with_edits([change])
        return result if result.text == text else result._parsed(text, changes[0])

    def _parsed(self, text: str, change: Replacement) -> Self:
        head, tail = change.start, len(self.text) - change.end
        shift = len(text) - len(self.text)
        first = self._top_level(self._top_level(bisect_right(self.starts, head) - 1, -1) - 1, -1)
        same_again = self._top_level(bisect_left(self.starts, len(self.text) - tail + 1), 1)
        last = self._top_level(same_again + 1, 1)
        front = [self._front_matter_end(t) for t in (self.text, text)]
        if first < 0 or front[1] > head or front[0] != front[1]:
            first = 0
        if front[1] > len(text) - tail or front[0] > len(self.text) - tail or bool(front[0]) != bool(front[1]):
            last = len(self.blocks)
        start = self.starts[first] if first else 0
        if self._cuts_enclosure(text, start, self.starts[last] if last < len(self.blocks) else len(self.text)):
            return self._spliced(text, 0, len(self.blocks), self._scan(text, 0, len(text)))
        if last < len(self.blocks):
            scanned = self._scan(text, start, self.starts[last] + shift)
            rejoin = self.starts[same_again] + shift
            if any(block.top_level and block.start == rejoin for block in scanned):
                return self._spliced(text, first, same_again, [block for block in scanned if block.start < rejoin])
        return self._spliced(text, first, len(self.blocks), self._scan(text, start, len(text)))

    def _cuts_enclosure(self, text: str, start: int, end: int) -> bool:
        """Whether a delimiter in this changed stretch has a partner outside it, before the change or after."""
        versions = (self.text, start, end), (text, start, end + len(text) - len(self.text))
        if not self.rules.is_markdown or not any(enclosures.has_delimiter(*version) for version in versions):
            return False
        return any(enclosures.reaches_outside(*version) for version in versions)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def index(self) -> Overlay[Block, int]:
        return numbered(self.blocks)

    @cached_property
    def line_end(self) -> str:
        match = LINE_END.search(self.text)
        return match[0] if match else "\n"

    @cached_property
    def body(self) -> int:
        """Gives the offset where the front matter ends, or 0 without any."""
        return self._front_matter_end(self.text)

    def start_of(self, block: Block) -> int:
        return self.starts[self.index[block]]

    def end_of(self, block: Block) -> int:
        return self.start_of(block) + len(block.raw)

    def span(self, segment: Segment) -> tuple[int, int]:
        start, block = self.start_of(segment.block), segment.block
        return start + block.raw_offset(segment.start), start + block.raw_offset(segment.end, end=True)

    def order(self, segment: Segment) -> tuple[int, int]:
        return self.index[segment.block], segment.start

    def block_before(self, offset: int) -> Block | None:
        """Gives the last block whose text starts at or before `offset`, or whose line does."""
        at = bisect_right(self.starts, offset) - 1
        while at > 0 and self.starts[at - 1] == self.starts[at]:  # cells share their row
            if self.starts[at] + self.blocks[at].content[0][0] <= offset:
                break
            at -= 1
        return self.blocks[at] if at >= 0 else None

    def _top_level(self, index: int, step: int) -> int:
        while 0 <= index < len(self.blocks) and not self.blocks[index].top_level:
            index += step
        return index

    def _front_matter_end(self, text: str) -> int:
        bom = text.startswith("\ufeff")
        length = front_matter.length(text[bom : bom + 50_000]) if self.rules.has_front_matter else 0
        return length and bom + length

    def _scan(self, text: str, start: int, end: int) -> list[Scanned]:
        assert isinstance(self.rules, ProseFormat)
        found = []
        if not start:
            start = text.startswith("\ufeff")
            if body := self._front_matter_end(text):
                found, start = _shifted(front_matter.scan(text[start:body]), start), body
        return found + _shifted(self.rules.scan(text[start:end]), start)

    def _spliced(self, text: str, first: int, last: int, scanned: list[Scanned]) -> Self:
        known = self.blocks[first:last]
        shapes = [(b.kind, b.raw, b.content, b.top_level) for b in known]
        raw = cache(lambda start, end: text[start:end])  # the cells of a row share it
        new = [
            (b.kind, raw(b.start, b.end), tuple((x - b.start, y - b.start) for x, y in b.content), b.top_level)
            for b in scanned
        ]
        head, tail = common_ends(shapes, new)
        changed, syntax = new[head : len(new) - tail], self.rules.inline
        fresh = [Block(kind, own, at, self.language, top, syntax=syntax) for kind, own, at, top in changed]
        blocks = [*known[:head], *fresh, *known[len(known) - tail :]]
        return self._with_blocks(text, first, last, blocks, [b.start for b in scanned], len(text) - len(self.text))

    def _with_blocks(
        self, text: str, first: int, last: int, new: Sequence[Block], starts: list[int], shift: int
    ) -> Self:
        """With `new` in the place of the blocks from `first` up to `last`, and the later ones shifted."""
        blocks, offsets = list(self.blocks), spliced(self.starts, first, last, starts, shift)
        blocks[first:last] = new
        result = replace(self, text=text, blocks=tuple(blocks), starts=offsets)
        if "index" in vars(self) and len(new) == last - first:
            vars(result)["index"] = renumbered(self.index, self.blocks[first:last], enumerate(new, first))
        return result


def _shifted(blocks: list[Scanned], by: int) -> list[Scanned]:
    return [
        Scanned(b.kind, b.start + by, b.end + by, tuple((x + by, y + by) for x, y in b.content), b.top_level)
        for b in blocks
    ]
