"""The sample project that both editors open, and how the tests wait for them."""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import pytest

T = TypeVar("T")

CLIENTS = Path(__file__).resolve().parents[2] / "editor-clients"
SERVER = Path(sys.executable).with_name("cat-lsp")
PATIENCE_S = 90

FILES = {
    "pump.en.md": "Check the filter every three weeks.\n\nThe house is very old.\n",
    "pump.de.md": "Prüfen Sie den Filter alle drei Wochen.\n\nDas\n",
    "expert.en.md": "We need an expert.\n",
    "expert.zh.md": "我们\n",
    "page.en.mdx": "The house is very old.\n",
    "page.de.mdx": "Das\n",
    "page.en.txt": "The house is very old.\n",
    "page.de.txt": "Das\n",
    "notes.md": "The house is very old.\n",
}


def program(name: str) -> str:
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH; `source .ci/editors` installs it")


def until(read: Callable[[], T], good: Callable[[T], object] = bool) -> T:
    """Polls, and fails with the last thing that it saw."""
    deadline = time.monotonic() + PATIENCE_S
    while not good(seen := read()):
        assert time.monotonic() < deadline, f"Gave up waiting, and last saw {seen!r}"
        time.sleep(0.05)
    return seen
