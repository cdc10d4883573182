"""Saved state outlasts a power cut, and work goes on where a disk is read-only or full."""

import errno
import os
from functools import partial

import pytest

from cat_lsp.cli.commands import init
from cat_lsp.project.baselines import local_store
from cat_lsp.project.files import atomic
from support.machine_faults import command, contents, finished, spoilt
from support.repository import DE, EN, SOURCE, TARGET, Repo
from support.sample_pair import edit, eventually, marks, messages, opened, titled

STALE = [("out-of-sync", 2)]
WAIT = ("Wait 5 minutes.", "Wait 7 minutes.")
ERRORS = ["EACCES", "EROFS", "ENOSPC"]


@pytest.fixture
def repo(root):
    """A stale pair with baselines in `.cat/` and in the user's store, and a memory with an import."""
    repo = Repo(root).start().write("cat-lsp.toml", 'models = "off"\n[checks]\nnumber = false\n')
    repo.write(
        "old.tmx", '<tmx><tu><tuv lang="en"><seg>Lid</seg></tuv><tuv lang="de"><seg>Deckel</seg></tuv></tu></tmx>'
    )
    for words in ("init", "memory import old.tmx", "memory search valve"):
        assert repo.run(*words.split()).status == 0
    return repo.commit().replace(SOURCE, *WAIT)


@pytest.fixture
def folders(root):
    own = local_store.location(root / SOURCE, root / TARGET).parent
    return {"team": root / ".cat", "own": own, "memory": own.with_name("memory")}


def kept(folder):
    """SQLite's side files come and go, and a decision's line may be cut short."""
    return {
        path: data for path, data in contents(folder).items() if path.suffix in (".json", ".jsonl", ".sqlite") and data
    }


def is_clear(message, place, error):
    """SQLite has its own words for the cause."""
    return ("sqlite cannot be used" if place == "memory" else os.strerror(getattr(errno, error))) in message


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("place", ["team", "own", "memory"])
def test_the_server_says_so_once_and_goes_on(start, repo, root, folders, place, error):
    before = kept(folders[place])
    with opened(
        start(command=spoilt(error, folders[place], "serve")), root / SOURCE, target := root / TARGET
    ) as editor:
        assert marks(editor, target) == STALE
        editor.run(titled(editor, target, "Still correct"))
        edit(editor, root / SOURCE, "minutes", "hours")
        editor.save(root / SOURCE)
        editor.settle()
        assert marks(editor, target) == STALE and "hours" in editor.at("hover", target, 60)["contents"]["value"]
    (said,) = messages(editor)
    assert is_clear(said, place, error)
    assert kept(folders[place]) == before and "Deckel" in repo.run("memory", "search", "Lid").out
    assert repo.drift() == [("Wait 7 minutes.", "Wait 7 hours.")]  # the other place has the decision


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("team", "init"),
        ("own", "init"),
        ("team", "sync --write"),
        ("own", "sync --write"),
        ("memory", "memory import old.tmx"),
    ],
)
def test_a_command_says_so_once_and_loses_nothing(repo, root, folders, place, words, error):
    repo.write("en/b.md", EN).write("de/b.md", DE)
    before = kept(folders[place])
    assert finished(spoilt(error, folders[place], "check"), root).returncode == 1
    done = finished(spoilt(error, folders[place], *words.split()), root)
    (said,) = [line for line in done.stderr.splitlines() if "left to you" not in line]
    assert done.returncode == 2 and str(folders[place]) in said and is_clear(said, place, error)
    assert kept(folders[place]) == before and "Deckel" in repo.run("memory", "search", "Lid").out
    assert repo.drift() == [WAIT] * (words != "sync --write")


@pytest.fixture
def steps(monkeypatch):
    """The flushes and renames that are made, each with its file's inode."""
    made = []

    def noted(name, real, *given):
        made.append((name, given and os.stat(given[0]).st_ino))
        return real(*given)

    for name in ("fsync", "replace", "sync"):
        monkeypatch.setattr(os, name, partial(noted, name, getattr(os, name)))
    return made


def test_a_file_is_flushed_before_it_is_renamed_and_its_folder_after(repo, root, folders, steps):
    repo.run("sync", "--write")
    for path in (
        root / TARGET,
        root / ".cat/baselines/de/a.md.jsonl",
        local_store.location(root / SOURCE, root / TARGET),
    ):
        at = steps.index(("replace", path.stat().st_ino))
        assert steps[at - 1 : at + 2 : 2] == [("fsync", path.stat().st_ino), ("fsync", path.parent.stat().st_ino)]
    assert ("fsync", local_store.decisions_file(root / SOURCE, root / TARGET).stat().st_ino) in steps


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="elsewhere, each file is flushed")
def test_init_flushes_many_files_at_once(repo, root, steps, monkeypatch):
    monkeypatch.setattr(init, "_TOGETHER", 60)
    for number in range(59):
        repo.write(f"en/{number}.md", EN).write(f"de/{number}.md", DE)
    assert repo.run("init").status == 0
    names = [name for name, _ in steps]
    assert names[0] == "sync" and names.count("replace") == 119 and len(names) < 119 + 10
    assert len(list(root.glob(".cat/baselines/de/*"))) == 60


def test_no_key_waits_for_a_flush(start, repo, root, write):
    gate = write("gate", "")
    prelude = f"""
import os, time
def slow(handle, real=os.fsync):
    while os.path.exists({str(gate)!r}):
        time.sleep(0.01)
    real(handle)
os.fsync = slow"""
    editor = start(command=command(prelude, "serve"))
    try:
        editor.open(target := root / TARGET)
        eventually(lambda: marks(editor, target) == STALE)
        editor.execute("cat.fix", *titled(editor, target, "Still correct")["command"]["arguments"])
        editor.change(target, DE + "\nNeu.\n")
        eventually(lambda: marks(editor, target) == [("orphaned", 4)])
        assert not editor.status()["idle"] and "7 minutes" not in repo.read(".cat/baselines/de/a.md.jsonl")
    finally:
        gate.unlink()
    editor.settle()
    assert "7 minutes" in repo.read(".cat/baselines/de/a.md.jsonl") and not messages(editor)


def test_a_file_that_cannot_take_its_place_holds_up_no_other(root):
    (root / "a/folder").mkdir(parents=True)
    with pytest.raises(IsADirectoryError), atomic.deferred(lambda: None):
        for name, data in (("a", b""), ("b", b"1"), ("b", b"2")):
            atomic.keep(root / name, data)
        assert atomic.opened(root / "b").read() == b"2" and not (root / "b").exists()
    assert contents(root) == {root / "b": b"2"}
