"""The list of all checks. docs/adding-a-check.md shows how to add one."""

from importlib import import_module
from typing import TypeVar

from cat_lsp.checks.check import Check

Kind = TypeVar("Kind", bound=Check)

# Modules of this package, each with a record named CHECK. Findings at the same place come in this order.
_MODULES = (
    "placeholder",
    "code_span",
    "link",
    "tag",
    "number",
    "term",
    "source_text",
    "pinyin",
    "inconsistent",
    "broken_anchor",
    "broken_emphasis",
    "mixed_language",
    "mismatch",
)
CHECKS: tuple[Check, ...] = tuple(import_module(f"cat_lsp.checks.{name}").CHECK for name in _MODULES)


def codes() -> list[str]:
    """Lists the keys that `[checks]` in cat-lsp.toml may have."""
    return [check.code for check in CHECKS]


def of_kind(kind: type[Kind]) -> list[Kind]:
    return [check for check in CHECKS if isinstance(check, kind)]
