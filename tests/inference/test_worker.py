"""The model process and the first download, seen through the real server."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from cat_lsp.inference import worker_client
from cat_lsp.server.suggestions import popup_items
from support.hub_stand_in import serving
from support.machine_faults import as_worker, command, setting
from support.sample_pair import DE, EN, edit, eventually, marks, messages, opened, preferred, workers

pytestmark = pytest.mark.usefixtures("en_de")


def with_worker(code, prelude="", **limits):
    """A server command whose worker runs `code` first."""
    worker = as_worker(f"{code}\nfrom cat_models.worker import Worker\nWorker().serve()")
    return command(worker + setting(worker_client, **limits) + prelude, "serve", "--stdio")


def model_answers(editor, source):
    editor.at("hover", source, EN.index("valve"))
    editor.settle()
    return "Model (de)" in editor.at("hover", source, EN.index("valve"))["contents"]["value"]


def test_a_slow_and_noisy_model_blocks_nothing(start, files, root):
    source, target = files
    gate = root / "gate"
    code = f"""
import os, time, cat_models.catalogue.prepare as preparing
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
    assert model_answers(editor, source)
    (worker,) = workers(editor)
    editor.process.stdin.close()
    assert editor.process.wait(60) == 0
    state = ["ps", "-o", "stat=", "-p", str(worker)]
    eventually(lambda: subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z"))


def test_a_worker_that_hangs_is_replaced(start, files, root):
    source, target = files
    code = f"""
import os, time
from cat_models.engine import Engine
def hanging(self, task, so_far, answer=Engine.answer):
    if not os.path.exists({str(root / "hung")!r}):
        open({str(root / "hung")!r}, "w")
        time.sleep(3600)
    return answer(self, task)
Engine.answer = hanging"""
    editor = opened(start(command=with_worker(code, HUNG_S=8)), source, target)
    edit(editor, source, "full", "empty")
    eventually(lambda: not workers(editor))
    edit(editor, source, "5", "6")
    assert model_answers(editor, source)


def test_ghost_text_does_not_take_the_popups_answer(start, write, root):
    code = f"""
import os, time
from cat_models.engine import Engine
def gated(self, task, so_far, answer=Engine.answer):
    open({str(root / "asked")!r}, "w")
    while not os.path.exists({str(root / "gate")!r}):
        time.sleep(0.02)
    return answer(self, task)
Engine.answer = gated"""
    write("cat-lsp.toml", '[models]\nen-zh = "table-en-zh.npz"')
    write("a.en.txt", "We need an expert.\n")
    editor = opened(start(command=with_worker(code)), target := write("a.zh.txt", "我们xuy"))
    with ThreadPoolExecutor() as threads:
        popup = threads.submit(editor.at, "completion", target, 5)
        eventually((root / "asked").exists)
        threads.submit(editor.at, "inlineCompletion", target, 5, context={"triggerKind": 2})
        wait([popup], timeout=1)  # in which it would come back empty
        (root / "gate").touch()
    assert popup.result()["items"][0]["label"] == "需要"


def test_the_popup_does_not_wait_for_words_that_cannot_come_first(start, write, root):
    """The search never ends here, and no answer counts as late."""
    code = """
import time
from cat_models.engine import Engine
def endless(self, task, so_far, answer=Engine.answer):
    result = answer(self, task, so_far)
    time.sleep(3600 * (getattr(task, "typed", "") == "g"))
    return result
Engine.answer = endless"""
    server = with_worker(code, setting(popup_items, _LATE_S=3600))
    write("cat-lsp.toml", "")
    write("a.en.txt", "We bought two new bicycles yesterday.\n")
    editor = opened(start(command=server), target := write("a.de.txt", ""))
    text = "Wir haben gestern zwei neue Fahrräder g"
    for typed in (text[:-2], text[:-1], text):
        editor.change(target, typed)
    assert editor.at("completion", target, len(text))["items"][0]["label"] == "gekauft"


def test_the_next_sentence_to_translate_is_read_before_its_first_key(start, write, root):
    log = root / "log"
    code = f"""
from cat_models.engine import Engine
def logged(self, task, so_far, answer=Engine.answer):
    if type(task).__name__ == "Complete": print(task, file=open({str(log)!r}, "a"))
    return answer(self, task)
Engine.answer = logged"""
    write("cat-lsp.toml", "")
    write("a.en.txt", "Open the valve. The tank is full.\n")
    editor = opened(start(command=with_worker(code)), target := write("a.de.txt", ""))
    assert "valve" in log.read_text() and "tank" not in log.read_text()
    for typed in ("Öffnen Sie das Ventil", "Öffnen Sie das Ventil."):
        editor.change(target, typed)
    editor.settle()
    assert log.read_text().count("tank is full.', left='', right='', typed=''") == 1
    editor.change(target, typed + " ")
    assert editor.at("completion", target, len(typed) + 1)["items"][0]["label"].startswith("Der")
    assert log.read_text().count("tank is full.', left='', right='', typed=''") == 1


def test_an_unused_model_is_unloaded_and_comes_back(start, write):
    write("cat-lsp.toml", '[models]\nen-zh = "table-en-zh.npz"')
    write("a.en.txt", "We need an expert.\n")
    editor = opened(start(command=with_worker("", UNUSED_S=1)), target := write("a.zh.txt", ""))
    for typed in ("w", "wo", "wom"):  # as often as a worker may crash
        eventually(lambda: not workers(editor))
        assert editor.status()["model"] is None
        editor.change(target, typed)
        eventually(lambda: editor.status()["model"])
    assert not any("stop" in message for message in messages(editor))


def test_an_untrusted_folder_cannot_choose_the_model(start, files, write):
    write("cat-lsp.toml", '[models]\nen-de = "./own"')
    assert "no such folder" in messages(opened(start(), *files))[0]
    assert "t5" in opened(start(options={"trusted": False}), *files).status()["model"]


@pytest.fixture
def local_hub(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("cache")) as served:
        yield served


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
