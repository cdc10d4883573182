"""Fails if the installed cat-lsp lacks a tracked file, or imports a package that it does not declare."""

import ast
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))
INSTALLED = {file.as_posix(): file for file in distribution("cat-lsp").files}


def missing_files() -> Iterator[str]:
    for package, folder in PROJECT["tool"]["setuptools"]["package-dir"].items():
        tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=REPOSITORY / folder, encoding="utf-8")
        for name in tracked.split("\0")[:-1]:
            if f"{package.replace('.', '/')}/{name}" not in INSTALLED:
                yield f"{folder}/{name} is not in the wheel. See [tool.setuptools] in pyproject.toml."


def undeclared_imports() -> Iterator[str]:
    """Also those inside functions, and those that work only because another dependency brings the package."""
    required = {"cat-lsp", *map(project_name, PROJECT["project"]["dependencies"])}
    known = {module for module, names in packages_distributions().items() if required & {*map(project_name, names)}}
    known |= sys.stdlib_module_names
    optional = set(map(project_name, PROJECT["project"]["optional-dependencies"]["train"]))
    for name, file in INSTALLED.items():
        if name.endswith(".py"):
            allowed = known | optional if name.startswith("cat_training/") else known
            for module in sorted(set(imports(file.read_text(encoding="utf-8"))) - allowed):
                yield f"{name} imports {module}, which is not among the dependencies in pyproject.toml."


def imports(code: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def project_name(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


if __name__ == "__main__":
    sys.exit("\n".join([*missing_files(), *undeclared_imports()]) or 0)
