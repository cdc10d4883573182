"""YAML and TOML front matter. Keys, and the values that are not for readers, are left alone."""

import re

from cat_lsp.formats.blocks import Scanned
from cat_lsp.text.positions import Lines

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*(?>\r\n?|\n)(?:(?=[\w#\[\"'])(?s:.*?)[\r\n])??(?:\1|\.\.\.)[ \t]*(?![^\r\n])"
)
_FIELD = re.compile(
    r"(?i)[ \t-]*(title|description|summary|subtitle|tagline|excerpt|linkTitle|sidebar_label|label|details|abstract)"
    r"[ \t]*[:=](?:[ \t]+[>|][+-]?[ \t]*$|[ \t]*)"
)
_TOP_LEVEL = re.compile(r"""(?m)^(?:(["']?)(?P<key>\w[\w.-]*)\1[ \t]*[:=]|\[\[?(?P<table>[\w.-]+)\])""")
_ADDRESSES = ("url", "permalink", "aliases", "redirect_from")  # which two pages cannot share
_LANGUAGES = ("lang", "language", "locale")


def length(text: str) -> int:
    match = _FRONT_MATTER.match(text)
    return match.end() if match else 0


def scan(text: str) -> list[Scanned]:
    """Finds the fences and the fields that are for readers. `text` is the front matter with its fences."""
    lines = Lines(text)
    spans = [lines.span(i) for i in range(len(lines.starts))]
    blocks: list[Scanned] = []
    for i, (start, end) in enumerate(spans[1:-1], 1):
        if not (field := _FIELD.match(text[start:end])) or (blocks and start < blocks[-1].end):
            continue
        content, last = [(start + field.end(), start + len(text[start:end].rstrip()))], end
        for first, last_so_far in spans[i + 1 : -1]:
            line = text[first:last_so_far]
            if len(line) - len(line.lstrip()) <= field.start(1) or re.match(r"\s*[\w-]+\s*[:=](\s|$)", line):
                break
            content.append((first + len(line) - len(line.lstrip()), first + len(line.rstrip())))
            last = last_so_far
        content = [(a, b) for a, b in content if a < b] or [(start + field.end(),) * 2]
        blocks.append(Scanned(f"field:{field[1]}", start, last, _unquoted(text, content)))
    return [Scanned("frame", *spans[0], (spans[0],)), *blocks, Scanned("frame", *spans[-1], (spans[-1],))]


def _unquoted(text: str, content: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    start, end = content[0][0], content[-1][1]
    if end - start > 1 and text[start] in "\"'" and text[end - 1] == text[start]:
        content[0] = (start + 1, content[0][1])
        content[-1] = (content[-1][0], end - 1)
    elif comment := re.search(r"(?<!\s)\s+#", text[content[-1][0] : end]):
        content[-1] = (content[-1][0], content[-1][0] + comment.start())
    return tuple(content)


def carried(original: str, own: str, language: str) -> tuple[list[str], str]:
    """Gives the keys of the untranslated fields that `own` lacks, and `own` with those fields added.

    Both are front matter with its fences, and `own` may be empty. Their line ends are \n.
    """
    fence = original[:3]
    own = own or f"{fence}\n{fence}"
    present, end = _fields(own), own.rfind("\n") + 1
    tables = next((own.index("\n" + text) + 1 for _, text in present if text[0] == "["), end)
    missing = untranslated(original, own, language)
    keys, sections = ("".join(text for _, text in missing if (text[0] == "[") == last) for last in (False, True))
    return [key for key, _ in missing], own[:tables] + keys + own[tables:end] + sections + own[end:]


def untranslated(original: str, own: str, language: str) -> list[tuple[str, str]]:
    """Gives the fields that are not for readers and that `own` lacks, each as its key and its lines."""
    known = {*_ADDRESSES, *(key for key, _ in _fields(own))}
    return [
        (key, re.sub(r"(?<=[:=])([ \t\"']*)[\w-]+", rf"\g<1>{language}", text, count=1) if key in _LANGUAGES else text)
        for key, text in _fields(original)
        if own.startswith(original[:3]) and key not in known and not _FIELD.match(text)
    ]


def _fields(text: str) -> list[tuple[str, str]]:
    """Those of the top level, each with its whole lines. A TOML table is one field."""
    found = list(_TOP_LEVEL.finditer(text))
    tables = [match for match in found if match["table"]]
    found = [match for match in found if match["table"] or not tables or match.start() < tables[0].start()]
    ends = [*(match.start() for match in found[1:]), text.rfind("\n") + 1]
    return [(m["key"] or m["table"], text[m.start() : end]) for m, end in zip(found, ends, strict=False)]


def escaped(value: str, lead: str) -> str:
    """Gives `value` as it must be written after `lead`, the text up to and including an opening quote."""
    if lead.endswith('"'):
        return re.sub(r'(?<!\\)"', r'\\"', value)
    if lead.endswith("'"):
        return re.sub(r"(?<!')'(?!')", "''" if ":" in lead else "’", value)
    return value


def needs_quotes(value: str, lead: str) -> bool:
    """Says whether YAML would read `value` after `lead` as something other than that text."""
    bare = not re.search(r"""["']\Z|[>|][+-]?\s*\n""", lead)
    return bare and bool(re.search(r""":(?:\s|$)|\s#|^[-?:,\[\]{}#&*!|>'"%@`]""", value))
