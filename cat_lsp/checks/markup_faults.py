"""Placeholders, code spans, links and tags that differ between a source and its translation."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from rapidfuzz.distance import OSA, Indel

from cat_lsp.checks.fault import Fault
from cat_lsp.formats.inline.protected import PRINTF, Role, Span, protected_spans
from cat_lsp.text.languages import language_of
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import shortened, word_hunks
from cat_text.letters import WORD, is_unspaced

_NOUNS = {"placeholder": "placeholder", "code-span": "code", "link": "link", "tag": "tag"}
_VARIABLE = re.compile(r"[$%]?\{+-?\s*([\w.$]*)\s*(?:[,:!|][^{}]*[{}]|\})\}*|\$[A-Z_]\w+")
_XLIFF_TAGS = ("g", "x", "bx", "ex", "ph", "bpt", "ept", "it", "pc", "sc", "ec")
_STYLE_TAGS = ("br", "wbr", "em", "i", "b", "strong", "mrk", "nobr", "sup", "abbr", "dfn")
_WORDS = re.compile(r"(?<![\w-])[^\W\d]+(?:[-/][^\W\d]+)*")  # of code, without its options
TRANSLATES_EXAMPLES = "translates examples"
_REFERENCE_ROLES = ("ref", "doc", "term")


@dataclass(frozen=True)
class Item:
    code: str
    name: str  # the same for two that differ only as translations may
    written: str
    span: tuple[int, int]

    def __str__(self) -> str:
        return shortened(self.written[2:-1] if self.written.startswith("](") else self.written.strip())


def faults(source: str, target: str, also_allowed: str = "") -> Iterator[Fault]:
    """`also_allowed` is the source of the other plural forms, whose placeholders a form may use or leave out."""
    for code, noun in _NOUNS.items():
        ours, theirs = ([item for item in items(text) if item.code == code] for text in (source, target))
        missing, extra = _unmatched(ours, theirs), _unmatched(theirs, ours)
        if code == "placeholder" and also_allowed:
            extra = [item for item in extra if item.name not in {other.name for other in items(also_allowed)}]
            missing = missing if extra or len(missing) > 1 else [item for item in missing if not _may_count(item)]
        if code == "placeholder":  # one may stand within a code span on one side only
            missing, extra = _outside_code(missing, target), _outside_code(extra, source)
        if code == "code-span":  # the same words without the markup, or with more of it, are the same code
            missing = [item for item in missing if not _spelt_in(item, target)]
            extra = [item for item in extra if not _spelt_in(item, source)]
        certain = len(missing) == len(extra) == 1
        for item in missing:
            likeness = {other: Indel.normalized_similarity(item.name, other.name) for other in extra}
            if other := max(likeness, key=likeness.__getitem__, default=None):
                extra.remove(other)
                if code == "link" and _host(item.name) != _host(other.name):
                    continue  # a page in the reader's language
                if code == "tag" and all(_is_label(*x) for x in ((item, source), (other, target))):
                    continue
                if _habit(item, other) == TRANSLATES_EXAMPLES and _is_wording(item, other):
                    continue
                fix = Replacement(*other.span, item.written) if certain and _fits(item, other) else None
                message = f"The source has the {noun} {item}, not {other}."
                yield Fault(code, message, other.span, fix, item.name, other.name, _habit(item, other))
            else:
                message = f"The {noun} {item} is missing."
                yield Fault(code, message, lacks=item.name)
        for item in extra if code in ("placeholder", "tag") else ():
            message = f"The source has no {noun} {item}."
            habit = f"adds <{item.name}>" if code == "tag" and item.name.split()[0] not in _XLIFF_TAGS else ""
            yield Fault(code, message, item.span, adds=item.name, habit=habit)
    yield from _misordered(source, target)


@lru_cache(maxsize=1000)
def items(text: str) -> tuple[Item, ...]:
    spans = [span for span in protected_spans(text) if span.role is not Role.SILENT]
    openings = {span.start: text[span.start : span.end] for span in spans if span.role is Role.OPEN}
    named = ((span, _named(text, span, openings.get(span.partner, ""))) for span in spans)
    return tuple(Item(*name, text[span.start : span.end], (span.start, span.end)) for span, name in named if name)


def _named(text: str, span: Span, opening: str) -> tuple[str, str] | None:
    written = text[span.start : span.end]
    if span.role is Role.CLOSE:
        if opening.endswith("`") and "<" in written:
            return _reference(opening, written[written.index("<") + 1 : written.rindex(">")])
        address = re.match(r"\]\(\s*<?([^\s>]*?)>?(?:\s|\)\Z)", written)
        return ("link", _address(address[1])) if address else None
    if code := re.fullmatch(r"(:[\w:+.-]+:)?(`+)(.*)\2(_*)", written):
        return None if code[4] else _reference(code[1] or "", code[3])
    if re.match(r"<?(?:https?://|ftp://|www\.)", written):
        return "link", _address(written.strip("<>"))
    if re.fullmatch(PRINTF, written):
        return "placeholder", re.sub(r"(?<=%)\d+\$", "", written)
    if variable := _VARIABLE.fullmatch(written):
        return "placeholder", f"{{{variable[1] or written}}}"
    if inner := re.fullmatch(r"<(code|samp|tt|literal)\b[^>]*>(.*)</\1>", written):
        return _reference("", inner[2])
    if href := re.match(r"""<a\s[^>]*?href=["']([^"']*)""", written):
        return "link", _address(href[1])
    if (tag := re.match(r"<([A-Za-z][\w:.-]*|\d+)(?=[\s/>])", written)) and tag[1] not in _STYLE_TAGS:
        number = re.search(r"""\bid=["']([^"']*)""", written) if tag[1] in _XLIFF_TAGS else None
        return "tag", f"{tag[1]} {number[1]}" if number else tag[1]
    return None


def _reference(role: str, content: str) -> tuple[str, str]:
    """The arguments of an example, in double braces or angle brackets, are for translating."""
    if role.strip(":`") in _REFERENCE_ROLES:
        return "link", "#" + content.lower()
    if role == "`":
        return "link", _address(content)
    return "code-span", " ".join(re.sub(r"\{\{.*?\}\}+|(?<![\w:])<[^<>]+>", "…", content).lstrip("!~").split())


def _habit(item: Item, other: Item) -> str:
    """A link may be moved in the same way each time, and the words of an example may be translated."""
    changes = [
        (item.name[h.start : h.end], other.name[h.new_start : h.new_end]) for h in word_hunks(item.name, other.name)
    ]
    if item.code == "link":
        return f"moves links {changes}"
    is_example = item.code == "code-span" and not re.fullmatch(r"[A-Za-z\d]+(?:\(\))?", item.name)
    same_syntax = len({_WORDS.sub("", x.name).replace(" ", "") for x in (item, other)}) == 1
    has_typo = any(len(old) > 7 and OSA.distance(old, new) == 1 for old, new in changes)
    return TRANSLATES_EXAMPLES if is_example and same_syntax and not has_typo else ""


def _address(url: str) -> str:
    """Without what a translation localises: the fragment and the names of languages."""
    url = re.sub(r"#.*|^\w+://(?:www\.)?|^www\.|[?&](?:hl|lang|locale)=[\w-]+|^(?:\.+/)+", "", unquote(url))
    host, *path = url.split("/")
    if "wikipedia.org" in host:
        return "wikipedia.org"
    steps = [re.sub(r"^([\w-]+)\.(?=.+\.)", lambda m: "" if language_of(m[1]) else m[0], host), *path]
    steps[-1] = re.sub(
        r"[._-]([a-z]{2}(?:[-_][A-Za-z]{2,4})?)(?=\.\w+\Z)", lambda m: "" if language_of(m[1]) else m[0], steps[-1]
    )
    return "/".join(step for step in steps if step and not language_of(step)) or "#"


def _host(address: str) -> str:
    first = address.partition("/")[0]
    return first if re.search(r"\.(?!mdx?\Z|html?\Z)", first) else ""


def _unmatched(ours: list[Item], theirs: list[Item]) -> list[Item]:
    """What has a name may be said once or twice. Arguments in a row and inline elements are counted."""
    left, found = Counter(item.name for item in theirs), {}
    for item in ours:
        if left[item.name] <= 0:
            found[item.name] = item
        left[item.name] -= _is_positional(item) or item.code == "tag"
    return list(found.values())


def _outside_code(found: list[Item], other: str) -> list[Item]:
    code = " ".join(item.written for item in items(other) if item.code == "code-span")
    return [item for item in found if item.written not in code]


def _is_positional(item: Item) -> bool:
    return item.code == "placeholder" and bool(re.fullmatch(r"%[^($]*[a-zX@]|\{\}", item.written))


def _may_count(item: Item) -> bool:
    return bool(re.search(r"(?i)[diu]\Z|count|num|\bn\b|\A%s\Z|\{\}", item.name))


def _spelt_in(item: Item, text: str) -> bool:
    letters = "".join(item.name.removesuffix("()").strip("\"'").split())
    pattern = r"(?<![A-Za-z])" + r"\s?".join(map(re.escape, letters)) + r"(?![A-Za-z]{2})"
    return bool(re.search(pattern, text, re.IGNORECASE))


def _is_wording(item: Item, other: Item) -> bool:
    """Whether only a quoted string or the name of a language differs, or words were put into Chinese."""
    ours, theirs = (re.sub(r"""(["']).*?\1""", "", x.name) for x in (item, other))
    changed = set(WORD.findall(ours)) ^ set(WORD.findall(theirs))
    return all(map(language_of, changed)) or any(map(is_unspaced, changed))


def _is_label(item: Item, text: str) -> bool:
    """Words in angle brackets, such as <Unnamed>, only look like a tag."""
    return not re.search(r"[=/]|<\d", item.written) and f"</{item.name}" not in text


def _fits(item: Item, other: Item) -> bool:
    """Whether one can stand in the other's place: both are whole, or the same half of a pair."""
    if item.code == "placeholder":
        return not item.written.endswith("{") and not other.written.endswith("{")
    return item.code != "tag" and (item.written[0], item.written[-1]) == (other.written[0], other.written[-1])


def _misordered(source: str, target: str) -> Iterator[Fault]:
    ours, theirs = ([item for item in items(text) if _is_positional(item)] for text in (source, target))
    wanted, found = ([item.name for item in side] for side in (ours, theirs))
    if wanted != found and sorted(wanted) == sorted(found):
        message = f"These are filled in order: {', '.join(wanted)}. To change it, number them, as in %2$s."
        yield Fault("placeholder", message, (theirs[0].span[0], theirs[-1].span[1]))
