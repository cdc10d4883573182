"""Real editors, the real server and real models. Each test skips where its editor is absent."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from .workspace import SETTINGS, lay_out


@pytest.fixture(scope="session")
def model() -> None:
    """Downloads the models if need be, so that no editor asks about them."""
    code = """
from cat_models import tasks
from cat_models.catalogue import hub, registry
from cat_models.decoder import kernels
for name in registry.choices(tasks.Direction("en", "de"), kernels.Backend.best().device)[0], "google/flan-t5-small":
    hub.fetched(name)"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """With no settings, so no model loads unasked."""
    return lay_out(tmp_path, monkeypatch)


@pytest.fixture(scope="module")
def shared_project(model: None, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """For one editor that many tests share. Each edits files of its own."""
    with pytest.MonkeyPatch.context() as patch:
        folder = lay_out(tmp_path_factory.mktemp("shared"), patch)
        (folder / "cat-lsp.toml").write_text(SETTINGS)
        yield folder
