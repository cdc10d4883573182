"""Which files are translations of each other, and which translations have no source."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from cat_lsp.formats.document import Document
from cat_lsp.formats.format import Format, MessageFormat
from cat_lsp.formats.messages.message_file import MessageFile, bilingual
from cat_lsp.formats.registry import FORMATS, are_linkable, format_of
from cat_lsp.project.baselines import team_store
from cat_lsp.project.git_history.moved_files import Departure
from cat_lsp.project.pairing import bilingual_files, pair_rules
from cat_lsp.project.pairing.layouts import Folders, needs_language_tag, versions
from cat_lsp.project.pairing.missing_sources import Layout, Vacancy
from cat_lsp.project.pairing.path_tags import locales_among, marks_in
from cat_lsp.project.pairing.source_choice import Read, SourceSoFar, locales_of, source_among
from cat_lsp.project.settings import FILE_NAME, Settings
from cat_lsp.text.identification import identify_language
from cat_lsp.text.locales import bare, locale_of, shortest
from cat_models.tasks import Direction


@dataclass(frozen=True)
class Pairing:
    """Names the files of a pair, and what they are written in."""

    paths: tuple[Path, Path]  # source, target; the same twice for a file that holds both
    locales: tuple[str, str]
    two_way: bool = False  # by its own rule
    rivals: frozenset[str] = frozenset()  # the other locales of the target's language that stand beside it

    @property
    def languages(self) -> tuple[str, str]:
        return bare(self.locales[0]), bare(self.locales[1])

    @property
    def is_one_file(self) -> bool:
        return self.paths[0] == self.paths[1]

    @property
    def format(self) -> str:
        """Gives the name of the target's format."""
        return self.rules.name

    @property
    def rules(self) -> Format:
        """Gives the record of the target's format."""
        return FORMATS[self.paths[1].suffix.lower()]

    def direction(self, into: int = 1) -> Direction:
        """Gives the direction between its locales, as the memory and the glossaries need it.

        `into` is the side to be written.
        """
        return Direction(self.locales[1 - into], self.locales[into])

    def under(self, settings: Settings) -> Settings:
        """Gives the project's settings, as they hold for this pair."""
        return replace(settings, two_way=(settings.two_way or self.two_way) and not self.is_one_file)

    def documents(self, texts: Sequence[str], like: Sequence[Document] = ()) -> tuple[Document, Document]:
        """Parses both sides from the texts of their files, and quickly where documents `like` them are at hand."""
        empty = bilingual(self.format, *self.languages) if self.is_one_file else map(_empty, self.paths, self.languages)
        source, target = (document.edited(text) for document, text in zip(like or empty, texts, strict=True))
        return source, target


@dataclass(frozen=True)
class Sourceless:
    """Describes a translation that has no source."""

    path: Path
    locale: str
    former_source: Path | None = None  # None if it is not known to have had one
    moved_to: Path | None = None  # where that source is now, with another translation in this locale

    def described(self, name_of: Callable[[Path], str]) -> str:
        """Gives what a user is told about it, and can do."""
        keep = f"list it under standalone in {FILE_NAME}"
        if not self.former_source:
            return f"No source was found for this file. If it needs none, {keep}."
        former = name_of(self.former_source)
        if self.moved_to:
            now = name_of(self.moved_to)
            return f"Its source {former} is now {now}, which has another translation. Delete this file, or {keep}."
        return f"Its source {former} is gone. Move or delete this file with it, or {keep}."


@dataclass(frozen=True)
class Standing:
    """Says what a file is in its project."""

    pairings: list[Pairing] = field(default_factory=list)
    sourceless: Sourceless | None = None
    vacant: frozenset[Path] = frozenset()  # where its source may have been; their departures may change all this


def pairings(
    path: Path,
    settings: Settings,
    read: Read,
    source_so_far: SourceSoFar = lambda a, b: None,
    folders: Folders | None = None,
    departed: Mapping[Path, Departure] | None = None,
) -> list[Pairing]:
    """Gives the pairs that `path` is in: one for a target, one for each target for a source."""
    return Matcher(settings, read, source_so_far, folders or Folders(), departed or {}).standing(path).pairings


@dataclass(frozen=True)
class Matcher:
    """Finds the partners of files that have the same settings."""

    settings: Settings
    read: Read
    source_so_far: SourceSoFar
    folders: Folders
    departed: Mapping[Path, Departure]  # what git knows of the files that are gone

    def standing(self, path: Path) -> Standing:
        if not (format := format_of(path)):
            return Standing()
        if (
            isinstance(format, MessageFormat)
            and format.is_bilingual
            and bilingual_files.holds_both(format, text := self._read(path))
        ):
            both = bilingual_files.tags_of(path, format, text, self.settings.source)
            return Standing([self._pairing((path, path), both)] if both else [])
        own = self._as_named(path)
        if any(pairing.paths[1] == path for pairing in own.pairings):
            return own
        if followers := [pairing for pairing in self._left_behind(path) if pairing.paths[0] == path]:
            return Standing(list(dict.fromkeys([*own.pairings, *followers])), None, own.vacant)
        return own

    def _as_named(self, path: Path) -> Standing:
        """Without the translations that have a former name of `path`."""
        if ruled := self._ruled(path):
            return Standing(ruled)
        tags = self._versions(path)
        locales = locales_of(tags, self.settings.source, self._read)
        unmarked = next((file for file in locales if tags[file] is None), None)
        source, found = path, []
        if is_paired := path in locales and len(locales) > 1:
            source = source_among(locales, unmarked, self.settings.source, self._read, self.source_so_far)
            targets = sorted(locales.keys() - {source}) if path == source else [path]
            found = [self._pairing((source, target), (locales[source], locales[target])) for target in targets]
        if source == unmarked or self._stands_alone(source):
            return Standing(found)
        layout = Layout(self._root(path), self.settings.source, self.folders, self._read)
        vacancy = layout.vacancy(source, is_alone=not is_paired)
        if not is_paired or vacancy:
            vacancy = self._ruled_vacancy(source) or vacancy
        if not vacancy:
            return Standing(found)
        group = list(locales) if is_paired else [path]
        settled = self._without_source(path, locales.get(path) or locale_of(vacancy.tag), vacancy, source, group)
        return replace(settled or Standing(found), vacant=frozenset(vacancy.places))

    def _without_source(
        self, path: Path, locale: str, vacancy: Vacancy, first: Path, group: list[Path]
    ) -> Standing | None:
        """None where nothing says that the `group` are translations. `first` would be their source."""
        for place, tag in vacancy.places.items():
            departure = self.departed.get(place)
            if not departure or departure.now in group:
                continue
            text = self._read(departure.now) if departure.now else departure.last_text
            source_locale = tag or self.settings.source or identify_language(text) or "en"
            if tag is None and shortest(source_locale) == shortest(locale_of(vacancy.tag)):
                continue  # the same page, before it was marked
            if departure.now and are_linkable(path, departure.now):
                return self._following(self._pairing((departure.now, path), (source_locale, locale)), place)
            return self._sourceless(Sourceless(path, locale, place))
        remembered = (place for place in vacancy.places if self.source_so_far(place, first) == place)
        if former := next(remembered, None):
            return self._sourceless(Sourceless(path, locale, former))
        if all((kept := team_store.location(self.settings.root, file)) and os.path.lexists(kept) for file in group):
            return self._sourceless(Sourceless(path, locale, _likeliest(vacancy)))
        is_chosen = any(self.source_so_far(first, file) for file in group if file != first)
        return self._sourceless(Sourceless(path, locale)) if vacancy.is_expected and not is_chosen else None

    def _following(self, pairing: Pairing, former_source: Path) -> Standing:
        """A source that was moved keeps its translation, unless it has a new one."""
        (source, target), locale = pairing.paths, pairing.locales[1]
        named = replace(self, departed={})._as_named(source).pairings
        if any(other.locales[1] == locale or other.paths[1] == source for other in named):
            return self._sourceless(Sourceless(target, locale, former_source, source))
        rules = (rule for rule in self.settings.pairs if rule.two_way)
        two_way = any(pair_rules.as_target(target, rule, self._settings_root) for rule in rules)
        return Standing([replace(pairing, two_way=two_way)])

    def _sourceless(self, sourceless: Sourceless) -> Standing:
        return Standing() if self._stands_alone(sourceless.path) else Standing([], sourceless)

    def _stands_alone(self, path: Path) -> bool:
        if not self.settings.standalone or not path.is_relative_to(self._settings_root):
            return False
        name = path.relative_to(self._settings_root).as_posix()
        return any(fnmatchcase(name, pattern) for pattern in self.settings.standalone)

    def _left_behind(self, path: Path) -> Iterator[Pairing]:
        """The pairs of the files that are named after a former name of `path`."""
        for former in [old for old, departure in self.departed.items() if departure.now == path]:
            if not format_of(former):
                continue
            rules = self.settings.pairs
            ruled = [file for rule in rules for file, _ in pair_rules.targets_of(former, rule, self._settings_root)]
            for file in sorted({*ruled, *self._versions(former)} - {former, path}):
                yield from self._as_named(file).pairings

    def _versions(self, path: Path) -> dict[Path, str | None]:
        found = versions(path, self._root(path), self.folders)
        # An untranslated page is sometimes a symbolic link to its source, and must not be edited as a target.
        files = sorted(found.items(), key=lambda item: item[0] == item[0].resolve())
        tags = {real: tag for file, tag in files if are_linkable(path, real := file.resolve())}
        if needs_language_tag(path):
            return {file: tag for file, tag in tags.items() if tag}
        return tags

    def _ruled(self, path: Path) -> list[Pairing]:
        found, rules = [], self.settings.pairs
        for rule in rules:
            source, _ = pair_rules.as_target(path, rule, self._settings_root) or (path, "")
            targets = dict(pair_rules.targets_of(source, rule, self._settings_root)) if source.is_file() else {}
            tags = [*targets.values(), *(other.language for other in rules if other.language)]
            for target, tag in targets.items():
                if path in (source, target) and are_linkable(source, target):
                    own = rule.source_language or self.settings.source or identify_language(self._read(source))
                    pairing = self._pairing((source, target), (own or "en", tag), tags)
                    found.append(replace(pairing, two_way=rule.two_way))
        return found

    def _ruled_vacancy(self, path: Path) -> Vacancy | None:
        for rule in self.settings.pairs:
            found = pair_rules.as_target(path, rule, self._settings_root)
            if found and not os.path.lexists(found[0]):
                return Vacancy(found[1], {found[0]: rule.source_language}, is_expected=True)
        return None

    def _pairing(self, paths: tuple[Path, Path], tags: tuple[str, str], ruled: Sequence[str] = ()) -> Pairing:
        """`ruled` are the tags that rules give to targets."""
        source, _ = self._locale(paths[0], tags[0], ())
        target, rivals = self._locale(paths[1], tags[1], ruled)
        if bare(source) == bare(target):
            rivals.add(source)
        return Pairing(paths, (source, target), rivals=frozenset(rivals - {target}))

    def _locale(self, path: Path, tag: str, ruled: Sequence[str]) -> tuple[str, set[str]]:
        """The locale that a file with this tag goes by, and those of its language that stand beside it."""
        locale = locale_of(tag)
        language = bare(locale)
        beside = locales_among(ruled, language)
        if mark := next((x for x in marks_in(path, self._root(path)) if x.language == language), None):
            named = self.folders.locales(mark.folder, language)
            # A header may say less than its file's name, or be copied from that of another variant.
            if locale == language or len(set(named.values())) > 1:
                locale = locale_of(mark.tag)
            if locale in named:
                beside |= named
        return beside.get(locale, shortest(locale)), set(beside.values())

    def _root(self, path: Path) -> Path | None:
        return self.settings.root or self.folders.project(path.parent)

    @property
    def _settings_root(self) -> Path:
        """For what only a settings file can hold."""
        assert self.settings.root
        return self.settings.root

    def _read(self, path: Path) -> str:
        return self.read(path) if self.settings.allows(path) else ""


def _likeliest(vacancy: Vacancy) -> Path:
    """The first place whose folder exists."""
    return min(vacancy.places, key=lambda place: not place.parent.is_dir())


def _empty(path: Path, language: str) -> Document:
    """A side of a pair that has a file for each language."""
    format = FORMATS[path.suffix.lower()]
    if not isinstance(format, MessageFormat):
        return Document(format.name, language)
    return MessageFile(format.one_language.format.name if format.one_language else format.name, language)
