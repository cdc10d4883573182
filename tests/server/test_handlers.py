"""The real server over stdio."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from cat_lsp.project.baselines import local_store
from cat_lsp.server.file_uris import path_of
from support.sample_pair import DE, EN, edit, eventually, marks, messages, opened, preferred, titled, workers

pytestmark = pytest.mark.usefixtures("en_de")


@pytest.fixture
def no_models(write):
    write("cat-lsp.toml", 'models = "off"')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_the_main_job(start, files, encoding):
    source, target = files
    editor = opened(start(encoding=encoding), source, target)
    edit(editor, target, "Das Ventil", "😀 Das Ven")
    reply = editor.at("completion", target, editor.texts[target].index("Ven") + 3)
    first = reply["items"][0]
    assert (reply["isIncomplete"], first["filterText"], first["sortText"]) == (True, "Ven", "00")
    assert editor.edited(target, [first["textEdit"]]) == DE.replace("Das", "😀 Das")
    edit(editor, target, "😀 Das Ven", "Das Ventil")

    edit(editor, source, "full", "empty")
    (mark,) = editor.diagnostics[target]
    assert (mark["code"], mark["severity"], marks(editor, source)) == ("out-of-sync", 2, [])
    assert "“full” → “empty”" in mark["message"]
    assert DE[slice(*editor.span(target, mark["range"]))] == "Das Ventil öffnet, wenn der Tank voll ist."
    assert mark["relatedInformation"][0]["location"]["uri"] == source.as_uri()
    action = preferred(editor, source)
    assert target.name in action["title"] and "edit" not in action and editor.texts[target] == DE
    editor.run(action)
    assert (editor.texts[target], marks(editor, target)) == (DE.replace("voll", "leer"), [])

    editor.at("hover", target, DE.index("Tank"))
    editor.settle()
    hover = editor.at("hover", target, DE.index("Tank"))["contents"]["value"]
    assert "The valve opens when the tank is empty." in hover.replace("**", "") and "leer" in hover
    (location,) = editor.at("definition", target, DE.index("Warten"))
    assert editor.texts[source][slice(*editor.span(source, location["range"]))] == "Wait 5 minutes."
    assert {name: count for name, count in editor.status()["segments"].items() if count} == {"total": 3, "in_step": 3}

    edit(editor, target, "leer", "voll")
    assert marks(editor, target) == [("out-of-sync", 2)]


def test_drive_letters_have_no_case():
    assert path_of("file:///c%3A/d/a.md") == path_of("file:///C:/d/a.md")


def test_completion_on_the_empty_last_line(start, write):
    write("cat-lsp.toml", "")
    write("a.en.txt", "Hello.\nThank you very much.\n")
    editor = opened(start(), target := write("a.de.txt", "Hallo.\n"))
    labels = [item["label"] for item in editor.at("completion", target, 7)["items"]]
    assert next(label for label in labels if " " not in label) == "Vielen" and labels[0].split()[0] == "Vielen"


def test_nothing_is_loaded_until_the_user_does_something(start, write, root):
    write("a.en.md", EN)
    editor = opened(start(), write("README.md", EN), target := write("a.de.md", EN))
    edit(editor, root / "README.md", "5", "6")
    assert editor.at("completion", root / "README.md", 20)["items"] == []
    assert editor.actions(target, triggerKind=2) == []
    assert (marks(editor, target), workers(editor)) == ([], [])
    edit(editor, target, "Wait", "Warte")
    assert ("untranslated", 3) in marks(editor, target)
    assert sorted(path.name for path in root.iterdir()) == ["README.md", "a.de.md", "a.en.md"]


@pytest.mark.usefixtures("no_models")
class TestWithoutModels:
    def test_a_closed_target_is_edited_in_its_own_bytes(self, start, files):
        source, target = files
        target.write_bytes(("\ufeff" + DE.replace("\n", "\r\n")).encode())
        editor = opened(start(), source)
        edit(editor, source, "5", "10")
        editor.run(preferred(editor, source))
        assert editor.texts[target] == DE.replace("\n", "\r\n").replace("5", "10")
        assert workers(editor) == []

    def test_a_closed_source_is_watched_even_when_its_folder_is_replaced(self, start, write):
        source = write("en/a.md", EN)
        editor = opened(start(), target := write("de/a.md", DE))
        write("en/a.md", EN.replace("5", "6"))
        eventually(lambda: marks(editor, target) == [("out-of-sync", 2)])
        shutil.rmtree(source.parent)
        eventually(lambda: editor.status()["pair"] is None)
        write("en/a.md", EN.replace("5", "7"))
        eventually(lambda: any("“7”" in d["message"] for d in editor.diagnostics[target]))

    @pytest.mark.parametrize("step", [1, -1])
    def test_a_pull_that_updates_both_open_files_leaves_no_mark(self, start, files, step):
        editor = opened(start(), *files)
        texts = EN.replace("full", "empty"), DE.replace("voll", "leer")
        for path, text in zip(files, texts, strict=True):
            path.write_bytes(text.encode())
        for path, text in list(zip(files, texts, strict=True))[::step]:
            editor.change(path, text)
        editor.settle()
        eventually(lambda: editor.status()["segments"]["in_step"] == 3)

    def test_a_remedy_is_no_change(self, start, write):
        source, target = (
            write("a.en.md", "## Pump\n\nSee [x](#pump)."),
            write("a.de.md", "## Pumpe\n\nSiehe [x](#pump)."),
        )
        editor = opened(start(), source, target)
        editor.run(titled(editor, target, "Link to"))
        assert (editor.texts[target][-9:], marks(editor, source), marks(editor, target)) == ("(#pumpe).", [], [])

    def test_a_partner_that_appears_is_paired(self, start, write):
        editor = opened(start(), write("a.en.md", EN))
        write("a.fr.md", "")
        eventually(lambda: editor.status()["pair"])

    def test_polishing_is_a_hint_and_no_bulk_action_edits_the_source(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        edit(editor, target, "5", "6")
        assert (marks(editor, source), marks(editor, target)) == ([("out-of-sync", 4)], [])
        assert {action["kind"] for action in editor.actions(target)} == {"quickfix"}
        editor.run(preferred(editor, target))
        assert editor.texts[source] == EN.replace("5", "6")

    def test_a_fix_for_older_text_is_never_applied(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        for path, old, new in ((source, "10", "20"), (target, "Warten", "Harren")):
            edit(editor, source, "5", "10")
            action = preferred(editor, target)
            edit(editor, path, old, new)
            editor.run(action)
            assert "5 Minuten" in editor.texts[target] and "changed after" in messages(editor)[-1]

    def test_a_fix_follows_its_sentence(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        edit(editor, source, "5", "10")
        action = preferred(editor, target)
        edit(editor, target, "Das", "\n\nJenes")
        editor.run(action)
        assert editor.texts[target] == DE.replace("Das", "\n\nJenes").replace("5", "10")

    def test_a_whole_document_is_one_edit(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        edit(editor, source, "The valve opens when the tank is full. Wait 5 minutes.", "Wait 7 minutes.\n\n`ls`\n\n4.2")
        assert editor.actions(source, only=["source.fixAll"]) == []
        editor.run(*editor.actions(source, only=["source.resync"]))
        assert editor.texts[target] == "👩‍🔧 𠮷\u2028y\n\nWarten Sie 7 Minuten.\n\n`ls`\n\n4.2\n"
        assert (marks(editor, target), [name for name, _ in editor.received].count("workspace/applyEdit")) == ([], 1)

    def test_baselines_and_confirmations_survive_a_restart(self, start, files):
        source, target = files
        with opened(start(), source, target) as editor:
            edit(editor, source, "full", "filled")
            editor.run(titled(editor, target, "Still correct"))
            edit(editor, source, "minutes", "hours")
            editor.save(source)
        editor = opened(start(), target)
        assert ["“hours”" in d["message"] for d in editor.diagnostics[target]] == [True]

    def test_a_fix_that_is_not_saved_leaves_the_mark(self, start, files):
        source, target = files
        editor = opened(start(), source, target)
        edit(editor, source, "5", "10")
        editor.run(preferred(editor, target))
        editor.close(target)
        editor.settle()
        assert marks(editor, target) == [("out-of-sync", 2)]

    def test_the_source_stays_the_source_once_both_have_text(self, start, write):
        source, target = write("a.de.md", DE), write("a.en.md", "")
        with opened(start(), target) as editor:
            editor.change(target, EN)
            editor.save(target)
            editor.settle()
        assert opened(start(), target).status()["pair"]["source"] == source.as_uri()

    def test_baselines_of_a_newer_release_are_left_alone(self, start, files):
        path = local_store.location(*files)
        path.parent.mkdir(parents=True)
        path.write_text('{"version": 99}')
        with opened(start(), *files) as editor:
            assert "newer cat-lsp" in messages(editor)[0]
        assert path.read_text() == '{"version": 99}'

    def test_a_file_is_one_buffer_however_its_uri_is_spelt(self, start, files):
        source, target = files
        editor = opened(start(), target)
        document = {"uri": source.as_uri().replace("%28", "(").replace("%E4", "%e4"), "languageId": "", "version": 0}
        editor.notify("textDocument/didOpen", textDocument=document | {"text": EN.replace("5", "6")})
        editor.settle()
        assert editor.diagnostics[target][0]["relatedInformation"][0]["location"]["uri"] == document["uri"]

    def test_hover_keeps_text_as_text(self, start, write):
        write("a.en.md", "See ![x](http://a.org/b.png) <b>[y](command:z)</b>.")
        editor = opened(start(), target := write("a.de.md", "Siehe ![x](http://a.org/b.png) <b>[y](command:z)</b>."))
        html = MarkdownIt().render(editor.at("hover", target, 0)["contents"]["value"])
        assert "See ![x](http://a.org/b.png) &lt;b&gt;[y](command:z)&lt;/b&gt;." in html
        editor.open(source := target.with_name("a.en.md"))
        edit(editor, source, "See", "See `[a](b)` and ``[c](d)` or `[e](f)")
        html = MarkdownIt().render(editor.at("hover", target, 0)["contents"]["value"])
        assert "<code>[a](b)</code>" in html and "<a" not in html and "<img" not in html

    def test_a_partner_that_is_not_utf8_is_named(self, start, write):
        write("a.de.md", "Öl".encode("cp1252"))
        assert "a.de.md is not UTF-8" in messages(opened(start(), write("a.en.md", "Oil")))[0]

    def test_a_bad_request_is_answered(self, start):
        editor = start()
        with pytest.raises(RuntimeError):
            editor.request("textDocument/hover", position=3)
        assert editor.status()["idle"]


def test_the_demo(root):
    command = [Path(sys.executable).with_name("cat-lsp"), "demo"]
    output = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout
    assert all(
        part in output for part in ("offered: Gehäuse", "+ Die Pumpe läuft an, wenn der Tank leer", "Model (de):")
    )
