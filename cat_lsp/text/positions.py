"""Offsets in a text, and the lines and columns by which editors name them."""

import re
import weakref
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from cat_lsp.text.spliced_sequences import common_ends, spliced

LINE_END = re.compile(r"\r\n|\r|\n")  # the protocol's only line ends; `str.splitlines` knows more
_CUTS = (0.5, 0.463, 0.571, 0.389, 0.647, 0.311, 0.727)  # uneven, so that no regular change meets them all
_ANCHOR = 50  # characters on each side of a cut
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Replacement:
    """An edit that puts `text` in the place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def replaced(text: str, replacements: list[Replacement]) -> str:
    """Applies replacements that do not overlap. Insertions at one place keep their order."""
    parts, at = [], 0
    for replacement in sorted(replacements, key=lambda r: (r.start, r.end)):
        parts += [text[at : replacement.start], replacement.text]
        at = replacement.end
    return "".join([*parts, text[at:]])


def difference(old: str, new: str) -> Replacement:
    """Finds the one replacement that reaches from the first character that differs to the last."""
    head, tail = common_ends(old, new)
    return Replacement(head, len(old) - tail, new[head : len(new) - tail])


def stretches(old: str, new: str, longest: int) -> Iterator[tuple[slice, slice]]:
    """Finds where two texts differ, in order.

    A stretch is cut inside what both have once, until none is over `longest`.
    """

    def within(a: int, b: int, c: int, d: int) -> Iterator[tuple[slice, slice]]:
        if b - a == d - c and old[a:b] == new[c:d]:
            return
        for share in _CUTS if min(b - a, d - c) > longest else ():
            half, at = min(longest // 10 + 1, _ANCHOR), a + int((b - a) * share)
            there = _only_place(new, anchor := old[at - half : at + half], c, d)
            if there is not None and a < at and _only_place(old, anchor, a, b) == at - half:
                yield from within(a, at, c, there + half)
                yield from within(at, b, there + half, d)
                return
        yield slice(a, b), slice(c, d)

    return within(0, len(old), 0, len(new))


def _only_place(text: str, part: str, start: int, end: int) -> int | None:
    at = text.find(part, start, end)
    return at if at >= 0 and text.find(part, at + 1, end) < 0 else None


def separated(text: str, edit: Replacement, gap: int) -> list[Replacement]:
    """Splits an edit around stretches of at least `gap` characters that it leaves as they are."""
    old, new, runs = text[edit.start : edit.end], edit.text, list[tuple[int, int, int, int]]()
    for ours, theirs in stretches(old, new, gap):
        head, tail = common_ends(old[ours], new[theirs])
        start, new_start = ours.start + head, theirs.start + head
        if runs and start - runs[-1][1] < gap:
            start, _, new_start, _ = runs.pop()
        runs.append((start, ours.stop - tail, new_start, theirs.stop - tail))
    return [Replacement(edit.start + a, edit.start + b, new[c:d]) for a, b, c, d in runs] or [edit]


@dataclass(frozen=True)
class Lines:
    """A text with the starts of its lines. It converts between offsets and the positions of editors."""

    text: str
    origin: "tuple[weakref.ref[Lines], Replacement] | None" = field(default=None, compare=False, repr=False)

    @cached_property
    def starts(self) -> Sequence[int]:
        lines = self.text.replace("\r\n", " \n").replace("\r", "\n").split("\n")
        return array("q", accumulate(map((1).__add__, map(len, lines[:-1])), initial=0))

    def edited(self, edit: Replacement) -> "Lines":
        """Applies an edit. Only the new text is searched for line ends."""
        own = difference(self.text[edit.start : edit.end], edit.text)
        edit = Replacement(edit.start + own.start, edit.start + own.end, own.text)
        result, end = Lines(replaced(self.text, [edit]), (weakref.ref(self), edit)), edit.start + len(edit.text)
        found = (m.end() for m in LINE_END.finditer(result.text, max(edit.start - 1, 0), end + 1) if m.end() <= end)
        first, last = bisect_left(self.starts, edit.start, 1), bisect_right(self.starts, edit.end)
        vars(result)["starts"] = spliced(self.starts, first, last, found, end - edit.end)
        return result

    def with_edits(self, edits: list[Replacement]) -> "Lines":
        """Applies edits that do not overlap, as one."""
        start, end = min((edit.start for edit in edits), default=0), max((edit.end for edit in edits), default=0)
        text = replaced(self.text[start:end], [Replacement(e.start - start, e.end - start, e.text) for e in edits])
        return self.edited(Replacement(start, end, text))

    def since(self, old: "Lines") -> Replacement:
        """Finds one replacement that makes this text of the old one."""
        return self.origin[1] if self.origin and self.origin[0]() is old else difference(old.text, self.text)

    def span(self, line: int) -> tuple[int, int]:
        """Gives the start and the end of a line, without its line end."""
        start = self.starts[line]
        end = LINE_END.search(self.text, start)
        return start, end.start() if end else len(self.text)

    def number(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def offset(self, line: int, column: int, encoding: str) -> int:
        """Turns a line and a column into an offset. A place past the end of a line or of the text means that end."""
        if line >= len(self.starts):
            return len(self.text)
        start, end = self.span(line)
        codec, width = _CODECS[encoding]
        head = self.text[start:end].encode(codec, "replace")[: column * width]
        return start + len(head.decode(codec, "ignore"))

    def position(self, offset: int, encoding: str) -> tuple[int, int]:
        """Turns an offset into a line and a column."""
        line = self.number(offset)
        codec, width = _CODECS[encoding]
        return line, len(self.text[self.starts[line] : offset].encode(codec, "replace")) // width
