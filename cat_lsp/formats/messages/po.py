"""gettext PO: a tolerant scanner, and edits of a msgstr and of the fuzzy flag."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.format import MessageFormat
from cat_lsp.formats.messages import po_line_wrap
from cat_lsp.formats.messages.entries import Entry, Key, Message, SyntaxProblem
from cat_lsp.text.positions import Replacement, replaced

MOST_FORMS = 10
_STRING = r'"(?P<body>(?:[^"\\\r\n]++|\\[^\r\n])*+)(?P<close>")?'
_LINE = re.compile(
    rf"""[ \t\ufeff]*+(?: (?P<comment>\#[^\r\n]*+)
    | (?P<keyword>msg(?:ctxt|id_plural|id|str(?:\[\d\])?)(?![\w\[]))? [ \t]*+ (?:{_STRING})? [ \t]*+
      (?:\#[^\r\n]*+)? (?P<junk>[^\r\n]*+) ) (?:\r\n|\r|\n|\Z)""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"(?P<bytes>(?:\\[0-3]?[0-7]{1,2}|\\x[0-9A-Fa-f]{1,2})+)|\\(.)")
_MEANINGS = dict(zip('ntrabfv"\\', '\n\t\r\a\b\f\v"\\', strict=True))
_SPELLINGS = str.maketrans({meaning: "\\" + letter for letter, meaning in _MEANINGS.items()})
_FLAGS = re.compile(r"(?<![^\r\n\ufeff])#,([^\r\n\ufeff]*)(?:\r\n|\r|\n)")
_PREVIOUS = re.compile(r"(?<![^\r\n])#\|([^\r\n]*(?:\r\n|\r|\n))")
_CHARSET = re.compile(r"(?i)content-type:[^\n]{0,100}?charset *= *([\w.:-]+)")
_RANKS = {"msgctxt": 1, "msgid": 2, "msgid_plural": 3}
_TRANSLATED, _OBSOLETE = 4, 5


@dataclass(frozen=True, eq=False)
class PoMessage(Message):
    """Reads and writes one msgid or msgstr."""

    keyword: str = "msgstr"
    start: int | None = None  # of the keyword; None for a plural form that the entry lacks

    ESCAPE = _ESCAPE
    KEY_IS_SOURCE = True
    KEEPS_OUTER_BREAKS = True

    @property
    def plural_form(self) -> str:
        return self.key[-1] if self.key[-1].startswith("msgstr[") else ""

    @staticmethod
    def unescaped(match: re.Match[str]) -> str:
        if not match["bytes"]:
            return _MEANINGS.get(match[2], match[0])
        codes = (int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in match[0].split("\\")[1:])
        return bytes(codes).decode(errors="replace")

    def escaped(self, text: str) -> str:
        return text.translate(_SPELLINGS)

    def before(self, raw_offset: int) -> str | None:
        return None if self.start is None else super().before(raw_offset)

    @property
    def spelt(self) -> list[str]:
        return [self.raw[start:end] for start, end in self.content]

    def writing(self, changes: list[Replacement], neighbours: Sequence[Block], line_end: str) -> list[Replacement]:
        """Wraps the string again, unless it was wrapped by hand and its lines still fit."""
        samples = ((m.keyword, m.spelt) for m in neighbours if isinstance(m, PoMessage))
        width = po_line_wrap.NO_LIMIT if "no-wrap" in _flags(self.raw) else po_line_wrap.width_of(samples)
        edits = super().writing(changes, neighbours, line_end)
        first, last = self.content[0][0], self.content[-1][1]
        if self.value and po_line_wrap.wrapped(self.keyword, "".join(self.spelt), width) != self.spelt:
            before, after = (set(text.splitlines()) for text in (self.raw, replaced(self.raw, edits)))
            widest = max([width, *(po_line_wrap.columns(line) for line in before - after)])
            if widest > width + 10 or all(po_line_wrap.columns(line) <= widest for line in after - before):
                return edits
        lines = po_line_wrap.wrapped(self.keyword, self.escaped(replaced(self.value, changes)), width)
        text = f'"{line_end}"'.join(lines)
        return [Replacement(first, last, text if self.start is not None else f'{line_end}{self.keyword} "{text}"')]

    def marking(self, *, fuzzy: bool, line_end: str) -> list[Replacement]:
        if fuzzy == self.fuzzy:
            return []
        lines = list(_FLAGS.finditer(self.raw))
        if fuzzy and lines:
            return [Replacement(lines[0].start(1), lines[0].start(1), " fuzzy,")]
        if fuzzy:
            after = re.search(r"(?<![^\r\n\ufeff])(?:#\||[ \t]*msg)", self.raw)
            return [Replacement(after.start(), after.start(), "#, fuzzy" + line_end)] if after else []
        edits = [Replacement(*line.span(), "") for line in _PREVIOUS.finditer(self.raw)]
        for line in lines:
            others = ",".join(flag for flag in line[1].split(",") if flag.strip() != "fuzzy")
            if others != line[1]:
                edits.append(Replacement(*line.span(1), others) if others.strip() else Replacement(*line.span(), ""))
        return edits


@dataclass
class _Lines:
    """The lines of one entry, in offsets from its start."""

    starts: dict[str, int] = field(default_factory=dict)
    strings: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    problems: list[SyntaxProblem] = field(default_factory=list)
    length: int = 0

    def value(self, raw: str, keyword: str) -> str:
        return _ESCAPE.sub(PoMessage.unescaped, "".join(raw[a:b] for a, b in self.strings.get(keyword, ())))


def scan(text: str, start: int, context: Key, language: str) -> Iterator[Entry]:
    """Reads the entries from `start` on.

    The context is the header's number of plural forms. The header and obsolete entries hold no messages.
    """
    while start < len(text):
        lines = _lines(text, start)
        raw = text[start : start + lines.length]
        if lines.strings.get("msgid") and "msgctxt" not in lines.starts and not lines.value(raw, "msgid"):
            yield Entry(lines.length, context, problems=tuple(lines.problems))
            forms = re.search(r"nplurals\s*=\s*([1-9]\d?)\b", lines.value(raw, "msgstr"))
            context = (forms[1],) if forms else context
        else:
            yield _entry(raw, lines, context, language)
        start += lines.length


def declared_language(text: str) -> str | None:
    """Finds the header's tag for the translation."""
    found = re.search(r'"Language: *([\w@-]+)', text[:50_000])
    return found[1] if found else None


def _declared_charset(text: str, entries: Sequence[Entry]) -> str | None:
    end = 0
    for entry in entries:
        start, end = end, end + entry.length
        # A string may go on in the next line at any letter.
        if not entry.sides[0] and (found := _CHARSET.search(re.sub(r'"\s++"', "", text[start:end]))):
            return found[1]
    return None


def _flags(raw: str) -> list[str]:
    return [flag.strip() for line in _FLAGS.findall(raw) for flag in line.split(",")] if "#," in raw else []


def _lines(text: str, start: int) -> _Lines:
    lines, reached, at = _Lines(), 0, start
    strings: list[tuple[int, int]] | None = None
    while at < len(text):
        line = _LINE.match(text, at)
        assert line
        comment, keyword, body, close, junk = line.groups()
        fault = None
        if comment:
            obsolete = comment.startswith("#~")
            if reached and not (obsolete and reached == _OBSOLETE):
                break
            reached = _OBSOLETE if obsolete else 0
        elif keyword:
            rank = _RANKS.get(keyword, _TRANSLATED)
            if rank < reached or keyword in lines.starts:
                break
            reached, lines.starts[keyword] = rank, line.start("keyword") - start
            strings = lines.strings[keyword] = []
            fault = f"{keyword} needs a string in double quotes." if body is None else None
        if body is not None and strings is None:
            fault = "This string follows no msgid or msgstr."
        elif body is not None and strings is not None:
            strings.append((line.start("body") - start, line.end("body") - start))
            unknown = "\\" in body and [m[0] for m in _ESCAPE.finditer(body) if m[2] and m[2] not in _MEANINGS]
            if not close:
                fault = "This string has no closing quote."
            elif junk:
                fault = 'Text follows the closing quote. Write a quote within a string as \\".'
            elif unknown:
                fault = f"gettext does not know the escape {unknown[0]}. Write a backslash as \\\\."
        elif junk and not fault:
            fault = "This line is no comment, keyword or string."
        if fault:
            lines.problems.append(SyntaxProblem(at - start, at - start + len(line[0].rstrip()), fault))
        at = line.end()
    lines.length = at - start
    return lines


def _entry(raw: str, lines: _Lines, context: Key, language: str) -> Entry:
    plural = "msgid_plural" in lines.starts
    written = [keyword for keyword in lines.starts if keyword.startswith("msgstr")]
    count = min(int(context[0]), MOST_FORMS) if context else max(len(written), 2)
    forms = [f"msgstr[{form}]" for form in range(count)] if plural else ["msgstr"]
    strays = [keyword for i, keyword in enumerate(written) if [keyword] != forms[i : i + 1]]
    faults = [(keyword, f"This entry takes {', '.join(forms)}, and not {keyword} here.") for keyword in strays[:1]]
    if lines.starts and "msgid" not in lines.starts:
        faults = [(next(iter(lines.starts)), "This entry has no msgid.")]
    elif lines.starts and not written:
        faults = [("msgid", "This entry has no msgstr.")]
    problems = (*lines.problems, *(SyntaxProblem(lines.starts[k], lines.starts[k] + len(k), why) for k, why in faults))
    if not lines.strings.get("msgid") or not all(lines.strings.values()):
        return Entry(lines.length, context, problems=problems)
    fuzzy = "fuzzy" in _flags(raw)
    comments = "".join(_PREVIOUS.findall(raw)) if fuzzy else ""
    earlier = _lines(comments, 0)
    name = tuple(lines.value(raw, keyword) for keyword in ("msgctxt", "msgid") if keyword in lines.starts)
    sides: tuple[list[Message], list[Message]] = [], []
    end = next(reversed(lines.strings.values()))[-1][1] + 1
    for form, target in enumerate(forms):
        source = "msgid_plural" if plural and (form or count == 1) else "msgid"
        previous = earlier.value(comments, source) or None
        for side, keyword in zip(sides, (source, target), strict=True):
            content = tuple(lines.strings.get(keyword, [(min(end, len(raw)),) * 2]))
            key, at = (*name, target), lines.starts.get(keyword)
            side.append(
                PoMessage("message", raw, content, language, True, key, fuzzy, previous, bool(problems), keyword, at)
            )
    return Entry(lines.length, context, (tuple(sides[0]), tuple(sides[1])), problems)


PO = MessageFormat(
    name="po",
    suffixes=(".po",),
    scan=scan,
    is_bilingual=True,
    is_own_baseline=True,
    forms_share_flag=True,
    entry_border=re.compile(r"[\r\n]msgid\b"),
    declared_charset=_declared_charset,
    declared_languages=lambda text: ("", declared_language(text) or ""),
    fuzzy_mark="fuzzy",
    side_markers=("msgid", "msgstr"),
)
FORMATS = (PO,)
