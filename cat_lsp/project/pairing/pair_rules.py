"""Matches paths against the `[[pairs]]` of `cat-lsp.toml`. Only names are read here."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

from cat_lsp.project.settings import PairRule
from cat_lsp.text.languages import language_of


def as_target(path: Path, rule: PairRule, root: Path) -> tuple[Path, str] | None:
    """Finds where the rule has the source of `path`, and the tag of `path`.

    Gives None unless it is named like a target.
    """
    if not (match := _match(rule.target, path, root)):
        return None
    if not rule.language and not language_of(match["lang"]):
        return None
    return root / rule.source.replace("{path}", match.groupdict().get("path", "")), rule.language or match["lang"]


def targets_of(source: Path, rule: PairRule, root: Path) -> Iterator[tuple[Path, str]]:
    """Gives the files that the rule makes its translations, each with its tag. The source need not exist."""
    if not (match := _match(rule.source, source, root)):
        return
    template = rule.target.replace("{path}", match.groupdict().get("path", ""))
    for target in sorted(root.glob(glob.escape(template).replace("{lang}", "*"))):
        if target != source and (found := as_target(target, rule, root)):
            yield target, found[1]


def _match(template: str, path: Path, root: Path) -> re.Match[str] | None:
    if not path.is_relative_to(root):
        return None
    pattern = re.escape(template).replace(r"\{path\}", "(?P<path>.+)").replace(r"\{lang\}", r"(?P<lang>[\w@-]+)")
    return re.fullmatch(pattern, path.relative_to(root).as_posix())
