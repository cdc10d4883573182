"""Finds links within a Markdown page that work in the source, and that the translated headings no longer answer."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.check import Fault, PageCheck
from cat_lsp.checks.finding import Severity
from cat_lsp.formats.inline.protected import Role, protected_spans
from cat_lsp.formats.prose.anchors import anchors
from cat_lsp.text.positions import Replacement


def find(pair: Pair) -> Iterator[Fault]:
    if not pair.documents[Side.TARGET].rules.is_markdown:
        return
    source, target = pair.documents
    links = [
        (block, span)
        for block in target.blocks
        if "](#" in block.raw and not block.is_opaque
        for span in protected_spans(block.text, block.syntax)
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
        end = start + len(written)
        message = f"No heading of this page has the anchor #{fragment}."
        if slug:
            yield Fault(message, (start, end), Replacement(start, end, slug), fix_title=f"Link to #{slug}")
        else:
            yield Fault(message, (start, end))


CHECK = PageCheck("broken-anchor", "A link leads to a heading that was translated", Severity.WARNING, find)
