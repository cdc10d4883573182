"""Finds numbers that differ between a source and its translation, however each language writes them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from cat_lsp.bitext.links import Link, Side
from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.text.positions import Replacement

_NUMBER = re.compile(r"(?<![A-Za-z\d_])\d++(?![A-Z]+\d)(?:[.,:'’]\d+|[ \xa0\u202f\u2009]\d{3}(?!\d))*")
_MONTHS = r"jan|f[eé][bv]|m[aä]r[czs]|mar\b|a[pv]r|ma[iy]\b|jun|juin|jul|juil|aug|août|sep|o[ck]t|nov|d[eé][cz]"
_MONTH = re.compile(rf"(?i)\b(?:{_MONTHS})")
_CLOCK = re.compile(r"(?i)\s?(?:[ap]\.?m\b|o'clock)")
_SCALE = re.compile(r"(?i)\s?(?:[万亿千百萬億]|thousand|tausend|mill|billion|trillion|mio|mrd|bn\b|[kmb]\b)")
_CONVERTIBLE = re.compile(  # units that a translation may convert, and decades
    r"(?i)s\b|[ -]?(?:square |sq\.? )?(?:miles?|mph|feet|foot|ft|inch|yards?|acres?|pounds?|lbs?|gallons?|ounces?|oz"
    r"|°\s?F|degrees F|lakh|crore)"
)
_NUMERALS = re.compile("[〇零二两三四五六七八九十百千万亿]")
_WORDS = (
    "zero|null|zéro|cero|零 one|eins?|une?|一 two|zwei|beide|deux|dos|[二两] three|drei|trois|tres|三"
    " four|vier|quatre|cuatro|四 five|fünf|cinq|cinco|五 six|sechs|seis|六 seven|sieben|sept|siete|七"
    " eight|acht|huit|ocho|八 nine|neun|neuf|nueve|九 ten|zehn|dix|diez|十 eleven|elf|onze|十一"
    " twelve|zwölf|douze|十二"
)
_SPELT = {
    str(value): re.compile(rf"(?i)(?<![a-z])(?:{words})(?![a-zà-ÿ])") for value, words in enumerate(_WORDS.split())
}
_SPELT_OUT = 20  # up to here, and for round numbers, a language may prefer a word


def find(segment: SegmentContext) -> Iterator[Fault]:
    source, target = segment.source, segment.target
    ours, theirs = (list(_NUMBER.finditer(blanked(text))) for text in (source, target))
    if {number[0] for number in ours} == {number[0] for number in theirs}:
        return
    missing = [number for number in ours if not _stands_in(number, target)]
    extra = [number for number in theirs if not _stands_in(number, source)]
    if extra:
        missing = [number for number in missing if not _CONVERTIBLE.match(source, number.end())]
    if _MONTH.search(source):
        extra = [number for number in extra if not target[number.end() :].lstrip().startswith("月")]
    for number in missing:
        if len(missing) == len(extra) == 1:
            other = extra[0]
            fix = Replacement(*other.span(), number[0]) if number[0].isdigit() and other[0].isdigit() else None
            message = f"The source has the number {number[0]}, not {other[0]}."
            yield Fault(message, other.span(), fix, lacks=_digits(number[0]), adds=_digits(other[0]))
        elif not _may_be_a_word(number[0], target):
            yield Fault(f"The number {number[0]} is missing.", lacks=_digits(number[0]))


def _holds(link: Link, side: Side, digits: str) -> bool:
    return digits in _numbers(link.texts[side])


@lru_cache(maxsize=4)
def _numbers(text: str) -> frozenset[str]:
    """The digits of each number, and of each of its parts."""
    found = [*_NUMBER.findall(blanked(text)), *_NUMBER.findall(text), *re.findall(r"\d+", text)]
    return frozenset(map(_digits, found))


def _digits(number: str) -> str:
    return "".join(str(unicodedata.decimal(c)) for c in number if c.isdecimal()).lstrip("0") or "0"


def _stands_in(number: re.Match[str], text: str) -> bool:
    digits, known = _digits(number[0]), _numbers(text)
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
    if len(parts) > 1 and digits in {_digits(joined) for joined in re.findall(r"\d+[万亿]\d+", text)}:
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
