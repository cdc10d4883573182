"""Where the addresses of links stand in a text."""

import re

from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.protected import Role, protected_spans
from cat_lsp.formats.inline.syntax import InlineSyntax

_DESTINATION = re.compile(
    r"""(?: \A\]\(\s*+<? | \A\s*+\[[^\]^][^\]]{0,200}+\]:\s*+<? | \A<?(?=https?://) | \b(?:href|src|to|link|url)=["'] )
    ((?: [^\s<>"'(){}] | \([^\s()]{0,200}+\) | (?<=\w)'(?=\w) )++)""",
    re.VERBOSE,
)


def destinations(text: str, syntax: InlineSyntax = ALL_MARKUP) -> list[tuple[int, int]]:
    """Finds the addresses of links, images, link definitions and attributes such as `href`, and bare ones.

    None is in code.
    """
    if text.lstrip().startswith("[") and "]:" in text and (definition := _DESTINATION.match(text)):
        return [definition.span(1)]
    found = []
    for span in protected_spans(text, syntax):
        if span.role is not Role.SILENT and text[span.start] not in "`:":
            inner = destinations_in_markup(text[span.start : span.end])
            found += [(span.start + start, span.start + end) for start, end in inner]
    return found


def destinations_in_markup(markup: str) -> list[tuple[int, int]]:
    """Finds the addresses in one tag, or in the second half of a link."""
    return [match.span(1) for match in _DESTINATION.finditer(markup)]
