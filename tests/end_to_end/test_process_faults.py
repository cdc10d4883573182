"""Processes that run out of memory, and that must end with their editor."""

import signal
import subprocess
import sys

import pytest

from cat_lsp.server.lsp_server import LspServer
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.services import project_process
from support.machine_faults import as_worker, command, setting
from support.sample_pair import EN, edit, eventually, marks, messages, opened, preferred, workers

# The client would answer on a pipe that the test has closed.
NO_PROGRESS = setting(LspServer, show_progress="lambda *_: None")


def with_worker(code):
    return command(as_worker(code), "serve")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_worker_that_runs_out_of_memory(start, files):
    source, target = files
    code = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (200_000_000, 200_000_000))
from cat_models.worker import Worker
Worker().serve()"""
    editor = opened(start(command=with_worker(code)), *files)
    edit(editor, source, "5", "6")
    assert editor.status()["model"] is None and "model" in messages(editor)[0]
    editor.run(preferred(editor, target))
    assert "6 Minuten" in editor.texts[target]


def test_a_worker_that_is_killed_at_every_start_is_given_up(start, files):
    """As the system does it where memory runs out."""
    editor = opened(start(command=with_worker("import os; os.kill(os.getpid(), 9)")), *files)
    for number in range(5, 9):
        edit(editor, files[0], str(number), str(number + 1))
    assert "lack of memory" in messages(editor)[-1] and not workers(editor)
    assert marks(editor, files[1]) == [("out-of-sync", 2)]


def leading_a_group(prelude):
    return command(f"{prelude}\nimport os; os.setsid()", "serve")


def living(editor):
    """The server, and all that it ever started."""
    listing = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True).stdout
    return sum(
        int(group) == editor.process.pid and state[0] != "Z" for group, state in map(str.split, listing.splitlines())
    )


@pytest.mark.parametrize(("ending", "started"), [(None, 1), (None, 2), (signal.SIGHUP, 2), (signal.SIGKILL, 2)])
def test_no_process_outlives_an_editor_that_ends_while_the_worker_starts(start, files, write, ending, started):
    write("cat-lsp.toml", "")
    editor = start(command=leading_a_group(NO_PROGRESS))
    editor.open(files[0])
    eventually(lambda: living(editor) >= started)
    editor.process.send_signal(ending) if ending else editor.process.stdin.close()
    eventually(lambda: not living(editor))
    assert editor.process.wait() == (-ending if ending == signal.SIGKILL else 0)


def test_a_worker_that_is_stuck_ends_with_its_editor(start, files, root):
    stuck = f"import time; open({str(root / 'stuck')!r}, 'w'); time.sleep(100)"
    editor = opened(start(command=leading_a_group(NO_PROGRESS + as_worker(stuck))), *files)
    editor.change(files[0], EN + "More.")
    eventually((root / "stuck").exists)
    editor.process.stdin.close()
    eventually(lambda: not living(editor))
    assert editor.process.wait() == 0


def test_the_server_ends_though_saving_fails(start, files):
    prelude = setting(Workbench, store="lambda self: 1 / 0")
    editor = start(command=command(prelude, "serve"))
    editor.notify("exit")
    assert editor.process.wait(60) == 0


@pytest.mark.parametrize("sent", [b"", b'{"root": "'])
def test_the_indexer_ends_quietly_where_its_server_ends_before_it_has_a_job(sent):
    ended = subprocess.run(project_process.COMMAND, input=sent, capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")
