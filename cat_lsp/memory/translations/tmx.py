"""TMX 1.1 to 1.4, in which translation tools exchange their memories."""

import re
from collections.abc import Collection, Iterable, Iterator
from importlib.metadata import version
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

from cat_lsp.formats.messages import xml_units
from cat_lsp.formats.messages.entries import SyntaxProblem
from cat_lsp.text.locales import serving, serving_source

_TAGS = re.compile(r"""<tuv\b[^<>]*?\blang\s*=\s*["']([^"'<>]*)""")


def pairs(
    text: str, source: str, target: str, rivals: Collection[str] = ()
) -> Iterator[tuple[str, str] | SyntaxProblem]:
    """Reads the translations between two locales.

    A file for one of the target's `rivals` gives nothing, and has no fault.
    """
    tags = sorted({match[1] for match in _TAGS.finditer(text)})
    targets = serving(tags, target, rivals)
    sources = serving_source(tags, source, targets)
    for unit in xml_units.elements(text, "tmx", "tu"):
        if isinstance(unit, SyntaxProblem):
            yield unit
            continue
        variants = [(tuv.get("xml:lang") or tuv.get("lang"), tuv) for tuv in unit[1].iterfind("tuv")]
        first, second = _text(variants, sources), _text(variants, targets)
        if first.strip() and second.strip():
            yield first, second
    is_for_rival = any(serving(tags, rival, {*rivals, target} - {rival}) for rival in rivals if rival != source)
    if tags and not (sources and (targets or is_for_rival)):
        yield SyntaxProblem(0, 0, f"It holds {', '.join(tags)}, and not both {source} and {target}.")


def _text(variants: list[tuple[str | None, Element]], tags: list[str]) -> str:
    """Under the first of the tags that has one. Inline elements hold the markup of the document that it came from."""
    for tag in tags:
        for own, variant in variants:
            if own == tag and (text := "".join(text for seg in variant.iterfind("seg") for text in seg.itertext())):
                return text
    return ""


def lines(units: Iterable[tuple[str, str, str, str]]) -> Iterator[str]:
    """Writes a file of units, each a language and its text twice. A character that XML cannot hold becomes a space."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    yield (
        f'  <header creationtool="cat-lsp" creationtoolversion="{version("cat-lsp")}" segtype="sentence"'
        ' o-tmf="cat-lsp" adminlang="en" srclang="*all*" datatype="plaintext"/>\n  <body>\n'
    )
    for unit in units:
        yield f"    <tu srclang={quoteattr(unit[0])}>\n"
        for language, text in (unit[:2], unit[2:]):
            written = escape(xml_units.FORBIDDEN.sub(" ", text))
            yield f"      <tuv xml:lang={quoteattr(language)}><seg>{written}</seg></tuv>\n"
        yield "    </tu>\n"
    yield "  </body>\n</tmx>\n"
