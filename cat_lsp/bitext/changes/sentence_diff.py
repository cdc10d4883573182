"""What changed between two versions of a sentence: its literals, which read alike in all languages, and its words."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Indel

from cat_lsp.bitext.changes.markup_style import in_one_style
from cat_lsp.formats.inline.protected import blanked, protected_spans
from cat_lsp.text import signs
from cat_lsp.text.languages import language_of
from cat_text.letters import WORD

_NUMBER = r"(?:(?<![\w)])[-−](?=\d))?\d+(?:[.,]\d+|[ \xa0\u202f]\d{3}(?!\d))*"
_SYMBOL = "[≤≥≠−＝＜＞＋％\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
_TOKEN = re.compile(
    rf"(?P<number>{_NUMBER})|{WORD.pattern}|(?P<sign>(?x:{signs.SIGN.pattern})|{_SYMBOL})|[&/|@]",
)
_FOLDER = re.compile(r"/([a-z]{2}(?:[-_]\w{2,4})?)(?=[/)]|\Z)")


@dataclass(frozen=True)
class Token:
    """Holds one word or literal of a sentence, with its place."""

    text: str  # a word in lower case, or a literal in the spelling that all languages share
    start: int
    end: int
    is_literal: bool = False
    is_name: bool = False  # it has a capital that the start of a sentence does not explain


@dataclass(frozen=True)
class Change:
    """Describes a run of words that went, and the words that came in their place."""

    gone: tuple[Token, ...]
    come: tuple[Token, ...]
    start: float  # as a share of the sentence
    end: float
    lead: str = ""  # the word before it
    anchors: frozenset[str] = frozenset()  # names that went or came with it, and in the other language too


@lru_cache(maxsize=256)
def tokens(text: str) -> tuple[Token, ...]:
    """Cuts a text into words and literals, in order. Punctuation and emphasis are neither."""
    text = in_one_style(text)
    found = []
    for span in protected_spans(text):
        markup = text[span.start : span.end]
        if markup.strip("*_[!"):
            found.append(Token(_unlocalised(markup), span.start, span.end, is_literal=True))
    prose = blanked(text)
    for match in _TOKEN.finditer(prose):
        if match["number"] or match["sign"]:
            literal = _digits(match[0]) if match["number"] else signs.spelt(match[0])
            found.append(Token(literal, *match.span(), is_literal=True))
        else:
            opens = prose[: match.start()].rstrip()[-1:] in ("", ".", ":", "!", "?")
            named = match[0][1:] if opens else match[0]
            found.append(Token(match[0].lower(), *match.span(), is_name=named != named.lower()))
    return tuple(sorted(found, key=lambda token: token.start))


def literals(text: str) -> Counter[str]:
    """Counts the numbers, signs, code, addresses, tags and placeholders of a text."""
    return Counter(literals_in_order(text))


def literals_in_order(text: str) -> list[str]:
    return [token.text for token in tokens(text) if token.is_literal]


def words(text: str) -> list[Token]:
    return [token for token in tokens(text) if not token.is_literal]


def word_changes(old: str, new: str) -> list[Change]:
    """Finds the runs of words that changed, in order. Words that were only joined or parted are no change."""
    before, after = words(old), words(new)
    size = max(len(before) + len(after), 1)
    found, i, j = [], 0, 0
    for kept in Indel.opcodes([x.text for x in before], [x.text for x in after]).as_matching_blocks():
        gone, come = tuple(before[i : kept.a]), tuple(after[j : kept.b])
        if letters(gone) != letters(come):
            found.append(Change(gone, come, (i + j) / size, (kept.a + kept.b) / size, before[i - 1].text if i else ""))
        i, j = kept.a + kept.size, kept.b + kept.size
    return found


def letters(run: tuple[Token, ...]) -> str:
    return "".join(token.text for token in run)


def _digits(number: str) -> str:
    """With a point for decimals, and nothing between thousands."""
    plain = re.sub(r"(?<=\d)\D(?=\d{3}(?!\d))", "", number).replace(",", ".").replace("−", "-")
    return "".join(str(unicodedata.decimal(c, c)) for c in plain)


def _unlocalised(markup: str) -> str:
    """An address without its language's folder."""
    if markup[0] == "`" or "/" not in markup:
        return markup
    return _FOLDER.sub(lambda folder: "" if language_of(folder[1]) else folder[0], markup).replace("/)", ")")
