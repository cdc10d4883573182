"""A download that fails, or that is damaged later, is never taken for a model."""

import os
import socket
import subprocess
import sys
import threading

import pytest

from support.hub_stand_in import serving
from support.machine_faults import FULL_DISK, command, contents, finished
from support.sample_pair import edit, eventually, marks, messages, opened

WEIGHTS = "pytorch_model.bin"
FILES = {WEIGHTS: b"weights " * 1000, "spiece.model": b"pieces", "config.json": b"{}"}
FETCH = "from cat_models.catalogue import hub; print(hub.fetched('own/t5-x'))"


@pytest.fixture
def hub(tmp_path_factory, root):
    """`hub.cut` is called when half of the weights are sent, and the rest then never comes."""

    class Hub:
        cut = None
        folder, cache = tmp_path_factory.mktemp("model"), tmp_path_factory.mktemp("cache")

        def send(self, name, body, out):
            cut = self.cut if name == WEIGHTS else None
            out.write(body[: len(body) // 2] if cut else body)
            return cut and cut()

        def fetch(self, prelude=""):
            return finished([sys.executable, "-Bc", f"{prelude}\n{FETCH}"], root, self.env)

        def is_mended(self):
            """By the next download, which leaves nothing of the failed one."""
            self.cut = None
            assert self.fetch().returncode == 0
            (repository,) = self.cache.glob("models--*")
            return sorted(contents(repository / "blobs").values()) == sorted(FILES.values())

    hub = Hub()
    for name, data in FILES.items():
        (hub.folder / name).write_bytes(data)
    with serving(hub.cache, hub.folder, hub.send) as (hub.env, hub.requests):
        yield hub


def test_a_download_that_is_cut_off(hub):
    hub.cut = lambda: None
    no_pauses = "import time; time.sleep = lambda seconds: None"
    assert "ConnectionError: the connection to the hub failed" in hub.fetch(no_pauses).stderr
    assert hub.is_mended()


def test_a_download_whose_process_is_killed(hub):
    killed = threading.Event()
    hub.cut = lambda: killed.wait(120)
    with subprocess.Popen([sys.executable, "-c", FETCH], env=os.environ | hub.env) as process:
        eventually(lambda: list(hub.cache.rglob("*.incomplete")))
        process.kill()
    killed.set()
    assert hub.is_mended()


def test_a_download_that_fills_the_disk(hub):
    assert "File too large" in hub.fetch(FULL_DISK).stderr
    assert hub.is_mended()


def test_files_that_are_cut_short_in_the_cache_are_offered_again(hub, start, files, write):
    write("cat-lsp.toml", '[models]\nen-de = "own/t5-x"')
    assert hub.is_mended()
    for name in (WEIGHTS, "config.json"):
        os.truncate(next(hub.cache.rglob(name)), 1)
    editor = start(hub.env)
    editor.consents = False
    (question,) = messages(opened(editor, *files), "window/showMessageRequest")
    assert "own/t5-x" in question and hub.is_mended()
    hub.requests.clear()
    assert hub.is_mended() and not hub.requests


def test_with_no_network_the_rest_works(hub, start, files):
    source, target = files
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        editor = opened(start(hub.env | {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}"}), *files)
        edit(editor, source, "full", "empty")
    (message,) = messages(editor)
    assert "the connection to the hub failed" in message and marks(editor, target) == [("out-of-sync", 2)]


def test_a_download_that_cannot_be_loaded_names_the_way_out(hub, root, write):
    write("cat-lsp.toml", '[models]\nen-de = "own/t5-x"')
    done = finished(command("", "models", "download", "en-de"), root, hub.env)
    assert done.returncode == 2 and "run: cat-lsp models remove own/t5-x" in done.stderr
