"""`cat-lsp.toml`: optional settings at a project's root."""

import difflib
import os
import pkgutil
import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from cat_lsp.text.languages import language_of
from cat_lsp.text.locales import locale_of
from cat_lsp.text.saved_text import BrokenFile, read_text
from cat_models.tasks import Direction

FILE_NAME = "cat-lsp.toml"
VERSION = 1
# The checks lie in a higher layer, so their registry is found by name, and only for a file that has `[checks]`.
_CHECK_CODES = "cat_lsp.checks.registry:codes"
_LARGEST_FILE, _LONGEST_NAME = 1_000_000, 255  # bytes
# For each key of a table, the types of its value and the function that reads it.
_Readers = Mapping[str, tuple[tuple[type, ...], Callable[[Any], Any]]]
_TEXT, _SWITCH = ((str,), str), ((bool,), bool)
_TYPE_NAMES = {int: "a number", str: "a string", bool: "true or false", list: "a list", dict: "a table"}


class SettingsError(Exception):
    """cat-lsp.toml cannot be used. The message starts with FILE:LINE:."""


class _Mistake(ValueError):
    def __init__(self, cause: str, keys: tuple[str | int, ...]) -> None:
        super().__init__(cause)
        self.keys = keys  # that lead to the value


@dataclass(frozen=True)
class PairRule:
    """One `[[pairs]]` table, which says where sources and their translations lie.

    Its paths start at the root. `{path}` stands for the same text in both, and `{lang}` for a language code.
    """

    source: str
    target: str
    language: str | None = None  # the locale of the target, where its path does not say
    source_language: str | None = None
    two_way: bool = False


@dataclass(frozen=True)
class Settings:
    """What a project's cat-lsp.toml says, with a default for all that it leaves out."""

    root: Path | None = None  # the folder of the file; None without one
    source: str | None = None  # the locale of the sources
    two_way: bool = False
    pinyin: bool | None = None  # by default, until the user commits Chinese through an input method
    models_on: bool = True
    models: dict[Direction, str] = field(default_factory=dict)
    pairs: tuple[PairRule, ...] = ()
    commit_key: str | None = None  # in a target's front matter, in place of the usual ones
    drift_key: str | None = None
    memory: tuple[Path, ...] = ()
    glossaries: tuple[Path, ...] = ()
    checks_off: frozenset[str] = frozenset()
    standalone: tuple[str, ...] = ()  # patterns of the files that have no source on purpose
    fence: Path | None = None  # an untrusted folder, outside which nothing is read

    def allows(self, path: Path) -> bool:
        """Whether the file may be read."""
        return is_within(path, self.fence)


def is_within(path: Path, fence: Path | None) -> bool:
    """Whether the path is inside the fence, wherever its symbolic links lead. With no fence, all are."""
    return fence is None or Path(os.path.realpath(path)).is_relative_to(fence)


def settings_for(document: Path, fence: Path | None = None) -> Settings:
    """Reads the nearest `cat-lsp.toml` above the document, and inside the `fence` of an untrusted folder."""
    folders = (folder for folder in document.parents if fence is None or folder.is_relative_to(fence))
    path = next((folder / FILE_NAME for folder in folders if (folder / FILE_NAME).is_file()), None)
    if path is None:
        return Settings(fence=fence)
    if not is_within(path, fence):
        raise SettingsError(f"{path}:1: this is a link that leaves the folder, and the folder is not trusted")
    try:
        text = read_text(path, _LARGEST_FILE)
        settings = _parsed(tomllib.loads(text), path.parent)
        return replace(settings, fence=fence, models={}) if fence else settings
    except BrokenFile as error:
        raise SettingsError(str(error)) from error
    except _Mistake as error:
        raise SettingsError(f"{path}:{_line_of(text, error.keys)}: {error}") from error
    except (ValueError, RecursionError) as error:
        line = found[1] if (found := re.search(r"at line (\d+)", str(error))) else text.rstrip().count("\n") + 1
        raise SettingsError(f"{path}:{line}: this is not valid TOML: {error}") from error


def _line_of(text: str, keys: tuple[str | int, ...]) -> int:
    """tomllib keeps no places, so this finds the shortest start of the file that has the value."""
    lines = re.findall(r".*\n|.+", text)

    def has_value(count: int) -> bool:
        for ending in ("", "]"):  # of an array that goes on
            with suppress(ValueError, LookupError):
                value: Any = tomllib.loads("".join(lines[:count]) + ending)
                for key in keys:
                    value = value[key]
                return True
        return False

    return bisect_left(range(len(lines)), True, key=has_value)


@contextmanager
def _under(key: str | int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise _Mistake(str(error), (key, *getattr(error, "keys", ()))) from error


def _parsed(data: dict[str, Any], root: Path) -> Settings:
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise _Mistake(f"version {data['version']} needs a newer cat-lsp", ("version",))
    files = (list,), partial(_each, partial(_file, root))
    readers: _Readers = {
        "version": ((int,), int),
        "source": ((str,), _locale),
        "two_way": _SWITCH,
        "pinyin": _SWITCH,
        "models": ((str, dict), partial(_models, root)),
        "pairs": ((list,), partial(_each, _rule)),
        "commit_key": _TEXT,
        "drift_key": _TEXT,
        "memory": files,
        "glossaries": files,
        "standalone": ((list,), partial(_each, _pattern)),
        "checks": ((dict,), _check_switches),
    }
    for table in ("models", "checks"):
        if isinstance(data.get(table), dict) and (strays := sorted(readers.keys() & data[table].keys())):
            raise _Mistake(f"{strays[0]} belongs at the top of the file, above [{table}]", (table, strays[0]))
    values = _read(readers, data)
    values.pop("version", None)
    models, checks = values.pop("models", {}), values.pop("checks", {})
    off = frozenset(code for code, is_on in checks.items() if not is_on)
    return Settings(root, models_on=models is not None, models=models or {}, checks_off=off, **values)


def _read(readers: _Readers, table: dict[str, Any]) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        with _under(key):
            if key not in readers:
                nearest = difflib.get_close_matches(key, readers, 1, 0)[0]
                raise ValueError(f"unknown key {key!r}; did you mean {nearest!r}?")
            types, read = readers[key]
            if not isinstance(value, types):
                expected = "a list of [[pairs]] tables" if key == "pairs" else _TYPE_NAMES[types[0]]
                raise ValueError(f"{key} must be {expected}")
            values[key] = read(value)
    return values


def _check_switches(table: dict[str, Any]) -> dict[str, bool]:
    codes = pkgutil.resolve_name(_CHECK_CODES)()
    return _read(dict.fromkeys(codes, _SWITCH), table)


def _each(read: Callable[[object], object], items: list[object]) -> tuple[object, ...]:
    values = []
    for index, item in enumerate(items):
        with _under(index):
            values.append(read(item))
    return tuple(values)


def _language(tag: str) -> str:
    if language := language_of(tag) or (re.fullmatch("[a-z]{2,3}", tag) and tag):
        return language
    raise ValueError(f'{tag!r} is not a language code such as "de" or "zh-CN"')


def _locale(tag: str) -> str:
    _language(tag)
    return locale_of(tag)


def _pattern(written: object) -> str:
    if not isinstance(written, str) or not written:
        raise ValueError('standalone must be a list of paths such as "de/blog/*"')
    return written.replace("\\", "/").removeprefix("./")


def direction_named(key: str, table: str = "") -> Direction:
    """Reads a direction such as `en-de`. The error names `table` in front of the key."""
    if not (match := re.fullmatch(r"([a-z]{2,3}(?:-hant)?)-([a-z]{2,3}(?:-hant)?)", key.lower())):
        raise ValueError(f"{table}{key} is not a direction such as en-de")
    return Direction(_language(match[1]), _language(match[2]))


def _file(root: Path, name: object) -> Path:
    if not isinstance(name, str) or not name or "\0" in name:
        raise ValueError("memory and glossaries must be lists of file names")
    return Path(os.path.normpath(root / os.path.expanduser(name)))


def _models(root: Path, choice: str | dict[str, object]) -> dict[Direction, str] | None:
    """Reads the choice of models, which is None where they are off."""
    if isinstance(choice, str):
        if choice not in ("on", "off"):
            raise ValueError('models must be "on", "off" or a table such as { en-de = "name" }')
        return {} if choice == "on" else None
    chosen = {}
    for key, name in choice.items():
        with _under(key):
            direction = direction_named(key, "models.")
            if not isinstance(name, str) or not name or "\0" in name:
                raise ValueError("a model is a hub name or a folder, as a string")
            folder = root / os.path.expanduser(name)
            chosen[direction] = str(folder) if os.path.exists(folder) or name.startswith((".", "~", "/")) else name
    return chosen


def _path(written: str) -> str:
    path = written.replace("\\", "/").removeprefix("./")
    named = PureWindowsPath(path)
    if named.anchor or ".." in named.parts:
        raise ValueError("paths in [[pairs]] must stay inside the folder of cat-lsp.toml")
    if "\0" in path or not 0 < max((len(part.encode()) for part in named.parts), default=0) <= _LONGEST_NAME:
        raise ValueError("paths in [[pairs]] must name files")
    return path


def _rule(written: object) -> PairRule:
    if not isinstance(written, dict):
        raise ValueError("pairs must be a list of [[pairs]] tables")
    path, language = ((str,), _path), ((str,), _locale)
    readers = {"source": path, "target": path, "language": language, "source_language": language}
    table = _read({**readers, "two_way": _SWITCH}, written)
    if "source" not in table or "target" not in table:
        raise ValueError("each of [[pairs]] needs a source and a target")
    source, target = table["source"], table["target"]
    if re.search(r"[{}*]", source.replace("{path}", "", 1) + target.replace("{path}", "", 1).replace("{lang}", "", 1)):
        raise ValueError("in [[pairs]], a source may hold {path} once, and a target {path} and {lang} once each")
    if ("{path}" in source) != ("{path}" in target) or ("{lang}" in target) == ("language" in table):
        raise ValueError("in [[pairs]], write {path} in both paths or in neither, and either {lang} or language")
    return PairRule(**table)
