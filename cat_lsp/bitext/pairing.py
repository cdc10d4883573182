"""Which files are translations of each other, and which of them is the source."""

import glob
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cat_lsp.bitext import bilingual_files
from cat_lsp.bitext.git import root_of
from cat_lsp.bitext.layouts import Folders, versions
from cat_lsp.formats.catalog import Catalog, bilingual
from cat_lsp.formats.document import CATALOG_FORMATS, FORMATS, Document
from cat_lsp.settings import PairRule, Settings
from cat_lsp.text.languages import AMBIGUOUS, guess_language, language_of
from cat_lsp.text.words import similarity


@dataclass(frozen=True)
class Pairing:
    paths: tuple[Path, Path]  # source, target; the same twice for a file that holds both
    languages: tuple[str, str]
    two_way: bool = False  # by its own rule

    @property
    def is_one_file(self) -> bool:
        return self.paths[0] == self.paths[1]

    @property
    def format(self) -> str:
        """Of the target."""
        return FORMATS[self.paths[1].suffix.lower()]

    def under(self, settings: Settings) -> Settings:
        """The project's settings, as they hold for this pair."""
        return replace(settings, two_way=(settings.two_way or self.two_way) and not self.is_one_file)

    def documents(self, texts: Sequence[str], like: Sequence[Document] = ()) -> tuple[Document, Document]:
        """Both sides, from the texts of their files, and quickly where documents `like` them are at hand."""
        empty = bilingual(self.format, *self.languages) if self.is_one_file else map(_empty, self.paths, self.languages)
        source, target = (document.edited(text) for document, text in zip(like or empty, texts, strict=True))
        return source, target


def pairings(
    path: Path,
    settings: Settings,
    read: Callable[[Path], str],
    source_so_far: Callable[[Path, Path], Path | None] = lambda a, b: None,
    folders: Folders | None = None,
) -> list[Pairing]:
    """The pairs that `path` is in: one for a target, one for each target for a source."""
    if path.suffix.lower() not in FORMATS:
        return []
    if path.suffix.lower() in CATALOG_FORMATS and bilingual_files.holds_both(path, read(path)):
        both = bilingual_files.languages_of(path, read(path), settings.source)
        return [Pairing((path, path), both)] if both else []
    if settings.root and (ruled := [p for rule in settings.pairs for p in _ruled(path, rule, settings, read)]):
        return ruled
    project = settings.root or root_of(path.parent)
    # An untranslated page is sometimes a symbolic link to its source, and must not be edited as a target.
    files = sorted(versions(path, project, folders or Folders()).items(), key=lambda item: item[0] == item[0].resolve())
    tags = {real: tag for file, tag in files if _are_alike(path, real := file.resolve())}
    if path.suffix.lower() == ".json":  # most JSON files hold no messages
        tags = {file: tag for file, tag in tags.items() if tag}
    languages = _languages(tags, settings, read)
    if path not in languages or len(languages) < 2:
        return []
    source = _source(languages, settings, read, source_so_far)
    found = [
        Pairing((source, target), (languages[source][0], language))
        for target, (language, _) in sorted(languages.items())
        if target != source
    ]
    return [pairing for pairing in found if path in pairing.paths]


def _empty(path: Path, language: str) -> Document:
    if format := CATALOG_FORMATS.get(path.suffix.lower()):
        return Catalog("xliff-keys" if format == "xliff" else format, language)
    return Document(FORMATS[path.suffix.lower()], language)


def _are_alike(a: Path, b: Path) -> bool:
    """Whether their formats can be linked: running text with running text, and messages in one format."""
    first, second = a.suffix.lower(), b.suffix.lower()
    return first in FORMATS and second in FORMATS and CATALOG_FORMATS.get(first) == CATALOG_FORMATS.get(second)


def _languages(
    tags: dict[Path, str | None], settings: Settings, read: Callable[[Path], str]
) -> dict[Path, tuple[str, bool]]:
    """Each file's language, and whether its path says so."""
    marked = {path: language for path, tag in tags.items() if tag and (language := language_of(tag))}
    unmarked = next((path for path, tag in tags.items() if tag is None), None)
    for path in [
        path for path, language in marked.items() if language != "en" and path.suffix.lower() not in CATALOG_FORMATS
    ]:
        if _is_no_translation(read(path), str(tags[path]).lower(), (read(other) for other in tags if other != path)):
            del marked[path]
    found = {path: (language, True) for path, language in marked.items()}
    if unmarked:
        guess = guess_language(read(unmarked))
        language = settings.source if settings.source and settings.source not in marked.values() else guess or "en"
        # Beside `en/index.md`, an English `index.md` is another page.
        if language != "en" or not any(re.fullmatch("en([-_]us)?", str(tags[path]).lower()) for path in marked):
            found[unmarked] = (language, False)
    return found


def _is_no_translation(text: str, tag: str, others: Iterable[str]) -> bool:
    """`fix-it.md` is not Italian if it is written in English, unless it is a copy that waits to be overwritten."""
    text = text[:3000]
    if tag in AMBIGUOUS:
        no_prose = text.strip() and text.isascii() and not re.search(r"\w +\w+ +\w", text)
        doubtful = guess_language(text) == "en" or no_prose
    else:
        doubtful = len(text.split()) >= 30 and guess_language(text) == "en"
    return bool(doubtful) and not any(similarity(text, other[:3000]) > 0.35 for other in others)


def _source(
    languages: dict[Path, tuple[str, bool]],
    settings: Settings,
    read: Callable[[Path], str],
    source_so_far: Callable[[Path, Path], Path | None],
) -> Path:
    paths = sorted(languages, key=lambda path: (languages[path][1], languages[path][0] != "en", path))
    if chosen := next((path for path in paths if languages[path][0] == settings.source), None):
        return chosen
    if not languages[paths[0]][1]:
        return paths[0]
    remembered = (source_so_far(a, b) for i, a in enumerate(paths) for b in paths[i + 1 :])
    return next(filter(None, remembered), None) or next((path for path in paths if read(path).strip()), paths[0])


def _ruled(path: Path, rule: PairRule, settings: Settings, read: Callable[[Path], str]) -> list[Pairing]:
    assert settings.root
    root = settings.root
    name = path.relative_to(root).as_posix()
    as_target = _pattern(rule.target).fullmatch(name)
    if not (match := as_target if as_target and _rule_language(rule, as_target) else None):
        match = _pattern(rule.source).fullmatch(name)
    if not match:
        return []
    shared = match.groupdict().get("path", "")
    source = root / rule.source.replace("{path}", shared)
    if not source.is_file() or source.suffix.lower() not in FORMATS:
        return []
    source_language = rule.source_language or settings.source or guess_language(read(source)) or "en"
    found = []
    for target in sorted(root.glob(glob.escape(rule.target.replace("{path}", shared)).replace("{lang}", "*"))):
        fits = _pattern(rule.target).fullmatch(target.relative_to(root).as_posix())
        language = fits and _rule_language(rule, fits)
        if language and target != source and path in (source, target) and _are_alike(source, target):
            found.append(Pairing((source, target), (source_language, language), rule.two_way))
    return found


def _rule_language(rule: PairRule, match: re.Match[str]) -> str | None:
    return rule.language or language_of(match["lang"])


def _pattern(template: str) -> re.Pattern[str]:
    escaped = re.escape(template)
    return re.compile(escaped.replace(r"\{path\}", "(?P<path>.+)").replace(r"\{lang\}", r"(?P<lang>[\w-]+)"))
