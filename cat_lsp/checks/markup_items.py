"""Finds the placeholders, code spans, links and tags of a text, and compares them with those of its translation."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from urllib.parse import unquote

from rapidfuzz.distance import Indel

from cat_lsp.bitext.links import Link, Side
from cat_lsp.checks.check import Fault, SegmentContext
from cat_lsp.formats.inline.pieces import PRINTF
from cat_lsp.formats.inline.protected import Role, Span, protected_spans
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.text.languages import language_of
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import shortened, word_hunks

_VARIABLE = re.compile(r"[$%]?\{+-?\s*([\w.$]*)\s*(?:[,:!|][^{}]*[{}]|\})\}*|\$[A-Z_]\w+")
XLIFF_TAGS = ("g", "x", "bx", "ex", "ph", "bpt", "ept", "it", "pc", "sc", "ec")
_STYLE_TAGS = ("br", "wbr", "em", "i", "b", "strong", "mrk", "nobr", "sup", "abbr", "dfn")
_REFERENCE_ROLES = ("ref", "doc", "term")


class Kind(StrEnum):
    """What an item is, as a message names it."""

    PLACEHOLDER = "placeholder"
    CODE = "code"
    LINK = "link"
    TAG = "tag"


@dataclass(frozen=True)
class Item:
    """One piece of markup that a translation must keep."""

    kind: Kind
    name: str  # the same for two that differ only as translations may
    written: str
    span: tuple[int, int]

    def __str__(self) -> str:
        return shortened(self.written[2:-1] if self.written.startswith("](") else self.written.strip())


@dataclass(frozen=True)
class Difference:
    """An item of the source that the target lacks, one that it adds, or one with the other in its place."""

    wanted: Item | None
    found: Item | None
    is_only: bool = False  # no other item of its kind differs, so the one surely stands for the other

    def fault(self, habit: str = "") -> Fault:
        """Describes it. An only difference gets a fix, where the wanted item fits the place."""
        wanted, found = self.wanted, self.found
        if wanted and found:
            fix = Replacement(*found.span, wanted.written) if self.is_only and _fits(wanted, found) else None
            message = f"The source has the {wanted.kind} {wanted}, not {found}."
            return Fault(message, found.span, fix, lacks=wanted.name, adds=found.name, habit=habit)
        if wanted:
            return Fault(f"The {wanted.kind} {wanted} is missing.", lacks=wanted.name, habit=habit)
        assert found
        return Fault(f"The source has no {found.kind} {found}.", found.span, adds=found.name, habit=habit)


def both_items(segment: SegmentContext) -> tuple[tuple[Item, ...], tuple[Item, ...]]:
    """Lists the items of the source, and those of the target."""
    return items(segment.source, segment.syntax), items(segment.target, segment.syntax)


def unmatched(kind: Kind, segment: SegmentContext) -> tuple[list[Item], list[Item]]:
    """Lists the items of one kind that the target lacks, and those that it adds."""
    ours, theirs = ([item for item in side if item.kind is kind] for side in both_items(segment))
    if not ours and not theirs:
        return [], []
    return _left_over(ours, theirs), _left_over(theirs, ours)


def differences(missing: list[Item], extra: list[Item]) -> Iterator[Difference]:
    """Pairs each missing item with the extra one that is most like it. The extra ones that are left come last."""
    is_only, left = len(missing) == len(extra) == 1, list(extra)
    for item in missing:
        likeness = {other: Indel.normalized_similarity(item.name, other.name) for other in left}
        found = max(likeness, key=likeness.__getitem__, default=None)
        if found:
            left.remove(found)
        yield Difference(item, found, is_only)
    for item in left:
        yield Difference(None, item)


def changed_words(wanted: Item, found: Item) -> list[tuple[str, str]]:
    """Lists the words that differ between two items' names, each with what stands in its place."""
    old, new = wanted.name, found.name
    return [(old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]) for hunk in word_hunks(old, new)]


def holds(link: Link, side: Side, name: str) -> bool:
    """Tells whether one side of a link has an item of this name."""
    return any(item.name == name for item in items(link.texts[side], link.syntax))


def is_positional(item: Item) -> bool:
    """Tells whether it is a placeholder that is filled by its place in the row, such as %s."""
    return item.kind is Kind.PLACEHOLDER and bool(re.fullmatch(r"%[^($]*[a-zX@]|\{\}", item.written))


@lru_cache(maxsize=1000)
def items(text: str, syntax: InlineSyntax) -> tuple[Item, ...]:
    """Lists a text's placeholders, code spans, links and tags, in order."""
    spans = [span for span in protected_spans(text, syntax) if span.role is not Role.SILENT]
    openings = {span.start: text[span.start : span.end] for span in spans if span.role is Role.OPEN}
    named = ((span, _named(text, span, openings.get(span.partner, ""))) for span in spans)
    return tuple(Item(*name, text[span.start : span.end], (span.start, span.end)) for span, name in named if name)


def _named(text: str, span: Span, opening: str) -> tuple[Kind, str] | None:
    written = text[span.start : span.end]
    if span.role is Role.CLOSE:
        if opening.endswith("`") and "<" in written:
            return _reference(opening, written[written.index("<") + 1 : written.rindex(">")])
        address = re.match(r"\]\(\s*<?([^\s>]*?)>?(?:\s|\)\Z)", written)
        return (Kind.LINK, _address(address[1])) if address else None
    if code := re.fullmatch(r"(:[\w:+.-]+:)?(`+)(.*)\2(_*)", written):
        return None if code[4] else _reference(code[1] or "", code[3])
    if re.match(r"<?(?:https?://|ftp://|www\.)", written):
        return Kind.LINK, _address(written.strip("<>"))
    if re.fullmatch(PRINTF, written):
        return Kind.PLACEHOLDER, re.sub(r"(?<=%)\d+\$", "", written)
    if variable := _VARIABLE.fullmatch(written):
        return Kind.PLACEHOLDER, f"{{{variable[1] or written}}}"
    if inner := re.fullmatch(r"<(code|samp|tt|literal)\b[^>]*>(.*)</\1>", written):
        return _reference("", inner[2])
    if href := re.match(r"""<a\s[^>]*?href=["']([^"']*)""", written):
        return Kind.LINK, _address(href[1])
    if (tag := re.match(r"<([A-Za-z][\w:.-]*|\d+)(?=[\s/>])", written)) and tag[1] not in _STYLE_TAGS:
        number = re.search(r"""\bid=["']([^"']*)""", written) if tag[1] in XLIFF_TAGS else None
        return Kind.TAG, f"{tag[1]} {number[1]}" if number else tag[1]
    return None


def _reference(role: str, content: str) -> tuple[Kind, str]:
    """Names a reference or code. An example's arguments, in double braces or angle brackets, may be translated."""
    if role.strip(":`") in _REFERENCE_ROLES:
        return Kind.LINK, "#" + content.lower()
    if role == "`":
        return Kind.LINK, _address(content)
    return Kind.CODE, " ".join(re.sub(r"\{\{.*?\}\}+|(?<![\w:])<[^<>]+>", "…", content).lstrip("!~").split())


def _address(url: str) -> str:
    """Strips what a translation localises: the fragment and the names of languages."""
    url = re.sub(r"#.*|^\w+://(?:www\.)?|^www\.|[?&](?:hl|lang|locale)=[\w-]+|^(?:\.+/)+", "", unquote(url))
    host, *path = url.split("/")
    if "wikipedia.org" in host:
        return "wikipedia.org"
    steps = [re.sub(r"^([\w-]+)\.(?=.+\.)", lambda m: "" if language_of(m[1]) else m[0], host), *path]
    steps[-1] = re.sub(
        r"[._-]([a-z]{2}(?:[-_][A-Za-z]{2,4})?)(?=\.\w+\Z)", lambda m: "" if language_of(m[1]) else m[0], steps[-1]
    )
    return "/".join(step for step in steps if step and not language_of(step)) or "#"


def _left_over(ours: list[Item], theirs: list[Item]) -> list[Item]:
    """What has a name may be said once or twice. Arguments in a row and inline elements are counted."""
    left, found = Counter(item.name for item in theirs), {}
    for item in ours:
        if left[item.name] <= 0:
            found[item.name] = item
        if is_positional(item) or item.kind is Kind.TAG:
            left[item.name] -= 1
    return list(found.values())


def _fits(item: Item, other: Item) -> bool:
    """Whether one can stand in the other's place: both are whole, or the same half of a pair."""
    if item.kind is Kind.PLACEHOLDER:
        return not item.written.endswith("{") and not other.written.endswith("{")
    return item.kind is not Kind.TAG and (item.written[0], item.written[-1]) == (other.written[0], other.written[-1])
