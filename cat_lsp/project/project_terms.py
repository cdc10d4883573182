"""A project's terms for one direction: read from all its glossaries, and added to one."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path

from cat_lsp.memory.terms import glossary_files
from cat_lsp.memory.terms.glossary import Glossary, Term
from cat_lsp.project.files import disk
from cat_lsp.project.resources import ProjectResources
from cat_lsp.text.languages import language_of
from cat_lsp.text.locales import bare, locale_of, serving
from cat_lsp.text.name_tags import tag_in
from cat_lsp.text.positions import replaced
from cat_lsp.text.saved_text import BrokenFile, read_text
from cat_models.tasks import Direction


def read(
    resources: ProjectResources, direction: Direction, rivals: Collection[str] = ()
) -> tuple[Glossary, list[BrokenFile]]:
    """Reads the terms between two locales. `rivals` are the project's other variants of the target's language."""
    found = [_read(path, direction, rivals) for path in resources.glossaries()]
    faults = [fault for _, faults in found for fault in faults]
    languages = Direction(bare(direction.source), bare(direction.target))
    return Glossary((term for terms, _ in found for term in terms), languages), faults


def add(resources: ProjectResources, term: Term, direction: Direction, rivals: Collection[str] = ()) -> Path:
    """Adds a term to the first glossary that has terms of this direction and room for it, or else to a new one.

    A glossary that a rival shares is passed over. Raises `BrokenFile` or `OSError`.
    """
    own = [path for path in resources.glossaries() if disk.is_inside(path, resources.root) and os.access(path, os.W_OK)]
    for path in own:
        terms, _ = _read(path, direction, rivals)
        if terms and not _is_shared(path, terms, direction, rivals):
            try:
                return _added(path.resolve(), term, direction, rivals)
            except BrokenFile:
                continue
    path = resources.folder / f"terms.{direction.target}.csv"
    if not disk.is_inside(path, resources.root) or (path.exists() and path not in own):
        raise BrokenFile(path, 1, "The file is read-only, or is reached through a link that leaves the project.")
    return _added(path, term, direction, rivals)


def _read(path: Path, direction: Direction, rivals: Collection[str]) -> tuple[list[Term], list[BrokenFile]]:
    """Reads one glossary, unless it is named for another locale: a file with no header has only its name to go by."""
    named = _named_for(path, direction)
    if named and not serving([named], direction.target, rivals, shared=True):
        return [], []
    return glossary_files.read_terms(path, direction, _rivals_within(path, direction, rivals))


def _named_for(path: Path, direction: Direction) -> str | None:
    """Finds the target's locale in a name such as `terms.pt-BR.csv`, `en-de.csv` or `de-en.csv`."""
    if not (tag := tag_in(path.stem)):
        return None
    source, pieces = bare(direction.source), re.split("[-_]", tag)
    if len(pieces) == 2 and all(map(language_of, pieces)) and source in map(language_of, pieces):
        return next((locale_of(piece) for piece in pieces if language_of(piece) != source), None)
    locale = locale_of(tag)
    names_source = locale == direction.source or bare(locale) == source != bare(direction.target)
    return None if names_source else locale


def _rivals_within(path: Path, direction: Direction, rivals: Collection[str]) -> Collection[str]:
    """In `terms.pt-BR.csv`, the column `pt` is Brazilian. The source's column stays the source's."""
    if _named_for(path, direction) == direction.target != bare(direction.target):
        return [rival for rival in rivals if rival == direction.source or rival != bare(rival)]
    return rivals


def _is_shared(path: Path, terms: list[Term], direction: Direction, rivals: Collection[str]) -> bool:
    """Tells whether a rival reads the same terms in it."""
    everyone = {direction.target, *rivals}
    others = [rival for rival in rivals if rival != direction.source]
    return any(_read(path, Direction(direction.source, x), everyone - {x})[0] == terms for x in others)


def _added(path: Path, term: Term, direction: Direction, rivals: Collection[str]) -> Path:
    """Writes a term into a file. A new file gets the byte order mark that spreadsheets need to read UTF-8."""
    data = path.read_bytes() if path.exists() else b""
    text = read_text(path, glossary_files.LARGEST_FILE) if data else ""
    new = replaced(text, glossary_files.adding(path, text, term, direction, _rivals_within(path, direction, rivals)))
    disk.write(path, new.encode(json.detect_encoding(data) if data else "utf-8-sig"))
    return path
