"""Blocks and segments: what every format is read into.

Neither knows where it stands in its file, so both outlive edits elsewhere. They compare by identity.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property

from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.protected import Role, has_prose, protected_spans
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.text.sentences import sentence_spans
from cat_lsp.text.words import WIDE, canonical

OPAQUE_KINDS = ("code", "markup", "frame", "deep")
_RUN = re.compile(r"[^ \t]+(?: [^ \t]+)*")
_WIDE = re.compile(f"[{WIDE}“”‘’]")
_FILLERS = {Role.ATOM: "X", Role.OPEN: "\x02", Role.CLOSE: "\x01", Role.SILENT: "\x01"}


@dataclass(frozen=True)
class Scanned:
    """Describes a block as a format finds it, in offsets of the text that it scanned."""

    # paragraph, item, cell, title, heading1 to heading6, field:KEY, code, markup, or a frame that is nothing by itself:
    # the fence of front matter, the rule below a table's header
    kind: str
    start: int  # of its first line
    end: int  # of its last line, without the line end
    content: tuple[tuple[int, int], ...]  # its text, a piece for each line
    top_level: bool = False  # scanning can start afresh here


@dataclass(frozen=True, eq=False)
class Block:
    """Holds one unit of a file's layout, such as a paragraph, a heading or a message, and cuts it into segments."""

    kind: str
    raw: str  # its whole lines; a cell has its row
    content: tuple[tuple[int, int], ...]  # within `raw`
    language: str
    top_level: bool = False
    syntax: InlineSyntax = field(default=ALL_MARKUP, kw_only=True)  # of its format

    @property
    def is_opaque(self) -> bool:
        return self.kind in OPAQUE_KINDS

    @property
    def lead(self) -> str:
        return self.raw[: self.content[0][0]]

    @property
    def trail(self) -> str:
        return self.raw[self.content[-1][1] :]

    @property
    def quotes(self) -> int:
        """Counts how many block quotes it is in."""
        return self.lead.count(">") if self.kind in ("paragraph", "item") or self.kind.startswith("heading") else 0

    @property
    def anchor(self) -> str:
        """Gives a heading's anchor as it is written: `{#pump}`."""
        return self.trail.strip() if self.kind.startswith("heading") and "{" in self.trail else ""

    @property
    def text(self) -> str:
        """Gives its text unwrapped, with single spaces."""
        return self._unwrapped[0]

    def raw_offset(self, offset: int, *, end: bool = False) -> int:
        """Finds where the character at `offset` starts in `raw`, or where the one before it ends."""
        _, starts, raw_starts = self._unwrapped
        run = max(bisect_right(starts, offset) - 1, 0)
        if end and run and offset == starts[run] and self.text[offset - 1] != " ":
            run -= 1
        return raw_starts[run] + offset - starts[run]

    def text_offset(self, raw_offset: int) -> int:
        text, starts, raw_starts = self._unwrapped
        run = max(bisect_right(raw_starts, raw_offset) - 1, 0)
        limit = starts[run + 1] if run + 1 < len(starts) else len(text)
        return max(min(starts[run] + raw_offset - raw_starts[run], limit), 0)

    @cached_property
    def segments(self) -> tuple["Segment", ...]:
        text = self.text
        if self.is_opaque:
            return (Segment(self, 0, len(text)),) if text else ()
        parts, at = [], 0
        spans = protected_spans(text, self.syntax)
        for span in spans:
            is_footnote = text.startswith("[^", span.start) and span.start > 0  # it follows the full stop
            filler = _FILLERS[Role.SILENT if is_footnote else span.role]
            parts += [text[at : span.start], filler * (span.end - span.start)]
            at = span.end
        enclosed = [(span.start, span.partner) for span in spans if span.role is Role.OPEN]
        segments: list[Segment] = []
        for start, end in sentence_spans("".join([*parts, text[at:]]), self.language):
            if segments and any(first < start <= last for first, last in enclosed):
                start = segments.pop().start
            segments.append(Segment(self, start, end))
        return tuple(segments)

    @cached_property
    def _unwrapped(self) -> tuple[str, list[int], list[int]]:
        """The text, and where each run of it starts there and in `raw`."""
        text, starts, raw_starts = "", [], []
        for start, end in self.content:
            for i, run in enumerate(_RUN.finditer(self.raw, start, end)):
                wide = text and not i and _WIDE.match(text[-1]) and _WIDE.match(run[0])
                text += " " if text and not wide else ""
                starts.append(len(text))
                raw_starts.append(run.start())
                text += run[0]
        return text, starts or [0], raw_starts or [self.content[0][0]]


@dataclass(frozen=True, eq=False)
class Segment:
    """Stands for a sentence, or for a block that has none."""

    block: Block
    start: int  # within the block's text
    end: int
    whole: "Segment | None" = field(default=None)  # the sentence that it was cut from, where two run together

    @staticmethod
    def detached(text: str, kind: str) -> "Segment":
        """Makes a segment that is in no document."""
        return Segment(Block(kind, text, ((0, len(text)),), ""), 0, len(text))

    def part(self, start: int, end: int) -> "Segment | None":
        """Gives what it has between two offsets of its block's text, without spaces at the ends.

        Gives None if that is nothing.
        """
        start, end = max(start, self.start), min(end, self.end)
        text = self.block.text[start:end]
        start, end = end - len(text.lstrip()), start + len(text.rstrip())
        if (start, end) == (self.start, self.end):
            return self
        return Segment(self.block, start, end, self.whole or self) if text.strip() else None

    @property
    def is_detached(self) -> bool:
        return not self.block.language

    @cached_property
    def text(self) -> str:
        return self.block.text[self.start : self.end]

    @cached_property
    def key(self) -> str:
        return canonical(self.text)

    @cached_property
    def is_prose(self) -> bool:
        return not self.block.is_opaque and has_prose(self.text, self.block.syntax)
