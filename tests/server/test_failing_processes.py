"""A model worker or a memory process that fails or is slow. Both are stand-ins, so no model is loaded."""

import os
import signal
import sys
import time

import pytest

from cat_lsp.inference import worker_client
from cat_lsp.server.actions import fix_menu
from cat_lsp.services import project_process
from support.machine_faults import as_worker, command, setting
from support.sample_pair import DE, EN, edit, eventually, marks, messages, opened, workers


def worker(on_task):
    """A prelude for a worker that loads at once, and runs a statement for each task. It may call `say`."""
    return as_worker(f"""
import json, os, sys
def say(**fields):
    print(json.dumps({{"id": message["id"], **fields}}), flush=True)
for message in map(json.loads, sys.stdin):
    if message["do"] == "load":
        say(result={{"name": "stand-in", "device": "cpu", "abilities": ["Translate", "Judge"], "news": None}})
    elif message["do"] == "run":
        {on_task}
""")


@pytest.mark.parametrize(("steady_s", "is_given_up"), [(0, False), (3600, True)])
def test_a_worker_that_has_served_for_a_while_makes_up_for_earlier_crashes(start, write, steady_s, is_given_up):
    prelude = worker("say(result=[0.0] if message['task'] == 'Judge' else [])")
    editor = start(command=command(prelude + setting(worker_client, STEADY_S=steady_s), "serve"))
    for number in range(3):
        write(f"{number}.en.md", EN)
        opened(editor, target := write(f"{number}.de.md", DE))
        edit(editor, target, "Sie 5", "Sie doch 5")
        editor.close(target)
        editor.settle()
        os.kill(*workers(editor), signal.SIGKILL)
        eventually(lambda: not workers(editor))
    time.sleep(0.2)  # for the server to see the end of the worker's output
    editor.settle()
    assert any("keeps stopping" in message for message in messages(editor)) == is_given_up


def test_a_translation_whose_verdict_was_lost_in_a_crash_is_judged_again(start, write, root):
    crashed = str(root / "crashed")
    prelude = worker(f"say(result=[-99.0]) if os.path.exists({crashed!r}) else (open({crashed!r}, 'w'), os._exit(1))")
    write("cat-lsp.toml", "")
    write("a.en.md", "The valve opens when the tank is full.\n")
    target = write("a.de.md", "Der Hund bellt, wenn der Mond voll ist.\n")
    editor = opened(start(command=command(prelude, "serve")), target)
    edit(editor, target, "\n", "\n\n")
    assert os.path.exists(crashed) and [code for code, _ in marks(editor, target)] == ["mismatch"]


def test_a_menu_waits_once_for_all_its_resyncs(start, write):
    write("cat-lsp.toml", "[checks]\nmismatch = false")
    source = write("a.en.md", "".join(f"The tank number {n} is full.\n\n" for n in range(5)))
    target = write("a.de.md", "".join(f"Der Tank Nummer {n} ist voll.\n\n" for n in range(5)))
    prelude = worker("pass") + setting(fix_menu, _PATIENCE_S=3)
    editor = start(command=command(prelude, "serve"))
    editor.open(source)
    editor.open(target)
    eventually(lambda: editor.status()["model"])
    editor.change(source, editor.texts[source].replace("full", "empty"))
    began = time.monotonic()
    titles = [action["title"] for action in editor.actions(target)]
    assert titles.count("Resync") == 5 and 3 <= time.monotonic() - began < 12


def test_a_failed_update_of_the_memory_is_named_and_tried_again(start, write, root):
    write("cat-lsp.toml", 'models = "off"')
    write("old.en.md", "Check the seal every week.\n")
    write("old.de.md", "Prüfen Sie die Dichtung jede Woche.\n")
    write("a.en.md", "Check the seal every week.\n")
    broken, target = write("broken", ""), write("a.de.md", "")
    module = project_process.__name__
    code = f"import os, runpy; os.path.exists({str(broken)!r}) or runpy.run_module({module!r}, run_name='__main__')"
    prelude = setting(project_process, COMMAND=repr([sys.executable, "-c", code]))
    editor = opened(start(command=command(prelude, "serve")), target)
    assert messages(editor) == ["cat-lsp: The memory could not be brought up to date."]
    broken.unlink()
    editor.save(target)
    editor.settle()
    assert any(action["title"].startswith("From memory") for action in editor.actions(target))
