"""`needs-review` and the guards of "Resync all", over the real protocol."""

import pytest

from support.commands import run
from support.sample_pair import edit, marks, messages, opened, preferred, titled

EN = "# Pump\n\nThe valve opens when the tank is full.\n\nWait 5 minutes.\n\nCall us if it leaks.\n"
DE = "# Pumpe\n\nDas Ventil öffnet, wenn der Tank voll ist.\n\nWarten Sie 5 Minuten.\n\nRufen Sie an, wenn es tropft.\n"
REVIEW = [("needs-review", 3)]


@pytest.fixture
def pair(write):
    write("cat-lsp.toml", 'models = "off"')
    return write("en/a.md", EN), write("de/a.md", DE)


def saved(editor, *paths):
    for path in paths:
        editor.save(path)
    editor.settle()
    return editor


def test_resync_all_leaves_a_models_text_to_review_and_a_number_done(start, pair, write, en_de):
    write("cat-lsp.toml", "")
    source, target = pair
    editor = opened(start(), *pair)
    edit(editor, source, "full.\n\nWait 5", "empty.\n\nWait 7")
    editor.run(titled(editor, target, "Resync all"))
    assert "“full” → “empty”" in editor.diagnostics[target][0]["message"] and marks(editor, target) == REVIEW
    saved(editor, *pair)
    again = opened(start(), target)
    assert marks(again, target) == REVIEW
    again.run(titled(again, target, "Confirm"))
    assert marks(again, target) == []


def test_a_repair_by_hand_keeps_its_diff_through_saves_and_restarts(start, pair):
    source, target = pair
    editor = opened(start(), *pair)
    edit(editor, source, "full", "empty")
    edit(saved(editor, source), target, "voll", "le")
    assert "“full” → “empty”" in saved(editor, target).diagnostics[target][0]["message"]
    edit(editor, target, "le ist", "leer ist")
    saved(editor, target)
    again = opened(start(), target)
    assert "“full” → “empty”" in again.diagnostics[target][0]["message"] and marks(again, target) == REVIEW


def test_a_polish_does_not_answer_a_negation(start, pair):
    source, target = pair
    editor = opened(start(), *pair)
    edit(editor, source, "Call us", "Do not call us")
    edit(editor, target, "Rufen Sie an", "Melden Sie sich")
    assert marks(saved(editor, *pair), target) == [("out-of-sync", 2)]


def test_resync_all_stops_at_a_broken_source(start, pair):
    source, target = pair
    editor = opened(start(), *pair)
    edit(editor, source, "Wait 5", "```\nWait 5")
    run(editor, "cat.resync", target.as_uri())
    assert editor.texts[target] == DE and "may not be closed" in messages(editor)[-1]


def test_a_section_goes_to_its_new_page_before_it_leaves_the_old(start, pair, write):
    source, target = pair
    editor = opened(start(), *pair)
    write("en/b.md", "Call us if it leaks.\n")
    other = write("de/b.md", "")
    edit(editor, source, "\nCall us if it leaks.\n", "")
    run(saved(editor, source), "cat.resync", target.as_uri())
    assert editor.texts[target] == DE and any("moved to en/b.md" in message for message in messages(editor))
    opened(editor, other).run(titled(editor, other, "From memory"))
    run(editor, "cat.resync", target.as_uri())
    assert ("tropft" in editor.texts[other], "tropft" in editor.texts[target]) == (True, False)


def test_one_fix_takes_a_translation_to_its_new_key(start, write):
    write("cat-lsp.toml", 'models = "off"')
    source, target = write("en.json", '{"a": "Save it", "z": "End"}'), write("de.json", '{"a": "Sichern", "z": "Ende"}')
    editor = opened(start(), source, target)
    edit(editor, source, '"a"', '"b"')
    editor.run(preferred(editor, target))
    assert (editor.texts[target], marks(editor, target)) == ('{"b": "Sichern", "z": "Ende"}', [])
