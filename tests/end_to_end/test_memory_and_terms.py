"""Checks, the memory and terms, from an editor and from the command line."""

import json

import pytest

from cat_lsp.memory.translations import exchange, locate
from support.message_desk import HEADER
from support.repository import SOURCE, TARGET, Repo
from support.sample_pair import eventually, marks, messages, opened, titled

WAIT = "Wait 5 minutes before you open the valve.", "Warten Sie 5 Minuten, bevor Sie das Ventil öffnen."


@pytest.fixture
def repo(root):
    return Repo(root).start()


def po(*pairs):
    return HEADER + "\n".join(f'msgctxt "{i}"\nmsgid "{a}"\nmsgstr "{b}"\n' for i, (a, b) in enumerate(pairs))


def tmx(path, *pairs):
    path.parent.mkdir(exist_ok=True)
    exchange.write_tmx(path, [("en", source, "de", target) for source, target in pairs])
    return path


def offered(editor, path, before_end=2):
    items = editor.at("completion", path, len(editor.texts[path]) - before_end)["items"]
    return [(item["label"], item.get("detail")) for item in items]


def hover(editor, path, word):
    editor.at("hover", path, editor.texts[path].rindex(word))
    editor.settle()
    return editor.at("hover", path, editor.texts[path].rindex(word))["contents"]["value"]


def test_a_fault_is_corrected_or_dismissed_for_the_team(start, repo, write, tmp_path_factory, monkeypatch):
    path = write("de.po", po(("{count} seats", "{anzahl} Plätze"), (WAIT[0], WAIT[1].replace("5", "6"))))
    repo.run("init")
    result = repo.run("check")
    assert result.status == 0 and "de.po:8:9: placeholder:" in result.out and result.out.endswith(", 2 faults\n")
    assert (repo.run("check", "--strict").status, repo.run("check", "--drift-only").out.count("\n")) == (1, 1)
    editor = opened(start(), path)
    assert marks(editor, path) == [("placeholder", 2), ("number", 2)]
    editor.run(titled(editor, path, "Correct"))
    editor.save(path)
    editor.run(titled(editor, path, "Dismiss the number check"))
    assert '"{count} Plätze"' in editor.texts[path] and marks(editor, path) == []
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("colleague")))
    assert repo.run("check", "--strict").status == 0
    assert repo.replace("de.po", "Sie 6", "Sie 8").run("check", "--strict").status == 1


def test_checks_are_turned_off_by_their_codes(repo):
    assert "number" in repo.replace(TARGET, "5", "6").commit().run("check").out
    assert "number" not in repo.write("cat-lsp.toml", "[checks]\nnumber = false").run("check").out
    assert "did you mean 'number'" in repo.write("cat-lsp.toml", "[checks]\nnumbers = false").run("check").err


def test_matches_come_from_the_project_and_from_dropped_files(start, repo, root, write):
    path = write("de.po", po(("Call us if it leaks.", ""), (WAIT[0].replace("5", "7"), "")))
    editor = opened(start(), path)
    assert "Rufen Sie an" in hover(editor, path, "leaks") and offered(editor, path) == []
    tmx(root / ".cat/old.tmx", WAIT)
    repaired = WAIT[1].replace("5", "7")
    eventually(lambda: offered(editor, path) == [(repaired, "Memory 97%, repaired · .cat/old.tmx")])
    assert "Memory 97%, repaired" in hover(editor, path, "valve")
    at = editor.texts[path].index("leaks")
    editor.run(next(x for x in editor.actions(path, (at, at)) if x["title"].startswith("From memory (100% · de/a.md)")))
    assert 'msgstr "Rufen Sie an, wenn es tropft."' in editor.texts[path]

    found = editor.at("references", path, editor.texts[path].index("valve"), context={"includeDeclaration": True})
    files = {(root / name).as_uri(): root / name for name in (".cat/old.tmx", TARGET)}
    shown = [files[x["uri"]].read_text()[slice(*editor.span(files[x["uri"]], x["range"]))] for x in found]
    assert sorted(shown) == ["Das Ventil öffnet, wenn der Tank voll ist.", WAIT[1]]


def test_a_translation_is_offered_and_copied_before_it_is_saved(start, repo, write):
    path = write("de.po", po(*[("Close the lid.", "")] * 3))
    editor = opened(start(), path)
    editor.change(path, editor.texts[path].replace('lid."\nmsgstr ""', 'lid."\nmsgstr "Deckel schließen."', 1))
    assert offered(editor, path) == [("Deckel schließen.", "Memory 100% · de.po")]
    at = editor.texts[path].index("Deckel")
    editor.run(next(x for x in editor.actions(path, (at, at)) if x["title"].endswith("to 2 identical segments")))
    assert (editor.texts[path], marks(editor, path)) == (po(*[("Close the lid.", "Deckel schließen.")] * 3), [])


def test_a_reference_is_found_in_wrapped_text():
    text = 'msgstr "Öffnen"\nmsgstr "Das \\"Ventil\\" "\n"öffnet."'
    assert text[slice(*locate.span_in(text, 'Das "Ventil" öffnet.'))] == 'Das \\"Ventil\\" "\n"öffnet'
    assert locate.span_in(text, "Das Rohr") is None


def test_the_memory_on_the_command_line(repo, root, tmp_path_factory):
    outside = str(tmx(tmp_path_factory.mktemp("gift") / "old.tmx", WAIT))
    repo.write("de.po", po(("Shut the valve.", "Ventil zu.")).replace("msgctxt", "#, fuzzy\nmsgctxt"))
    repo.replace(SOURCE, "5", "7")
    assert repo.run("memory", "import", outside).out == f"{outside}: 1 segment, en-de\n"
    assert repo.run("memory", "search", WAIT[0].replace("5", "9")).out.startswith(f"97% {outside}\n  en: Wait 5")
    assert repo.run("memory", "search", "Ventil").out.count("  en: ") == 2
    assert repo.run("memory", "forget", outside).status == repo.run("memory", "export", "all.tmx").status == 0
    sources = [source for source, _ in exchange.read_pairs(root / "all.tmx", "en", "de")]
    assert sources == ["Pump 1", "The valve opens when the tank is full.", "Call us if it leaks."]
    result = repo.write("bad.tmx", "<tmx><body>\n<tu><tuv></tu>").run("memory", "import", "bad.tmx")
    assert result.status == 2 and "bad.tmx:2:" in result.err


def test_sync_takes_a_new_sentence_from_the_memory(repo, root):
    tmx(root / "old.tmx", WAIT)
    repo.write("cat-lsp.toml", 'models = "off"\nmemory = ["old.tmx"]').replace(SOURCE, "leaks.", f"leaks. {WAIT[0]}")
    repo.run("sync", "--write")
    assert repo.read(TARGET).endswith(f"tropft. {WAIT[1]}\n")


def test_mismatched_pairs_are_found_and_repaired_into_another_file(repo, root):
    odd = "Run `make` twice.", "Zweimal ausführen."
    before = tmx(root / "old.tmx", WAIT, ("Hello {name}", "Hallo {Name}"), odd).read_text()
    result = repo.run("memory", "fix", "old.tmx")
    assert result.status == 1 and "+ de: Hallo {name}\n" in result.out and "2 of 3 pairs" in result.err
    assert repo.run("memory", "fix", "old.tmx", "--output", "old.tmx").status == 2
    assert repo.run("memory", "fix", "old.tmx", "--output", "new.tmx").status == 0
    assert list(exchange.read_pairs(root / "new.tmx", "en", "de")) == [WAIT, ("Hello {name}", "Hallo {name}"), odd]
    assert repo.read("old.tmx") == before


def test_terms_are_offered_shown_checked_and_added(start, repo, root, write):
    sheet = write(".cat/terms.csv", "English;German;Note\r\nvalve;Schieber;[a](b)\r\n".encode("utf-16"))
    write(".cat/fr.csv", "valve,vanne\n")
    path = write("de.po", po(("Fill the tank", "Becken füllen"), ("Shut the valve.", "")))
    editor = opened(start(), path, root / TARGET)
    assert marks(editor, root / TARGET) == [("term", 2)]
    assert offered(editor, path) == [("Schieber", "Term for “valve”")]
    assert r"valve → Schieber (\[a\](b))" in hover(editor, path, "valve")
    at = editor.texts[path].index("Becken")
    (action,) = editor.actions(path, (at, at + 6), only=["refactor.term"])
    editor.run(action)
    assert messages(editor, "window/showMessageRequest") == ["cat-lsp: What is “Becken” in en?"]
    assert sheet.read_bytes().decode("utf-16").endswith("(b)\r\nFill;Becken;\r\n")
    write(".cat/terms.csv", 'en,de\nvalve,Ventil\n"open\n')
    eventually(lambda: marks(editor, root / TARGET) == [] and marks(editor, sheet) == [("syntax", 1)])


def test_no_term_is_written_through_a_link_out_of_the_project(start, repo, root, write, tmp_path_factory):
    (root / ".cat").symlink_to(outside := tmp_path_factory.mktemp("outside"))
    path = write("de.po", po(("Tank", "Becken")))
    editor = opened(start(), path)
    at = editor.texts[path].index("Becken")
    editor.run(editor.actions(path, (at, at), only=["refactor"])[0])
    assert "The term was not added" in messages(editor)[-1] and not any(outside.iterdir())


@pytest.mark.usefixtures("en_de")
def test_the_model_obeys_terms(repo):
    repo.write("cat-lsp.toml", "").write(".cat/terms.csv", "en,de\nvalve,Absperrklappe\ntank,Sammelbecken\n")
    repo.write("en.json", json.dumps({"a": "The door is open."})).write(
        "de.json", '{"a": "Die Tür ist offen."}'
    ).commit()
    repo.write("en.json", json.dumps({"a": "The valve is open.", "b": "The tank is empty."})).run("sync", "--write")
    written = json.loads(repo.read("de.json"))
    assert written["a"].endswith(" Absperrklappe ist offen.") and "Sammelbecken" in written["b"]
