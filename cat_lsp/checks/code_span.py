"""Finds code spans that a translation lost or changed."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.checks.markup_items import Item, Kind, changed_words, differences, holds, unmatched
from cat_lsp.text.languages import language_of
from cat_text.letters import WORD, is_unspaced

_WORDS = re.compile(r"(?<![\w-])[^\W\d]+(?:[-/][^\W\d]+)*")  # of code, without its options
_TRANSLATES_EXAMPLES = "translates examples"


def find(segment: SegmentContext) -> Iterator[Fault]:
    missing, extra = unmatched(Kind.CODE, segment)
    # The same words without the markup, or with more of it, are the same code.
    missing = [item for item in missing if not _spelt_in(item, segment.target)]
    extra = [item for item in extra if not _spelt_in(item, segment.source)]
    for difference in differences(missing, extra):
        wanted, found = difference.wanted, difference.found
        if wanted and found and _is_translated_example(wanted, found):
            if not _is_wording(wanted, found):
                yield difference.fault(_TRANSLATES_EXAMPLES)
        elif wanted:
            yield difference.fault()


def _is_translated_example(item: Item, other: Item) -> bool:
    is_example = not re.fullmatch(r"[A-Za-z\d]+(?:\(\))?", item.name)
    same_syntax = len({_WORDS.sub("", x.name).replace(" ", "") for x in (item, other)}) == 1
    has_typo = any(len(old) > 7 and OSA.distance(old, new) == 1 for old, new in changed_words(item, other))
    return is_example and same_syntax and not has_typo


def _spelt_in(item: Item, text: str) -> bool:
    letters = "".join(item.name.removesuffix("()").strip("\"'").split())
    pattern = r"(?<![A-Za-z])" + r"\s?".join(map(re.escape, letters)) + r"(?![A-Za-z]{2})"
    return bool(re.search(pattern, text, re.IGNORECASE))


def _is_wording(item: Item, other: Item) -> bool:
    """Whether only a quoted string or the name of a language differs, or words were put into Chinese."""
    ours, theirs = (re.sub(r"""(["']).*?\1""", "", x.name) for x in (item, other))
    changed = set(WORD.findall(ours)) ^ set(WORD.findall(theirs))
    return all(map(language_of, changed)) or any(map(is_unspaced, changed))


CHECK = SegmentCheck("code-span", "A code span is missing or changed", Severity.WARNING, find, holds)
