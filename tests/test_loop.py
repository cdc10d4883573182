"""The translator's loop over the real protocol: confirm, go on, and one count everywhere."""

import pytest

from commanding import place, run
from driving import edit, marks, opened, titled, workers
from repository import Repo

EN = "# Fruit salad for all\n\nWash the apples in cold water. Cut the pears into pieces.\n\n- Serve with cream.\n"


@pytest.fixture
def pair(write):
    write("cat-lsp.toml", 'models = "off"')
    return write("en/a.md", EN), write("de/a.md", EN)


def confirmed(editor, path, at):
    """The text that the answer leads to, and whether it is to be selected."""
    answer = run(editor, "cat.confirm", editor.place(path, editor.texts[path].index(at)))
    return answer and (editor.texts[path][slice(*editor.span(path, answer["range"]))], answer["select"])


def test_confirm_goes_through_a_copy_and_round_at_the_end(start, pair):
    editor, target = opened(start(), pair[1]), pair[1]
    edit(editor, target, "Serve with cream.", "Mit Sahne servieren.")
    assert confirmed(editor, target, "Sahne") == ("Fruit salad for all", True)
    assert confirmed(editor, target, "Fruit") == ("Wash the apples in cold water.", True)
    edit(editor, target, "Wash the apples in cold water.", "Die Äpfel kalt waschen.")
    assert confirmed(editor, target, "Äpfel") == ("Cut the pears into pieces.", True)
    edit(editor, target, "Cut the pears into pieces.", "Die Birnen klein schneiden.")
    assert (confirmed(editor, target, "Birnen"), marks(editor, target)) == (None, [])
    assert editor.status()["progress"] == {"confirmed": 4, "to_review": 0, "stale": 0, "untranslated": 0}


def test_confirm_takes_no_empty_place_for_an_omission(start, pair, write):
    editor = opened(start(), target := write("de/a.md", ""))
    assert run(editor, "cat.confirm", place(target, 0, 0))["select"] is False
    assert editor.status()["progress"]["untranslated"] == 4


def test_the_status_agrees_with_the_marks_and_with_check(start, root):
    repo = Repo(root).start()
    source, target = root / "en/a.md", root / "de/a.md"
    editor = opened(start(), source, target)
    edit(editor, target, "Pumpe 1", "Die Pumpe 1")
    edit(editor, source, "The valve opens when the tank is full. ", "")
    edit(editor, source, "leaks.", "drips.\n\nWear gloves.")
    edit(editor, target, "tropft", "leckt")
    editor.save(source), editor.save(target), editor.settle()
    assert editor.status()["progress"] == {"confirmed": 2, "to_review": 1, "stale": 2, "untranslated": 0}
    assert (sum(severity == 2 for _, severity in marks(editor, target)), len(repo.drift())) == (2, 2)


def test_links_from_typing_outlast_a_commit_and_a_restart(start, root):
    source = "Wash the apples in cold water. Cut the pears. Serve it all with fresh whipped cream.\n"
    Repo(root).start(source, source)
    editor = opened(start(), target := root / "de/a.md")
    typed = {"Cut the pears.": "Die Birnen schälen, entkernen usw.", "Wash the apples in cold water.": "Waschen"}
    for old, new in typed.items():
        edit(editor, target, old, new)
    editor.save(target), editor.settle(), Repo(root).commit()
    again = opened(start(), target)
    for old, new in typed.items():
        (found,) = again.at("definition", target, again.texts[target].index(new) + 2)
        assert source[slice(*again.span(root / "en/a.md", found["range"]))] == old


def test_a_deleted_sentence_stays_highlighted_and_a_fix_fills_its_place(start, pair):
    editor, (source, target) = opened(start(), *pair), pair
    edit(editor, target, "Serve with cream.", "")
    (found,) = run(editor, "cat.cursor", editor.place(target, EN.index("Serve")))
    assert EN[slice(*editor.span(source, found["range"]))] == "Serve with cream."
    editor.run(titled(editor, target, "Insert a copy"))
    assert editor.texts[target] == EN


def test_drift_shows_on_opening_with_no_settings_and_no_model(start, root):
    repo = Repo(root).start()
    repo.git("rm", "cat-lsp.toml")
    repo.replace("en/a.md", "5", "7").commit()
    editor = opened(start(), target := root / "de/a.md")
    assert marks(editor, target) == [("out-of-sync", 2)]
    assert editor.actions(target, triggerKind=2)[0]["isPreferred"] and workers(editor) == []


def test_only_the_open_ones_of_many_targets_are_followed_and_none_misses_a_change(start, write):
    write("cat-lsp.toml", "")
    source = write("en/a.md", "Wait 5 minutes.\n")
    targets = [write(f"{code}/a.md", "Xa 5 xo.\n") for code in ("cs", "da", "es", "fi", "it", "pl")]
    editor = opened(start(), source)
    edit(editor, source, "5", "7")
    editor.save(source), editor.settle()
    assert (len(editor.status()["pairs"]), workers(editor)) == (1, [])
    write("cat-lsp.toml", 'models = "off"')
    assert marks(opened(editor, targets[-1]), targets[-1]) == [("out-of-sync", 2)]
