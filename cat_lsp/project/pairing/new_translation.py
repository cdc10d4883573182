"""Starts a translation: an empty file where the project's layout has it, and a rule where the layout is not enough."""

import os
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import tomlkit
from tomlkit.items import Array

from cat_lsp.formats.registry import FORMATS
from cat_lsp.project import project_root
from cat_lsp.project.baselines import local_store
from cat_lsp.project.files import disk
from cat_lsp.project.git_history.source_history import trace
from cat_lsp.project.pairing.layouts import Folders
from cat_lsp.project.pairing.partners import Matcher, Pairing, pairings
from cat_lsp.project.settings import FILE_NAME, PairRule, Settings, settings_for
from cat_lsp.text.identification import identify_language
from cat_lsp.text.language_names import tag_named
from cat_lsp.text.languages import language_of
from cat_lsp.text.locales import bare, locale_of, shortest

_TAGS = re.compile(
    r"(?<![^\W_])(?=([A-Za-z]{2,10}(?:[-_][A-Za-z]{4})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?(?:@[a-z]+)?)(?:[./]|$))"
)


class CannotStart(Exception):
    """Tells the user why a translation cannot be started."""


def start(
    path: Path,
    language: str,
    read: Callable[[Path], str],
    *,
    two_way: bool,
    own_language: str | None,
    workspace: Path | None,
    fence: Path | None = None,
) -> Path:
    """Starts a translation, and gives its new file, or the empty one of an earlier attempt.

    A language is a code or a name. From a target, it is another translation of that target's source.
    """
    startable = [suffix for suffix, format in FORMATS.items() if not format.is_bilingual]
    if path.suffix.lower() not in startable:
        raise CannotStart(f"A translation can be started from these files: {', '.join(startable)}.")
    if not path.is_file():
        raise CannotStart(f"Save {path.name} first.")
    locale, settings = _locale(language), settings_for(path, fence)
    source = _source_of(path, settings, read)
    known = pairings(source, settings, read, local_store.source_of)
    project = (
        settings.root or project_root.root_of(source.parent) or (workspace if workspace in source.parents else None)
    )
    own = _locale(own_language) if own_language else known[0].locales[0] if known else None
    own = own or _marked_locale(source) or settings.source or identify_language(read(source)) or "en"
    if locale in (shortest(own), bare(own)):
        raise CannotStart(f"{source.name} is taken to be in {own} already. Name both languages, as in “en from de”.")
    target = next((p.paths[1] for p in known if p.locales[1] == locale), None)
    target = target or _place(source, bare(own), language, known, project)
    is_new = not os.path.lexists(target)
    if not is_new and not _is_empty(target, read):
        raise CannotStart(f"{target} exists already, and was left as it is.")
    root = project or Path(os.path.commonpath([source.parent, target.parent]))
    if fence and not root.is_relative_to(fence):
        root = fence
    if not disk.is_inside(target, root):
        raise CannotStart(f"{target} would be outside the project.")
    if is_new:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch(exist_ok=False)
    try:
        _settle(Pairing((source, target), (own, locale), two_way), known, settings, root, read)
    except Exception:
        if is_new:
            target.unlink()
        raise
    return target


def _is_empty(path: Path, read: Callable[[Path], str]) -> bool:
    """Whether it is a plain file with no text, on disk or in the editor."""
    return path.is_file() and not path.is_symlink() and not disk.read(path).strip() and not read(path).strip()


def _source_of(path: Path, settings: Settings, read: Callable[[Path], str]) -> Path:
    """Wherever git has moved it. A file that is no target is its own."""
    matcher = Matcher(settings, read, local_store.source_of, Folders(), {})
    standing = matcher.standing(path)
    if standing.vacant:
        standing = replace(matcher, departed=trace(standing.vacant, ()).departed).standing(path)
    return next((pairing.paths[0] for pairing in standing.pairings), path)


def _locale(language: str) -> str:
    tag = tag_named(language) or language
    if not language_of(tag):
        raise CannotStart(f"“{language}” is not a language code such as de or zh-CN, nor a name such as German.")
    return shortest(locale_of(tag))


def _marked_locale(path: Path) -> str | None:
    """`a.de.md`, `de.json` or `de/a.md`. `fix-it.md` is not marked."""
    return next(map(_locale, filter(language_of, (path.stem.rpartition(".")[2], path.parent.name))), None)


def _place(source: Path, own: str, wanted: str, known: list[Pairing], project: Path | None) -> Path:
    """As another translation's path, or the source's, with the language swapped. Else beside the source."""
    tag = tag_named(wanted) or wanted
    examples = [(pairing.paths[1], pairing.languages[1]) for pairing in known] + [(source, own)]
    for example, language in examples:
        text = example.as_posix()
        first = len(project.as_posix()) if project else len(os.path.commonpath([source, example.parent.parent]))
        spans = [match.span(1) for match in _TAGS.finditer(text, first) if language_of(match[1]) == language]
        if spans:
            start, end = min(spans, key=lambda span: (-span[1], span[0]))
            has_names = tag_named(text[start:end]) and language_of(wanted)  # as in `english/a.md`
            return Path(text[:start] + (wanted if has_names else tag) + text[end:])
    return source.with_stem(f"{source.stem}.{tag}")


def _settle(wanted: Pairing, known: list[Pairing], settings: Settings, root: Path, read: Callable[[Path], str]) -> None:
    """Writes a rule unless the pair is found as it is wanted."""
    for found in pairings(wanted.paths[1], settings, read, local_store.source_of):
        is_enough = found.under(settings).two_way or not wanted.two_way
        if (found.paths, found.languages) == (wanted.paths, wanted.languages) and is_enough:
            return
    rules = [_rule(wanted, root)]
    # A source that has a rule is paired by rules alone, so its other translations need theirs.
    ruled = pairings(wanted.paths[0], replace(settings, root=root, pairs=(*settings.pairs, *rules)), read)
    if wanted.two_way and any(new.paths == wanted.paths and not new.under(settings).two_way for new in ruled):
        raise CannotStart(f"{FILE_NAME} has a rule for {wanted.paths[1].name}. Set two_way = true there.")
    rules += [_rule(old, root) for old in known if all(old.paths != new.paths for new in ruled)]
    _append(root / FILE_NAME, rules)


def _rule(pairing: Pairing, root: Path) -> PairRule:
    if any(not path.is_relative_to(root) for path in pairing.paths):
        raise CannotStart(f"Every translation of {pairing.paths[0].name} must be inside {root}.")
    source, target = (path.relative_to(root).as_posix() for path in pairing.paths)
    if re.search(r"[{}*\\]", source + target):
        raise CannotStart(f"{FILE_NAME} cannot name a file with {{, }}, * or \\ in its path. Rename {source}.")
    return PairRule(source, target, pairing.locales[1], pairing.locales[0], pairing.two_way)


def _append(path: Path, rules: list[PairRule]) -> None:
    """The file keeps its comments and its layout."""
    if path.is_symlink():
        raise CannotStart(f"{path} is a symbolic link, so no rule was added to it.")
    text = disk.read(path) if path.exists() else ""
    document = tomlkit.parse(text)
    tables = [{key: value for key, value in asdict(rule).items() if value} for rule in rules]
    if isinstance(inline := document.get("pairs"), Array):
        for table in tables:
            inline.append(row := tomlkit.inline_table())
            row.update(table)
        text = tomlkit.dumps(document)
    else:
        gap = ""
        if text:
            gap = "\n" if text.endswith("\n") else "\n\n"
        text += (gap + tomlkit.dumps({"pairs": tables})).replace("\n", "\r\n" if "\r\n" in text else "\n")
    disk.write(path, text.encode())
