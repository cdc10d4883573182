"""TMX 1.1 to 1.4, in which translation tools exchange their memories."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from xml.sax.saxutils import escape, quoteattr

from cat_lsp.formats import xml_units
from cat_lsp.formats.messages import Problem
from cat_lsp.text.languages import same_language


def pairs(text: str, source: str, target: str) -> Iterator[tuple[str, str] | Problem]:
    tags: dict[str, tuple[bool, bool]] = {}
    for unit in xml_units.elements(text, "tmx", "tu"):
        if isinstance(unit, Problem):
            yield unit
            continue
        sides = ["", ""]
        for variant in unit[1].iterfind("tuv"):
            tag = variant.get("xml:lang") or variant.get("lang") or ""
            if tag not in tags:
                tags[tag] = same_language(tag, source), same_language(tag, target)
            for side, wanted in enumerate(tags[tag]):
                if wanted and not sides[side]:
                    # Inline elements hold the markup of the document that the text came from.
                    sides[side] = "".join(text for seg in variant.iterfind("seg") for text in seg.itertext())
        if sides[0].strip() and sides[1].strip():
            yield sides[0], sides[1]
    if tags and not all(map(any, zip(*tags.values(), strict=True))):
        yield Problem(0, 0, f"It holds {', '.join(sorted(tags))}, and not both {source} and {target}.")


def lines(units: Iterable[tuple[str, str, str, str]]) -> Iterator[str]:
    """A file of units, each a language and its text twice. A character that XML cannot hold becomes a space."""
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
