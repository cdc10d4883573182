"""Breaks new text into lines, where the document is hard-wrapped."""

import re
from itertools import pairwise

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.document import Document
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.text.sentences import is_finished
from cat_lsp.text.words import WIDE

_WIDTHS = range(50, 131)  # outside these, lines are broken by sense or not at all
# A line that starts with a mark or a list number may become another block. Chinese would gain or lose a space.
_BREAK = re.compile(rf"(?<=[^\s\\{WIDE}]) (?=[^\W\d_{WIDE}]|\d+[^\d.)]|[\[(«“\"]|`(?!``)|\*+\w)(?!import |export )")


def wrapped(document: Document, like: Block, text: str, column: int) -> str:
    """Breaks `text` into lines, to stand at `column` in a block such as `like`.

    No line is broken within code or an address, and a text that has lines keeps them.
    """
    width = _width(document) if like.kind in ("paragraph", "item") else None
    lead = continuation(like)
    if width is None or "\n" in text:
        return text.replace("\n", document.line_end + lead)
    cuts = [match.start() for match in _BREAK.finditer(text) if _is_free(text, match.start())]
    lines, start = [], 0
    for cut, following in pairwise([*cuts, len(text)]):
        if column + following - start > width:
            lines.append(text[start:cut])
            start, column = cut + 1, len(lead)
    return (document.line_end + lead).join([*lines, text[start:]])


def continuation(block: Block) -> str:
    """Gives what starts a further line of the block."""
    return re.sub(r"[^>\s]", " ", block.lead)


def _is_free(text: str, at: int) -> bool:
    return blanked(text, "X")[at] == " " and not re.search(r"\]\([^)]*\Z|<[^>]*\Z", text[:at])


def _width(document: Document) -> int | None:
    """That of nine in ten lines which were broken within a sentence, unless more lines run on past it."""
    broken: list[int] = []
    last: list[int] = []
    for block in document.blocks:
        # A formatter wraps a component's attributes and children even where it leaves prose alone.
        if block.kind not in ("paragraph", "item") or block.raw.lstrip().startswith("<"):
            continue
        for i, (start, end) in enumerate(block.content, 1):
            length, line = end - max(block.raw.rfind("\n", 0, start) + 1, 0), block.raw[start:end]
            if "](" not in line and "://" not in line:
                (last if i == len(block.content) or is_finished(line) else broken).append(length)
    usual = sorted(length for length in broken if length in _WIDTHS)
    width = usual[len(usual) * 9 // 10] if usual else None
    return width if width and sum(length > width + 10 for length in last) < len(broken) else None
