"""Reads XML one unit at a time. A broken unit spoils no other, and no DTD is ever fetched or expanded."""

import re
import sys
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from cat_lsp.formats.messages.entries import SyntaxProblem

ATTRIBUTES = r"""(?:\s(?:[^<>"'/]++|/(?!>)|"[^"<]*+"|'[^'<]*+')*+)?"""
UNPARSED = r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def unit_spans(text: str, names: str, start: int = 0, end: int = sys.maxsize) -> Iterator[tuple[int, int]]:
    """Finds the elements that the pattern `names` matches. One that is not closed ends where the next begins."""
    opened = None
    tags = re.compile(rf"{UNPARSED}|<(?P<end>/)?(?P<name>{names})(?![\w:.-])(?:{ATTRIBUTES}(?P<empty>/)?>)?", re.S)
    for tag in tags.finditer(text, start, end):
        if tag["end"] or tag["empty"]:
            if tag["empty"] and opened is not None:
                yield opened, tag.start()
            yield tag.start() if opened is None or tag["empty"] else opened, tag.end()
            opened = None
        elif tag["name"]:
            if opened is not None:
                yield opened, tag.start()
            opened = tag.start()
    if opened is not None:
        yield opened, min(end, len(text))


def parsed(unit: str) -> Element | SyntaxProblem:
    """Parses one unit, or describes why it is not valid XML."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    data = unit.encode(errors="replace")
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        at = min(len(data[: parser.ErrorByteIndex].decode(errors="ignore")), len(unit) - 1)
        cause = expat.errors.messages[error.code].replace("no element found", "an element is not closed")
        if FORBIDDEN.match(unit, at):
            cause = f"it cannot hold the character U+{ord(unit[at]):04X}"
        return SyntaxProblem(at, at + 1, f"This is not valid XML: {cause}.")
    return builder.close()


def elements(text: str, root: str, names: str) -> Iterator[tuple[int, Element] | SyntaxProblem]:
    """Gives the units of a whole file, each with its start. The pattern `root` matches the root element."""
    if not (opening := re.search(rf"<({root})[\s>]", text)):
        yield SyntaxProblem(0, 0, f"There is no <{root.partition('|')[0]}> element.")
        return
    end = opening.end()
    for start, end in unit_spans(text, names, opening.end()):
        unit = parsed(text[start:end])
        yield unit.shifted(start) if isinstance(unit, SyntaxProblem) else (start, unit)
    if f"</{opening[1]}" not in text[end:]:
        yield SyntaxProblem(len(text), len(text), f"The file ends before </{opening[1]}>.")


def attribute(tag: str, name: str) -> re.Match[str] | None:
    """Finds an attribute in a tag. Its value is the group `value`."""
    return re.search(rf"""\s{name}\s*=\s*(["'])(?P<value>.*?)\1""", tag)
