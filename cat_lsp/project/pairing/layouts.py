"""Where projects keep the other languages of a file. Only names are read here."""

import os
from bisect import bisect_left
from collections.abc import Hashable, Iterator
from functools import cache
from pathlib import Path

from cat_lsp.formats.registry import FORMATS, format_of
from cat_lsp.project import project_root
from cat_lsp.project.pairing.path_tags import locales_among, top
from cat_lsp.text.languages import AMBIGUOUS, language_of
from cat_lsp.text.name_tags import split_tags

_CONTAINERS = ("lang", "langs", "languages", "locale", "locales", "i18n", "l10n", "translation", "translations")
# Docusaurus: a folder of the site, and where `i18n/LANG/` holds its translation.
_DOCUSAURUS = {
    ("docs",): ("docusaurus-plugin-content-docs", "current"),
    ("versioned_docs",): ("docusaurus-plugin-content-docs",),
    ("blog",): ("docusaurus-plugin-content-blog",),
    ("src", "pages"): ("docusaurus-plugin-content-pages",),
}


class Folders:
    """Lists each folder once, for as long as it is kept."""

    def __init__(self) -> None:
        self.names = cache(_names)
        self.marks = cache(self._marks)
        self.locales = cache(self._locales)
        self.project = cache(project_root.outermost_root_of)
        self.sourced: dict[Hashable, dict[Path, bool]] = {}  # for a mark, whether some files with it have a source

    def starting(self, folder: Path, stem: str) -> list[str]:
        names = self.names(folder)
        return names[bisect_left(names, stem) : bisect_left(names, stem + "\U0010ffff")]

    def _locales(self, folder: Path, language: str) -> dict[str, str]:
        return locales_among(self.names(folder), language)

    def _marks(self, folder: Path) -> list[str]:
        """The names that are a language, or that hold languages."""
        return [name for name in self.names(folder) if _is_language(name) or name.lower() in _CONTAINERS]


def versions(path: Path, root: Path | None, folders: Folders) -> dict[Path, str | None]:
    """Gives the files that are this one in some language, itself included, each with its tag. The unmarked has None.

    Folders above `root` are not looked into.
    """
    if needs_language_tag(path) and (named := _named(path, folders, 0.5)):
        return named
    for base, tag, depth in unmarked_forms(path, root):
        found: dict[Path, str | None] = {**dict(_marked_forms(base, root, depth, folders)), path: tag}
        for unmarked in _existing(base):
            found.setdefault(unmarked, None)
        if len(found) > 1:
            return found
    return _named(path, folders, 1)


def needs_language_tag(path: Path) -> bool:
    """Says whether a file counts only with a language in its path. Most JSON files, for one, hold no messages."""
    format = format_of(path)
    return format is not None and format.needs_language_tag


def spellings(path: Path) -> list[Path]:
    """Lists the paths that this page may have. A page may be Markdown in one language and MDX in another."""
    format = format_of(path)
    twin = format.twin_suffixes.get(path.suffix) if format else None
    return [path, path.with_suffix(twin)] if twin else [path]


def _named(path: Path, folders: Folders, share: float) -> dict[Path, str | None]:
    """`en.md` and `de.md`, where at least this share of the folder's files of their kind have such a name."""
    if not language_of(path.stem):
        return {}
    siblings = {path, *(path.with_name(name) for name in folders.names(path.parent) if name.endswith(path.suffix))}
    named: dict[Path, str | None] = {file: file.stem for file in sorted(siblings) if language_of(file.stem)}
    return named if len(named) >= max(share * len(siblings), 2) else {}


def unmarked_forms(path: Path, root: Path | None) -> Iterator[tuple[Path, str | None, int | None]]:
    """Gives what the path would be without a language, that language, and how many parts stand before its mark."""
    parts = path.parts
    suffixed = [(path.with_stem(stem), tag, len(parts) - 1) for stem, tag in split_tags(path.stem)]
    # In `de/fix-it.md`, the folder counts first.
    doubtful = [form for form in suffixed if form[1] in AMBIGUOUS and not path.stem.endswith(f".{form[1]}")]
    yield from (form for form in suffixed if form not in doubtful)
    for i in reversed(range(top(path, root), len(parts) - 1)):
        head, tail = parts[:i], parts[i + 1 :]
        if language_of(parts[i]):
            for site, plugin in _DOCUSAURUS.items():
                if head[-1] == "i18n" and tail[: len(plugin)] == plugin:
                    yield Path(*head[:-1], *site, *tail[len(plugin) :]), parts[i], i - 1
            if head[-1].lower() in _CONTAINERS:
                yield Path(*head[:-1], *tail), parts[i], i - 1
            yield Path(*head, *tail), parts[i], i
        else:
            yield from ((Path(*head, name, *tail), tag, i) for name, tag in split_tags(parts[i]))
    yield from doubtful
    yield path, None, None


def _marked_forms(base: Path, root: Path | None, depth: int | None, folders: Folders) -> Iterator[tuple[Path, str]]:
    parts = base.parts
    for i in range(top(base, root), len(parts)) if depth is None else [depth]:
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
            if _is_language(name):
                places.append((folder.joinpath(name, *tail), name))
            elif name.lower() in _CONTAINERS:
                inner = [
                    plugin + tail[len(site) :] for site, plugin in _DOCUSAURUS.items() if tail[: len(site)] == site
                ]
                tags = filter(language_of, folders.names(folder / name))
                places += [(folder.joinpath(name, tag, *rest), tag) for tag in tags for rest in [tail, *inner]]
        yield from ((path, tag) for place, tag in places for path in _existing(place))


def _is_language(name: str) -> bool:
    return len(name) <= 20 and bool(language_of(name))


def _existing(path: Path) -> list[Path]:
    return [spelling for spelling in spellings(path) if os.path.isfile(spelling)][:1]


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
