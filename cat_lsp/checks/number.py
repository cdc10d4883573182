"""Finds numbers that differ between a source and its translation, however each language writes them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest

from cat_lsp.bitext.links import Link, Side
from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.text.positions import Replacement
from cat_text.languages.registry import LANGUAGES, any_of, pooled, pooled_characters

_NUMBER = re.compile(r"(?<![A-Za-z\d_])\d++(?![A-Z]+\d)(?:[.,:'’]\d+|[ \xa0\u202f\u2009]\d{3}(?!\d))*")
_MONTH = re.compile(r"(?i)\b" + pooled(lambda language: language.numbers.months))
_MONTH_SIGN = re.compile(r"\s*" + pooled(lambda language: language.numbers.month_sign))
_CLOCK = re.compile(r"(?i)\s?" + pooled(lambda language: language.numbers.clock))
_SCALE = re.compile(r"(?i)\s?" + pooled(lambda language: language.numbers.scales))
_CONVERTIBLE = re.compile("(?i)" + pooled(lambda language: language.numbers.converted_units))
_NUMERALS = re.compile(f"[{pooled_characters(lambda language: language.numbers.numerals)}]")
_GROUPED = re.compile(rf"\d+[{pooled_characters(lambda language: language.numbers.group_signs)}]\d+")
_SPELT = {
    str(value): re.compile(rf"(?i)(?<![a-z]){any_of(words)}(?![a-zà-ÿ])")
    for value, words in enumerate(zip_longest(*(x.numbers.words.split() for x in LANGUAGES), fillvalue=""))
}
_SPELT_OUT = 20  # up to here, and for round numbers, a language may prefer a word


def find(segment: SegmentContext) -> Iterator[Fault]:
    source, target, syntax = segment.source, segment.target, segment.syntax
    ours, theirs = (list(_NUMBER.finditer(blanked(text, syntax=syntax))) for text in (source, target))
    if {number[0] for number in ours} == {number[0] for number in theirs}:
        return
    missing = [number for number in ours if not _stands_in(number, target, syntax)]
    extra = [number for number in theirs if not _stands_in(number, source, syntax)]
    if extra:
        missing = [number for number in missing if not _CONVERTIBLE.match(source, number.end())]
    if _MONTH.search(source):
        extra = [number for number in extra if not _MONTH_SIGN.match(target, number.end())]
    for number in missing:
        if len(missing) == len(extra) == 1:
            other = extra[0]
            fix = Replacement(*other.span(), number[0]) if number[0].isdigit() and other[0].isdigit() else None
            message = f"The source has the number {number[0]}, not {other[0]}."
            yield Fault(message, other.span(), fix, lacks=_digits(number[0]), adds=_digits(other[0]))
        elif not _may_be_a_word(number[0], target):
            yield Fault(f"The number {number[0]} is missing.", lacks=_digits(number[0]))


def _holds(link: Link, side: Side, digits: str) -> bool:
    return digits in _numbers(link.texts[side], link.syntax)


@lru_cache(maxsize=4)
def _numbers(text: str, syntax: InlineSyntax) -> frozenset[str]:
    """The digits of each number, and of each of its parts."""
    found = [*_NUMBER.findall(blanked(text, syntax=syntax)), *_NUMBER.findall(text), *re.findall(r"\d+", text)]
    return frozenset(map(_digits, found))


def _digits(number: str) -> str:
    return "".join(str(unicodedata.decimal(c)) for c in number if c.isdecimal()).lstrip("0") or "0"


def _stands_in(number: re.Match[str], text: str, syntax: InlineSyntax) -> bool:
    digits, known = _digits(number[0]), _numbers(text, syntax)
    parts = [_digits(part) for part in re.findall(r"\d+", number[0])]
    if digits in known or _digits(re.sub(r"(?<=[.,]\d)0\Z|[.,:]00?\Z", "", number[0])) in known:
        return True
    if number[0] in _SPELT and _SPELT[number[0]].search(text) and (number[0] != "1" or not _NUMBER.search(text)):
        return True
    is_date_or_time = len(parts) == 3 or ":" in number[0] or bool(re.fullmatch(r"\d\d?\.\d\d", number[0]))
    if len(parts) > 1 and set(parts) <= known and (is_date_or_time or " " in number[0]):
        return True
    if len(parts[0]) <= 2 and (_CLOCK.match(number.string, number.end()) or _CLOCK.search(text)):
        return bool({parts[0], str(int(parts[0]) + 12), str(int(parts[0]) - 12)} & known)
    if len(parts) == 3 and _MONTH.search(text):
        return len(set(parts) - known) <= 1
    if len(parts) > 1 and digits in {_digits(joined) for joined in _GROUPED.findall(text)}:
        return True
    return digits.rstrip("0") in _significant(text, only_scaled=not _SCALE.match(number.string, number.end()))


@lru_cache(maxsize=4)
def _significant(text: str, *, only_scaled: bool) -> frozenset[str]:
    """Each number's digits without the zeros that a word such as "million" may stand for."""
    found = (match for match in _NUMBER.finditer(text) if not only_scaled or _SCALE.match(text, match.end()))
    return frozenset(_digits(match[0]).rstrip("0") for match in found)


def _may_be_a_word(number: str, target: str) -> bool:
    digits = _digits(number)
    small = number.isdigit() and len(digits) <= 2 and int(digits) <= _SPELT_OUT
    return small or len(digits.rstrip("0")) <= 1 or len(_NUMERALS.findall(target)) > 1


CHECK = SegmentCheck("number", "A number differs from the source's", Severity.WARNING, find, _holds)
