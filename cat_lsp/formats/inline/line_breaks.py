"""The line breaks that readers see, which a segment's text leaves out: a message's, and Markdown's hard breaks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from cat_lsp.formats.blocks import Block, Segment
from cat_lsp.formats.inline.protected import Role, blanked, protected_spans
from cat_lsp.formats.messages.cues import Cue
from cat_lsp.formats.messages.entries import Message, value_block
from cat_lsp.text.positions import LINE_END
from cat_lsp.text.sentences import is_finished
from cat_lsp.text.words import joined

SPACES = "  \n"  # Markdown's hard break
_LONGEST_LABEL = 45  # characters; a longer line is more likely to have been wrapped
_BREAK_TAG = re.compile(r"(?i)<br\s*/?>")
_ITEM = re.compile(r"[-–—*•·]|\d{1,3}[.)] ")
_FIELD = re.compile(r"[^:：]{1,30}(?:: |：)")
_LEADS_ON = re.compile(r"(?:\w-|\b(?:a|an|the|of|to|for|with|from|by|and|or|is|are|your|that|than))\Z")


@dataclass(frozen=True)
class Line:
    """Holds text that is translated by itself."""

    sentences: tuple[str, ...]
    wraps: tuple[tuple[int, str], ...] = ()  # the breaks within its sentences: where in `text`, and how written
    end: str = ""  # the break that follows it

    @property
    def text(self) -> str:
        return joined(self.sentences)


def lines(segments: Sequence[Segment]) -> list[Line]:
    """Parts the segments at each break that does not merely wrap a sentence."""
    block = segments[0].block
    breaks = _breaks(block, segments[0].start, segments[-1].end) if segments[-1].block is block else []
    if not breaks:
        return [Line(tuple(segment.text for segment in segments))]
    edges = [segments[0].start, *(at for start, end, _ in breaks for at in (start, end)), segments[-1].end]
    pieces = [block.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    are_words = len(pieces) > 2 and all(piece.count(" ") < 2 and piece.islower() for piece in pieces)
    are_words = are_words and not is_finished(pieces[-1]) and not isinstance(block, Cue)
    found: list[Line] = []
    wraps: list[tuple[int, str]] = []
    first, inside = segments[0].start, _within_markup(block)
    for (start, end, written), (before, after) in zip(breaks, pairwise(pieces), strict=True):
        if start not in inside and (are_words or written.count("\n") > 1 or _are_apart(before, after, block)):
            found.append(Line(_sentences(segments, first, start), tuple(wraps), written))
            first, wraps = end, []
        elif not _BREAK_TAG.search(written):  # a tag stays in the text
            wraps.append((start - first, written))
    return [*found, Line(_sentences(segments, first, segments[-1].end), tuple(wraps))]


def unbroken(text: str) -> str:
    """Gives the text as a segment with these lines reads."""
    return value_block(text, "").text if "\n" in text else text


def is_broken_between(first: Segment, second: Segment) -> bool:
    """Says whether a Markdown hard break, or a line that ends in a break tag, parts two sentences."""
    if first.block is not second.block:
        return False
    return any("\n" in written for _, _, written in _breaks(first.block, max(first.end - 7, 0), second.start + 1))


def hard_break_after(sentence: str) -> str:
    return "\n" if sentence.endswith(("\\", "<br>", "<br/>", "<br />")) else SPACES


def _breaks(block: Block, start: int, end: int) -> list[tuple[int, int, str]]:
    """Those with text on both sides: their spans in the block's text, and how each is written."""
    found = _line_ends(block.plain if isinstance(block, Message) else block)
    for span in protected_spans(block.text, block.syntax) if "<" in block.text else ():
        if _BREAK_TAG.fullmatch(block.text, span.start, span.end):
            first = span.start - block.text.endswith(" ", 0, span.start)
            last = span.end + block.text.startswith(" ", span.end)
            _, line_end = found.pop(span.end, (0, block.text[span.end : last]))
            found[first] = last, block.text[first : span.end] + line_end
    breaks: list[tuple[int, int, str]] = []
    for first, (last, written) in sorted(found.items()):
        if breaks and first <= breaks[-1][1] and last < end:
            previous = breaks.pop()
            breaks.append((previous[0], last, previous[2] + written[previous[1] - first :]))
        elif start < first and last < end:
            breaks.append((first, last, written))
    return breaks


def _line_ends(block: Block) -> dict[int, tuple[int, str]]:
    """By where each starts in the block's text: where it ends, and how it is written."""
    found: dict[int, tuple[int, str]] = {}
    if block.kind not in ("message", "paragraph", "item"):
        return found
    rows = [(start, end) for start, end in block.content if block.raw[start:end].strip(" \t")]
    for (start, end), (following, _) in pairwise(rows):
        line = block.raw[start:end].rstrip(" \t")
        first = block.text_offset(start + len(line) - 1) + 1
        last = first + block.text.startswith(" ", first)
        if block.kind == "message":
            gap = block.raw[start + len(line) : block.raw_offset(last)]
            found[first] = last, LINE_END.sub("\n", gap)
        elif line.endswith("\\") and not line.endswith("\\\\"):
            found[first - 1] = last, "\\\n"
        elif block.raw.startswith("  ", start + len(line), following):
            found[first] = last, SPACES
        elif line.endswith(("<br>", "<br/>", "<br />")):
            found[first] = last, "\n"
    return found


def _are_apart(before: str, after: str, block: Block) -> bool:
    """Whether the lines on the two sides of a break are separate labels or sentences."""
    goes_on = blanked(after, "X", block.syntax).lstrip()[:1].islower()
    if _ITEM.match(after) or (_FIELD.match(before) and _FIELD.match(after)) or before.endswith((":", "：")):
        return True
    if is_finished(blanked(before, "X", block.syntax)):
        return not goes_on
    if isinstance(block, Cue) or goes_on or _LEADS_ON.search(before[-10:]):
        return False
    return len(before) <= _LONGEST_LABEL or not isinstance(block, Message)


def _within_markup(block: Block) -> set[int]:
    """The offsets in code, or within a link, emphasis or a pair of tags."""
    inside: set[int] = set()
    reached = 0
    for span in protected_spans(block.text, block.syntax):
        end = span.partner + 1 if span.role is Role.OPEN else span.end
        inside.update(range(max(span.start + 1, reached), end))
        reached = max(reached, end)
    return inside


def _sentences(segments: Sequence[Segment], start: int, end: int) -> tuple[str, ...]:
    parts = (segment.block.text[max(segment.start, start) : min(segment.end, end)] for segment in segments)
    return tuple(filter(None, parts))
