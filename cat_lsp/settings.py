"""`cat-lsp.toml`: optional settings at a project's root."""

import difflib
import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cat_lsp.text.languages import language_of
from cat_models.tasks import Direction

FILE_NAME = "cat-lsp.toml"
VERSION = 1
_KEYS: dict[str, type | tuple[type, ...]] = {
    "version": int,
    "source": str,
    "two_way": bool,
    "pinyin": bool,
    "models": (str, dict),
    "pairs": list,
    "commit_key": str,
    "drift_key": str,
    "memory": list,
    "glossaries": list,
    "checks": dict,
}
CHECKS = (
    *("placeholder", "tag", "link", "code-span", "number", "term", "source-text", "inconsistent"),
    *("broken-anchor", "broken-emphasis", "mismatch", "mixed-language"),
)
_TYPE_NAMES = {int: "a number", str: "a string", bool: "true or false", list: "a list", dict: "a table"}


class SettingsError(Exception):
    pass


@dataclass(frozen=True)
class PairRule:
    """Paths from the root. `{path}` stands for the same text in both, and `{lang}` for a language code."""

    source: str
    target: str
    language: str | None = None  # of the target, where its path does not say
    source_language: str | None = None
    two_way: bool = False


@dataclass(frozen=True)
class Settings:
    root: Path | None = None  # the folder of the file; None without one
    source: str | None = None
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


def settings_for(document: Path) -> Settings:
    """From the nearest `cat-lsp.toml` above the document."""
    path = next((folder / FILE_NAME for folder in document.parents if (folder / FILE_NAME).is_file()), None)
    if path is None:
        return Settings()
    try:
        return _parsed(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    except (OSError, ValueError) as error:
        raise SettingsError(f"{path}: {error}") from error


def _parsed(data: dict[str, Any], root: Path) -> Settings:
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise ValueError(f"version {data['version']} needs a newer cat-lsp")
    _check_keys(data, _KEYS)
    models = data.get("models", "on")
    if isinstance(models, str) and models not in ("on", "off"):
        raise ValueError('models must be "on", "off" or a table such as { en-de = "name" }')
    chosen = models if isinstance(models, dict) else {}
    _check_keys(checks := data.get("checks", {}), dict.fromkeys(CHECKS, bool))
    return Settings(
        root,
        _language(data["source"]) if "source" in data else None,
        data.get("two_way", False),
        data.get("pinyin"),
        models != "off",
        {direction_named(key, "models."): _model(name, root) for key, name in chosen.items()},
        tuple(map(_rule, data.get("pairs", []))),
        data.get("commit_key"),
        data.get("drift_key"),
        _files(data, "memory", root),
        _files(data, "glossaries", root),
        frozenset(code for code, is_on in checks.items() if not is_on),
    )


def _check_keys(table: dict[str, Any], keys: dict[str, type | tuple[type, ...]]) -> None:
    for key, value in table.items():
        if key not in keys:
            nearest = difflib.get_close_matches(key, keys, 1, 0)[0]
            raise ValueError(f"unknown key {key!r}; did you mean {nearest!r}?")
        if not isinstance(value, expected := keys[key]):
            if key == "pairs":
                raise ValueError("pairs must be a list of [[pairs]] tables")
            raise ValueError(f"{key} must be {_TYPE_NAMES[expected if isinstance(expected, type) else expected[0]]}")


def _language(tag: str) -> str:
    if language := language_of(tag) or (re.fullmatch("[a-z]{2,3}", tag) and tag):
        return language
    raise ValueError(f'{tag!r} is not a language code such as "de" or "zh-CN"')


def direction_named(key: str, table: str = "") -> Direction:
    if not (match := re.fullmatch(r"([a-z]{2,3}(?:-hant)?)-([a-z]{2,3}(?:-hant)?)", key.lower())):
        raise ValueError(f"{table}{key} is not a direction such as en-de")
    return Direction(_language(match[1]), _language(match[2]))


def _files(data: dict[str, Any], key: str, root: Path) -> tuple[Path, ...]:
    if not all(isinstance(name, str) and name and "\0" not in name for name in data.get(key, ())):
        raise ValueError(f"{key} must be a list of file names")
    return tuple(Path(os.path.normpath(root / os.path.expanduser(name))) for name in data.get(key, ()))


def _model(name: object, root: Path) -> str:
    if not isinstance(name, str) or not name:
        raise ValueError("a model is a hub name or a folder, as a string")
    folder = root / Path(name).expanduser()
    return str(folder) if folder.exists() or name.startswith((".", "~", "/")) else name


def _rule(table: object) -> PairRule:
    if not isinstance(table, dict):
        raise ValueError("pairs must be a list of [[pairs]] tables")
    _check_keys(table, {"source": str, "target": str, "language": str, "source_language": str, "two_way": bool})
    if "source" not in table or "target" not in table:
        raise ValueError("each of [[pairs]] needs a source and a target")
    source, target = (table[key].replace("\\", "/").removeprefix("./") for key in ("source", "target"))
    if re.search(r"[{}*]", source.replace("{path}", "", 1) + target.replace("{path}", "", 1).replace("{lang}", "", 1)):
        raise ValueError("in [[pairs]], a source may hold {path} once, and a target {path} and {lang} once each")
    if ("{path}" in source) != ("{path}" in target) or ("{lang}" in target) == ("language" in table):
        raise ValueError("in [[pairs]], write {path} in both paths or in neither, and either {lang} or language")
    if any(path.startswith("/") or ".." in path.split("/") for path in (source, target)):
        raise ValueError("paths in [[pairs]] must stay inside the folder of cat-lsp.toml")
    languages = [_language(table[key]) if key in table else None for key in ("language", "source_language")]
    return PairRule(source, target, languages[0], languages[1], table.get("two_way", False))
