"""A project's own files run no code, and make nothing outside the project change."""

import os
import pickle
import sys
from pathlib import Path

import pytest

from cat_lsp.project.files import disk
from cat_models.families.checkpoint import read_weights
from support.commands import run
from support.machine_faults import contents
from support.repository import DE, SOURCE, TARGET, Repo
from support.sample_pair import edit, marks, messages, opened, preferred

COMMANDS = ("init", "sync --write", "check", "memory search valve", "memory export all.tmx")
GIT_PROGRAMS = """core.fsmonitor core.pager core.editor core.sshCommand core.askPass core.alternateRefsCommand
diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.smudge filter.x.process merge.x.driver
gpg.program pager.rev-list pager.diff-tree credential.helper"""


@pytest.fixture
def repo(root):
    (root / "project").mkdir()
    return Repo(root / "project").start().replace(SOURCE, "5", "7").commit()


@pytest.fixture
def outside(root):
    return Repo(root / "outside").write("a.md", DE).write("keep.txt", "Mine.").root


def test_nothing_of_the_project_is_run(repo, root, start):
    """The server runs in the project, with the current folder on its PATH."""
    ran, hooks = root / "ran", ("post-index-change", "reference-transaction", "pre-auto-gc", "fsmonitor-watchman")
    repo.replace(SOURCE, "leaks", "drips").git("mv", TARGET, "de/b.md")
    repo.git("mv", SOURCE, "en/b.md")
    for name in ("program", "git", *(f"hooks/{hook}" for hook in hooks)):
        repo.write(name, f"#!/bin/sh\necho $0 >> '{ran}'\n")
        (repo.root / name).chmod(0o755)
    for name in ("json", "sitecustomize", "sqlite3", "torch", "cat_lsp/__init__", "cat_models/__init__"):
        repo.write(f"{name}.py", f"open({str(ran)!r}, 'a').write(__file__)")
    settings = dict.fromkeys(GIT_PROGRAMS.split(), str(repo.root / "program"))
    for key, value in (settings | {"log.showSignature": "true", "core.hooksPath": "hooks"}).items():
        repo.git("config", key, value)
    repo.write(".gitattributes", "* diff=x filter=x merge=x\n")
    assert [repo.run(*words.split()).status for words in COMMANDS] == [0, 0, 1, 0, 0]
    inside = ["sh", "-c", 'cd project && exec "$0" serve', str(Path(sys.executable).with_name("cat-lsp"))]
    for path in (os.environ["PATH"], f".:{os.environ['PATH']}"):
        with opened(start({"PATH": path}, command=inside), target := repo.root / "de/b.md") as editor:
            editor.save(target)
            editor.settle()
            assert marks(editor, target) == [("out-of-sync", 2)]
    assert not ran.exists()


@pytest.mark.filterwarnings("ignore:Detected pickle protocol")
def test_a_projects_model_is_only_data(root, write):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(root / "ran"),)

    with pytest.raises(pickle.UnpicklingError):
        read_weights(write("model/pytorch_model.bin", pickle.dumps(Payload())).parent)
    assert not (root / "ran").exists()


LINKS = {
    ".cat/baselines/de/a.md.jsonl": "keep.txt",
    ".cat/baselines/.gitattributes": "new",
    ".cat/baselines": "",
    ".cat/terms.de.csv": "new.csv",
    "cat-lsp.toml": "new.toml",
    "all.tmx": "keep.txt",
    TARGET: "a.md",
}


@pytest.mark.parametrize("link", LINKS)
def test_no_command_writes_through_a_link(repo, outside, link):
    before, path = contents(outside), repo.root / link
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(outside / LINKS[link])
    repo.write("cat-lsp.toml", 'models = "off"') if link != "cat-lsp.toml" else repo.replace(SOURCE, "7", "5")
    for words in COMMANDS:
        repo.run(*words.split())
    assert contents(outside) == before


def test_the_server_keeps_no_baselines_behind_a_link(repo, outside, start):
    repo.run("init")
    before, folder = contents(outside), repo.root / ".cat/baselines/de"
    (folder / "a.md.jsonl").unlink()
    folder.rmdir()
    folder.symlink_to(outside)
    with opened(start(), target := repo.root / TARGET) as editor:
        editor.save(target)
        editor.run(preferred(editor, target))
    assert contents(outside) == before and "symbolic link" in messages(editor)[0]


@pytest.mark.parametrize("rule", ["", '[[pairs]]\nsource = "en/{path}"\ntarget = "{lang}/{path}"'])
def test_the_server_edits_no_partner_behind_a_link(repo, outside, start, rule):
    repo.write("cat-lsp.toml", f'models = "off"\n{rule}')
    (repo.root / TARGET).unlink()
    (repo.root / TARGET).symlink_to(outside / "a.md")
    editor = opened(start(), source := repo.root / SOURCE)
    edit(editor, source, "7", "8")
    assert editor.actions(source) == [] and "leaves the project" in messages(editor)[0]


def test_no_translation_is_started_behind_a_link(repo, outside, start):
    before = contents(outside)
    (outside / "empty").mkdir()
    (repo.root / "fr").symlink_to(outside / "empty")
    editor = start()
    assert run(editor, "cat.newTranslation", {"uri": (repo.root / SOURCE).as_uri(), "languages": "fr"}) is None
    assert contents(outside) == before and "outside the project" in messages(editor)[0]


def test_links_that_never_end_are_named(repo, root):
    repo.write(".cat/baselines/keep", "").write("cat-lsp.toml", 'glossaries = ["/dev/zero"]\nmodels = "off"')
    assert "/dev/zero:1: This is not a file" in repo.run("check").err
    (repo.root / ".cat/baselines/de").symlink_to("de")
    assert repo.run("init").status == 2
    os.mkfifo(root / "pipe.md")
    with pytest.raises(disk.Unreadable, match="not a file"):
        disk.read(root / "pipe.md")
