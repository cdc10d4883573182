"""Finds links without walking them. What is known about a snapshot's links is handed on to the next snapshot."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from cat_lsp.bitext.links import Link
from cat_lsp.formats.blocks import Block
from cat_lsp.text.spliced_sequences import Overlay, numbered, renumbered

Splice = tuple[int, int, Sequence[Link]]  # the links from one place up to another, and what stands there now
Test = Callable[..., object]
_UNKNOWN = b"\2"
_FEW = 64  # splices that are followed in any pair; more are not worth it where they touch a quarter of the links


class Lookup:
    """Indexes the links of a snapshot by block and by test."""

    def __init__(self, links: tuple[Link, ...]) -> None:
        self.links = links
        self._masks: dict[Hashable, bytearray] = {}

    @cached_property
    def index(self) -> Overlay[Link, int]:
        return numbered(self.links)

    def holding(self, blocks: Iterable[Block]) -> list[Link]:
        """Gives the links with a segment in any of these blocks, in order."""
        return self.sorted(link for block in blocks for link in self._holders.get(block, ()))

    def sorted(self, links: Iterable[Link]) -> list[Link]:
        """Puts links in the pair's order, each once."""
        return sorted(set(links), key=self.index.__getitem__)

    def mask(self, test: Test, *given: Hashable) -> bytearray:
        """Gives a 1 for each link that passes `test(link, *given)`. A link is tested once, so nothing else may count.

        Answers are kept under `test`, which must therefore be a function that is defined once.
        """
        if (mask := self._masks.get((test, given))) is None:
            mask = self._masks[test, given] = bytearray(bool(test(link, *given)) for link in self.links)
        at = -1
        while (at := mask.find(_UNKNOWN, at + 1)) >= 0:
            mask[at] = bool(test(self.links[at], *given))
        return mask

    def places(self, test: Test, *given: Hashable) -> list[int]:
        found: list[int] = np.frombuffer(self.mask(test, *given), bool).nonzero()[0].tolist()
        return found

    def spliced(self, splices: Sequence[Splice]) -> "Lookup":
        """Gives the lookup after these splices, which are in order and do not overlap."""
        links = list(self.links)
        for start, end, new in reversed(splices):
            links[start:end] = new
        result = Lookup(tuple(links))
        if len(splices) > _FEW + len(links) // 4:
            return result
        for key, mask in self._masks.copy().items():  # another thread may add one
            mask = result._masks[key] = mask.copy()
            for start, end, new in reversed(splices):
                mask[start:end] = _UNKNOWN * len(new)
        gone = {link for start, end, _ in splices for link in self.links[start:end]}
        if "index" in vars(self) and all(end - start == len(new) for start, end, new in splices):
            result.index = renumbered(self.index, gone, (x for at, _, new in splices for x in enumerate(new, at)))
        if "_holders" in vars(self):
            held = dict.fromkeys(_by_block(gone), ()) | _by_block(link for _, _, new in splices for link in new)
            stayed = {block: [x for x in self._holders.get(block, ()) if x not in gone] for block in held}
            result._holders = self._holders.patched({block: [*stayed[block], *held[block]] or None for block in held})
        return result

    @cached_property
    def _holders(self) -> Overlay[Block, list[Link]]:
        return Overlay(_by_block(self.links))


def _by_block(links: Iterable[Link]) -> dict[Block, list[Link]]:
    found: dict[Block, list[Link]] = {}
    for link in links:
        for segment in link.segments[0] + link.segments[1]:
            found.setdefault(segment.block, []).append(link)
    return found
