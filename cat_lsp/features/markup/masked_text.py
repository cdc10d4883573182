"""What a model sees of a segment: its prose, with a stand-in such as X1 for each atom, and no tags."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.protected import Role, Span, protected_spans
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.text.signs import OPERATOR
from cat_lsp.text.words import Hunk, word_hunks

# Operators, emoji and signs that models do not know, or do not copy.
_SYMBOLS = re.compile(
    f"{OPERATOR}|[\u2190-\u2bff\U0001f000-\U0001faff][\u2190-\u2bff\U0001f000-\U0001faff\ufe0f\u200d]*|[{{}}<\\\\^~`]"
)


@dataclass(frozen=True)
class Tag:
    """Describes markup around the prose from `start` to `end`. Silent markup has no `close`, and no width."""

    start: int
    end: int
    open: str
    close: str = ""
    order: tuple[int, int] = (-1, 10**6)  # of its two halves among the markup at one place


@dataclass(frozen=True)
class Masked:
    """Holds a text as a model sees it, and the tags that were taken out of it."""

    plain: str
    tags: tuple[Tag, ...] = ()

    def reworded(self, plain: str) -> "Masked":
        """Moves the tags to a new wording.

        They stay around the same words, take in what replaces those, and go where all their words went.
        """
        changes = word_hunks(self.plain, plain)
        moved = []
        for tag in self.tags:
            start = _moved(tag.start, changes, opening=True)
            end = max(_moved(tag.end, changes, opening=False), start) if tag.close else start
            inner = plain[start:end]
            if inner != self.plain[tag.start : tag.end]:
                start, end = end - len(inner.lstrip()), start + len(inner.rstrip())
            in_a_changed_word = any(hunk.start < tag.start < hunk.end for hunk in changes)
            if (start < end or tag.start == tag.end) and (tag.close or tag.open != "&shy;" or not in_a_changed_word):
                moved.append(replace(tag, start=start, end=end))
        return Masked(plain, tuple(moved))


class StandIns:
    """Gives atoms names that a model can copy. `atoms` says what each name stands for when a text is written back."""

    def __init__(self, *texts: str, syntax: InlineSyntax = ALL_MARKUP) -> None:
        self.syntax = syntax
        self._letter = next((c for c in "XZQYKVW" if not any(re.search(rf"{c}\d", text) for text in texts)), "XQ")
        self.pattern = re.compile(rf"{self._letter}[1-9]\d*")
        self.names: dict[str, str] = {}
        self.atoms: dict[str, str] = {}

    def name(self, atom: str) -> str:
        if atom not in self.names:
            self.names[atom] = f"{self._letter}{len(self.atoms) + 1}"
            self.atoms[self.names[atom]] = atom
        return self.names[atom]

    def counts(self, plain: str) -> Counter[str]:
        return Counter(self.pattern.findall(plain))

    def mask(self, text: str) -> Masked:
        plain, at = "", 0
        tags: list[Tag] = []
        opened: dict[int, Tag] = {}
        for order, span in enumerate(_spans(text, self.syntax)):
            plain, found, at = plain + text[at : span.start], text[span.start : span.end], span.end
            if span.role is Role.ATOM:
                plain += self.name(found)
                if text[at : at + 1].isdigit():
                    plain += "\u200b"  # a zero-width space keeps X1 apart from a digit that follows it
            elif span.role is Role.CLOSE:
                tag = opened.pop(span.partner)
                tags.append(replace(tag, end=len(plain), close=found, order=(tag.order[0], order)))
            elif span.role is Role.OPEN:
                abuts = any(tag.close and tag.end == len(plain) for tag in tags[-1:])
                if abuts and plain[-1:].isalnum() and text[at : at + 1].isalnum():
                    plain += "\u200b"  # and one keeps the words of <key>Alt</key><key>Tab</key> apart
                opened[span.start] = Tag(len(plain), len(plain), found, order=(order, order))
            else:
                tags.append(Tag(len(plain), len(plain), found, order=(order, order)))
        return Masked(plain + text[at:], tuple(sorted(tags, key=lambda tag: tag.order)))

    def unmask(self, masked: Masked) -> str:
        marks = [(tag.start, tag.order[0], tag.open) for tag in masked.tags]
        marks += [(tag.end, tag.order[1], tag.close) for tag in masked.tags]
        parts: list[str] = []
        at = 0
        for place, _, markup in [*sorted(marks, key=lambda mark: mark[:2]), (len(masked.plain), 0, "")]:
            between = masked.plain[at:place]
            parts += ["" if between == "\u200b" and parts else self.written(between), markup]
            at = place
        return "".join(parts)

    def written(self, plain: str) -> str:
        return re.sub(
            f"({self.pattern.pattern})(?:\u200b(?=\\d)|\u200b\\Z)?", lambda m: self.atoms.get(m[1], m[0]), plain
        )


def atoms_of(text: str, syntax: InlineSyntax = ALL_MARKUP) -> list[str]:
    return [text[span.start : span.end] for span in _spans(text, syntax) if span.role is Role.ATOM]


def masked_offset(text: str, plain: str, at: int) -> int:
    """Finds where an offset outside markup is, once the markup is masked; or the other way round."""
    changes = word_hunks(text, plain)
    return _moved(at, changes, opening=at < len(text) and (not at or not text[at - 1].isalnum()))


def _spans(text: str, syntax: InlineSyntax) -> Iterable[Span]:
    spans = protected_spans(text, syntax)
    symbols = [Span(*m.span(), Role.ATOM) for m in _SYMBOLS.finditer(text)]
    free = [s for s in symbols if not any(span.start < s.end and s.start < span.end for span in spans)]
    return sorted([*spans, *free], key=lambda span: span.start)


def _moved(place: int, changes: list[Hunk], *, opening: bool) -> int:
    """Text that is inserted at a tag's edge stays outside it."""
    shift = 0
    for hunk in changes:
        if place < hunk.start or (place == hunk.start and not (opening and hunk.start == hunk.end)):
            break
        if place < hunk.end:
            return hunk.new_start if opening else hunk.new_end
        shift = hunk.new_end - hunk.end
    return place + shift
