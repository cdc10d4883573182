"""The language tags in a path, and the locales that the names beside them show."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cat_lsp.text.languages import language_of
from cat_lsp.text.locales import locale_of, shortest
from cat_lsp.text.name_tags import tag_in

_DEEPEST = 8  # folders between a language's folder and a file


@dataclass(frozen=True)
class Mark:
    """Describes a tag in a path.

    `docs/pages.de/a.md` is the folder `docs`, then `pages.`, the tag `de`, and `/a.md`.
    """

    folder: Path
    before: str
    tag: str
    after: str

    @property
    def language(self) -> str:
        return language_of(self.tag) or self.tag

    @property
    def is_folder(self) -> bool:
        return self.after.startswith("/")

    def swapped(self, tag: str) -> Path:
        """Gives the path with another tag in this one's place."""
        return self.folder / f"{self.before}{tag}{self.after}"


def marks_in(path: Path, root: Path | None) -> Iterator[Mark]:
    """Finds the language tags in a path, from the file's name upwards as far as `root`."""
    parts = path.parts
    for i in reversed(range(top(path, root), len(parts))):
        name = path.stem if i == len(parts) - 1 else parts[i]
        if tag := tag_in(name):
            after = "/".join(parts[i:])[len(name) :]
            yield Mark(Path(*parts[:i]), name.removesuffix(tag), tag, after)


def top(path: Path, root: Path | None) -> int:
    """Says how many of the path's first parts say nothing about its language."""
    inside = len(root.parts) if root and path.is_relative_to(root) else 1
    return max(inside, len(path.parts) - 1 - _DEEPEST)


def locales_among(names: Iterable[str], language: str) -> dict[str, str]:
    """Gives the locales of a language that a folder's names are marked with, each with the name that it goes by.

    That is its shortest, unless the folder tells the two apart, as with `es.json` and `es-ES.json`.
    """
    by_page = defaultdict[str, set[str]](set)
    for name in names:
        if language[:2] not in name.lower():
            continue
        for stem in (name, os.path.splitext(name)[0]):
            if (tag := tag_in(stem)) and language_of(tag) == language:
                by_page[stem.removesuffix(tag)].add(locale_of(tag))
    apart = {locale for held in by_page.values() for locale in held if shortest(locale) in held}
    return {locale: locale if locale in apart else shortest(locale) for held in by_page.values() for locale in held}
