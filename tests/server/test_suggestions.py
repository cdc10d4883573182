"""Ghost text and the popup over the protocol: whole sentences, sure words, terms, and nothing but words."""

import pytest

from cat_lsp.features.translate.project_style import ProjectStyle
from support.sample_pair import eventually, opened

pytestmark = pytest.mark.usefixtures("en_de")
INVOKED, AUTOMATIC = 1, 2
HOUSE, HAUS = "The house is very old.", "Das Haus ist sehr alt."
VALVE = "Close the valve before you open the tank."


@pytest.fixture
def desk(warm_editor, write):
    """Opens a target, in a project whose source is English."""

    def desk(source, target="", *, name="a.de.md", settings="", terms=""):
        write("cat-lsp.toml", f'source = "en"\n{settings}')
        write(f"a.en.{name.rpartition('.')[2]}", source)
        if terms:
            write(".cat/terms.csv", terms)
        path = write(name, target)
        return opened(warm_editor, path), path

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


@pytest.mark.parametrize(
    ("source", "typed", "whole"),
    [
        ("## 1. The garden", "", "## 1. Der Garten"),
        ("## The garden {#garden}", "## ", "Der Garten {#garden}"),
        (f"> {HOUSE}", "", f"> {HAUS}"),
        (":::tip[The garden]\nHi.\n:::", "", ":::tip[Der Garten]"),
        (":::tip[The garden]\nHi.\n:::", ":::tip[", "Der Garten]"),
        (":::tip[The garden]\nHi.\n:::", ":::tip[$0]", "Der Garten"),
        ("::: tip The garden\nHi.\n:::", "", "::: tip Der Garten"),
    ],
)
def test_the_sentence_has_its_blocks_syntax(desk, source, typed, whole):
    assert ghost(*desk(source), typed) == whole


class TestFrontMatter:
    PAGE = f'---\ntitle: The garden\ndescription: "{HOUSE}"\nweight: 3\n---\n\n{VALVE}\n'
    TITLE, DESCRIPTION = "title: Der Garten", f'description: "{HAUS}"'

    def test_an_empty_file_gets_all_of_it(self, desk):
        editor, target = desk(self.PAGE)
        whole = ghost(editor, target, "")
        assert whole == f"---\n{self.TITLE}\n{self.DESCRIPTION}\nweight: 3\n---"
        assert "Ventil" in ghost(editor, target, f"{whole}\n\n")

    @pytest.mark.parametrize("end", ["", "\n---\n"], ids=["unclosed", "closed"])
    def test_a_field_comes_with_its_key_and_a_key_gets_its_value(self, desk, end):
        editor, target = desk(self.PAGE)
        assert ghost(editor, target, f"---\n$0{end}") == self.TITLE
        for typed, rest in {
            "": self.DESCRIPTION,
            "desc": self.DESCRIPTION.removeprefix("desc"),
            "description:": f' "{HAUS}"',
            "description: ": f'"{HAUS}"',
            "description: '": f"{HAUS}'",
            "description: Das H": HAUS.removeprefix("Das H"),
            "weight: ": "3" if end else "3\n---",
            "author: ": "",
            f"{self.DESCRIPTION}\n": "weight: 3" if end else "weight: 3\n---",
        }.items():
            assert ghost(editor, target, f"---\n{self.TITLE}\n{typed}$0{end}") == rest, typed

    def test_the_body_follows_the_closing_fence(self, desk):
        editor, target = desk(self.PAGE)
        text = "---\n"
        for _ in range(3):
            text += ghost(editor, target, text) + "\n"
        assert text.endswith("\n---\n") and "Ventil" in ghost(editor, target, text + "\n")

    def test_a_finished_value_is_not_followed_by_the_body(self, desk):
        editor, target = desk(f"---\ndescription: {HOUSE}\n---\n\n{VALVE}\n")
        for end in ("", "\n---\n"):
            assert ghost(editor, target, f"---\ndescription: {HAUS} $0{end}") == ""

    def test_a_value_gets_quotes_where_yaml_needs_them(self, desk, write):
        write(".cat/old.de.po", 'msgid "The garden"\nmsgstr "Draußen: der Garten"\n')
        editor, target = desk(self.PAGE)
        assert ghost(editor, target, "---\n") == 'title: "Draußen: der Garten"'
        assert ghost(editor, target, "---\ntitle: ") == '"Draußen: der Garten"'


class TestCode:
    CODE = "```sh\nmake\n```\n\n:::note"
    PAGE = f"{HOUSE}\n\n{CODE}\nThe garden\n:::\n\n{VALVE}\n"

    def test_it_is_offered_where_it_comes_next(self, desk):
        editor, target = desk(self.PAGE)
        assert ghost(editor, target, f"{HAUS}\n") == f"\n{self.CODE}"
        assert ghost(editor, target, f"{HAUS}\n\n") == self.CODE
        assert ghost(editor, target, f"{HAUS}\n\n{self.CODE}\n") == "Der Garten"
        assert ghost(editor, target, f"{HAUS}\n\n{self.CODE}\nDer Garten\n") == ":::"

    def test_behind_a_sentence_only_when_asked_for(self, desk):
        editor, target = desk(self.PAGE, settings='models = "off"')
        assert ghost(editor, target, HAUS) == ""
        assert items(editor, target, len(HAUS), INVOKED)[0]["insertText"] == f"\n\n{self.CODE}"

    def test_at_the_start_of_a_page_and_in_a_list(self, desk):
        editor, target = desk("<Tabs>\n\n- Run 1:\n\n  ```sh\n  make\n  ```\n- `ls`\n", settings='models = "off"')
        assert ghost(editor, target, "") == "<Tabs>"
        assert ghost(editor, target, "<Tabs>\n\n- Starte 1:\n\n  ") == "```sh\n  make\n  ```\n- `ls`"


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


def test_a_message_gets_its_sentence_escaped(warm_editor, write):
    text = 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "Open the \\"%s\\" file."\nmsgstr ""\n'
    editor = opened(warm_editor, target := write("de.po", text))
    eventually(lambda: items(editor, target, len(text) - 2, INVOKED))  # a busy machine answers the first one late
    (item,) = items(editor, target, len(text) - 2, INVOKED)
    assert "%s" in item["insertText"] and '"' not in item["insertText"].replace('\\"', "")


def labels(editor, path, marked, **more):
    """The popup's items after the last key of `marked`, which is typed straight on."""
    for text in (marked[:1], marked):
        editor.change(path, text)
    editor.at("completion", path, len(marked), **more)
    editor.settle()
    return [item["label"] for item in editor.at("completion", path, len(marked), **more)["items"]]


def test_it_keeps_quiet_where_many_words_would_do(desk):
    editor, target = desk("The minister slammed the bizarre plans on Monday.")
    assert ghost(editor, target, "Der Minister hat die bizarren Pläne am ").startswith("Montag")
    unsure = "Der Minister hat die bizarren Pläne am Montag "
    assert ghost(editor, target, unsure) == "" and labels(editor, target, unsure)


def test_a_table_alone_does_not_guess_the_next_word(desk):
    editor, target = desk("We need an expert.", name="a.zh.md", settings='[models]\nen-zh = "table-en-zh.npz"')
    assert ghost(editor, target, "我们") == ghost(editor, target, "我们xuy") == ""


class TestTerms:
    def test_the_term_takes_the_place_of_the_models_word(self, desk):
        editor, target = desk(VALVE, terms="en,de\nvalve,Absperrschieber\n")
        assert ghost(editor, target, "Schließen Sie den ").startswith("Absperrschieber")
        assert ghost(editor, target, "Schließen Sie den A") == "bsperrschieber"
        assert ghost(editor, target, "Schließen Sie den Absperrschieber, bevor Sie den ").startswith("Tank")
        for written in ("Schließen ", "Schließen Sie ", "Schließen Sie das ", "Schließen Sie das V"):
            text = ghost(editor, target, written)
            assert "entil" not in text and "das" not in text and "X1" not in text

    def test_so_it_does_the_second_time_and_for_several_words(self, desk):
        source = "Open a pull request and then merge the pull request."
        editor, target = desk(source, terms="en,de\npull request,Antrag auf Übernahme\n")
        assert ghost(editor, target, "Öffnen Sie einen Antrag ") == "auf Übernahme"
        text = ghost(editor, target, "Öffnen Sie einen Antrag auf Übernahme und fusionieren Sie dann den ")
        assert text == "" or text.startswith("Antrag auf Übernahme")

    def test_a_forbidden_word_ends_the_phrase(self, desk):
        editor, target = desk(VALVE, terms="en,de,status\n,Ventil,forbidden\n")
        assert "Ventil" not in ghost(editor, target, "Schließen ") + ghost(editor, target, "Schließen Sie das ")

    def test_a_match_that_ignores_a_term_is_no_ghost_text(self, desk, write):
        write(".cat/old.de.po", f'msgid "{VALVE}"\nmsgstr "Zuerst den Hahn zudrehen."\n')
        editor, target = desk(VALVE, terms="en,de\nvalve,Absperrschieber\n")
        assert "Hahn" not in ghost(editor, target, "") + ghost(editor, target, "Zuerst den ")


class TestWholeWords:
    def test_a_finished_word_stays(self, desk):
        editor, target = desk("Clean it with a cloth.")
        assert labels(editor, target, "Reinigen Sie es mit")[:2] == ["mit", "mittels"]
        assert ghost(editor, target, "Reinigen Sie es mit") == ""
        assert "mi" not in labels(editor, target, "Reinigen Sie es mi")

    def test_so_does_one_that_the_cursor_jumped_to(self, desk):
        editor, target = desk("Clean it with a cloth.", "Reinigen Sie es ")
        editor.change(target, "Reinigen Sie es mit")
        editor.settle()
        assert editor.at("completion", target, 19)["items"][0]["label"] == "mit"

    def test_fragments_are_left_out(self, desk):
        editor, target = desk("Open the housing of the device.")
        found = labels(editor, target, "Öffnen Sie das Ge")
        assert found[0] == "Gehäuse" and "Gerät" in found and not {"Gehäus", "Ger", "Ge"} & set(found)

    @pytest.mark.parametrize("mark", "'’")
    def test_an_elision_has_the_writers_apostrophe(self, desk, mark):
        editor, target = desk("It is hot.\n\nDrink a glass of water.", name="a.fr.md")
        page = f"C{mark}est chaud.\n\nBuvez un verre "
        found = labels(editor, target, page + "d")
        assert f"d{mark}" in found[:2] and "d" not in found
        assert ghost(editor, target, page + "d").startswith(f"{mark}eau")
        assert ghost(editor, target, page).startswith(f"d{mark}eau")


@pytest.mark.parametrize(
    ("more", "kept"), [(" verre d", " verre"), (" verre d'", " verre"), (" verre d'eau", " verre d'eau")]
)
def test_a_phrase_does_not_end_in_half_an_elision(more, kept):
    assert ProjectStyle("fr").continued("un", more) == kept


def test_with_no_model_the_popup_has_no_words_of_other_projects(desk, write):
    editor, target = desk("The overflow fails.\n\nCheck it.\n", settings='models = "off"')
    write("other/cat-lsp.toml", 'source = "en"\nmodels = "off"')
    write("other/b.en.md", "The surprise is big.\n")
    opened(editor, write("other/b.de.md", "Die Überraschung ist groß.\n"))
    labels(editor, target, "Der Überlauf versagt.\n\nDen ")
    assert labels(editor, target, "Der Überlauf versagt.\n\nDen Übe") == ["Überlauf"]


def test_chinese_gets_its_punctuation(desk):
    editor, target = desk("We need an expert, they say.", name="a.zh.md", settings='models = "off"')
    for mark, wanted in ((".", ["。"]), (",", ["，", "、"])):
        assert (
            labels(editor, target, f"我们需要专家{mark}", context={"triggerKind": 2, "triggerCharacter": mark})
            == wanted
        )
    (item, _) = editor.at("completion", target, 7)["items"]
    assert editor.edited(target, [item["textEdit"]]) == "我们需要专家，"
    assert "。" not in labels(editor, target, "我们需要`a.")


def test_a_full_stop_opens_no_popup_in_other_languages(desk):
    editor, target = desk(HOUSE)
    assert labels(editor, target, "Das Haus,", context={"triggerKind": 2, "triggerCharacter": ","}) == []
