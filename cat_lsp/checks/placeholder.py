"""Finds printf, brace and ICU placeholders that differ between a source and its translation."""

import re
from collections.abc import Iterator, Sequence

from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.checks.markup_items import Item, Kind, both_items, differences, holds, is_positional, items, unmatched
from cat_lsp.formats.messages.file_edits import with_outer_breaks
from cat_lsp.text.positions import Replacement


def find(segment: SegmentContext) -> Iterator[Fault]:
    ours, theirs = both_items(segment)
    missing, extra = unmatched(Kind.PLACEHOLDER, segment)
    if segment.plural_sources:  # a plural form may use the placeholders of the others, and leave out its number
        allowed = {item.name for item in items(segment.plural_sources, segment.syntax)}
        extra = [item for item in extra if item.name not in allowed]
        if len(missing) == 1 and not extra and _may_count(missing[0]):
            missing = []
    for difference in differences(_outside_code(missing, theirs), _outside_code(extra, ours)):
        yield difference.fault()
    yield from _misordered(ours, theirs)
    if segment.gettext_values:
        original, value = segment.gettext_values
        if with_outer_breaks(value, original) != value:
            message = "gettext needs this to start and end with \\n exactly where its source does."
            yield Fault(message, fix=Replacement(0, 0, ""))


def _outside_code(found: list[Item], other: Sequence[Item]) -> list[Item]:
    """A placeholder may stand within a code span on one side only."""
    code = " ".join(item.written for item in other if item.kind is Kind.CODE)
    return [item for item in found if item.written not in code]


def _may_count(item: Item) -> bool:
    return bool(re.search(r"(?i)[diu]\Z|count|num|\bn\b|\A%s\Z|\{\}", item.name))


def _misordered(source: Sequence[Item], target: Sequence[Item]) -> Iterator[Fault]:
    ours, theirs = ([item for item in side if is_positional(item)] for side in (source, target))
    wanted, found = ([item.name for item in side] for side in (ours, theirs))
    if wanted != found and sorted(wanted) == sorted(found):
        message = f"These are filled in order: {', '.join(wanted)}. To change it, number them, as in %2$s."
        yield Fault(message, (theirs[0].span[0], theirs[-1].span[1]))


CHECK = SegmentCheck("placeholder", "A placeholder differs from the source's", Severity.WARNING, find, holds)
