"""Messages and entries: what files of keyed strings are read into. Like blocks, neither knows where it stands."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from cat_lsp.formats.blocks import Block, Segment
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.text.positions import Replacement

Key = tuple[str, ...]


@dataclass(frozen=True)
class SyntaxProblem:
    """Describes a place where a file breaks the rules of its format."""

    start: int
    end: int
    message: str

    def shifted(self, by: int) -> "SyntaxProblem":
        return SyntaxProblem(self.start + by, self.end + by, self.message)


@dataclass(frozen=True, eq=False)
class Message(Block):
    """Holds one string of an entry. `raw` is the whole entry, and `content` the pieces that spell the string."""

    key: Key = ()
    fuzzy: bool = False  # the file marks its translation as unfinished
    previous: str | None = None  # the source that a fuzzy translation was made for
    broken: bool = False  # its entry has a problem

    ESCAPE: ClassVar[re.Pattern[str]] = re.compile("(?!)")  # what `unescaped` decodes
    KEY_IS_SOURCE: ClassVar[bool] = False  # so two entries with one source are meant to be translated differently
    KEEPS_OUTER_BREAKS: ClassVar[bool] = False  # a translation starts and ends with a line break where its source does

    @property
    def plural_form(self) -> str:
        """Names the plural form that it is, and is empty in an entry without plural forms."""
        return ""

    @staticmethod
    def unescaped(match: re.Match[str]) -> str:
        return match[0]

    def escaped(self, text: str) -> str:
        """Gives the text as it must be typed within the message."""
        return text

    def in_ascii(self, spelt: str) -> str | None:
        """Gives escaped text as a file that is not UTF-8 can hold it, or None if the format has no way."""
        return None

    def before(self, raw_offset: int) -> str | None:
        """Gives its value up to a place in `raw`. Gives None where what is typed there would be no part of it."""
        if not any(start <= raw_offset <= end for start, end in self.content):
            return None
        return self.value[: bisect_left(self._places, (raw_offset,))]

    def writing(self, changes: list[Replacement], neighbours: Sequence[Block], line_end: str) -> list[Replacement]:
        """Gives the edits of `raw` that make `changes` to the value. `neighbours` show how the file is laid out."""
        edits = []
        for change in changes:
            end = self._raw_place(change.end, end=True)
            start = self._raw_place(change.start) if change.start < change.end else end
            edits.append(Replacement(start, end, self.escaped(change.text)))
        return edits

    def marking(self, *, fuzzy: bool, line_end: str) -> list[Replacement]:
        """Gives the edits of `raw` that mark it as unfinished or as finished, in a format that can say so."""
        return []

    @cached_property
    def value(self) -> str:
        """Gives the string as the program that loads the file gets it."""
        return "".join(self.ESCAPE.sub(self.unescaped, self.raw[start:end]) for start, end in self.content)

    @property
    def text(self) -> str:
        return self.plain.text

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """Gives its sentences. An empty message has one empty segment, which is where its translation goes."""
        return tuple(Segment(self, s.start, s.end) for s in self.plain.segments) or (Segment(self, 0, 0),)

    def raw_offset(self, offset: int, *, end: bool = False) -> int:
        return self._raw_place(self.plain.raw_offset(offset, end=end), end=end and offset > 0)

    def text_offset(self, raw_offset: int) -> int:
        return self.plain.text_offset(bisect_left(self._places, (raw_offset,)))

    @cached_property
    def plain(self) -> Block:
        """Gives its value as a block."""
        return value_block(self.value, self.language, self.syntax)

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        """Where in `raw` each character of the value is spelt."""
        places: list[tuple[int, int]] = []
        for at, end in self.content:
            for match in self.ESCAPE.finditer(self.raw, at, end):
                if (meant := self.unescaped(match)) != match[0]:
                    places += [(i, i + 1) for i in range(at, match.start())] + [match.span()] * len(meant)
                    at = match.end()
            places += [(i, i + 1) for i in range(at, end)]
        return places

    def _raw_place(self, offset: int, *, end: bool = False) -> int:
        if not self._places:
            return self.content[-1][0]
        after = offset >= len(self._places) or (end and offset > 0)
        return self._places[min(offset, len(self._places)) - 1][1] if after else self._places[offset][0]


@dataclass(frozen=True, eq=False)
class Entry:
    """Holds one stretch of a file, with its messages and problems. Entries cover their file without gaps."""

    length: int
    context: Key  # what scanning knows at its start, and needs in order to start afresh there
    sides: tuple[tuple[Message, ...], tuple[Message, ...]] = ((), ())  # the same twice in a file of one language
    problems: tuple[SyntaxProblem, ...] = ()


def value_block(value: str, language: str, syntax: InlineSyntax = ALL_MARKUP) -> Block:
    """Makes a block of a decoded string. Its line breaks count as wrapping."""
    lines = tuple(line.span() for line in re.finditer(r"[^\r\n]+", value))
    return Block("message", value, lines or ((0, 0),), language, syntax=syntax)


def finished_pairs(entries: Iterator[Entry]) -> Iterator[tuple[str, str] | SyntaxProblem]:
    """Gives the translations of a bilingual file, as their values, and its problems."""
    at = 0
    for entry in entries:
        yield from (problem.shifted(at) for problem in entry.problems)
        for source, target in zip(*entry.sides, strict=True):
            if source.value.strip() and target.value.strip() and not target.fuzzy and not target.broken:
                yield source.value, target.value
        at += entry.length
