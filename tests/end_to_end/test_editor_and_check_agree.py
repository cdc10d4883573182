"""The status, the editor's marks and `cat-lsp check` say the same, and a confirmation settles all three."""

import json

import pytest

from cat_lsp.project.baselines import local_store
from support.commands import run
from support.repository import SOURCE, TARGET, Repo
from support.sample_pair import edit, eventually, marks, messages, opened, titled


def checked(repo):
    report = json.loads(repo.run("check", "--strict", "--format", "json").out)
    return [finding["code"] for pair in report["pairs"] for finding in pair["findings"]]


def save(editor, repo, name):
    """Waits until the baselines are on the disk too."""
    paths = repo.root / SOURCE, repo.root / TARGET
    saves = local_store.saves(*paths)
    editor.save(repo.root / name)
    editor.settle()
    eventually(lambda: local_store.saves(*paths) > saves)


def confirm(editor, path, text):
    return run(editor, "cat.confirm", editor.place(path, editor.texts[path].index(text)))


def codes(editor, path):
    return [code for code, _ in marks(editor, path)]


@pytest.mark.parametrize("source_is_committed", [False, True])
@pytest.mark.parametrize("is_shared", [False, True])
def test_a_saved_repair_needs_review_everywhere(start, root, source_is_committed, is_shared):
    repo = Repo(root).start("You can restart the pump.\n", "Sie können die Pumpe neu starten.\n")
    target = root / TARGET
    if is_shared:
        repo.run("init")
        repo.commit()
    repo.replace(SOURCE, "can", "cannot")
    if source_is_committed:
        repo.commit()
    editor = opened(start(), target)
    edit(editor, target, "Pumpe", "Pumpe nicht")
    save(editor, repo, TARGET)
    assert (codes(editor, target), checked(repo)) == (["needs-review"], ["needs-review"])
    assert editor.status()["progress"]["to_review"] == 1
    editor.__exit__(None, None, None)

    editor = opened(start(), target)
    assert codes(editor, target) == checked(repo.commit() if source_is_committed else repo) == ["needs-review"]
    confirm(editor, target, "Pumpe")
    assert codes(editor, target) == checked(repo) == []


def test_a_long_copy_that_is_confirmed_is_no_fault(start, root):
    motto = "Please do not open the valve while it is hot."
    page = "# {} 1\n\n" + motto + "\n\n{}\n"
    repo, target = Repo(root).start(page.format("Pump", motto), page.format("Pumpe", "Nie heiß öffnen.")), root / TARGET
    editor = opened(start(), target)
    assert codes(editor, target) == checked(repo) == ["untranslated"]
    confirm(editor, target, "Please")
    assert codes(editor, target) == checked(repo) == []


RECIPE = "# Salad\n\nWash the apples in cold water. Cut the pears into pieces.\n\nServe with cream.\n"
FIRST, SECOND = "Wash the apples in cold water.", "Cut the pears into pieces."
BOTH = "Wasche die Äpfel kalt und schneide die Birnen klein."


@pytest.fixture
def recipe(start, root):
    repo, target = Repo(root).start(RECIPE, RECIPE), root / TARGET
    editor = opened(start(), target)
    edit(editor, target, "Salad", "Obstsalat")
    edit(editor, target, "Serve with cream.", "Mit Sahne servieren.")
    return repo, editor, target


def type_over(editor, path, old, new):
    before, _, after = editor.texts[path].partition(old)
    for count in range(1, len(new) + 1):
        editor.change(path, before + new[:count] + after)
    editor.settle()


@pytest.mark.parametrize(
    ("typed_over", "deleted"), [(f"{FIRST} {SECOND}", ""), (FIRST, f" {SECOND}"), (SECOND, f"{FIRST} ")]
)
def test_confirming_one_sentence_for_two_settles_both(recipe, typed_over, deleted):
    repo, editor, target = recipe
    type_over(editor, target, typed_over, BOTH)
    edit(editor, target, deleted, "")
    assert confirm(editor, target, "Birnen") is None
    save(editor, repo, TARGET)
    assert codes(editor, target) == checked(repo) == checked(repo.commit()) == []
    assert editor.status()["progress"] == {"confirmed": 4, "to_review": 0, "stale": 0, "untranslated": 0}
    assert repo.replace(SOURCE, "pears", "plums").drift() == [
        (f"{FIRST} {SECOND}", f"{FIRST} Cut the plums into pieces.")
    ]


def test_a_sentence_is_joined_only_on_the_users_word(recipe):
    repo, editor, target = recipe
    editor.consents = False
    type_over(editor, target, FIRST, BOTH)
    edit(editor, target, f" {SECOND}", "")
    confirm(editor, target, "Birnen")
    assert codes(editor, target) == ["untranslated"]
    editor.run(titled(editor, target, "Confirm “Wasche"))
    save(editor, repo, TARGET)
    assert codes(editor, target) == checked(repo) == []


def test_confirming_the_first_of_two_deleted_copies_asks_nothing(recipe):
    _, editor, target = recipe
    type_over(editor, target, f"{FIRST} {SECOND}", "Die Äpfel in kaltem Wasser waschen.")
    confirm(editor, target, "Äpfel")
    assert (codes(editor, target), messages(editor, "window/showMessageRequest")) == (["untranslated"], [])


@pytest.mark.parametrize("is_committed_empty", [False, True])
def test_a_page_that_is_written_out_of_order_has_the_same_gaps_everywhere(start, root, is_committed_empty):
    source = "# Salad\n\nTake fruit.\n\nWash it well.\n\n## Serving\n\nAdd some cream.\n\n## Storing\n\nKeep it cold.\n"
    repo, target = Repo(root).start(source, ""), root / TARGET
    if not is_committed_empty:
        repo.git("rm", "--cached", TARGET)
        repo.git("commit", "--amend", "-m", "Start")
    editor = opened(start(), target)
    edit(editor, target, "", "@\n")
    type_over(editor, target, "@", "## Anrichten")
    editor.change(target, "@\n\n" + editor.texts[target])
    type_over(editor, target, "@", "# Obstsalat")
    save(editor, repo, TARGET)
    shown = [mark["message"].partition("here: ")[2] for mark in editor.diagnostics[target]]
    assert shown == ["Take fruit.", "Add some cream."]
    for _ in range(2):
        (report,) = json.loads(repo.run("check", "--strict", "--format", "json").out)["pairs"]
        assert [finding["new_source"] for finding in report["findings"]] == shown
        repo.write("notes", editor.texts[target] + repo.head).commit()


def test_the_total_stays_as_a_page_is_filled(start, root):
    source = "# Pump 1\n\nRun this. It is quick.\n\n```\nls -l\n```\n\n:::note\n\nWait 5 minutes.\n\n:::\n"
    Repo(root).start(source, "")
    editor = opened(start(), target := root / TARGET)
    blocks = ["# Pumpe 1", "Führe das aus. Es geht schnell.", "```\nls -l\n```", ":::note", "Warte 5 Minuten.", ":::"]
    for block in blocks:
        status = editor.status()
        assert status["segments"]["total"] == sum(status["progress"].values()) == 7
        editor.change(target, f"{editor.texts[target]}{block}\n\n")
        editor.settle()
    assert editor.status()["progress"] == {"confirmed": 7, "to_review": 0, "stale": 0, "untranslated": 0}


def test_a_fault_is_tolerated_by_the_whole_project_whichever_pairs_are_open_or_given(start, root):
    repo = Repo(root).start("Run `cp file` now.\n", "Führen Sie jetzt `cp datei` aus.\n")
    repo.write("en/b.md", "Then run `rm folder`.\n").write("fr/b.md", "Lancez ensuite `rm dossier`.\n").commit()
    editor = opened(start(), target := root / TARGET)
    assert codes(editor, target) == ["code-span"] and repo.run("check", "--strict", TARGET).status == 1

    repo.write("de/b.md", "Führen Sie dann `rm ordner` aus.\n").commit()
    eventually(lambda: codes(editor, target) == [])
    assert repo.run("check", "--strict", TARGET).status == repo.run("check", "--strict", "de").status == 0

    repo.replace("de/b.md", "ordner", "folder").commit()
    eventually(lambda: codes(editor, target) == ["code-span"])
    assert repo.run("check", "--strict", TARGET).status == repo.run("check", "--strict", "de").status == 1


def test_broken_settings_elsewhere_do_not_stop_the_check_of_one_file(root):
    repo = Repo(root).start("Run `cp file` now.\n", "Führen Sie jetzt `cp datei` aus.\n")
    repo.write("other/cat-lsp.toml", "[").write("other/notes.md", "Notes.\n").commit()
    result = repo.run("check", TARGET)
    assert result.status == 0 and "code-span" in result.out and "other/cat-lsp.toml" in result.err
