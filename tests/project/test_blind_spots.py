"""A history that cannot be seen does not pass, and a project has the right bounds."""

import json

import pytest

from cat_lsp.project.resources import ProjectResources
from cat_lsp.project.settings import Settings
from support.repository import DE, EN, SOURCE, TARGET, Repo


@pytest.fixture
def stale(root):
    (root / "origin").mkdir()
    return Repo(root / "origin").start().replace(SOURCE, "5", "7").commit()


@pytest.fixture
def outer(root):
    repo = Repo(root / "outer").write("cat-lsp.toml", 'models = "off"')
    repo.git("init", "-b", "main")
    return repo.commit()


def add_submodule(outer, inner, name):
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root.as_uri(), name)
    return outer.commit()


@pytest.mark.parametrize("words", ["check", "check de/a.md", "check de/b.md", "sync", "init"])
def test_a_repository_that_git_refuses(stale, monkeypatch, words):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    result = stale.write("de/b.md", DE).run(*words.split())
    assert result.status == 2 and "safe.directory" in result.err and not [*stale.root.rglob("*.jsonl")]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_a_cut_history_does_not_pass(stale, root, option):
    stale.git("config", "uploadpack.allowFilter", "true")
    clone = stale.clone(root / "clone", option)
    result = clone.run("check")
    assert result.status == 2 and "de/a.md:1:1: no-history" in result.out and "1 without baseline" in result.out
    (report,) = json.loads(clone.run("check", "--format", "json").out)["pairs"]
    assert report["unseen"] and not report["has_baseline"]
    assert "::error file=de/a.md" in clone.run("check", "--format", "github").out
    assert clone.run("sync").status == 2


def test_a_shallow_clone_passes_what_it_can_see(stale, root):
    stale.write("en/b.md", EN).write("de/b.md", DE).write("de.po", 'msgid "Go"\nmsgstr "Los"\n').commit()
    clone = stale.clone(root / "clone", "--depth=2")
    assert clone.run("check", "de/b.md", "de.po").status == 0
    assert clone.replace(SOURCE, "leaks", "drips").run("check").status == 1


def test_pairs_in_a_submodule_are_checked(stale, outer, root):
    result = add_submodule(outer, stale, "docs").run("check")
    assert result.status == 1 and f"docs/{TARGET}:3" in result.out
    clone = outer.clone(root / "clone")
    assert "docs is not checked out" in clone.run("check").err and clone.run("check", "--strict").status == 2


def test_a_language_in_its_own_submodule(outer, root):
    german = Repo(root / "german").write("a.md", DE)
    german.git("init", "-b", "main")
    add_submodule(outer.write(SOURCE, EN), german.commit(), "de")
    assert [outer.run("check", name).status for name in (".", TARGET)] == [2, 2]
    outer.run("init")
    assert outer.commit().drift() == [] and outer.replace(SOURCE, "5", "7").drift()


def test_a_dotfiles_repository_is_no_project(root, monkeypatch):
    monkeypatch.setenv("HOME", str(root))
    Repo(root).write(".profile", "").git("init", "-b", "main")
    Repo(root / "private").write("b.en.md", "My diary.").write("b.de.md", "Mein Tagebuch.")
    job = Repo(root / "job").write(SOURCE, EN).write(TARGET, DE)
    assert ProjectResources.of([job.root / "en", job.root / "de"], Settings()) == ProjectResources(
        job.root, is_project=False
    )
    assert job.run("memory", "search", "diary").status == 1
    assert job.run("init").status == 0 and (job.root / ".cat").is_dir() and not (root / "cat-lsp.toml").exists()
