"""Plain text: paragraphs between blank lines, hard-wrapped or not, with bullets and underlined titles."""

import re

from cat_lsp.formats.blocks import Scanned
from cat_lsp.formats.format import ProseFormat
from cat_lsp.formats.inline.pieces import PLAIN_TEXT
from cat_lsp.text.positions import Lines

_RULE = re.compile(r"\s*([-=~*#_^+])\1{2,}\s*")
_BULLET = re.compile(r"\s*(?:[-*•]|(?P<number>\d{1,3})[.)])[ \t]+")


def scan(text: str) -> list[Scanned]:
    """Finds the paragraphs, list items and rules of a text, in order."""
    lines = Lines(text)
    blocks: list[Scanned] = []
    content: list[tuple[int, int]] = []
    kind, first, after_blank = "paragraph", 0, True

    def close() -> None:
        nonlocal after_blank
        if content:
            blocks.append(Scanned(kind, first, content[-1][1], tuple(content), after_blank))
            content.clear()
            after_blank = False

    for start, end in map(lines.span, range(len(lines.starts))):
        line = text[start:end]
        rule, bullet = _RULE.fullmatch(line), _BULLET.match(line)
        # A wrapped line may start with "3. Mai" or a dash, so only a list, or a colon, leads to a list.
        if bullet and content and kind != "item" and not text[slice(*content[-1])].rstrip().endswith((":", "：")):
            bullet = None
        if not line.strip():
            close()
            after_blank = True
            continue
        if rule or bullet or not content:
            close()
            kind, first = "markup" if rule else "item" if bullet else "paragraph", start
        content.append((start + (bullet.end() if bullet else 0), end))
        if rule:
            close()
    close()
    return blocks


PLAIN = ProseFormat(name="plain", suffixes=(".txt", ".text"), scan=scan, inline=PLAIN_TEXT)
FORMATS = (PLAIN,)
