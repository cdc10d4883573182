"""The translator's loop over the real protocol: confirm, go on, and one count everywhere."""

import pytest

from support.commands import place, run
from support.repository import Repo
from support.sample_pair import edit, marks, messages, opened, titled, workers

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


def confirmed_at(editor, path, offset):
    """The offset that the answer leads to."""
    return editor.span(path, run(editor, "cat.confirm", editor.place(path, offset))["range"])[0]


@pytest.mark.parametrize("back", [0, 1], ids=["at the end of the line", "as in Vim's Normal mode"])
def test_confirm_goes_on_past_missing_sentences_and_round_the_page(start, write, back):
    write("cat-lsp.toml", 'models = "off"')
    source = write("en/a.md", "Wait 5 minutes. Add 2 eggs.\n\nBake for 40 minutes.\n\nServe with cream.\n")
    target = write("de/a.md", text := "Warte 5 Minuten. Gib 2 Eier dazu.\n\nBacke 40 Minuten.\n\nServe with cream.\n")
    editor = opened(start(), source, target)
    edit(editor, source, "5 minutes.", "5 minutes. Stir well. Let it cool.")
    edit(editor, source, "40 minutes.", "40 minutes.\n\nOpen the oven.")
    stops, at = [], 0
    for _ in range(4):
        stops.append(at := confirmed_at(editor, target, at - back * (text[at] in " \n")))
        if text[at] == "S":
            edit(editor, target, "Serve with cream.", "Sahne dazu reichen.")
    assert stops == [text.index(" Gib"), text.index("\n\nServe"), text.index("Serve"), text.index(" Gib")]


def test_passing_a_missing_sentence_does_not_confirm_its_neighbour(start, write):
    write("cat-lsp.toml", 'models = "off"')
    source = write("en/a.md", "Wait 5 minutes.\n\nAdd 2 eggs.\n")
    editor = opened(start(), source, target := write("de/a.md", "Warte 5 Minuten.\n\nGib 2 Eier dazu.\n"))
    edit(editor, source, "5 minutes.", "7 minutes.\n\nStir well.")
    gap = editor.span(target, run(editor, "cat.next", place(target, 0, 0))["range"])[0]
    assert (confirmed_at(editor, target, gap), editor.status()["progress"]["stale"]) == (0, 2)


def test_confirm_waits_for_the_closing_fence(start, write):
    write("cat-lsp.toml", 'models = "off"')
    write("en/a.md", "---\ntitle: Fruit\n---\n\nWash the apples.\n")
    editor = opened(start(), target := write("de/a.md", ""))
    edit(editor, target, "", text := "---\ntitle: Obst")
    assert confirmed_at(editor, target, len(text)) == len(text) and "Close the front" in messages(editor)[-1]


@pytest.mark.parametrize("written", ["", "# Obstsalat für alle\n"])
def test_a_run_of_missing_blocks_is_inserted_whole(start, write, written):
    write("cat-lsp.toml", 'models = "off"')
    rest = "\n:::tip\nWash them. Dry them.\n:::\n\n```sh\nmake\n```\n\n| Fruit | Count |\n|---|---|\n| Pear | 2 |\n"
    write("en/a.md", (heading := "# Fruit salad for all\n") + rest)
    editor = opened(start(), target := write("de/a.md", written))
    editor.run(titled(editor, target, "Insert what is missing"))
    editor.settle()
    assert editor.texts[target] == (written or heading) + rest
    assert {mark["message"] for mark in editor.diagnostics[target]} == {"Still a copy of en/a.md."}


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
