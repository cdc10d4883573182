"""Reads glossary files, and adds a term to one."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from cat_lsp.formats.messages.entries import SyntaxProblem
from cat_lsp.memory.terms import csv_files, tbx
from cat_lsp.memory.terms.glossary import Rule, Term
from cat_lsp.text.positions import Lines, Replacement, replaced
from cat_lsp.text.saved_text import BrokenFile, read_text
from cat_models.tasks import Direction

LARGEST_FILE = 50_000_000  # bytes
_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t"}
SUFFIXES = (".tbx", *_DELIMITERS)


def read_terms(path: Path, direction: Direction, rivals: Collection[str] = ()) -> tuple[list[Term], list[BrokenFile]]:
    """Gives the terms that can be read, and the faults of the rest. A glossary of other languages has neither."""
    try:
        lines = Lines(read_text(path, LARGEST_FILE))
        found = list(parse(path, lines.text, direction, rivals))
    except BrokenFile as fault:
        return [], [fault]
    faults = [BrokenFile(path, lines.number(x.start) + 1, x.message) for x in found if isinstance(x, SyntaxProblem)]
    return [replace(term, origin=str(path)) for term in found if isinstance(term, Term)], faults


def parse(path: Path, text: str, direction: Direction, rivals: Collection[str] = ()) -> Iterator[Term | SyntaxProblem]:
    """Reads the terms in a glossary's text, which may come from an editor's buffer."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise BrokenFile(path, 1, f"Expected a glossary that ends in one of {', '.join(SUFFIXES)}.")
    if suffix == ".tbx":
        return tbx.terms(text, direction, rivals)
    return csv_files.terms(text, direction, _DELIMITERS[suffix], rivals)


def adding(path: Path, text: str, term: Term, direction: Direction, rivals: Collection[str] = ()) -> list[Replacement]:
    """Makes the edit that adds a term to a glossary's `text`, which may be empty.

    There is none if it has the term. Raises `BrokenFile`.
    """
    source, target, note = (" ".join(part.split()) for part in (term.source, term.target, term.note))
    term = Term(source, source if term.rule is Rule.KEEP else target, term.rule, note)
    known = list(parse(path, text, direction, rivals))
    if term in known:
        return []
    delimiter = _DELIMITERS.get(path.suffix.lower())
    edit = None
    if term.target:
        edit = (
            csv_files.adding(text, term, direction, delimiter, rivals)
            if delimiter
            else tbx.adding(text, term, direction)
        )
    if not edit or list(parse(path, replaced(text, [edit]), direction, rivals)) != [*known, term]:
        cause = (
            f"“{source}” cannot be added. Check that the file is whole and has columns for {direction} and a status."
        )
        raise BrokenFile(path, 1, cause)
    return [edit]
