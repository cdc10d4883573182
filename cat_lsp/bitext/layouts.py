"""Where projects keep the other languages of a file. Only names are read here."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from cat_lsp.formats.document import FORMATS
from cat_lsp.text.languages import language_of

_CONTAINERS = ("lang", "langs", "languages", "locale", "locales", "i18n", "l10n", "translation", "translations")
# Docusaurus: a folder of the site, and where `i18n/LANG/` holds its translation.
_DOCUSAURUS = {
    ("docs",): ("docusaurus-plugin-content-docs", "current"),
    ("versioned_docs",): ("docusaurus-plugin-content-docs",),
    ("blog",): ("docusaurus-plugin-content-blog",),
    ("src", "pages"): ("docusaurus-plugin-content-pages",),
}
_DEEPEST = 8  # folders between a language's folder and a file


class Folders:
    """Lists each folder once, for as long as it is kept."""

    def __init__(self) -> None:
        self.names = cache(_names)
        self.marks = cache(self._marks)

    def starting(self, folder: Path, stem: str) -> list[str]:
        names = self.names(folder)
        return names[bisect_left(names, stem) : bisect_left(names, stem + "\U0010ffff")]

    def _marks(self, folder: Path) -> list[str]:
        """The names that are a language, or that hold languages."""
        return [name for name in self.names(folder) if _is_language(name) or name.lower() in _CONTAINERS]


def versions(path: Path, root: Path | None, folders: Folders) -> dict[Path, str | None]:
    """The files that are this one in some language, itself included, each with its tag. The unmarked has None.

    Folders above `root` are not looked into.
    """
    if path.suffix.lower() == ".json" and (named := _named(path, folders, 0.5)):
        return named
    for base, tag, depth in _unmarked_forms(path, root):
        found: dict[Path, str | None] = {**dict(_marked_forms(base, root, depth, folders)), path: tag}
        if unmarked := next(_existing(base), None):
            found.setdefault(unmarked, None)
        if len(found) > 1:
            return found
    return _named(path, folders, 1)


def language_in(name: str) -> str | None:
    """The language that a name is, or ends in."""
    return language_of(name) or next((language_of(tag) for _, tag in _split_tags(name)), None)


def _named(path: Path, folders: Folders, share: float) -> dict[Path, str | None]:
    """`en.md` and `de.md`, where at least this share of the folder's files of their kind have such a name."""
    if not language_of(path.stem):
        return {}
    siblings = [path.with_name(name) for name in folders.names(path.parent) if name.endswith(path.suffix)]
    named: dict[Path, str | None] = {sibling: sibling.stem for sibling in siblings if language_of(sibling.stem)}
    return named if path in named and len(named) >= max(share * len(siblings), 2) else {}


def _unmarked_forms(path: Path, root: Path | None) -> Iterator[tuple[Path, str | None, int | None]]:
    """What the path would be without a language, that language, and how many parts stand before its mark."""
    parts = path.parts
    for stem, tag in _split_tags(path.stem):
        yield path.with_stem(stem), tag, len(parts) - 1
    for i in reversed(range(_top(path, root), len(parts) - 1)):
        head, tail = parts[:i], parts[i + 1 :]
        if language_of(parts[i]):
            for site, plugin in _DOCUSAURUS.items():
                if head[-1] == "i18n" and tail[: len(plugin)] == plugin:
                    yield Path(*head[:-1], *site, *tail[len(plugin) :]), parts[i], i - 1
            if head[-1].lower() in _CONTAINERS:
                yield Path(*head[:-1], *tail), parts[i], i - 1
            yield Path(*head, *tail), parts[i], i
        else:
            yield from ((Path(*head, name, *tail), tag, i) for name, tag in _split_tags(parts[i]))
    yield path, None, None


def _marked_forms(base: Path, root: Path | None, depth: int | None, folders: Folders) -> Iterator[tuple[Path, str]]:
    parts = base.parts
    for i in range(_top(base, root), len(parts)) if depth is None else [depth]:
        folder, tail = Path(*parts[:i]), parts[i:]
        stem = base.stem if len(tail) == 1 else tail[0]
        places: list[tuple[Path, str]] = []
        for name in sorted({*folders.starting(folder, stem), *folders.marks(folder)}):
            if name.startswith(stem) and name != tail[0]:
                own, extension = os.path.splitext(name) if len(tail) == 1 else (name, "")
                separator, tag = own[len(stem) : len(stem) + 1], own[len(stem) + 1 :]
                same_format = len(tail) > 1 or FORMATS.get(extension.lower()) == FORMATS[base.suffix.lower()]
                if separator in (".", "-", "_") and language_of(tag) and same_format:
                    places.append((folder.joinpath(name, *tail[1:]), tag))
            elif _is_language(name):
                places.append((folder.joinpath(name, *tail), name))
            elif name.lower() in _CONTAINERS:
                inner = [
                    plugin + tail[len(site) :] for site, plugin in _DOCUSAURUS.items() if tail[: len(site)] == site
                ]
                tags = filter(language_of, folders.names(folder / name))
                places += [(folder.joinpath(name, tag, *rest), tag) for tag in tags for rest in [tail, *inner]]
        yield from ((path, tag) for place, tag in places for path in _existing(place))


def _is_language(name: str) -> bool:
    return len(name) <= 12 and bool(language_of(name))


def _split_tags(name: str) -> Iterator[tuple[str, str]]:
    """What stands before each language tag that ends the name, and that tag; the longest first."""
    for separator in re.finditer(r"(?<=.)[._-]", name):
        if language_of(tag := name[separator.end() :]):
            yield name[: separator.start()], tag


def _existing(path: Path) -> Iterator[Path]:
    """A page may be Markdown in one language and MDX in another."""
    twin = {".md": ".mdx", ".mdx": ".md"}.get(path.suffix)
    if os.path.isfile(path):
        yield path
    elif twin and os.path.isfile(path.with_suffix(twin)):
        yield path.with_suffix(twin)


def _top(path: Path, root: Path | None) -> int:
    inside = len(root.parts) if root and path.is_relative_to(root) else 1
    return max(inside, len(path.parts) - 1 - _DEEPEST)


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
