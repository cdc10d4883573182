"""Real editors, the real server and real models. Each test skips where its editor is absent."""

import subprocess
import sys
from pathlib import Path

import pytest

from .workspace import FILES


@pytest.fixture(scope="session")
def model() -> None:
    """Downloads the en-de model if need be, so that no editor asks about it. In a process that frees it again."""
    code = "from cat_models import engine, tasks; engine.prepare(tasks.Direction('en', 'de'))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # so en-zh falls back to the shipped table, with no question
    folder = tmp_path / "project"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
