"""Ghost text over the protocol: whole sentences, and words that it is sure of."""

import pytest

from driving import opened

pytestmark = pytest.mark.usefixtures("en_de")
INVOKED, AUTOMATIC = 1, 2
HOUSE, HAUS = "The house is very old.", "Das Haus ist sehr alt."
VALVE = "Close the valve before you open the tank."


@pytest.fixture
def desk(start, write):
    """Opens a target, in a project whose source is English."""

    def desk(source, target="", *, name="a.de.md", settings="", terms=""):
        write("cat-lsp.toml", f'source = "en"\n{settings}')
        write(f"a.en.{name.rpartition('.')[2]}", source)
        if terms:
            write(".cat/terms.csv", terms)
        path = write(name, target)
        return opened(start(), path), path

    return desk


def items(editor, path, offset, trigger=AUTOMATIC):
    return editor.at("inlineCompletion", path, offset, context={"triggerKind": trigger})["items"]


def ghost(editor, path, marked):
    """With the buffer set to `marked`. The cursor is at `$0`, or else at the end."""
    editor.change(path, marked.replace("$0", ""))
    editor.settle()
    found = items(editor, path, len(marked.partition("$0")[0]))
    return found[0]["insertText"] if found else ""


def test_an_empty_segment_has_the_whole_sentence_with_its_markup(desk):
    editor, target = desk(f"# The garden\n\n{HOUSE} Run `ls -l` in the **new** folder.\n")
    assert ghost(editor, target, "") == "# Der Garten"
    assert ghost(editor, target, "# ") == "Der Garten"
    assert ghost(editor, target, "# Der Garten\n\n") == HAUS
    whole = ghost(editor, target, f"# Der Garten\n\n{HAUS} ")
    assert "`ls -l`" in whole and "**neuen**" in whole and whole.endswith(".")


def test_the_sentence_follows_the_glossary(desk):
    editor, target = desk(VALVE, terms="en,de\nvalve,Absperrschieber\n")
    whole = ghost(editor, target, "")
    assert "Absperrschieber" in whole and "Ventil" not in whole and whole.endswith(".")


@pytest.mark.parametrize(
    ("source", "whole"),
    [
        ("Wait 5 minutes by the door.", "Harre 5 Minuten am Tor."),
        ("Wait 7 minutes by the door.", "Harre 7 Minuten am Tor."),
    ],
)
def test_a_match_goes_before_the_model(desk, write, source, whole):
    write(".cat/old.de.po", 'msgid "Wait 5 minutes by the door."\nmsgstr "Harre 5 Minuten am Tor."\n')
    editor, target = desk(source)
    assert ghost(editor, target, "") == whole


def test_an_invoked_request_replaces_an_untouched_copy(desk):
    page = f"It rains today. {HOUSE} We stay at home.\n"
    editor, target = desk(page, page)
    span = page.index(HOUSE), page.index(HOUSE) + len(HOUSE)
    for end in span:
        (item,) = items(editor, target, end, INVOKED)
        assert (item["insertText"], editor.span(target, item["range"])) == (HAUS, span)
    others = items(editor, target, span[0]) + items(editor, target, span[0] + 4, INVOKED)
    assert all(item["range"]["start"] == item["range"]["end"] for item in others)


def test_the_rest_stays_while_it_is_typed(desk):
    editor, target = desk(HOUSE)
    assert ghost(editor, target, "") == HAUS
    for end in (1, 3, 4, 8, len(HAUS) - 1):
        assert ghost(editor, target, HAUS[:end]) == HAUS[end:]
    assert not ghost(editor, target, "Dieses Gebäude").strip()


def test_a_message_gets_its_sentence_escaped(start, write):
    text = 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "Open the \\"%s\\" file."\nmsgstr ""\n'
    editor = opened(start(), target := write("de.po", text))
    (item,) = items(editor, target, len(text) - 2, INVOKED)
    assert "%s" in item["insertText"] and '"' not in item["insertText"].replace('\\"', "")
