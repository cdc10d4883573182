"""What a model wrote is known as such until a person confirms it. Minor changes are listed apart."""

import json
import shutil

import pytest

from support.repository import DE, SOURCE, TARGET, Repo

PO = (
    'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
    '#, fuzzy\n#| msgid "The car is red."\nmsgid "The car is blue."\nmsgstr "Das Auto ist rot."\n'
)


@pytest.fixture
def repo(root):
    (root / "project").mkdir()
    return Repo(root / "project").start()


@pytest.fixture
def forget(monkeypatch, tmp_path_factory):
    """Goes on as another user would."""
    return lambda: monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


def codes(repo, *options):
    report = json.loads(repo.run("check", "--format", "json", "--drift-only", *options).out)
    return [(pair["target"], finding["code"]) for pair in report["pairs"] for finding in pair["findings"]]


def test_a_models_text_needs_review_in_every_format_until_it_is_confirmed(repo, forget):
    repo.write("cat-lsp.toml", "").write("en.json", '{"a": "Yes"}').write("de.json", '{"a": "Ja"}').write("de.po", PO)
    repo.run("init")
    repo.commit().replace(SOURCE, "full", "empty").replace(SOURCE, "5", "7")
    assert "cat-lsp confirm" in repo.replace("en.json", "}", ', "b": "The dog sleeps."}').run("sync", "--write").err
    drafts = [(name, "needs-review") for name in ("de.json", "de.po", TARGET)]
    assert (codes(repo), codes(repo, "--strict")) == ([], drafts)
    assert "Hund" not in repo.run("memory", "search", "The dog sleeps.").out

    forget()
    repo.commit().replace(SOURCE, "Pump 1", "Pump 2").run("sync", "--write")
    assert codes(repo, "--strict") == drafts
    assert repo.run("confirm", f"{TARGET}:3").status == 0 and codes(repo, "--strict") == drafts[:2]
    assert repo.run("confirm", ".").status == 0 and "fuzzy" not in repo.read("de.po")
    assert "Hund" in repo.run("memory", "search", "The dog sleeps.").out
    forget()
    assert codes(repo, "--strict") == []


def test_a_number_carried_into_a_models_sentence_confirms_nothing(repo):
    repo.write("cat-lsp.toml", "").replace(SOURCE, "5 minutes", "5 hours").run("sync", "--write")
    repo.commit().replace(SOURCE, "5", "7").run("sync", "--write")
    assert ("7 Stunden" in repo.read(TARGET), codes(repo, "--strict")) == (True, [(TARGET, "needs-review")])


def test_confirm_says_still_correct_for_a_line_or_a_file(repo):
    repo.replace(SOURCE, "Pump 1", "Motor 1").replace(SOURCE, "leaks.", "drips.\n\nOnly in Texas.").commit()
    assert repo.run("confirm", f"{TARGET}:5").out == f"{TARGET}:5: Rufen Sie an, wenn es tropft.\n"
    assert [new for _, new in repo.drift()] == ["Motor 1", "Only in Texas."]
    assert "Left out: Only in Texas." in repo.run("confirm", SOURCE).out
    assert (repo.drift(), repo.read(TARGET)) == ([], DE)
    assert len(repo.replace(SOURCE, "Motor", "Engine").drift()) == 1


@pytest.mark.parametrize(
    ("place", "cause"), [(f"{TARGET}:2", "has no mark"), ("x.md:2", "not exist"), ("de:2", "folder")]
)
def test_confirm_refuses_a_place_with_nothing_to_confirm(repo, place, cause):
    result = repo.replace(SOURCE, "5", "7").run("confirm", place)
    assert (result.status, cause in result.err, len(repo.drift())) == (2, True, 1)


@pytest.mark.parametrize(
    ("old", "new"), [("5 minutes", "7 minutes"), ("\nCall us if it leaks.\n", ""), ("Call", "```\nls\n```\n\nCall")]
)
@pytest.mark.parametrize("on_another_machine", [False, True])
def test_an_edit_that_is_thrown_away_brings_the_drift_back(repo, forget, old, new, on_another_machine):
    repo.run("init")
    drift = repo.commit().replace(SOURCE, old, new).commit().drift()
    repo.run("sync", "--write")
    assert (len(drift), repo.drift()) == (1, [])
    repo.write(TARGET, DE).commit()
    if on_another_machine:
        forget()
        shutil.rmtree(repo.root / ".git")
    assert repo.drift() == drift


def test_a_minor_change_is_listed_apart_and_fails_only_strict(repo):
    result = repo.replace(SOURCE, "us if", "us, if").run("check", "--format", "json")
    (pair,) = json.loads(result.out)["pairs"]
    assert (result.status, pair["findings"], [x["line"] for x in pair["minor"]]) == (0, [], [5])
    assert (repo.run("check", "--strict").status, codes(repo, "--strict")) == (1, [(TARGET, "minor")])
    assert "1 minor" in repo.run("check").out


def test_a_fix_of_the_sources_spelling_rewords_nothing(repo):
    repo.write("cat-lsp.toml", "").replace(SOURCE, "Call us", "Call the the centre").commit().run("confirm", TARGET)
    repo.replace(SOURCE, "the the centre", "the center").run("sync", "--write")
    assert repo.read(TARGET) == DE


def test_code_that_two_updates_passed_over_is_left_on_purpose(repo, forget):
    for name in (SOURCE, TARGET):
        repo.write(name, repo.read(name) + "\n```\nopen ../old\n```\n")
    repo.commit().replace(SOURCE, "../old", "~/new").commit()
    for old, new in (("5", "7"), ("7", "9")):
        assert len(repo.drift()) == 1
        repo.replace(SOURCE, old, new).commit().replace(TARGET, old, new).commit()
    repo.run("init")
    forget()
    assert (repo.run("sync").out, codes(repo), codes(repo, "--strict")) == ("", [], [(TARGET, "minor")])
    assert len(repo.replace(SOURCE, "~/new", "~/newer").drift()) == 1


@pytest.fixture(params=["the user's store", ".cat"])
def drafted(request, repo):
    """A repository in which a model has just changed "voll" to "leer"."""
    repo.write("cat-lsp.toml", "")
    if request.param == ".cat":
        repo.run("init")
    repo.commit().replace(SOURCE, "full", "empty").commit().run("sync", "--write")
    assert "leer" in repo.read(TARGET)
    return repo


@pytest.mark.parametrize("committed", [False, True])
def test_a_models_sentence_needs_review_after_an_edit_on_disk(drafted, forget, committed):
    marked = [(TARGET, "needs-review")]
    for old, new in (("Tank", "Behälter"), ("wenn der", "sobald der")):
        if committed:
            drafted.commit()
        assert codes(drafted.replace(TARGET, old, new), "--strict") == marked
    assert codes(drafted.commit(), "--strict") == marked
    assert "Behälter" not in drafted.run("memory", "search", "The valve opens when the tank is empty.").out
    assert codes(drafted.replace(SOURCE, "Pump 1", "Pump 2").commit(), "--strict")[1:] == marked
    drafted.run("sync", "--write")
    if (drafted.commit().root / ".cat").exists():
        forget()
    assert codes(drafted, "--strict") == marked
    assert drafted.run("confirm", TARGET).status == 0 and codes(drafted, "--strict") == []


@pytest.mark.parametrize("edited_first", [False, True])
def test_a_confirmed_sentence_may_be_polished(drafted, edited_first):
    if edited_first:
        drafted.replace(TARGET, "wenn der Tank", "sobald der Behälter")
    drafted.run("confirm", TARGET)
    if edited_first:  # back towards the model's words
        drafted.replace(TARGET, "sobald der Behälter", "wenn der Tank")
    assert codes(drafted.replace(TARGET, "öffnet", "öffnet sich"), "--strict") == []
    assert codes(drafted.commit(), "--strict") == []


def test_a_sentence_that_is_wholly_rewritten_is_no_longer_the_models(repo):
    repo.write("cat-lsp.toml", "").replace(SOURCE, "leaks.", "leaks.\n\nThe dog sleeps.").commit().run(
        "sync", "--write"
    )
    assert codes(repo, "--strict") == [(TARGET, "needs-review")]
    assert codes(repo.write(TARGET, DE + "\nUnser Vierbeiner ruht gerade.\n"), "--strict") == []


def test_a_models_message_needs_review_after_an_edit_and_its_twin_does_not(repo):
    message = '"The dog sleeps in the house."'
    repo.write("cat-lsp.toml", "").write("en.json", '{"a": "Yes"}').write("de.json", '{"a": "Ja"}').commit()
    repo.replace("en.json", "}", f', "b": {message}}}').commit().run("sync", "--write")
    repo.commit().replace("en.json", "}", f', "c": {message}}}')
    repo.replace("de.json", "}", ', "c": "Der Köter döst im Haus."}').commit()
    assert codes(repo, "--strict") == [("de.json", "needs-review")]
    assert codes(repo.replace("de.json", "Hund", "Dackel"), "--strict") == [("de.json", "needs-review")]
