"""Faults that translating brings into Markdown."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.drift import Finding, Severity
from cat_lsp.features.translate.typography import UNCLOSED_EMPHASIS, with_closed_emphasis
from cat_lsp.formats.document import Document
from cat_lsp.formats.inline.protected import Role, protected_spans
from cat_lsp.formats.prose.anchors import anchors
from cat_lsp.text.positions import Replacement


def check(pair: Pair) -> list[Finding]:
    """Of the target."""
    if pair.documents[Side.TARGET].format not in ("markdown", "mdx"):
        return []
    return [*_broken_anchors(pair), *_unclosed_emphasis(pair.documents[Side.TARGET])]


def _broken_anchors(pair: Pair) -> Iterator[Finding]:
    """A link within the page that works in the source, and that the translated headings no longer answer."""
    source, target = pair.documents
    links = [
        (block, span)
        for block in target.blocks
        if "](#" in block.raw and not block.is_opaque
        for span in protected_spans(block.text)
        if span.role is Role.CLOSE and block.text.startswith("](#", span.start)
    ]
    ours, theirs = (anchors(document) if links else {} for document in (target, source))
    for block, span in links:
        written = re.split(r"[\s)]", block.text[span.start + 3 : span.end])[0]
        fragment = unquote(written).lower()
        if fragment in ours or fragment not in theirs:
            continue
        start = target.start_of(block) + block.raw_offset(span.start + 3)
        heading = theirs[fragment]
        translated = (
            [s.block for _, link in pair.in_block(Side.SOURCE, heading) for s in link.segments[1]] if heading else []
        )
        slug = next((name for name, owner in ours.items() if owner in translated), None)
        remedy = (f"Link to #{slug}", Replacement(start, start + len(written), slug)) if slug else None
        message = f"No heading of this page has the anchor #{fragment}."
        yield Finding("broken-anchor", Severity.WARNING, message, (start, start + len(written)), remedy=remedy)


def _unclosed_emphasis(document: Document) -> Iterator[Finding]:
    for block, origin in zip(document.blocks, document.starts, strict=True):
        if "*" not in block.raw or block.raw.isascii() or block.is_opaque:
            continue
        for match in UNCLOSED_EMPHASIS.finditer(block.text):
            if any(span.start == match.start() and span.role is Role.OPEN for span in protected_spans(block.text)):
                start, end = origin + block.raw_offset(match.start()), origin + block.raw_offset(match.end(), end=True)
                marks = origin + block.raw_offset(match.start(3))
                remedy = f"Write {with_closed_emphasis(block.text[match.start() : match.end() + 1])[:-1]}"
                message = "Markdown shows these asterisks: emphasis cannot end between a punctuation mark and a letter."
                edit = Replacement(marks, end, match[1] + match[3])
                yield Finding("broken-emphasis", Severity.WARNING, message, (start, end), remedy=(remedy, edit))
