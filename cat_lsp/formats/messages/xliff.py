"""XLIFF 1.2 and 2.0. Inline elements stay in a message as they are written, and all other text is unescaped."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from xml.sax.saxutils import escape

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.format import MessageFormat, OneLanguage
from cat_lsp.formats.messages.entries import Entry, Key, Message, SyntaxProblem
from cat_lsp.formats.messages.xml_units import ATTRIBUTES, UNPARSED, attribute, parsed, unit_spans
from cat_lsp.text.positions import Replacement, replaced

_INLINE = re.compile(  # one that is not closed is given up where the next begins
    rf"<(ph|bpt|ept|it){ATTRIBUTES}>(?:(?!<\1\b).)*?</\1>|</?(?P<name>[\w:]+){ATTRIBUTES}/?>|<!--(?:(?!<!--).)*?-->",
    re.S,
)
_CDATA = r"<!\[CDATA\[(?P<data>(?:(?!\]\]>).)*+)(?:\]\]>|\Z)"
_FILE = re.compile(rf"{UNPARSED}|(<file{ATTRIBUTES}>)", re.S)
_TAG = re.compile(rf"<[\w-]+{ATTRIBUTES}/?>")
_UNFINISHED = re.compile("new|initial|needs-.*")
_NAME = re.compile(r"[\w-]+(?:[._][\w-]+)+")
_ENCODING = re.compile(r"""\ufeff?\s*+<\?xml\s[^>]{0,200}?encoding\s*+=\s*+["']([\w.:-]+)""")
Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class XliffMessage(Message):
    """Reads and writes the source or the target of a unit."""

    element: Span | None = None  # None where the unit has no target yet
    source: Span = (0, 0)  # the element that a target follows
    stateful: Span | None = None  # the tag that has its state

    ESCAPE = re.compile(rf"{_INLINE.pattern}|{_CDATA}|&(?:lt|gt|amp|quot|apos|#\w+);", re.S)

    @staticmethod
    def unescaped(match: re.Match[str]) -> str:
        return html.unescape(match[0]) if match[0][0] == "&" else match[0] if match["data"] is None else match["data"]

    def escaped(self, text: str) -> str:
        """Escapes the text for XML.

        A tag is an inline element if the unit has such an element, and else text that only looks like one.
        """
        if self._is_cdata:
            return text.replace("]]>", "]]]]><![CDATA[>")
        habits = {mark: name for mark, name in (('"', "&quot;"), ("'", "&apos;")) if name in self.raw}
        own = "".join(self.raw[slice(*span)] for span in (self.source, self.element or (0, 0)))
        own = re.sub(_CDATA, "", own, flags=re.S)
        names = set(re.findall(r"<([\w:]+|!--)", own)) - {"source", "seg", "target"}
        tags = [tag for tag in _INLINE.finditer(text) if (tag[1] or tag["name"] or "!--") in names]
        gaps = zip([0, *(tag.end() for tag in tags)], [*(tag.start() for tag in tags), len(text)], strict=True)
        return replaced(text, [Replacement(a, b, escape(text[a:b], habits)) for a, b in gaps])

    def in_ascii(self, spelt: str) -> str | None:
        return None if self._is_cdata else spelt.encode("ascii", "xmlcharrefreplace").decode()

    @property
    def _is_cdata(self) -> bool:
        return self.raw.endswith("<![CDATA[", 0, self.content[0][0])

    def before(self, raw_offset: int) -> str | None:
        is_open = self.element is not None and not self.raw.startswith("/>", self.content[0][0])
        return super().before(raw_offset) if is_open else None

    def writing(self, changes: list[Replacement], neighbours: Sequence[Block], line_end: str) -> list[Replacement]:
        """Writes the whole target where a change may fall within a tag. Kept text keeps its spelling."""
        (start, end), written = self.content[0], self.escaped(replaced(self.value, changes))
        if self.element is None:
            indent = self.raw[len(self.raw[: self.source[0]].rstrip()) : self.source[0]]
            return [Replacement(start, end, f"{indent}<target>{written}</target>")]
        if self.raw.startswith("/>", start):
            return [Replacement(start, start + 2, f">{written}</target>")]
        in_prose = not any(re.search("[<>]", self.value[c.start : c.end] + c.text) for c in changes)
        in_prose &= not any(t.start() < c.start < t.end() for t in _INLINE.finditer(self.value) for c in changes)
        if in_prose and "<![CDATA[" not in self.raw[start:end]:
            return super().writing(changes, neighbours, line_end)
        return [Replacement(start, end, written)]

    def marking(self, *, fuzzy: bool, line_end: str) -> list[Replacement]:
        if fuzzy == self.fuzzy or not self.stateful:
            return []
        start, tag = self.stateful[0], self.raw[slice(*self.stateful)]
        state = "translated" if not fuzzy else "initial" if tag.startswith("<segment") else "needs-review-translation"
        if old := attribute(tag, "state"):
            return [Replacement(start + old.start("value"), start + old.end("value"), state)]
        at = start + len(tag.rstrip("/>"))
        return [Replacement(at, at, f' state="{state}"')]


def scan(text: str, start: int, context: Key, language: str, *, keyed: bool = False) -> Iterator[Entry]:
    """Reads the entries from `start` on.

    An entry ends with a unit, and the context names its <file>. Where `keyed`, a <source> is only a key.
    """
    for first, end in unit_spans(text, "trans-unit|unit", start):
        raw, name = text[start:end], context or ("",)
        for tag in filter(None, _FILE.findall(text, start, first)):
            name = (_attribute(tag, "original") or _attribute(tag, "id"),)
        unit = parsed(text[first:end])
        problems = (unit.shifted(first - start),) if isinstance(unit, SyntaxProblem) else ()
        found = list(_messages(raw, first - start, name, language, broken=bool(problems)))
        sources, targets = (tuple(both[side] for both in found) for side in (0, 1))
        if keyed:
            sources = targets = tuple(replace(target, key=(source.value,)) for source, target in found)
        yield Entry(len(raw), context, (sources, targets), problems)
        start, context = end, name
    rest = text[start:]
    closed = "</xliff" in rest or not text.strip()
    yield Entry(
        len(rest), context, problems=() if closed else (SyntaxProblem(len(rest), len(rest), "</xliff> is missing."),)
    )


def declared_languages(text: str) -> tuple[str, str]:
    """Gives the tags of the source and of the target; empty where the file names none."""
    head = text[:50_000]
    source, target = (_attribute(head, f"(?:{n})") for n in ("source-language|srcLang", "target-language|trgLang"))
    return source, target


def has_keys_for_sources(text: str) -> bool:
    """Says whether the original wording is in the targets of another file."""
    sources = re.findall(r"<source>([^<]*)", text[:200_000])
    return 2 * sum(bool(_NAME.fullmatch(source)) for source in sources) > len(sources)


def _declared_charset(text: str, entries: Sequence[Entry]) -> str | None:
    return found[1] if (found := _ENCODING.match(text)) else None


def _attribute(tag: str, name: str) -> str:
    return found["value"] if (found := attribute(tag, name)) else ""


def _tag(raw: str, element: Span | None) -> Span | None:
    return tag.span() if element and (tag := _TAG.match(raw, element[0])) else None


def _content(raw: str, element: Span) -> Span:
    start, end = (_tag(raw, element) or element)[1], element[1]
    if raw.endswith("/>", 0, start):
        return start - 2, start - 2
    if closing := re.compile(r"</(?:source|seg-source|target|segment|trans-unit|unit)\b").search(raw, start, end):
        end = closing.start()
    data = re.compile(rf"\s*{_CDATA}\s*", re.S).fullmatch(raw, start, end)
    return data.span("data") if data else (start, end)


def _messages(raw: str, at: int, file: Key, language: str, *, broken: bool) -> Iterator[tuple[Message, Message]]:
    def first(name: str, start: int, end: int) -> Span | None:
        return next(unit_spans(raw, name, start, end), None) if raw.find(f"<{name}", start, end) >= 0 else None

    unit = raw[slice(*(_tag(raw, (at, at)) or (0, 0)))]
    if _attribute(unit, "translate") == "no":
        return
    modern, other = unit.startswith("<unit"), first("alt-trans", at, len(raw))
    earlier = other and "previous-version" in raw[slice(*other)] and first("source", *other)
    previous = XliffMessage("message", raw, (_content(raw, earlier),), language).value if earlier else None
    parts = unit_spans(raw, "segment", at) if modern else [(at, other[0] if other else len(raw))]
    for number, part in enumerate(parts):
        if not (source := first("seg-source", *part) or first("source", *part)):
            continue
        target = first("target", *part)
        stateful = _tag(raw, part if modern else target)
        fuzzy = bool(stateful and _UNFINISHED.fullmatch(_attribute(raw[slice(*stateful)], "state")))
        key, content = (*file, _attribute(unit, "id"), str(number)), (_content(raw, source),)
        original = XliffMessage("message", raw, content, language, True, key, fuzzy, previous, broken, source, source)
        content = (_content(raw, target) if target else (source[1], source[1]),)
        yield original, replace(original, content=content, element=target, stateful=stateful)


_KEYED = MessageFormat(
    name="xliff-keys", suffixes=(), scan=partial(scan, keyed=True), declared_charset=_declared_charset
)
XLIFF = MessageFormat(
    name="xliff",
    suffixes=(".xlf", ".xliff"),
    scan=scan,
    is_bilingual=True,
    entry_border=re.compile(r"<(?:trans-)?unit\b"),
    declared_charset=_declared_charset,
    declared_languages=declared_languages,
    side_markers=("<source", "<target"),
    one_language=OneLanguage(_KEYED, applies=has_keys_for_sources),
)
FORMATS = (XLIFF,)
