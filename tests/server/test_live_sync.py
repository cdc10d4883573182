"""Live sync through the real server. Numbers are carried over with no model."""

import subprocess

import pytest

from support.commands import place, run
from support.sample_pair import edit, marks, messages, opened

EN = "Wait 5 minutes. Fill in 2 litres.\n\nThe house is very old.\n"
DE = "Warten Sie 5 Minuten. Füllen Sie 2 Liter ein.\n\nDas Haus ist sehr alt.\n"


@pytest.fixture
def pair(write):
    write("cat-lsp.toml", 'two_way = true\nmodels = "off"')
    return write("a.en.md", EN), write("a.de.md", DE)


@pytest.fixture
def editor(start, pair):
    editor = opened(start(), *pair)
    assert run(editor, "cat.liveSync", pair[0].as_uri()) is True
    return editor


def edits(editor):
    return sum(method == "workspace/applyEdit" for method, _ in editor.received)


def test_it_follows_either_side_once_and_saves_nothing(editor, pair):
    source, target = pair
    edit(editor, source, "5", "6")
    assert editor.texts[target] == DE.replace("5", "6")
    edit(editor, target, "2", "3")
    assert editor.texts[source] == EN.replace("5", "6").replace("2", "3")
    assert edits(editor) == 2 and marks(editor, source) == marks(editor, target) == []
    assert (source.read_text(), target.read_text()) == (EN, DE)


def test_it_is_off_until_switched_and_leaves_older_drift(start, pair):
    source, target = pair
    editor = opened(start(), source)
    edit(editor, source, "5", "6")
    assert not edits(editor) and editor.status()["live_sync"] is False
    assert run(editor, "cat.liveSync") is True and editor.status()["live_sync"] is True
    edit(editor, source, "2", "3")
    assert editor.texts[target] == DE.replace("2", "3")
    assert run(editor, "cat.liveSync") is False
    edit(editor, source, "3", "4")
    assert edits(editor) == 1


def test_a_one_way_pair_is_refused(start, files):
    editor = opened(start(), *files)
    assert run(editor, "cat.liveSync", files[0].as_uri()) is False
    assert "two_way = true" in messages(editor)[-1]


def test_undo_in_the_following_document_stands(editor, pair):
    source, target = pair
    for number in range(5, 12):
        edit(editor, source, f"Wait {number}", f"Wait {number + 1}")
    for number in range(12, 5, -1):
        edit(editor, target, f"Sie {number} M", f"Sie {number - 1} M")
    assert edits(editor) == 7
    edit(editor, source, "2 litres", "3 litres")
    assert (editor.texts[target], editor.texts[source][:7]) == (DE.replace("2", "3"), "Wait 12")


def test_undo_in_the_leading_document_brings_the_translators_words_back(editor, pair):
    source, target = pair
    edit(editor, source, " Fill in 2 litres.", "")
    assert "Liter" not in editor.texts[target]
    editor.change(source, EN)
    editor.settle()
    assert editor.texts[target] == DE


def test_the_sentence_under_the_cursor_waits(editor, pair):
    source, target = pair
    editor.change(source, EN.replace("5", "6"))
    run(editor, "cat.cursor", place(target, 0, 3))
    assert not edits(editor)
    run(editor, "cat.cursor", place(target, 2, 0))
    assert editor.texts[target] == DE.replace("5", "6")


def test_a_sentence_that_was_edited_on_both_sides_is_left(editor, pair):
    source, target = pair
    editor.change(source, EN.replace("5", "6"))
    edit(editor, target, "Warten Sie", "Bitte warten Sie ruhig")
    assert not edits(editor)


def test_a_reloaded_file_is_not_typing(editor, pair):
    source, target = pair
    source.write_text(EN.replace("5", "6"))
    edit(editor, source, "5", "6")
    assert not edits(editor) and ("out-of-sync", 2) in marks(editor, target)


def test_drift_that_a_commit_brings_is_left(editor, pair, root):
    source, target = pair
    for text in (EN, EN.replace("5", "6")):
        source.write_text(text)
        for words in (
            ["init", "-q"],
            ["add", "."],
            ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm", "a"],
        ):
            subprocess.run(["git", *words], cwd=root, check=True)
    edit(editor, source, "5", "6")
    editor.save(source)
    editor.settle()
    edit(editor, source, "2", "3")
    assert editor.texts[target] == DE.replace("2", "3")


def test_a_heading_and_a_message_follow(start, write):
    write("cat-lsp.toml", 'two_way = true\nmodels = "off"')
    page, message = write("a.en.md", "# Pump\n"), write("en.json", '{"a": "Wait 5 minutes"}')
    targets = write("a.de.md", "# Pumpe\n"), write("de.json", '{"a": "Warte 5 Minuten"}')
    editor = opened(start(), page, message, *targets)
    run(editor, "cat.liveSync")
    edit(editor, page, "#", "##")
    edit(editor, message, "5", "6")
    assert [editor.texts[target] for target in targets] == ["## Pumpe\n", '{"a": "Warte 6 Minuten"}']


def test_a_new_sentence_is_translated_once_it_is_whole(start, pair, write, en_de):
    write("cat-lsp.toml", "two_way = true")
    source, target = pair
    editor = opened(start(), *pair)
    run(editor, "cat.liveSync")
    edit(editor, source, "old.", "old. The water is")
    assert not edits(editor)
    edit(editor, source, "water is", "water is cold.")
    assert editor.texts[target] == DE.replace("alt.", "alt. Das Wasser ist kalt.")
    assert edits(editor) == 1 and marks(editor, target) == [("needs-review", 3)]


@pytest.mark.parametrize("answer", [False, True])
def test_an_edit_that_the_editor_does_not_make_is_tried_again(editor, pair, answer):
    apply = editor._apply

    def skipping_once(changes):
        editor._apply = apply
        return answer

    editor._apply = skipping_once
    edit(editor, pair[0], "5", "6")
    assert (editor.texts[pair[1]], edits(editor), marks(editor, pair[1])) == (DE.replace("5", "6"), 2, [])


def test_a_sentence_after_those_that_were_followed_is_new(start, write):
    write("cat-lsp.toml", 'two_way = true\nmodels = "off"')
    source = write("a.en.md", "The house is very old.\n\nWait 5 minutes.\n")
    editor = opened(start(), source, target := write("a.de.md", "Warten Sie 5 Minuten.\n"))
    for count in range(1, len(text := "\nDer Hund schläft gern.") + 1):
        editor.change(target, "Warten Sie 5 Minuten.\n" + text[:count])
    editor.settle()
    assert sorted(marks(editor, source)) == [("out-of-sync", 4), ("untranslated", 4)]
