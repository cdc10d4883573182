"""Operators, signs and numbers: what reads the same in every language, and changes what a sentence says."""

import re
from collections import Counter

# Models take these apart, or do not know them.
OPERATOR = r"[<=-]=*>|[!<>=]==?|<-(?!\d)|[-+*/:]=|&&|\|\||[±×÷]"
_OPERAND = r"(?:\d|\b[b-z]\b)"
# A hyphen, a slash, an asterisk and an exclamation mark are signs only beside what they work on.
SIGN = re.compile(
    rf"""{OPERATOR} | [=<>+%‰°$¢-¥₠-₿∀-⋿←-⇿¬^]
    | (?<![\w)-])-(?=[\d.]\d|\d) | (?<=\ )(?:(?<={_OPERAND}\ )|(?<=\)\ ))[-*/](?=\ {_OPERAND}) | (?<=\d)\*(?=\d)
    | (?<=\w\ )\*++(?=\ \w) | (?<![\w)!])!(?=[A-Za-z(])""",
    re.VERBOSE,
)
_SPELLINGS = {"−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "←": "<-", "⇒": "=>", "×": "*", "÷": "/"}
_NARROW = str.maketrans("＝＜＞＋％", "=<>+%")
_NUMBER = re.compile(r"\d+(?:[.,]\d+|[ \xa0\u202f]\d{3}\b)*")


def signs(text: str) -> list[str]:
    """Lists a text's operators and signs in order, each in one spelling."""
    return [spelt(sign) for sign in SIGN.findall(text.translate(_NARROW))]


def spelt(sign: str) -> str:
    return _SPELLINGS.get(sign, sign.translate(_NARROW))


def numbers(text: str) -> Counter[str]:
    """Counts a text's numbers by their digits, since each language has its own separators."""
    return Counter(re.sub(r"\D", "", number) for number in _NUMBER.findall(text))
