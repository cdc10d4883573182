"""TBX 2 and 3, in which translation tools exchange their terms."""

import re
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

from cat_lsp.formats.messages import xml_units
from cat_lsp.formats.messages.entries import SyntaxProblem
from cat_lsp.memory.terms.glossary import Rule, Term
from cat_lsp.text.locales import serving, serving_source
from cat_lsp.text.positions import LINE_END, Replacement
from cat_models.tasks import Direction

_FORBIDDEN = re.compile("(?i)deprecated|superseded|notRecommended|obsolete|forbidden")
_MOST_SYNONYMS = 100  # of one language in an entry; each goes with each of the other
_STATUSES = ("administrativeStatus", "normativeAuthorization", "usageStatus")


def terms(text: str, direction: Direction, rivals: Collection[str] = ()) -> Iterator[Term | SyntaxProblem]:
    """Reads the terms between two locales.

    An entry's term for the target's variant comes before one for its whole language.
    """
    for unit in xml_units.elements(text, "martif|tbx", "termEntry|conceptEntry"):
        if isinstance(unit, SyntaxProblem):
            yield unit
            continue
        start, entry = unit
        flags = entry.get("weblate-flags", "")
        notes = (e for e in entry.iter() if e.tag == "note" or e.get("type") in ("definition", "explanation"))
        note = next(map(_text, notes), "")
        keep = "read-only" in flags or any(
            e.get("type") in ("translatable", "Translation needed") and _text(e).lower() in ("no", "false")
            for e in entry.iter()
        )
        tags = list(map(_tag, entry))
        target_tags = serving(tags, direction.target, rivals, shared=True)
        source_tags = serving_source(tags, direction.source, target_tags)
        sources, targets = list(_terms_in(entry, source_tags)), list(_terms_in(entry, target_tags))
        if max(len(sources), len(targets)) > _MOST_SYNONYMS:
            cause = f"This entry has more than {_MOST_SYNONYMS} terms in one language, and the rest are left out."
            yield SyntaxProblem(start, start, f"{cause} Split it.")
            del sources[_MOST_SYNONYMS:], targets[_MOST_SYNONYMS:]
        for source, _ in sources:
            if keep:
                yield Term(source, source, Rule.KEEP, note)
            for target, forbidden in () if keep else targets:
                yield Term(source, target, Rule.FORBIDDEN if forbidden or "forbidden" in flags else Rule.USE, note)


def adding(text: str, term: Term, direction: Direction) -> Replacement | None:
    """Makes the edit that adds an entry at the end of the body. Gives None if the file has no body."""
    if not (end := re.search(r"(?<!\s)(\s*+)</body>", text)):
        return None
    entry, language, group = (
        ("conceptEntry", "langSec", "termSec") if "<tbx" in text else ("termEntry", "langSet", "tig")
    )
    status, parts = "", []
    if term.rule is Rule.FORBIDDEN:
        status = '<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>'
    if term.rule is Rule.KEEP:
        parts.append('<descrip type="translatable">no</descrip>')
    if term.note:
        parts.append(f"<note>{escape(term.note)}</note>")
    for tag, word, more in ((direction.source, term.source, ""), (direction.target, term.target, status)):
        parts.append(
            f"<{language} xml:lang={quoteattr(tag)}><{group}><term>{escape(word)}</term>{more}</{group}></{language}>"
        )
    gap = end[1] + "  " if LINE_END.search(end[1]) else end[1]
    taken = set(re.findall(r"""\bid=["']([^"']*)""", text))
    name = next(name for number in range(1, len(taken) + 2) if (name := f"c{number}") not in taken)
    return Replacement(end.start(), end.start(), f'{gap}<{entry} id="{name}">{"".join(parts)}</{entry}>')


def _tag(section: Element) -> str:
    return section.get("xml:lang") or section.get("lang") or ""


def _terms_in(entry: Element, tags: list[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it is forbidden."""
    for section in entry:
        if _tag(section) in tags:
            for group in section:
                statuses = "".join(_text(note) for note in group.iter() if note.get("type") in _STATUSES)
                yield from ((_text(t), bool(_FORBIDDEN.search(statuses))) for t in group.iter("term") if _text(t))


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
