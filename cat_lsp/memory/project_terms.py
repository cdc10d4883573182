"""A project's terms for one direction: read from all its glossaries, and added to one."""

import json
import os
import re
from pathlib import Path

from cat_lsp.bitext import disk
from cat_lsp.bitext.layouts import language_in
from cat_lsp.memory import glossaries
from cat_lsp.memory.holdings import Holdings
from cat_lsp.memory.terms import Glossary, Term
from cat_lsp.text.languages import language_of
from cat_lsp.text.positions import replaced
from cat_lsp.text.saved import BrokenFile, read_text
from cat_models.tasks import Direction


def read(holdings: Holdings, direction: Direction) -> tuple[Glossary, list[BrokenFile]]:
    found = [glossaries.read_terms(path, direction) for path in _files(holdings, direction)]
    return Glossary((t for terms, _ in found for t in terms), direction), [f for _, faults in found for f in faults]


def add(holdings: Holdings, term: Term, direction: Direction) -> Path:
    """To the first glossary in the project that has terms of this direction and room for it, or else to a new one.

    Raises `BrokenFile` or `OSError`.
    """
    own = [x for x in _files(holdings, direction) if disk.is_inside(x, holdings.root) and os.access(x, os.W_OK)]
    for path in own:
        if glossaries.read_terms(path, direction)[0]:
            try:
                return _added(path.resolve(), term, direction)
            except BrokenFile:
                continue
    path = holdings.folder / f"terms.{direction.target}.csv"
    if not disk.is_inside(path, holdings.root) or (path.exists() and path not in own):
        raise BrokenFile(path, 1, "The file is read-only, or is reached through a link that leaves the project.")
    return _added(path, term, direction)


def _added(path: Path, term: Term, direction: Direction) -> Path:
    """Spreadsheets need the byte order mark to read a new file as UTF-8."""
    data = path.read_bytes() if path.exists() else b""
    text = read_text(path, glossaries.LARGEST_FILE) if data else ""
    new = replaced(text, glossaries.adding(path, text, term, direction))
    disk.write(path, new.encode(json.detect_encoding(data) if data else "utf-8-sig"))
    return path


def _files(holdings: Holdings, direction: Direction) -> list[Path]:
    """Without those that are named for another language, since a file with no header does not say."""

    def applies(path: Path) -> bool:
        named = {language_in(path.stem), language_of(re.split("[._-]", path.stem)[-1])} - {None}
        return direction.target in named or named <= {direction.source}

    return list(filter(applies, holdings.glossaries()))
