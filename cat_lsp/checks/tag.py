"""Finds HTML and XLIFF tags that a translation lost, changed or added."""

import re
from collections.abc import Iterator

from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.checks.markup_items import XLIFF_TAGS, Item, Kind, differences, holds, unmatched


def find(segment: SegmentContext) -> Iterator[Fault]:
    for difference in differences(*unmatched(Kind.TAG, segment)):
        wanted, found = difference.wanted, difference.found
        if wanted and found and _is_label(wanted, segment.source) and _is_label(found, segment.target):
            continue
        if found and not wanted and found.name.split()[0] not in XLIFF_TAGS:
            yield difference.fault(habit=f"adds <{found.name}>")
        else:
            yield difference.fault()


def _is_label(item: Item, text: str) -> bool:
    """Words in angle brackets, such as <Unnamed>, only look like a tag."""
    return not re.search(r"[=/]|<\d", item.written) and f"</{item.name}" not in text


CHECK = SegmentCheck("tag", "A tag is missing, changed or added", Severity.WARNING, find, holds)
