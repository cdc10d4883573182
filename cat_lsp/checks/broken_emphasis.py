"""Finds emphasis that Markdown does not close, because it ends between a punctuation mark and a letter."""

from collections.abc import Iterator

from cat_lsp.bitext.links import Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.check import Fault, PageCheck
from cat_lsp.checks.finding import Severity
from cat_lsp.features.translate.typography import UNCLOSED_EMPHASIS, with_closed_emphasis
from cat_lsp.formats.inline.protected import Role, protected_spans
from cat_lsp.text.positions import Replacement


def find(pair: Pair) -> Iterator[Fault]:
    document = pair.documents[Side.TARGET]
    if not document.rules.is_markdown:
        return
    for block, origin in zip(document.blocks, document.starts, strict=True):
        if "*" not in block.raw or block.raw.isascii() or block.is_opaque:
            continue
        for match in UNCLOSED_EMPHASIS.finditer(block.text):
            spans = protected_spans(block.text, block.syntax)
            if any(span.start == match.start() and span.role is Role.OPEN for span in spans):
                start, end = origin + block.raw_offset(match.start()), origin + block.raw_offset(match.end(), end=True)
                marks = origin + block.raw_offset(match.start(3))
                title = f"Write {with_closed_emphasis(block.text[match.start() : match.end() + 1])[:-1]}"
                message = "Markdown shows these asterisks: emphasis cannot end between a punctuation mark and a letter."
                edit = Replacement(marks, end, match[1] + match[3])
                yield Fault(message, (start, end), edit, fix_title=title)


CHECK = PageCheck("broken-emphasis", "Emphasis does not close", Severity.WARNING, find)
