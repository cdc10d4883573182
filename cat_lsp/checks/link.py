"""Finds hyperlinks that a translation lost or changed."""

import re
from collections.abc import Iterator

from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.checks.markup_items import Kind, changed_words, differences, holds, unmatched


def find(segment: SegmentContext) -> Iterator[Fault]:
    for difference in differences(*unmatched(Kind.LINK, segment)):
        wanted, found = difference.wanted, difference.found
        if wanted and not found:
            yield difference.fault()
        elif wanted and found and _host(wanted.name) == _host(found.name):  # another site has the reader's language
            yield difference.fault(habit=f"moves links {changed_words(wanted, found)}")


def _host(address: str) -> str:
    first = address.partition("/")[0]
    return first if re.search(r"\.(?!mdx?\Z|html?\Z)", first) else ""


CHECK = SegmentCheck("link", "A link is missing or changed", Severity.WARNING, find, holds)
