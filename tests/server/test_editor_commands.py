"""The commands behind the editors' own: the next segment, a resync to review, and a new translation."""

import pytest

from cat_lsp.server.file_uris import path_of
from support.commands import place, run
from support.desk import Desk
from support.sample_pair import edit, marks, messages, opened, titled

EN = "Wait 5 minutes.\n\nThe house is very old.\n\nFill in 2 litres.\n\nThen you must close the heavy lid again.\n"
DE = "Warten Sie 5 Minuten.\n\nDas Haus ist sehr alt.\n\nFüllen Sie 2 Liter ein.\n"
OFF = '# ours\nmodels = "off"\n'


@pytest.fixture
def pair(write):
    write("cat-lsp.toml", OFF)
    return write("a.en.md", EN), write("a.de.md", DE)


def start_of(location):
    return location and (location["range"]["start"]["line"], location["range"]["start"]["character"])


def test_the_next_segment_goes_round(start, pair):
    source, target = pair
    editor = opened(start(), *pair)
    edit(editor, source, "5", "6")
    assert start_of(run(editor, "cat.next", place(target, 0, 0))) == (4, 23)
    assert start_of(run(editor, "cat.next", place(target, 4, 22))) == (0, 0)
    assert start_of(run(editor, "cat.previous", place(source, 0, 0))) == (6, 0)
    assert start_of(run(editor, "cat.previous", place(source, 6, 0))) == (0, 0)


def test_the_cursor_finds_its_counterpart_and_wakes_nothing(start, write):
    source, target = write("a.en.md", EN), write("a.de.md", DE)
    editor = opened(start(), target)
    (found,) = run(editor, "cat.cursor", place(target, 2, 5))
    assert EN[slice(*editor.span(source, found["range"]))] == "The house is very old."
    assert start_of(*run(editor, "cat.cursor", place(target, 1, 0))) == (0, 15)
    assert editor.status()["model"] is None and not marks(editor, target)


def test_a_resync_is_made_only_once_accepted_and_only_on_the_same_text(start, pair):
    source, target = pair
    editor = opened(start(), *pair)
    assert run(editor, "cat.proposeResync", target.as_uri()) is None and "nothing has drifted" in messages(editor)[-1]
    edit(editor, source, "5", "6")
    outdated = run(editor, "cat.proposeResync", target.as_uri())
    edit(editor, source, "2", "3")
    run(editor, "cat.acceptResync", outdated["id"])
    proposal = run(editor, "cat.proposeResync", source.as_uri())
    assert editor.texts[target] == DE and "nothing was edited" in messages(editor)[-1]
    run(editor, "cat.acceptResync", proposal["id"])
    assert proposal["files"] == [{"uri": target.as_uri(), "text": editor.texts[target]}]
    assert editor.texts[target] == DE.replace("5", "6").replace("2", "3")
    assert editor.status()["segments"]["out_of_sync"] == 0


def begin(editor, path, languages, command="cat.newTranslation"):
    return run(editor, command, {"uri": path.as_uri(), "languages": languages})


def test_a_new_translation_follows_the_layout(start, write, root):
    write("cat-lsp.toml", OFF)
    editor = start()
    for existing, wanted in (
        (["a/README.md"], "a/README.fr.md"),
        (["b/fix-it.md"], "b/fix-it.fr.md"),
        (["c/a.en.md"], "c/a.fr.md"),
        (["d/en/x/a.md"], "d/fr/x/a.md"),
        (["e/README.md", "e/README_pt-BR.md"], "e/README_fr.md"),
        (["f/docs/a.md", "f/i18n/de/docs/a.md"], "f/i18n/fr/docs/a.md"),
    ):
        paths = [write(name, text) for name, text in zip(existing, (EN, DE), strict=False)]
        opened(editor, paths[-1])
        assert begin(editor, paths[-1], "fr") == (root / wanted).as_uri()
        opened(editor, root / wanted)
        assert run(editor, "cat.status", (root / wanted).as_uri())["pair"]["source"] == paths[0].as_uri()
    opened(editor, messages_file := write("locales/en.json", '{"a": "Open the door"}'))
    assert begin(editor, messages_file, "fr") == (root / "locales/fr.json").as_uri()
    assert run(editor, "cat.status", messages_file.as_uri())["segments"]["untranslated"] == 1
    assert (root / "cat-lsp.toml").read_text() == OFF


def test_a_language_may_be_given_by_its_name(start, write, root):
    write("cat-lsp.toml", OFF)
    editor = start()
    for source, languages, wanted in (
        ("a/guide.md", "German", "a/guide.de.md"),
        ("b/guide.md", "Deutsch", "b/guide.de.md"),
        ("c/guide.md", "Brazilian Portuguese", "c/guide.pt-BR.md"),
        ("d/guide.md", "portugues (brasil)", "d/guide.pt-BR.md"),
        ("e/en/guide.md", "简体中文", "e/zh-CN/guide.md"),
        ("f/guide.md", "English from suomi", "f/guide.en.md"),
        ("g/guide.md", "pt_BR", "g/guide.pt_BR.md"),
        ("h/english/guide.md", "french", "h/french/guide.md"),
    ):
        assert begin(editor, write(source, EN), languages) == (root / wanted).as_uri()
    assert begin(editor, root / "a/guide.md", "Brazilian German") is None


def test_the_empty_file_of_an_earlier_attempt_is_reused(start, write):
    write("cat-lsp.toml", OFF)
    editor = opened(start(), source := write("guide.md", EN))
    uri = begin(editor, source, "de")
    opened(editor, target := path_of(uri))
    editor.change(target, EN)
    assert begin(editor, source, "de") is None and "exists already" in messages(editor)[-1]
    editor.close(target)
    assert begin(editor, source, "German") == uri
    assert editor.status()["progress"] == {"confirmed": 0, "to_review": 0, "stale": 0, "untranslated": 4}


def test_an_empty_translation_becomes_two_way_unless_a_rule_says_otherwise(start, write):
    write("cat-lsp.toml", f'{OFF}[[pairs]]\nsource = "a.md"\ntarget = "b.md"\nlanguage = "de"\n')
    source, target = write("c.md", EN), write("c.de.md", "\n")
    editor = opened(start(), source)
    assert begin(editor, source, "de", "cat.newPair") == target.as_uri()
    assert [about["two_way"] for about in editor.status()["pairs"]] == [True]
    ruled = write("b.md", "")
    assert begin(editor, write("a.md", EN), "de", "cat.newPair") is None
    assert "Set two_way" in messages(editor)[-1] and ruled.exists()


@pytest.mark.parametrize("settings", [OFF, 'pairs = []\nmodels = "off"', 'version = 1\r\nmodels = "off"'])
def test_a_new_pair_is_two_way_and_keeps_the_other_pairs(start, pair, write, root, settings):
    path = write("cat-lsp.toml", settings)
    editor = opened(start(), pair[0])
    begin(editor, pair[0], "fi", "cat.newPair")
    found = {about["pair"]["languages"][1]: about["two_way"] for about in editor.status()["pairs"]}
    assert found == {"de": False, "fi": True}
    assert path.read_bytes().decode().startswith(settings) or settings.startswith("pairs")


def test_a_new_pair_needs_no_project_and_takes_its_own_language(start, write, root):
    notes = write("x/notes.txt", "")
    editor = opened(start(env={"HF_HUB_OFFLINE": "1"}), notes)
    assert begin(editor, notes, "en from fi", "cat.newPair") == (root / "x/notes.en.txt").as_uri()
    assert editor.status()["pair"] == {
        "source": notes.as_uri(),
        "target": (root / "x/notes.en.txt").as_uri(),
        "languages": ["fi", "en"],
    }
    assert run(editor, "cat.liveSync") is True and (root / "cat-lsp.toml").is_file()


def test_what_cannot_be_started_changes_nothing(start, pair, write, root, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    write("x/en/b.md", EN).parent.with_name("fr").symlink_to(outside)
    (root / "a.it.md").symlink_to(outside / "absent.md")
    cases = [
        (pair[0], "de", "exists already"),
        (pair[0], "it", "exists already"),
        (pair[0], "en", "in en already"),
        (pair[0], "../x", "not a language code"),
        (root / "x/en/b.md", "fr", "outside the project"),
        (root / "unsaved.md", "fr", "Save unsaved.md"),
        (write("a.rst", EN), "fr", ".md"),
        (write("{b}.md", EN), "fr", "Rename"),
    ]
    editor, before = opened(start(), *pair), sorted(root.rglob("*"))
    for path, languages, reason in cases:
        assert begin(editor, path, languages, "cat.newPair") is None
        assert reason in messages(editor)[-1]
    assert sorted(root.rglob("*")) == before and not list(outside.iterdir())
    assert (pair[1].read_text(), (root / "cat-lsp.toml").read_text()) == (DE, OFF)


def test_a_run_with_no_translation_has_one_menu_and_keeps_its_code(start, write):
    write("cat-lsp.toml", OFF)
    write("a.en.md", "Wait 5 minutes.\n\n```\nmake\n```\n\nFill in 2 litres.\n\nClose the lid.\n")
    editor = opened(start(), target := write("a.de.md", "Warten Sie 5 Minuten.\n"))
    titles = [action["title"] for action in editor.actions(target) if action["kind"] == "quickfix"]
    assert len(titles) == len(set(titles)) > 1
    editor.run(titled(editor, target, "Insert only this block"))
    editor.settle()
    assert editor.texts[target] == "Warten Sie 5 Minuten.\n\n```\nmake\n```\n"
    assert editor.status()["segments"]["untranslated"] == 2


@pytest.mark.parametrize(
    ("text", "line", "wanted"), [("", 0, "Wait 5 minutes."), ("\n", 0, "Wait 5 minutes."), (DE + "\n", 6, "Then you")]
)
def test_the_cursor_on_an_empty_line_finds_the_sentence_to_translate(start, pair, write, text, line, wanted):
    editor = opened(start(), target := write("a.de.md", text))
    (found,) = run(editor, "cat.cursor", place(target, line, 0))
    assert EN[slice(*editor.span(pair[0], found["range"]))].startswith(wanted)


def test_a_fresh_translation_that_is_the_present_text_says_so(start, write, en_de):
    write("cat-lsp.toml", '[models]\nen-de = "google-t5/t5-small"\n')
    source = write("a.en.md", "The house is very old.\n")
    editor = opened(start(), source, stale := write("a.de.md", "Das Haus ist alt.\n"))
    edit(editor, source, "very ", "")
    write("b.en.md", "# Linux\n")
    copy = write("b.de.md", "# Linux\n")
    fuzzy = write("de.po", '#, fuzzy\nmsgid "The house is old."\nmsgstr "Das Haus ist alt."\n')
    for count, target in enumerate((stale, stale, copy, fuzzy), 1):
        editor.run(titled(opened(editor, target), target, "Translate afresh"))
        assert sum("the same words" in text for text in messages(editor)) == count
        assert editor.texts[target] == target.read_text() and marks(editor, target)


FIELDS = "slug: pump\ntags:\n- a\nsidebar:\n  order: 2\n"
PAGE = f"---\ntitle: Pump 1\n{FIELDS}aliases: [/old]\nlang: 'en'\n---\n\n# Care 2\n"
TOML = '+++\ntitle = "Pump 1"\nweight = 3\n[menu]\nparent = "a"\n+++\n\n# Care 2\n'


@pytest.mark.parametrize(
    ("source", "empty", "wanted"),
    [
        (PAGE, "", f"---\ntitle: Neu 1\n{FIELDS}lang: 'de'\n---\n"),
        (PAGE, "\r\n", f"---\ntitle: Neu 1\n{FIELDS}lang: 'de'\n---\n".replace("\n", "\r\n")),
        (TOML, "", '+++\ntitle = "Neu 1"\nweight = 3\n[menu]\nparent = "a"\n+++\n'),
        ("---\ndate: 2024-01-02\n---\n\n# Pump 1\n", "\n", "---\ndate: 2024-01-02\n---\n\n# Neu 1\n"),
    ],
)
def test_the_first_insertion_brings_the_fields_that_are_not_translated(source, empty, wanted):
    desk = Desk(source, empty)
    assert desk.fix("insert", text="Neu 1") == wanted
    assert [link.texts for link in desk.drifted] == [("Care 2", "")] * ("Care" in source)


@pytest.mark.parametrize(
    ("source", "written", "is_marked", "wanted"),
    [
        (PAGE, "# Pflege 2\n", True, f"---\n{FIELDS}lang: 'de'\n---\n\n# Pflege 2\n"),
        (
            PAGE,
            "---\r\nslug:  pumpe # ours\r\ntags: []\r\nlang: de\r\n---\r\n",
            True,
            "---\r\nslug:  pumpe # ours\r\ntags: []\r\nlang: de\r\nsidebar:\r\n  order: 2\r\n---\r\n",
        ),
        (
            TOML,
            '+++\ntitle = "Pumpe 1"\n[own]\nweight = 1\n+++\n\n# Pflege 2\n',
            False,
            '+++\ntitle = "Pumpe 1"\nweight = 3\n[own]\nweight = 1\n[menu]\nparent = "a"\n+++\n\n# Pflege 2\n',
        ),
        (PAGE, "---\ntitle: Pum", False, None),
        (TOML, "---\ntitle: Pumpe 1\n---\n", False, None),
    ],
    ids=range(5),
)
def test_a_page_written_by_hand_is_offered_those_fields(start, write, source, written, is_marked, wanted):
    write("cat-lsp.toml", OFF)
    write("a.en.md", source)
    editor = opened(start(), target := write("a.de.md", ""))
    editor.change(target, written)
    editor.settle()
    assert (("front-matter", 3) in marks(editor, target)) == is_marked
    for action in editor.actions(target, (0, 0)):
        if action["title"].startswith("Copy from the front matter"):
            editor.run(action)
    assert editor.texts[target] == (wanted or written) and ("front-matter", 3) not in marks(editor, target)
    assert editor.status()["segments"]["orphaned"] == 0 or not wanted
