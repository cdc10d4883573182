"""The spans of a text that are not prose: code, link targets, tags, placeholders.

Each function takes the `syntax` of the text's block. Without it, all markup that any format knows is protected.
"""

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.formats.prose.enclosures import enclosures
from cat_text.letters import UNIT


class Role(Enum):
    """Says what a protected span is to its sentence."""

    ATOM = "atom"  # stands in the sentence as a word does
    OPEN = "open"  # with its CLOSE, surrounds prose
    CLOSE = "close"
    SILENT = "silent"  # is not read out, and each language has its own: a soft hyphen, a comment


@dataclass(frozen=True)
class Span:
    """Marks a stretch of a text that is not prose."""

    start: int
    end: int
    role: Role
    partner: int = -1  # where the other half of an OPEN or CLOSE starts


_ROLE_END = re.compile(r"(?:\s*<[^`<>]*>)?`_{0,2}")
_FILE_NAME = re.compile(r"[\w./-]*(?:/|\w\.[a-z]{2,4})", re.ASCII)


def protected_spans(text: str, syntax: InlineSyntax = ALL_MARKUP) -> tuple[Span, ...]:
    """Finds the spans that are not prose, in order.

    A bracket or an asterisk that nothing closes is prose; a tag that nothing closes is an atom.
    """
    return _spans(text, syntax)


@lru_cache(maxsize=1000)
def _spans(text: str, syntax: InlineSyntax) -> tuple[Span, ...]:
    if not syntax.marks.search(text):
        return ()
    spans: dict[int, Span] = {}
    opened: dict[str, list[tuple[int, int]]] = {}

    def close(name: str, start: int, end: int) -> None:
        first, last = opened[name].pop()
        spans[first], spans[start] = Span(first, last, Role.OPEN, start), Span(start, end, Role.CLOSE, first)

    end, enclosed = 0, enclosures(text)
    while match := syntax.pattern.search(text, end):
        (start, end), found, kind = match.span(), match[0], match.lastgroup
        if start in enclosed:
            end = enclosed[start]
            spans[start] = Span(start, end, Role.ATOM)
        elif kind == "silent":
            spans[start] = Span(start, end, Role.SILENT)
        elif kind == "atom" or (kind == "count" and opened.get("{")):
            spans[start] = Span(start, end, Role.ATOM)
        elif kind == "role":
            closing = _ROLE_END.search(text, end)
            assert closing
            opened["`"] = [(start, end)]
            close("`", *closing.span())
            end = closing.end()
        elif kind == "choice":
            spans[start] = Span(start, end, Role.ATOM)
            opened.setdefault("{", []).append((start, end))
        elif kind == "branch" and opened.get("{"):
            close("{", start, start + 1 if match["selector"] else end)
            if match["selector"]:
                opened["{"].append((start + 1, end))
        elif kind in ("branch", "count"):
            end = start + 1
        elif kind == "tag":
            spans[start] = Span(start, end, Role.ATOM)
            name = "<" + re.split(r"[\s/>]", found.lstrip("</"), maxsplit=1)[0]
            if found[1] == "/" and opened.get(name):
                close(name, start, end)
            elif found[1] != "/" and found[-2] != "/":
                opened.setdefault(name, []).append((start, end))
        elif kind == "bracket":
            opened.setdefault("[", []).append((start, end))
        elif kind == "target":
            if len(found) > 1 and opened.get("["):
                close("[", start, end)
            elif opened.get("["):
                opened["["].pop()
        else:
            before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
            within_words = found[0] != "_"
            if opened.get(found) and not before.isspace() and (within_words or not after.isalnum()):
                close(found, start, end)
            elif not after.isspace() and (within_words or not before.isalnum()):
                opened.setdefault(found, []).append((start, end))
    return tuple(spans[start] for start in sorted(spans))


def blanked(text: str, atom: str = " ", syntax: InlineSyntax = ALL_MARKUP) -> str:
    """Fills atoms with `atom` and all other markup with spaces, so that the text keeps its length."""
    parts, at = [], 0
    for span in protected_spans(text, syntax):
        parts += [text[at : span.start], (atom if span.role is Role.ATOM else " ") * (span.end - span.start)]
        at = span.end
    return "".join([*parts, text[at:]])


def has_prose(text: str, syntax: InlineSyntax = ALL_MARKUP) -> bool:
    """Says whether the text has words outside its markup. A file's name does not count."""
    return any(map(str.isalpha, blanked(text, syntax=syntax))) and not _FILE_NAME.fullmatch(text)


def has_open_markup(text: str, syntax: InlineSyntax = ALL_MARKUP) -> bool:
    """Says whether a code span, a link target, a tag or a placeholder is still being typed."""
    prose = blanked(text, syntax=syntax)
    return bool(re.search(r"`|\]\(|\{", prose) or re.search(r"<\w", prose.rpartition(">")[2]))


def markup(text: str, syntax: InlineSyntax = ALL_MARKUP) -> list[str]:
    """Gives the protected spans that a translation must have too."""
    return [text[span.start : span.end] for span in protected_spans(text, syntax) if span.role is not Role.SILENT]


def units(text: str, syntax: InlineSyntax = ALL_MARKUP) -> list[tuple[int, int]]:
    """Finds the words, numbers, marks and protected spans of a text."""
    prose = re.finditer(rf"\d+(?:[.,]\d+)+|{UNIT.pattern}", blanked(text, syntax=syntax))
    return sorted(
        [*(match.span() for match in prose), *((span.start, span.end) for span in protected_spans(text, syntax))]
    )
