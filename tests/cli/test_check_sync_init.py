"""What `check`, `sync` and `init` print and write."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from cat_lsp.features.fixes.batch import Batch
from support.repository import DE, EN, SOURCE, TARGET, Repo


@pytest.fixture
def stale(root):
    return Repo(root).start().replace(SOURCE, "5", "7").commit()


def test_check_lists_drift_and_sums_up(stale):
    result = stale.run("check")
    assert (result.status, result.err) == (1, "")
    assert result.out == "de/a.md:3:44: out-of-sync: “5” → “7” in en/a.md\nde: 1 of 1 pair drifted, 1 finding\n"
    assert [stale.run("check", path).out for path in (SOURCE, TARGET, "de")] == [result.out] * 3
    assert stale.git("status", "--porcelain") == ""


def test_annotations_are_escaped(root):
    repo = Repo(root).start().write("en/a,b.md", EN).write("de/a,b.md", DE).commit().replace("en/a,b.md", "5", "7%")
    line = repo.run("check", "--format", "github").out.splitlines()[0]
    assert line == "::error file=de/a%2Cb.md,line=3,col=44,title=out-of-sync::“5” → “7%25” in en/a,b.md"


def test_what_was_never_translated_fails_only_a_strict_check(root):
    repo = Repo(root).start(target=DE.replace("Rufen Sie an, wenn es tropft.", ""))
    assert (repo.drift(), len(repo.drift("--strict"))) == ([], 1)


def test_a_change_to_an_unlinked_sentence_counts_where_its_paragraph_is_translated(root):
    repo = Repo(root).start(target=DE[: DE.index(" Warten")])
    assert repo.replace(SOURCE, "5", "7").replace(SOURCE, "leaks", "drips").drift() == [
        ("Wait 5 minutes.", "Wait 7 minutes.")
    ]


def test_a_copy_of_new_text_is_still_drift(stale):
    stale.replace(TARGET, "5", "7").commit()
    for name in (SOURCE, TARGET):
        stale.write(name, stale.read(name) + "\nWear gloves at all times.\n").commit()
    assert len(stale.drift()) == 1


def test_many_pairs_are_checked_in_several_processes(stale):
    for i in range(90):
        stale.write(f"en/p{i}.md", EN).write(f"de/p{i}.md", DE)
    stale.commit().replace("en/p7.md", "5", "6").commit()
    command = [sys.executable, "-m", "cat_lsp", "check", "--format", "json"]
    found = json.loads(subprocess.run(command, cwd=stale.root, capture_output=True).stdout)
    assert [pair["target"] for pair in found["pairs"] if pair["findings"]] == ["de/a.md", "de/p7.md"]
    assert found["languages"]["de"]["pairs"] == 91


@pytest.mark.parametrize(("arguments", "heavy"), [(["--help"], "numpy"), (["check"], "torch"), (["check"], "pygls")])
def test_a_command_imports_only_what_it_needs(stale, arguments, heavy):
    command = [sys.executable, "-X", "importtime", "-m", "cat_lsp", *arguments]
    imported = subprocess.run(command, cwd=stale.root, capture_output=True, text=True).stderr
    assert "cat_lsp.cli.main" in imported and heavy not in imported


def test_bad_input_is_named(stale):
    assert [(x.status, x.err) for x in [stale.run("check", "nope")]] == [(2, "cat-lsp: nope does not exist.\n")]
    (stale.root / TARGET).write_bytes(DE.encode("cp1252"))
    assert [(x.status, "not UTF-8" in x.err) for x in map(stale.run, ("check", "sync"))] == [(2, True)] * 2
    assert "did you mean 'source'" in stale.write("cat-lsp.toml", 'sorce = "en"').run("check").err


@pytest.mark.parametrize("saved", [DE, "\ufeff" + DE.replace("\n", "\r\n"), DE.rstrip()])
def test_sync_prints_a_patch_and_writes_only_when_told(stale, saved):
    (stale.write(TARGET, saved).root / TARGET).chmod(0o640)
    patch = stale.run("sync").out
    assert stale.read(TARGET) == saved
    assert stale.run("sync", "--write").out == patch
    assert (stale.read(TARGET), stale.drift()) == (saved.replace("5", "7"), [])
    assert ((stale.root / TARGET).stat().st_mode & 0o777, os.listdir(stale.root / "de")) == (0o640, ["a.md"])
    stale.git("apply", "--reverse", given=patch.encode())
    assert stale.read(TARGET) == saved


@pytest.mark.parametrize("name", [SOURCE, TARGET])
def test_sync_refuses_a_file_that_changed_meanwhile(stale, monkeypatch, name):
    run = Batch.run

    async def interrupted(*arguments, **options):
        await run(*arguments, **options)
        stale.replace(name, "1", "2")

    monkeypatch.setattr(Batch, "run", interrupted)
    result = stale.run("sync", "--write")
    assert (result.status, f"{name} changed meanwhile" in result.err, "5" in stale.read(TARGET)) == (2, True, True)


def test_sync_lists_what_it_leaves(stale):
    result = stale.replace(SOURCE, "full", "empty").run("sync")
    assert "left to you: de/a.md:3: “full” → “empty”" in result.err and "1 edit proposed" in result.err


@pytest.mark.usefixtures("en_de")
def test_sync_with_a_model(stale):
    stale.write("cat-lsp.toml", 'models = { en-de = "google-t5/t5-small" }').replace(SOURCE, "full", "empty")
    done = subprocess.run([sys.executable, "-m", "cat_lsp", "sync", "--write"], cwd=stale.root, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)
    assert (stale.read(TARGET), stale.drift()) == (DE.replace("5", "7").replace("voll", "leer"), [])


def test_init_writes_settings_once_and_settles_nothing(stale):
    (stale.root / "cat-lsp.toml").unlink()
    assert Repo(stale.root / "de").run("init").status == 0
    assert tomllib.loads(stale.read("cat-lsp.toml")) == {"version": 1, "source": "en"}
    stale.write("cat-lsp.toml", "# mine\n").commit().run("init")
    assert (stale.git("status", "--porcelain"), len(stale.drift())) == ("", 1)
