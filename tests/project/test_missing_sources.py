"""Translations whose source was moved, deleted or never there."""

import json
import shutil

import pytest

from support.repository import DE, EN, SOURCE, TARGET, Repo
from support.sample_pair import eventually, marks, messages, opened

IT = "# Pompa 1\n\nLa valvola si apre quando il serbatoio è pieno. Attendere 5 minuti.\n\nChiamateci se perde.\n"
OFF = 'models = "off"\n'
RULE = '[[pairs]]\nsource = "book/{path}"\ntarget = "out/{lang}-text/{path}"\n'
LAYOUTS = [
    ("en/a.md", "en/guide/b.md", "{}/a.md", ""),
    ("en-US/a.md", "en-US/b.mdx", "{}/a.md", ""),
    ("docs/a.md", "docs/b.md", "docs/{}/a.md", ""),
    ("README.md", "docs/intro.md", "README.{}.md", ""),
    ("a.en.md", "b.en.md", "a.{}.md", ""),
    ("pages/a.md", "pages/b.md", "pages.{}/a.md", ""),
    ("docs/a.md", "docs/b.md", "i18n/{}/docusaurus-plugin-content-docs/current/a.md", ""),
    ("book/a.md", "book/b.md", "out/{}-text/a.md", RULE),
]


def project(root, files, settings=""):
    repo = Repo(root).write("cat-lsp.toml", OFF + settings)
    repo.git("init", "-b", "main")
    for name, text in files.items():
        repo.write(name, text)
    return repo.commit()


def move(repo, old, new):
    (repo.root / new).parent.mkdir(parents=True, exist_ok=True)
    repo.git("mv", old, new)
    return repo


def checked(repo, *arguments):
    """The exit status, and each target's source and codes."""
    result = repo.run("check", "--format", "json", *arguments)
    reports = json.loads(result.out)["pairs"]
    return result.status, {
        x["target"]: (x["source"], *(y["code"] for y in x["findings"] + x["faults"])) for x in reports
    }


@pytest.fixture
def repo(root):
    others = {"en/other.md": "Open the door.\n", "de/other.md": "Öffnen Sie die Tür.\n"}
    return project(root, {SOURCE: EN, TARGET: DE, "it/a.md": IT, **others})


@pytest.mark.parametrize(("old", "new", "target", "settings"), LAYOUTS)
@pytest.mark.parametrize("committed", [True, False])
def test_translations_follow_a_moved_source(root, old, new, target, settings, committed):
    de, it = target.format("de"), target.format("it")
    repo = move(project(root, {old: EN, de: DE, it: IT}, settings), old, new)
    if committed:
        repo.commit()
    assert checked(repo) == (0, {de: (new,), it: (new,)})
    repo.replace(new, "5", "7")
    assert checked(repo) == checked(repo, new) == (1, {de: (new, "out-of-sync"), it: (new, "out-of-sync")})
    assert checked(repo, it) == (1, {it: (new, "out-of-sync")})
    repo.run("sync", "--write")
    assert "7 Minuten" in repo.read(de) and checked(repo)[0] == 0


@pytest.mark.parametrize(("old", "new", "target", "settings"), LAYOUTS)
@pytest.mark.parametrize("committed", [True, False])
def test_a_deleted_source_fails_its_translations(root, old, new, target, settings, committed):
    de, it = target.format("de"), target.format("it")
    repo = project(root, {old: EN, de: DE, it: IT}, settings)
    (root / old).unlink()
    if committed:
        repo.commit()
    assert checked(repo) == (1, {de: (old, "orphaned"), it: (old, "orphaned")})
    assert f"left to you: {de}" in repo.run("sync", "--write").err and repo.read(it) == IT


def test_a_source_is_followed_past_a_name_that_is_used_again(repo):
    move(move(repo, SOURCE, "en/b.md").commit(), "en/b.md", "en/c.md").commit()
    repo.write("en/b.md", "Another page.\n").commit()
    assert checked(repo, TARGET) == (0, {TARGET: ("en/c.md",)})
    repo.git("rm", "en/c.md")
    assert checked(repo, TARGET) == (1, {TARGET: (SOURCE, "orphaned")})


def test_a_move_on_a_merged_branch(repo):
    repo.git("switch", "-c", "side")
    move(repo, SOURCE, "en/b.md").commit().git("switch", "main")
    repo.replace(SOURCE, "5", "7").commit().git("merge", "side")
    assert checked(repo, TARGET) == (1, {TARGET: ("en/b.md", "out-of-sync")})


def test_one_translation_moves_along_and_one_stays(repo):
    move(move(repo, SOURCE, "en/b.md"), TARGET, "de/b.md").commit()
    assert checked(repo, "en/b.md") == (0, {"de/b.md": ("en/b.md",), "it/a.md": ("en/b.md",)})
    assert checked(repo.write("it/b.md", IT).commit(), "it/a.md") == (1, {"it/a.md": (SOURCE, "orphaned")})


def test_messages_follow_their_source(root):
    repo = project(root, {"l/en.json": '{"a": "Wait 5 minutes."}', "l/de.json": '{"a": "5 Minuten warten."}'})
    move(repo, "l/en.json", "src/en.json").commit().replace("src/en.json", "5", "7")
    assert checked(repo) == checked(repo, "src") == (1, {"l/de.json": ("src/en.json", "out-of-sync")})


def test_an_english_translation_follows_its_source(root):
    repo = project(
        root, {"README.md": "# 水泵 1\n\n请等待 5 分钟。\n", "README.en.md": "# Pump 1\n\nWait 5 minutes.\n"}
    )
    move(repo, "README.md", "intro.md").commit().replace("intro.md", "5", "7")
    assert checked(repo) == (1, {"README.en.md": ("intro.md", "out-of-sync")})


def test_a_variant_does_not_take_the_place_of_its_source(repo):
    repo.write("en-GB/a.md", EN).commit().git("rm", SOURCE)
    assert {found[0] for found in checked(repo, TARGET, "en-GB")[1].values()} == {SOURCE}


def test_a_page_that_never_had_a_source_fails_only_strict(repo):
    repo.write("de/legal.md", "Das Impressum der Firma.\n").write("en/new.md", "This is not translated yet.\n").commit()
    assert checked(repo)[0] == 0 and checked(repo)[1]["de/legal.md"] == (None, "no-source")
    assert "de: 0 of 2 pairs drifted, 0 findings, 1 without source" in repo.run("check").out
    assert repo.run("check", "--strict").status == 1 and "en/new.md" not in repo.run("check").out
    assert repo.write("cat-lsp.toml", OFF + 'standalone = ["de/leg*"]').run("check", "--strict").status == 0


@pytest.mark.parametrize(
    "files",
    [
        {"fix-it.md": "This is how you fix it.", "docs/ml/intro.md": "This is about the models that we use."},
        {"index.md": EN, "en/index.md": EN, "en/b.md": EN, "de/index.md": DE},
        {"notes.de.md": DE, "schema/id.json": "{}"},
        {"de/a.md": DE, "it/a.md": IT, "de/b.md": DE},
    ],
)
def test_no_false_alarm(root, files):
    status, found = checked(project(root, files))
    assert status == 0 and all(source for source, *_ in found.values())


def test_a_page_that_was_only_marked_has_lost_no_source(root):
    repo = project(root, {"a.md": DE, "b.md": DE + "\nNoch ein Satz.\n"})
    move(repo, "a.md", "a.de.md").write("b.de.md", DE).commit().git("rm", "b.md")
    assert checked(repo.commit()) == (0, {})


def test_without_git_translations_still_do_not_pair(repo):
    shutil.rmtree(repo.root / ".git")
    (repo.root / SOURCE).unlink()
    assert checked(repo, TARGET, "it") == (0, {TARGET: (None, "no-source"), "it/a.md": (None, "no-source")})


def test_baselines_show_a_shallow_clone_that_a_source_is_gone(repo, tmp_path_factory):
    repo.run("init")
    repo.commit().git("rm", SOURCE)
    shallow = repo.commit().clone(tmp_path_factory.mktemp("clone").resolve(), "--depth=1")
    assert checked(shallow, TARGET) == (1, {TARGET: (SOURCE, "orphaned")})


def test_a_partial_clone_follows_a_plain_move(repo, tmp_path_factory):
    move(repo, SOURCE, "en/b.md").commit().git("config", "uploadpack.allowFilter", "true")
    partial = repo.clone(tmp_path_factory.mktemp("clone").resolve(), "--filter=blob:none")
    assert checked(partial, TARGET)[1] == {TARGET: ("en/b.md",)}


def test_a_source_that_is_not_checked_out_was_not_deleted(repo):
    repo.git("sparse-checkout", "set", "de")
    assert "orphaned" not in repo.run("check").out


@pytest.mark.parametrize("name", [TARGET, "en/b.md"])
def test_the_editor_follows_a_moved_source(repo, root, start, name):
    move(repo, SOURCE, "en/b.md").commit().replace("en/b.md", "5", "7").commit()
    editor = opened(start(), root / name)
    assert {about["pair"]["source"] for about in editor.status()["pairs"]} == {(root / "en/b.md").as_uri()}
    assert marks(editor, root / TARGET) == [("out-of-sync", 2)] and not messages(editor)


def test_the_editor_follows_a_source_that_moves_while_its_target_is_open(repo, root, start):
    editor = opened(start(), target := root / TARGET)
    move(repo, SOURCE, "en/b.md").replace("en/b.md", "5", "7")
    editor.save(target)
    eventually(lambda: marks(editor, target) == [("out-of-sync", 2)])


def test_the_editor_names_a_deleted_source(repo, root, start):
    repo.git("rm", SOURCE)
    editor = opened(start(), root / TARGET)
    assert editor.status()["pairs"] == [] and "a.md is gone" in messages(editor)[0]
