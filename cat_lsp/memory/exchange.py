"""Reads the finished translations of TMX and PO files, and writes TMX."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cat_lsp.bitext import durable
from cat_lsp.formats import po
from cat_lsp.formats.messages import Problem, finished_pairs
from cat_lsp.memory import tmx
from cat_lsp.text.languages import language_of, same_language
from cat_lsp.text.positions import Lines
from cat_lsp.text.saved import BrokenFile, read_text

LARGEST_FILE = 1_000_000_000  # bytes


def read_pairs(path: Path, source: str, target: str) -> Iterator[tuple[str, str]]:
    """Raises `BrokenFile`, a ValueError, at the first fault."""
    for found in pairs_and_faults(path, source, target):
        if isinstance(found, BrokenFile):
            raise found
        yield found


def pairs_and_faults(path: Path, source: str, target: str) -> Iterator[tuple[str, str] | BrokenFile]:
    """Goes on after a broken unit. Raises `BrokenFile` only where the file cannot be read at all."""
    if not (reader := READERS.get(path.suffix.lower())):
        raise BrokenFile(path, 1, f"Expected a file that ends in {' or '.join(READERS)}.")
    lines = Lines(read_text(path, LARGEST_FILE))
    for found in reader(lines.text, source, target):
        yield BrokenFile(path, lines.number(found.start) + 1, found.message) if isinstance(found, Problem) else found


def write_tmx(path: Path, units: Iterable[tuple[str, str, str, str]]) -> None:
    """Replaces the file only once all of it is written. A unit is a language and its text, twice."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(tmx.lines(units))
        durable.flush([draft])
        draft.replace(path)


def _po_pairs(text: str, source: str, target: str) -> Iterator[tuple[str, str] | Problem]:
    """A PO file names only the language of its translations, which may be either of the two."""
    declared = language_of(po.declared_language(text) or "") or target
    forward = same_language(declared, target)
    if not forward and not same_language(declared, source):
        yield Problem(0, 0, f"Its header says that it translates into {declared}, not {target}.")
        return
    for found in finished_pairs(po.scan(text, 0, (), declared)):
        yield found if forward or isinstance(found, Problem) else (found[1], found[0])


READERS: dict[str, Callable[[str, str, str], Iterator[tuple[str, str] | Problem]]] = {
    ".tmx": tmx.pairs,
    ".po": _po_pairs,
}
