"""The real server over stdio."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from cat_lsp.bitext import store
from cat_lsp.server.files import path_of
from cat_models import hub

EN = "👩‍🔧 𠮷\u2028x\n\nThe valve opens when the tank is full. Wait 5 minutes.\n"
DE = "👩‍🔧 𠮷\u2028y\n\nDas Ventil öffnet, wenn der Tank voll ist. Warten Sie 5 Minuten.\n"
pytestmark = pytest.mark.usefixtures("en_de")


@pytest.fixture
def files(write):
    return write("a (1) 中.en.md", EN), write("a (1) 中.de.md", DE)


@pytest.fixture
def no_models(write):
    write("cat-lsp.toml", 'models = "off"')


def opened(editor, *paths):
    for path in paths:
        editor.open(path)
    editor.settle()
    return editor


def edit(editor, path, old, new):
    editor.change(path, editor.texts[path].replace(old, new))
    editor.settle()


def marks(editor, path):
    return [(d["code"], d["severity"]) for d in editor.diagnostics.get(path, [])]


def messages(editor, method="window/showMessage"):
    return [params["message"] for name, params in editor.received if name == method]


def preferred(editor, path):
    (action,) = [action for action in editor.actions(path) if action.get("isPreferred")]
    return action


def titled(editor, path, title):
    return next(action for action in editor.actions(path) if action["title"].startswith(title))


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def workers(editor):
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
    rows = [line.split() for line in listing.splitlines()]
    return [int(pid) for pid, parent, state in rows if int(parent) == editor.process.pid and state[0] != "Z"]


def with_worker(code):
    """A server command whose worker runs `code` first."""
    worker = f"{code}\nfrom cat_models.worker import Worker\nWorker().serve()"
    patch = f"import sys, cat_lsp.server.models as m; m.WORKER[:] = [sys.executable, '-c', {worker!r}]"
    return [sys.executable, "-c", f"{patch}; from cat_lsp.cli.main import main; main()", "serve", "--stdio"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_the_main_job(start, files, encoding):
    source, target = files
    editor = opened(start(encoding=encoding), source, target)
    edit(editor, target, "Das Ventil", "😀 Das Ven")
    reply = editor.at("completion", target, editor.texts[target].index("Ven") + 3)
    first = reply["items"][0]
    assert (reply["isIncomplete"], first["filterText"], first["sortText"]) == (True, "Ven", "00")
    assert editor.edited(target, [first["textEdit"]]) == DE.replace("Das", "😀 Das")
    edit(editor, target, "😀 Das Ven", "Das Ventil")

    edit(editor, source, "full", "empty")
    (mark,) = editor.diagnostics[target]
    assert (mark["code"], mark["severity"], marks(editor, source)) == ("out-of-sync", 2, [])
    assert "“full” → “empty”" in mark["message"]
    assert DE[slice(*editor.span(target, mark["range"]))] == "Das Ventil öffnet, wenn der Tank voll ist."
    assert mark["relatedInformation"][0]["location"]["uri"] == source.as_uri()
    action = preferred(editor, source)
    assert target.name in action["title"] and "edit" not in action and editor.texts[target] == DE
    editor.run(action)
    assert (editor.texts[target], marks(editor, target)) == (DE.replace("voll", "leer"), [])

    hover = editor.at("hover", target, DE.index("Tank"))["contents"]["value"]
    assert "The valve opens when the tank is empty." in hover and "leer" in hover
    (location,) = editor.at("definition", target, DE.index("Warten"))
    assert editor.texts[source][slice(*editor.span(source, location["range"]))] == "Wait 5 minutes."
    assert editor.status()["segments"] == {"total": 3, "in_step": 3, "out_of_sync": 0, "untranslated": 0, "orphaned": 0}

    edit(editor, target, "leer", "voll")
    assert marks(editor, target) == [("out-of-sync", 2)]


def test_drive_letters_have_no_case():
    assert path_of("file:///c%3A/d/a.md") == path_of("file:///C:/d/a.md")


def test_completion_on_the_empty_last_line(start, write):
    write("cat-lsp.toml", "")
    write("a.en.txt", "Hello.\nThank you very much.\n")
    editor = opened(start(), target := write("a.de.txt", "Hallo.\n"))
    assert editor.at("completion", target, 7)["items"][0]["label"] == "Vielen"


def test_nothing_happens_until_the_user_does_something(start, write, root):
    write("a.en.md", EN)
    editor = opened(start(), write("README.md", EN), target := write("a.de.md", EN))
    edit(editor, root / "README.md", "5", "6")
    assert editor.at("completion", root / "README.md", 20)["items"] == []
    assert editor.actions(target, triggerKind=2) == []
    assert (marks(editor, target), workers(editor)) == ([], [])
    edit(editor, target, "Wait", "Warte")
    assert ("untranslated", 3) in marks(editor, target)
    assert sorted(path.name for path in root.iterdir()) == ["README.md", "a.de.md", "a.en.md"]


@pytest.mark.usefixtures("no_models")
class TestWithoutModels:
    def test_a_closed_target_is_edited_in_its_own_bytes(self, start, files):
        source, target = files
        target.write_bytes(("\ufeff" + DE.replace("\n", "\r\n")).encode())
        editor = opened(start(), source)
        edit(editor, source, "5", "10")
        editor.run(preferred(editor, source))
        assert editor.texts[target] == DE.replace("\n", "\r\n").replace("5", "10")
        assert workers(editor) == []

    def test_a_closed_source_is_watched_even_when_its_folder_is_replaced(self, start, write):
        source = write("en/a.md", EN)
        editor = opened(start(), target := write("de/a.md", DE))
        write("en/a.md", EN.replace("5", "6"))
        eventually(lambda: marks(editor, target) == [("out-of-sync", 2)])
        shutil.rmtree(source.parent)
        eventually(lambda: editor.status()["pair"] is None)
        write("en/a.md", EN.replace("5", "7"))
        eventually(lambda: any("“7”" in d["message"] for d in editor.diagnostics[target]))

    @pytest.mark.parametrize("step", [1, -1])
    def test_a_pull_that_updates_both_open_files_leaves_no_mark(self, start, files, step):
        editor = opened(start(), *files)
        texts = EN.replace("full", "empty"), DE.replace("voll", "leer")
        for path, text in zip(files, texts, strict=True):
            path.write_bytes(text.encode())
        for path, text in list(zip(files, texts, strict=True))[::step]:
            editor.change(path, text)
        editor.settle()
        eventually(lambda: editor.status()["segments"]["in_step"] == 3)

    def test_a_remedy_is_no_change(self, start, write):
        source, target = (
            write("a.en.md", "## Pump\n\nSee [x](#pump)."),
            write("a.de.md", "## Pumpe\n\nSiehe [x](#pump)."),
        )
        editor = opened(start(), source, target)
        editor.run(*editor.actions(target))
        assert (editor.texts[target][-9:], marks(editor, source), marks(editor, target)) == ("(#pumpe).", [], [])

    def test_a_partner_that_appears_is_paired(self, start, write):
        editor = opened(start(), write("a.en.md", EN))
        write("a.fr.md", "")
        eventually(lambda: editor.status()["pair"])

    def test_polishing_is_a_hint_and_no_bulk_action_edits_the_source(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        edit(editor, target, "5", "6")
        assert (marks(editor, source), marks(editor, target)) == ([("out-of-sync", 4)], [])
        assert {action["kind"] for action in editor.actions(target)} == {"quickfix"}
        editor.run(preferred(editor, target))
        assert editor.texts[source] == EN.replace("5", "6")

    def test_a_fix_for_older_text_is_never_applied(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        for path, old, new in ((source, "10", "20"), (target, "Warten", "Harren")):
            edit(editor, source, "5", "10")
            action = preferred(editor, target)
            edit(editor, path, old, new)
            editor.run(action)
            assert "5 Minuten" in editor.texts[target] and "changed after" in messages(editor)[-1]

    def test_a_fix_follows_its_sentence(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        edit(editor, source, "5", "10")
        action = preferred(editor, target)
        edit(editor, target, "Das", "\n\nJenes")
        editor.run(action)
        assert editor.texts[target] == DE.replace("Das", "\n\nJenes").replace("5", "10")

    def test_a_whole_document_is_one_edit(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        edit(editor, source, "The valve opens when the tank is full. Wait 5 minutes.", "Wait 7 minutes.\n\n`ls`\n\n4.2")
        assert editor.actions(source, only=["source.fixAll"]) == []
        editor.run(*editor.actions(source, only=["source.resync"]))
        assert editor.texts[target] == "👩‍🔧 𠮷\u2028y\n\nWarten Sie 7 Minuten.\n\n`ls`\n\n4.2\n"
        assert (marks(editor, target), [name for name, _ in editor.received].count("workspace/applyEdit")) == ([], 1)

    def test_baselines_and_confirmations_survive_a_restart(self, start, files):
        source, target = files
        with opened(start(), source, target) as editor:
            edit(editor, source, "full", "filled")
            editor.run(titled(editor, target, "Still correct"))
            edit(editor, source, "minutes", "hours")
            editor.save(source)
        editor = opened(start(), target)
        assert ["“hours”" in d["message"] for d in editor.diagnostics[target]] == [True]

    def test_a_fix_that_is_not_saved_leaves_the_mark(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        edit(editor, source, "5", "10")
        editor.run(preferred(editor, target))
        editor.close(target)
        editor.settle()
        assert marks(editor, target) == [("out-of-sync", 2)]

    def test_the_source_stays_the_source_once_both_have_text(self, start, write):
        source, target = write("a.de.md", DE), write("a.en.md", "")
        with opened(start(), target) as editor:
            editor.change(target, EN)
            editor.save(target)
            editor.settle()
        assert opened(start(), target).status()["pair"]["source"] == source.as_uri()

    def test_baselines_of_a_newer_release_are_left_alone(self, start, files):
        path = store.location(*files)
        path.parent.mkdir(parents=True)
        path.write_text('{"version": 99}')
        with opened(start(), *files) as editor:
            assert "newer cat-lsp" in messages(editor)[0]
        assert path.read_text() == '{"version": 99}'

    def test_a_file_is_one_buffer_however_its_uri_is_spelt(self, start, files):
        source, target = files
        editor = opened(start(), target)
        document = {"uri": source.as_uri().replace("%28", "(").replace("%E4", "%e4"), "languageId": "", "version": 0}
        editor.notify("textDocument/didOpen", textDocument=document | {"text": EN.replace("5", "6")})
        editor.settle()
        assert editor.diagnostics[target][0]["relatedInformation"][0]["location"]["uri"] == document["uri"]

    def test_hover_keeps_text_as_text(self, start, write):
        write("a.en.md", "See ![x](http://a.org/b.png) <b>[y](command:z)</b>.")
        editor = opened(start(), target := write("a.de.md", "Siehe ![x](http://a.org/b.png) <b>[y](command:z)</b>."))
        html = MarkdownIt().render(editor.at("hover", target, 0)["contents"]["value"])
        assert "See ![x](http://a.org/b.png) &lt;b&gt;[y](command:z)&lt;/b&gt;." in html
        editor.open(source := target.with_name("a.en.md"))
        edit(editor, source, "See", "See `[a](b)` and ``[c](d)` or `[e](f)")
        html = MarkdownIt().render(editor.at("hover", target, 0)["contents"]["value"])
        assert "<code>[a](b)</code>" in html and "<a" not in html and "<img" not in html

    def test_a_partner_that_is_not_utf8_is_named(self, start, write):
        write("a.de.md", "Öl".encode("cp1252"))
        assert "a.de.md is not UTF-8" in messages(opened(start(), write("a.en.md", "Oil")))[0]

    def test_a_bad_request_is_answered(self, start):
        editor = start()
        with pytest.raises(RuntimeError):
            editor.request("textDocument/hover", position=3)
        assert editor.status()["idle"]


def test_a_slow_and_noisy_model_blocks_nothing(start, files, root):
    source, target = files
    gate = root / "gate"
    code = f"""
import os, time, cat_models.engine as engine
def slow(*arguments, prepare=engine.prepare):
    print("noise", flush=True)
    while not os.path.exists({str(gate)!r}):
        time.sleep(0.02)
    return prepare(*arguments)
engine.prepare = slow"""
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
def logged(self, task, answer=Engine.answer):
    result = answer(self, task)
    print(task, file=open({str(log)!r}, "a"))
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


def test_the_demo(root):
    command = [Path(sys.executable).with_name("cat-lsp"), "demo"]
    output = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout
    assert all(
        part in output for part in ("offered: Gehäuse", "+ Die Pumpe läuft an, wenn der Tank leer", "Model (de):")
    )
