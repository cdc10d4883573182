"""Baselines outlast a kill, a full disk, damage, a second editor, and files that come and go."""

import json
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from cat_lsp.memory.translations.database import Memory
from cat_lsp.project.baselines import local_store
from cat_lsp.server.state import workbench
from cat_models.tasks import Direction
from support.machine_faults import FULL_DISK, command, contents, finished, setting
from support.repository import DE, SOURCE, TARGET, Repo
from support.sample_pair import edit, eventually, marks, messages, opened, titled

STALE = [("out-of-sync", 2)]
WAIT = ("Wait 5 minutes.", "Wait 7 minutes.")
LID = ("Close the old lid.", "Close the new lid.")
TEAMS = ".cat/baselines/de/a.md.jsonl"


@pytest.fixture
def repo(root):
    """A stale pair whose baselines are in the user's store and in `.cat/`."""
    repo = Repo(root).start()
    repo.write("cat-lsp.toml", 'models = "off"\n[checks]\nnumber = false\n').run("init")
    return repo.commit().replace(SOURCE, *WAIT)


@pytest.fixture
def unversioned(repo, root):
    """The user's store alone knows that it is stale."""
    for name in (".git", ".cat"):
        shutil.rmtree(root / name)
    return repo


@pytest.fixture
def paths(root):
    return root / SOURCE, root / TARGET


@pytest.mark.parametrize("folder", ["cat-lsp/baselines", ".cat/baselines"])
def test_a_server_that_is_killed_while_it_saves(start, repo, paths, folder):
    prelude = setting(workbench, _STORE_DELAY_S=3600)  # so that only the save stores
    prelude += f"""
import os, pathlib
def killed(path, data, write=pathlib.Path.write_bytes):
    if {folder!r} in path.as_posix() and b"7 Minuten" in data:
        write(path, data[: len(data) // 2])
        os.kill(os.getpid(), 9)
    return write(path, data)
pathlib.Path.write_bytes = killed"""
    editor = opened(start(command=command(prelude, "serve")), paths[1])
    repo.replace(SOURCE, "leaks", "drips")
    editor.change(paths[1], DE.replace("5", "7"))
    editor.save(paths[1])
    assert editor.process.wait(60) == -signal.SIGKILL
    assert repo.drift() == [("Call us if it leaks.", "Call us if it drips.")]
    assert repo.git("ls-files", "--others", "--exclude-standard") == ""


def test_a_full_disk_under_the_server(start, repo, paths, root):
    before = contents(local_store.location(*paths).parent), contents(root / ".cat")
    with opened(start(command=command(FULL_DISK, "serve")), paths[1]) as editor:
        assert marks(editor, paths[1]) == STALE
        editor.run(titled(editor, paths[1], "Still correct"))
        assert marks(editor, paths[1]) == []
    said = " ".join(messages(editor))
    assert "Baselines cannot be saved" in said and "team's baselines cannot be written" in said and "memory" in said
    after = contents(local_store.location(*paths).parent), contents(root / ".cat")
    after[0].pop(local_store.decisions_file(*paths))  # of which a line is cut short
    assert after == before and repo.drift() == [WAIT]
    editor = opened(start(), paths[1])
    editor.run(titled(editor, paths[1], "Still correct"))
    assert local_store.load(*paths).decisions and repo.drift() == []


def test_a_state_folder_that_cannot_be_made(start, repo, paths, write):
    editor = opened(start({"XDG_STATE_HOME": str(write("file", ""))}), paths[1])
    assert marks(editor, paths[1]) == STALE and "Baselines cannot be saved" in messages(editor)[0]
    editor.run(titled(editor, paths[1], "Still correct"))
    assert repo.drift() == []


@pytest.mark.parametrize("words", ["init", "sync --write", "memory export all.tmx"])
def test_a_full_disk_under_a_command(repo, root, words):
    before = contents(root)
    done = finished(command(FULL_DISK, *words.split()), root)
    assert done.returncode == 2 and "Traceback" not in done.stderr and "cat-lsp: " in done.stderr
    assert contents(root) == before and repo.drift() == [WAIT]


def test_sync_says_that_it_edited_a_file_whose_baselines_it_cannot_save(repo, write, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(write("file", "")))
    result = repo.run("sync", "--write")
    assert (result.status, "de/a.md was edited, but" in result.err, repo.drift()) == (2, True, [])


def places(value):
    """Of all that a JSON value holds."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("which", ["snapshot", "decisions", "team"])
def test_no_damage_to_baselines_ends_in_a_traceback(repo, paths, root, which):
    """Each value in turn is replaced by one of another type."""
    repo.run("sync", "--write")
    shutil.rmtree(root / ".git")
    shutil.rmtree(root / ".cat") if which != "team" else None
    repo.replace(SOURCE, "7", "8")
    path = {
        "snapshot": local_store.location(*paths),
        "decisions": local_store.decisions_file(*paths),
        "team": root / TEAMS,
    }[which]
    lines = [json.loads(line) for line in path.read_text().splitlines() if line]
    texts = ["", "\0" * 50, "[" * 100_000, path.read_text()[:-20]]
    for holder, key in places(lines):
        was = holder[key]
        for holder[key] in (None, 7, [[]]):
            texts.append("\n".join(map(json.dumps, lines)))
        holder[key] = was
    for text in texts:
        path.write_text(text)
        result = repo.run("check", "--drift-only")
        assert (result.status < 2 or path.name in result.err) and path.read_text() == text


def test_damaged_files_are_named_in_the_editor_and_can_be_deleted(start, repo, paths, root):
    repo.run("memory", "search", "valve")
    (database,) = local_store.location(*paths).parents[1].glob("memory/*.sqlite")
    damaged = {path: path.read_bytes()[:90] for path in (database, local_store.location(*paths), root / TEAMS)}
    for path, data in damaged.items():
        path.write_bytes(data)
    with opened(start(), *paths) as editor:
        edit(editor, paths[0], "leaks", "drips")
        editor.save(paths[0])
        assert marks(editor, paths[1]) == STALE
    for path, data in damaged.items():
        assert any(str(path) in text and "delete it" in text.lower() for text in messages(editor)), messages(editor)
        assert path.read_bytes() == data
        path.unlink()
    assert len(repo.drift()) == 2 and "Ventil" in repo.run("memory", "search", "valve").out


def test_several_writers_make_one_memory_at_once(root):
    def fill(path, name):
        together.wait(60)
        with closing(Memory(path)) as memory:
            memory.replace(name, Direction("en", "de"), [("One.", name)])

    together = threading.Barrier(4)
    with ThreadPoolExecutor(4) as threads:
        for path in (root / f"{number}.sqlite" for number in range(20)):
            list(threads.map(partial(fill, path), "abcd"))
            with closing(Memory(path)) as memory:
                assert sorted(memory.origins()) == [*"abcd"]


def test_an_idle_editor_that_quits_last_undoes_nothing(start, unversioned, paths):
    with opened(start(), *paths), opened(start(), *paths) as busy:
        edit(busy, paths[1], "5", "7")
        busy.save(paths[1])
        edit(busy, paths[0], "7", "9")
        busy.save(paths[0])
        busy.settle()
    assert unversioned.drift() == [("Wait 7 minutes.", "Wait 9 minutes.")]


@pytest.mark.parametrize("versioned", [False, True])
@pytest.mark.parametrize("then", ["reloads", "types", "saves", "closes"])
def test_an_editor_that_missed_the_saves_of_another_loses_no_baseline(start, root, paths, versioned, then):
    """It sees a new sentence, its translation and the next change of that sentence all at once."""
    repo = Repo(root).start()
    if not versioned:
        shutil.rmtree(root / ".git")
    with opened(start(), *paths) as idle:
        with opened(start(), *paths) as busy:
            add_and_outdate(busy, paths)
        if then == "types":
            edit(idle, paths[1], "Pumpe 1", "Die Pumpe 1")
        for path in paths if then != "types" else ():
            idle.close(path) if then == "closes" else idle.change(path, path.read_text())
        if then in ("reloads", "saves"):
            eventually(lambda: marks(idle, paths[1]) == STALE)
        if then == "saves":
            edit(idle, paths[0], "Wait", "Please wait")
            idle.save(paths[0])
        idle.settle()
    own = [("Wait 5 minutes.", "Please wait 5 minutes.")] * (then == "saves")
    assert repo.drift() == [*own, LID]


def test_files_that_are_deleted_while_open_and_come_back(start, unversioned, paths):
    with opened(start(), paths[1]) as editor:
        for path in paths:
            data = path.read_bytes()
            shutil.rmtree(path.parent)
            if path is paths[0]:
                eventually(lambda: marks(editor, paths[1]) == [])
            path.parent.mkdir()
            path.write_bytes(data)
            eventually(lambda: marks(editor, paths[1]) == STALE)
        paths[1].unlink()
        editor.close(paths[1])
    assert unversioned.write(TARGET, DE).drift() == [WAIT]


@pytest.mark.parametrize("closes_first", [True, False])
def test_files_that_are_renamed_while_open(start, unversioned, paths, closes_first):
    with opened(start(), *paths) as editor:
        renamed = [path.with_name("b.md") for path in paths]
        for old, new in zip(paths, renamed, strict=True):
            old.rename(new)
            for step, path in [(editor.close, old), (editor.open, new)][:: 1 if closes_first else -1]:
                step(path)
            editor.settle()
        eventually(lambda: marks(editor, renamed[1]) == STALE)
    assert unversioned.drift() == [WAIT]


def test_a_branch_without_the_pair_and_one_with_other_texts(start, repo, paths, root):
    repo.commit().git("switch", "-c", "without")
    repo.git("rm", "-r", "en", "de", ".cat")
    repo.commit().git("switch", "-c", "other")
    repo.write(SOURCE, "Nothing is the same.\n").write(TARGET, "Nichts ist gleich.\n").commit().git("switch", "main")
    with opened(start(), *paths) as editor:
        for branch in ("without", "other", "main"):
            repo.git("switch", branch)
            for path in filter(lambda path: path.exists(), paths):
                editor.change(path, path.read_text())
            editor.settle()
        eventually(lambda: [x["message"] for x in editor.diagnostics[paths[1]]] == ["“5” → “7” in en/a.md"])
    assert (repo.git("status", "--short"), repo.drift()) == ("", [WAIT])


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_report_to_a_full_disk(repo, root):
    with open("/dev/full", "w") as full:
        done = finished(command("", "check"), root, stdout=full)
    assert (done.returncode, done.stderr) == (2, "cat-lsp: [Errno 28] No space left on device\n")


@pytest.mark.parametrize("committed", [False, True])
def test_history_does_not_hide_a_change_that_the_editor_saw(start, root, paths, committed):
    """Git has the new sentence's translation only together with its second version."""
    repo = Repo(root).start()
    with opened(start(), *paths) as editor:
        add_and_outdate(editor, paths)
    assert (repo.commit() if committed else repo).drift() == [LID]


def add_and_outdate(editor, paths):
    for path, old, new in (
        (paths[0], "leaks.", "leaks.\n\nClose the old lid."),
        (paths[1], "tropft.", "tropft.\n\nSchließen Sie den alten Deckel."),
        (paths[0], "old lid", "new lid"),
    ):
        edit(editor, path, old, new)
        editor.save(path)
