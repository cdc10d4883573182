"""`cat-lsp doctor`, `cat-lsp models`, and mistakes in the settings."""

import os
import subprocess
import sys

import pytest

from cat_lsp.project.settings import SettingsError, settings_for
from support.hub_stand_in import serving
from support.sample_pair import DE, EN


@pytest.fixture
def cat(root, tmp_path_factory):
    cache = {"HF_HUB_CACHE": str(tmp_path_factory.mktemp("hub") / "absent")}

    def cat(*words, env=cache):
        command = [sys.executable, "-P", "-m", "cat_lsp", *words]
        done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        return done.returncode, done.stdout + done.stderr

    return cat


def test_doctor_explains_a_project_and_writes_nothing(cat, write, root):
    write("cat-lsp.toml", 'two_way = true\n[models]\nde-en = "./absent"')
    write("a.en.md", EN), write("a.de.md", DE)
    before = sorted(root.rglob("*"))
    status, said = cat("doctor")
    assert "two_way = true" in said and "a.en.md → a.de.md (en → de), two-way" in said and "PyTorch" in said
    assert "t5-small (not downloaded)" in said and "cat-lsp models download en-de" in said
    assert status == 2 and "Problem: de-en" in said and "no such folder" in said
    assert sorted(root.rglob("*")) == before


def test_doctor_says_why_a_file_has_no_partner(cat, write):
    write("notes.md", EN)
    status, said = cat("doctor", "notes.md")
    assert status == 0 and "notes.md has no partner" in said
    assert cat("doctor", "absent.md") == (2, "cat-lsp: absent.md does not exist.\n")
    write("cat-lsp.toml", "twoway = true")
    status, said = cat("doctor", "notes.md")
    assert status == 2 and "two_way" in said


RULE = '[[pairs]]\nsource = "a/{path}"\ntarget = "{lang}/{path}"\n'


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('# sorce\nversion = 1\n\nsorce = "de"\npinyin = true\n', 4, "unknown key 'sorce'; did you mean 'source'?"),
        ("[checks]\r\nlink = false\r\nnumbers = false", 3, "did you mean 'number'?"),
        ("\ufeff\nchecks.number = 0\n", 2, "number must be true or false"),
        (f"{RULE}\n{RULE}twoway = true\n{RULE}", 8, "did you mean 'two_way'?"),
        (f"{RULE}[[pairs]]\nsource = 'b'\n{RULE}", 4, "needs a source and a target"),
        (RULE + RULE.replace('"a/', '"C:/'), 5, "must stay inside"),
        ('[[pairs]]\nsource = "a.md"\ntarget = "."\nlanguage = "de"', 3, "must name files"),
        ('memory = [\n  "a.tmx",\n  7,\n  "b.tmx",\n]\n', 3, "file names"),
        ('[models]\nen-de = "~nobody-here/x"\ngerman = "x"\n', 3, "not a direction"),
        ('[models]\nen-de = "x"\n\ntwo_way = true\n', 4, "two_way belongs at the top of the file"),
        ("\nsource = de\n\n", 2, "not valid TOML"),
        ("\nsource = " + "[" * 5000, 2, "not valid TOML"),
        (b"\n# f\xfcr\n", 2, "UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_setting_is_named_with_its_line(write, text, line, cause):
    path = write("cat-lsp.toml", text)
    with pytest.raises(SettingsError) as raised:
        settings_for(path.with_name("a.md"))
    assert str(raised.value).startswith(f"{path}:{line}: ") and cause in str(raised.value)


def test_a_model_is_downloaded_listed_and_removed(cat, en_de, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    (theirs := cache / "models--other--model/snapshots/a").mkdir(parents=True)
    with serving(cache) as (env, _):
        status, said = cat("models", "download", "en-de", "en-fi", env=env)
        assert "100%" in said and "en-de is served by google-t5/t5-" in said
        assert status == 2 and "no model for en-fi" in said
        listed = cat("models", env=env)[1]
        (name,) = [line.split()[0] for line in listed.splitlines() if " MB  en-de, en-fr" in line]
        assert "other/model" not in listed and cat("models", "remove", name, "other/model", env=env)[0] == 2
        assert cat("models", "remove", name, env=env)[0] == 0
        assert name not in cat("models", "list", env=env)[1] and theirs.exists()


def test_models_refuses_what_is_no_direction(cat):
    assert cat("models", "download", "en-de", "german") == (2, "cat-lsp: german is not a direction such as en-de.\n")
    assert cat("models")[0] == 0


def test_help_imports_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "cat_lsp", "models", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not any(name in imported for name in ("torch", "huggingface_hub", "pygls"))
