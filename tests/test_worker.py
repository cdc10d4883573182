"""The model process and the first download, seen through the real server."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cat_models import hub
from driving import DE, EN, edit, eventually, marks, messages, opened, preferred, workers

pytestmark = pytest.mark.usefixtures("en_de")


def with_worker(code):
    """A server command whose worker runs `code` first."""
    worker = f"{code}\nfrom cat_models.worker import Worker\nWorker().serve()"
    patch = f"import sys, cat_lsp.server.models as m; m.WORKER[:] = [sys.executable, '-c', {worker!r}]"
    return [sys.executable, "-c", f"{patch}; from cat_lsp.cli.main import main; main()", "serve", "--stdio"]


def test_a_slow_and_noisy_model_blocks_nothing(start, files, root):
    source, target = files
    gate = root / "gate"
    code = f"""
import os, time, cat_models.preparing as preparing
def slow(*arguments, prepare=preparing.prepare):
    print("noise", flush=True)
    while not os.path.exists({str(gate)!r}):
        time.sleep(0.02)
    return prepare(*arguments)
preparing.prepare = slow"""
    editor = opened(start(command=with_worker(code)), source, target)
    editor.change(source, EN.replace("full", "empty"))
    eventually(lambda: marks(editor, target) and any(name == "$/progress" for name, _ in editor.received))
    assert "tank is empty" in editor.at("hover", target, 20)["contents"]["value"]
    assert editor.at("completion", target, DE.index("ank"))["isIncomplete"]
    action = preferred(editor, target)
    assert not editor.status()["idle"]
    gate.touch()
    editor.run(action)
    assert editor.texts[target] == DE.replace("voll", "leer")


def test_only_the_newest_of_many_changes_reaches_the_model(start, files, root):
    source, target = files
    log = root / "log"
    code = f"""
from cat_models.engine import Engine
def logged(self, task, so_far, answer=Engine.answer):
    result = answer(self, task)
    if type(task).__name__ == "Resync": print(task, file=open({str(log)!r}, "a"))
    return result
Engine.answer = logged"""
    editor = opened(start(command=with_worker(code)), source, target)
    edit(editor, source, "5", "6")
    for i in range(40):
        editor.change(source, EN.replace("full", "very " * i + "empty"))
    editor.settle()
    assert log.read_text().splitlines()[-1].count("very") == 39
    assert len(log.read_text().splitlines()) < 10


def test_the_server_outlives_its_worker_and_no_process_outlives_the_editor(start, files):
    source, target = files
    editor = opened(start(), source, target)
    edit(editor, source, "5", "6")
    os.kill(*workers(editor), signal.SIGKILL)
    eventually(lambda: editor.status()["model"] is None)
    edit(editor, source, "full", "empty")
    assert "leer" in editor.actions(target)[0]["title"]
    (worker,) = workers(editor)
    editor.process.stdin.close()
    assert editor.process.wait(60) == 0
    state = ["ps", "-o", "stat=", "-p", str(worker)]
    eventually(lambda: subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z"))


def test_an_untrusted_folder_cannot_choose_the_model(start, files, write):
    write("cat-lsp.toml", '[models]\nen-de = "./own"')
    assert "no such folder" in messages(opened(start(), *files))[0]
    assert "t5" in opened(start(options={"trusted": False}), *files).status()["model"]


@pytest.fixture
def local_hub(tmp_path_factory):
    """Serves the T5-small on disk under any T5 name. Gives an environment with empty caches, and a log."""
    folder, requests = hub.on_disk("google-t5/t5-small"), []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.command, self.path))
            listing = [{"rfilename": path.name} for path in folder.iterdir()]
            path = folder / self.path.rpartition("/")[2]
            api = self.path.startswith("/api/")
            self.body = path.read_bytes() if path.is_file() else json.dumps({"id": "t5", "siblings": listing}).encode()
            self.send_response(200 if "/t5-" in self.path and (api or path.is_file()) else 404)
            tag = hashlib.sha1(path.name.encode()).hexdigest()
            for name, value in {"Content-Length": len(self.body), "ETag": tag, "X-Repo-Commit": "a" * 40}.items():
                self.send_header(name, str(value))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            with suppress(ConnectionError):
                self.wfile.write(self.body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cache = tmp_path_factory.mktemp("cache")
        address = f"http://127.0.0.1:{server.server_port}"
        yield {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(cache), "XDG_CACHE_HOME": str(cache)}, requests
        server.shutdown()
    shutil.rmtree(cache)


def test_the_first_download_asks_shows_progress_and_is_not_repeated(start, files, write, local_hub):
    env, requests = local_hub
    write("cat-lsp.toml", "")
    editor = start(env)
    editor.consents = False
    opened(editor, *files)
    assert ["(243 MB)" in question for question in messages(editor, "window/showMessageRequest")] == [True]
    assert all(path.startswith("/api/") for method, path in requests if method == "GET")
    editor = opened(start(env), *files)
    assert editor.status()["model"], messages(editor)
    assert {p["value"].get("percentage") for name, p in editor.received if name == "$/progress"} > {None, 100}
    assert ["served by" in message for message in messages(editor)] == [True]
    requests.clear()
    editor = opened(start(env), *files)
    assert (requests, messages(editor), "t5" in editor.status()["model"]) == ([], [], True)


def test_where_no_model_can_be_had_the_rest_works(start, write, local_hub):
    source, target = write("a.en.md", "Wait 5 minutes."), write("a.fi.md", "Odota 5 minuuttia.")
    editor = opened(start(local_hub[0]), source, target)
    for old, new in (("5", "6"), ("6", "7")):
        edit(editor, source, old, new)
        editor.run(preferred(editor, target))
    assert editor.texts[target] == "Odota 7 minuuttia."
    assert ["no model for en-fi" in text and "cat-lsp.toml" in text for text in messages(editor)] == [True]
