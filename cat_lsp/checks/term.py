"""Finds terms of the glossary that a translation does not follow."""

from collections.abc import Iterator

from cat_lsp.bitext.links import Link, Side
from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.memory.terms.glossary import Rule
from cat_lsp.text.positions import Replacement


def find(segment: SegmentContext) -> Iterator[Fault]:
    """Yields the forbidden words, and then the terms that are missing.

    A forbidden word is replaced only where it stands uninflected and one term is listed in its place.
    """
    if segment.is_confirmed_copy:
        return
    source, target, glossary = segment.source, segment.target, segment.glossary
    unfollowed = glossary.unfollowed(source, target)
    for found in glossary.forbidden(source, target):
        written, term = target[found.start : found.end], found.terms[0]
        owners = [other for other in glossary.in_source(source) if term in other.terms]
        wanted = list(dict.fromkeys(better.target for owner in owners for better in owner.wanted))
        unfollowed = [other for other in unfollowed if other not in owners]
        fix = None
        if len(wanted) == 1 and written.lower() == term.target.lower():
            capital = written[0].isupper() and not term.target[0].isupper()
            fix = Replacement(found.start, found.end, wanted[0][0].upper() + wanted[0][1:] if capital else wanted[0])
        advice = f" Use {_either(wanted)}." if wanted else ""
        yield Fault(f"The glossary forbids “{term.target}”.{advice}", (found.start, found.end), fix)
    for found in unfollowed:
        written, term = source[found.start : found.end], found.wanted[0]
        listed = _either([term.target for term in found.wanted])
        message = (
            f"“{written}” is not to be translated."
            if term.rule is Rule.KEEP
            else f"The term for “{written}” is {listed}."
        )
        yield Fault(message, lacks=term.target)


def _holds(link: Link, side: Side, term: str) -> bool:
    """A term may have moved only to a sentence with no source of its own, or to another cue."""
    may_take_it = not link.segments[Side.SOURCE] or link.kind == "message"
    return may_take_it and side is Side.TARGET and term.lower() in link.texts[side].lower()


def _either(words: list[str]) -> str:
    return " or ".join(f"“{word}”" for word in words)


CHECK = SegmentCheck("term", "The glossary is not followed", Severity.WARNING, find, _holds)
