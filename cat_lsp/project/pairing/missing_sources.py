"""Where the source of a file would be, if it is a translation whose source is not there."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cat_lsp.formats.registry import FORMATS
from cat_lsp.project.pairing.layouts import Folders, needs_language_tag, spellings, unmarked_forms
from cat_lsp.project.pairing.path_tags import Mark, marks_in
from cat_lsp.text.identification import identify_language, looks_english
from cat_lsp.text.languages import AMBIGUOUS, language_of
from cat_lsp.text.locales import bare, locale_of, shortest
from cat_lsp.text.name_tags import tag_in

_NEIGHBOURS = 20  # files with the same mark, that show whether it marks translations
_MOST_FOLDERS = 50  # in which they are looked for
_AMERICAN = ("en-US", "en_US", "en-us")


@dataclass(frozen=True)
class Vacancy:
    """Holds the places of a missing source."""

    tag: str  # of the translation
    places: dict[Path, str | None]  # the likeliest first, each with its tag; the unmarked has None
    is_expected: bool  # the layout says that the file is a translation, whether or not it ever had a source


@dataclass(frozen=True)
class Layout:
    """Looks for the missing sources of one project's files."""

    root: Path | None
    source: str | None  # the sources' locale, where the settings name it
    folders: Folders
    read: Callable[[Path], str]

    def vacancy(self, path: Path, *, is_alone: bool) -> Vacancy | None:
        """Finds where the source of a file would be, if it is missing.

        `is_alone` says that no other language has this file.
        """
        found = filter(None, (self._vacancy(path, mark, is_alone) for mark in marks_in(path, self.root)))
        return max(found, key=lambda vacancy: vacancy.is_expected, default=None)

    def _vacancy(self, path: Path, mark: Mark, is_alone: bool) -> Vacancy | None:
        if self.source and self._marks_sources(mark.tag):
            return None
        beside = self._tags_beside(mark)
        places = self._places(path, mark, beside)
        if not places or any(map(os.path.lexists, places)):
            return None
        if self._marks_sources(mark.tag):
            # English is a translation only of unmarked files in another language.
            is_expected = self._marks_translations(path, mark, beside)
            return Vacancy(mark.tag, places, is_expected) if is_expected or not beside else None
        has_source_folder = mark.is_folder and any(mark.swapped(tag) in places for tag in beside)
        is_expected = has_source_folder or self._marks_translations(path, mark, beside)
        may_be_copy = mark.is_folder and is_expected and (has_source_folder or mark.tag.lower() not in AMBIGUOUS)
        if not may_be_copy and mark.language != "en" and looks_english(self.read(path)):
            return None  # `fix-it.md`
        if is_alone and not is_expected and not self.source and beside and beside[0] < mark.tag:
            places[mark.swapped(beside[0])] = beside[0]  # with no English, the first language is the source
        return Vacancy(mark.tag, places, is_expected)

    def _marks_sources(self, tag: str) -> bool:
        """`en-US` does in an English project, and `en-GB` does not."""
        return shortest(locale_of(tag)) == shortest(self.source or "en")

    def _tags_beside(self, mark: Mark) -> list[str]:
        """Of the files or folders whose names differ from the marked one only in their tags."""
        ending = "" if mark.is_folder else mark.after
        names = self.folders.starting(mark.folder, mark.before) if mark.before else self.folders.names(mark.folder)
        tags = (name.removeprefix(mark.before).removesuffix(ending) for name in names if name.endswith(ending))
        return [tag for tag in tags if tag != mark.tag and language_of(tag)]

    def _places(self, path: Path, mark: Mark, beside: list[str]) -> dict[Path, str | None]:
        source = self.source or "en"
        tags = [source, bare(source), *(_AMERICAN if source == "en" else ())]
        if mark.language == bare(source):
            tags += filter(self._marks_sources, beside)
        else:
            tags += [tag for tag in beside if language_of(tag) == bare(source)]
        places: dict[Path, str | None] = {}
        if not self._marks_sources(mark.tag):
            places |= {mark.swapped(tag): tag for tag in tags if tag != mark.tag}
        if not needs_language_tag(path):
            places |= {base: None for base, tag, _ in unmarked_forms(path, self.root) if tag == mark.tag}
        return {spelling: tag for place, tag in places.items() for spelling in spellings(place)}

    def _marks_translations(self, path: Path, mark: Mark, beside: list[str]) -> bool:
        """Whether at least half of some other files with this mark have a source."""
        key = mark.folder, mark.before if mark.is_folder else None, mark.tag, self.source
        if key not in self.folders.sourced:
            neighbours = islice(self._neighbours(mark), _NEIGHBOURS)
            self.folders.sourced[key] = {file: self._has_source(file, own, beside) for file, own in neighbours}
        others = [has_source for file, has_source in self.folders.sourced[key].items() if file != path]
        return any(others) and 2 * sum(others) >= len(others)

    def _has_source(self, path: Path, mark: Mark, beside: list[str]) -> bool:
        source = next(filter(os.path.isfile, self._places(path, mark, beside)), None)
        if source and self._marks_sources(mark.tag):  # beside `en/index.md`, an English `index.md` is another page
            return identify_language(self.read(source)) not in ("en", None)
        return source is not None

    def _neighbours(self, mark: Mark) -> Iterator[tuple[Path, Mark]]:
        """The documents that have this mark, each with its own."""
        if not mark.is_folder:
            for name in self.folders.names(mark.folder):
                stem, suffix = os.path.splitext(name)
                if suffix.lower() in FORMATS and stem.endswith(mark.tag) and tag_in(stem) == mark.tag:
                    yield mark.folder / name, Mark(mark.folder, stem.removesuffix(mark.tag), mark.tag, suffix)
            return
        marked = mark.folder / (mark.before + mark.tag)
        for folder, inner, names in islice(os.walk(marked), _MOST_FOLDERS):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            for file in (Path(folder, name) for name in sorted(names)):
                if file.suffix.lower() in FORMATS:
                    yield file, Mark(mark.folder, mark.before, mark.tag, f"/{file.relative_to(marked).as_posix()}")
