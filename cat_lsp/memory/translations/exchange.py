"""Reads the finished translations of TMX and PO files, and writes TMX."""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from cat_lsp.formats.messages import po
from cat_lsp.formats.messages.entries import SyntaxProblem, finished_pairs
from cat_lsp.memory.translations import tmx
from cat_lsp.text.languages import language_of
from cat_lsp.text.locales import bare, locale_of, serving, serving_source
from cat_lsp.text.name_tags import tag_in
from cat_lsp.text.positions import Lines
from cat_lsp.text.saved_text import BrokenFile, read_text

LARGEST_FILE = 1_000_000_000  # bytes
SUFFIXES = (".tmx", ".po")


def read_pairs(path: Path, source: str, target: str) -> Iterator[tuple[str, str]]:
    """Reads a file's pairs between two locales. Raises `BrokenFile`, a ValueError, at the first fault."""
    for found in pairs_and_faults(path, source, target):
        if isinstance(found, BrokenFile):
            raise found
        yield found


def pairs_and_faults(
    path: Path, source: str, target: str, rivals: Collection[str] = ()
) -> Iterator[tuple[str, str] | BrokenFile]:
    """Reads the pairs between two locales. It goes on after a broken unit.

    Raises `BrokenFile` only where the file cannot be read at all.
    """
    if path.suffix.lower() not in SUFFIXES:
        raise BrokenFile(path, 1, f"Expected a file that ends in {' or '.join(SUFFIXES)}.")
    lines = Lines(read_text(path, LARGEST_FILE))
    if path.suffix.lower() == ".tmx":
        read = tmx.pairs(lines.text, source, target, rivals)
    else:
        read = _po_pairs(lines.text, _po_locale(path, lines.text) or target, source, target, rivals)
    for found in read:
        yield (
            BrokenFile(path, lines.number(found.start) + 1, found.message)
            if isinstance(found, SyntaxProblem)
            else found
        )


def write_tmx(path: Path, units: Iterable[tuple[str, str, str, str]]) -> None:
    """Replaces the file only once all of it is written. A unit is a language and its text, twice."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(tmx.lines(units))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _po_locale(path: Path, text: str) -> str | None:
    """By its header, or by its name where that adds the variant or the header has no language."""
    declared, named = po.declared_language(text) or "", locale_of(tag_in(path.stem) or "")
    if not language_of(declared):
        return named if named != bare(named) else None
    return named if bare(named) == locale_of(declared) else locale_of(declared)


def _po_pairs(
    text: str, declared: str, source: str, target: str, rivals: Collection[str]
) -> Iterator[tuple[str, str] | SyntaxProblem]:
    """A PO file names only the locale of its translations, which may be either of the two."""
    forward = declared == target or bool(serving([declared], target, rivals))
    is_backward = bare(source) != bare(target) and bool(serving_source([declared], source))
    if not forward and not is_backward:
        if declared not in rivals:
            yield SyntaxProblem(0, 0, f"Its header says that it translates into {declared}, not {target}.")
        return
    for found in finished_pairs(po.scan(text, 0, (), bare(declared))):
        yield found if forward or isinstance(found, SyntaxProblem) else (found[1], found[0])
