"""The languages of a file's versions, and which of them is the source."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from cat_lsp.formats.format import MessageFormat
from cat_lsp.formats.registry import format_of
from cat_lsp.project.git_history import git
from cat_lsp.text.identification import identify_language, is_english_rather_than, looks_english
from cat_lsp.text.languages import AMBIGUOUS
from cat_lsp.text.locales import bare, locale_of, shortest
from cat_lsp.text.words import similarity

Read = Callable[[Path], str]
SourceSoFar = Callable[[Path, Path], Path | None]
_COMPARED = 3000  # characters
_COPY = 0.35  # the likeness from which a file is a copy of another


def locales_of(tags: Mapping[Path, str | None], source: str | None, read: Read) -> dict[Path, str]:
    """Gives the locale of each file that is a version of the page. `source` is the locale that the settings name."""
    found = {}
    for path, tag in tags.items():
        others = (read(other) for other in tags if other != path)
        if tag and (isinstance(format_of(path), MessageFormat) or not _is_no_translation(path, tag, read, others)):
            found[path] = locale_of(tag)
    unmarked = next((path for path, tag in tags.items() if tag is None), None)
    if unmarked and found:
        marked = set(map(shortest, found.values()))
        named = source if source and shortest(source) not in marked else None
        locale = named or identify_language(read(unmarked)) or "en"
        # Beside `en/index.md`, an English `index.md` is another page.
        if locale != "en" or "en" not in marked:
            found[unmarked] = locale
    return found


def source_among(
    locales: Mapping[Path, str], unmarked: Path | None, source: str | None, read: Read, source_so_far: SourceSoFar
) -> Path:
    """Chooses the source among the versions of a page. `source` is the locale that the settings name."""

    def rank(path: Path) -> tuple[bool, bool, str, bool, bool, Path]:
        locale = locales[path]
        language = bare(locale)
        return path != unmarked, language != "en", language, locale != language, shortest(locale) != language, path

    paths = sorted(locales, key=rank)
    if source:
        for spelt in (str, shortest, bare):
            if chosen := next((path for path in paths if spelt(locales[path]) == spelt(source)), None):
                return chosen
    if paths[0] == unmarked:
        return paths[0]
    # `en-GB` is not the source where `en` has text, whatever was remembered.
    paths = [
        path
        for path in paths
        if not any(locales[x] == bare(locales[path]) != locales[path] and read(x).strip() for x in paths)
    ]
    remembered = (source_so_far(a, b) for i, a in enumerate(paths) for b in paths[i + 1 :])
    written = (path for path in paths if read(path).strip() or _was_emptied(path))
    return next(filter(None, remembered), None) or next(written, paths[0])


def _was_emptied(path: Path) -> bool:
    """Whether git has a version of the file with text. An empty file is otherwise a new translation."""
    if not (root := git.root_of(path.parent)):
        return False
    try:
        with git.Repository(root) as repository:
            return any((repository.text(x.commit, x.name) or "").strip() for x in repository.revisions(path))
    except git.GitError:  # the pair's history names the cause
        return False


def _is_no_translation(path: Path, tag: str, read: Read, others: Iterable[str]) -> bool:
    """`fix-it.md` is not Italian if it is written in English, unless it is a copy that waits to be overwritten."""
    if (language := bare(locale_of(tag))) == "en":
        return False
    text = read(path)[:_COMPARED]
    is_ambiguous = tag.lower() in AMBIGUOUS
    has_no_prose = is_ambiguous and text.strip() and text.isascii() and not re.search(r"\w +\w+ +\w", text)
    may_be_english = (is_ambiguous or len(text.split()) >= 30) and looks_english(text)
    if not (has_no_prose or may_be_english) or any(similarity(text, other[:_COMPARED]) > _COPY for other in others):
        return False
    return bool(has_no_prose) or is_english_rather_than(language, text)
