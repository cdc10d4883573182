"""PO, XLIFF, JSON and SRT from an editor and from the command line."""

import json
import shutil
import subprocess

import pytest

from cat_lsp.project.files import disk
from cat_lsp.project.pairing.partners import pairings
from cat_lsp.project.settings import Settings
from support.message_desk import HEADER
from support.repository import Repo
from support.sample_pair import edit, marks, opened, preferred, titled

DONE = 'msgid "Wait 5 minutes."\nmsgstr "Warten Sie 5 Minuten."\n'
FUZZY = '#, fuzzy\n#| msgid "Wait 5 minutes."\nmsgid "Wait 7 minutes."\nmsgstr "Warten Sie 5 Minuten."\n'
UNKNOWN = FUZZY.replace('#| msgid "Wait 5 minutes."\n', "")
EMPTY = '\nmsgid "Open the valve."\nmsgstr ""\n'
XLIFF = """<xliff version="1.2"><file source-language="en" target-language="{}"><body>
<trans-unit id="1"><source>{}</source><target>{}</target></trans-unit>
</body></file></xliff>
"""
SRT = "1\n00:00:01,000 --> 00:00:02,000\n{}\n"
EN, DE = "Wait 5 minutes.", "Warten Sie 5 Minuten."
TWO_FILES = {
    "json": ("en.json", "de.json", lambda text, _: json.dumps({"a": {"wait": text}}, indent=2)),
    "srt": ("film.srt", "film.de.srt", lambda text, _: SRT.format(text)),
    "xliff with keys": ("app.en.xlf", "app.de.xlf", lambda text, tag: XLIFF.format(tag, "pump.wait", text)),
}


@pytest.fixture(autouse=True)
def _no_models(write):
    write("cat-lsp.toml", 'models = "off"\n')


@pytest.mark.parametrize(
    ("names", "text", "languages"),
    [
        (["po/de.po"], DONE, [("en", "de")]),
        (["fr/LC_MESSAGES/app.po"], DONE, [("en", "fr")]),
        (["app.po"], 'msgid ""\nmsgstr "Language: pt_BR\\n"\n', [("en", "pt")]),
        (["en.po"], DONE, []),
        (["app.xlf"], XLIFF.format("de-AT", EN, DE), [("en", "de")]),
        (["zh-CN.json", "zh-TW.json", "en.json", "index.json"], "{}", [("en", "zh")]),
        (["it/app.json", "en/app.json"], "{}", [("en", "it")]),
        (["de/package.json", "package.json"], "{}", []),
    ],
)
def test_pairing(write, names, text, languages):
    paths = [write(name, text) for name in names]
    assert [pairing.languages for pairing in pairings(paths[0], Settings(), disk.read)] == languages


def test_a_po_file_in_an_editor(start, write):
    path = write("de.po", HEADER + FUZZY + EMPTY + '\n#~ msgid "Old"\n#~ msgstr ""\n')
    editor = opened(start(), path)
    assert marks(editor, path) == [("out-of-sync", 2), ("untranslated", 3)]
    assert "Wait 7 minutes" in editor.at("hover", path, editor.texts[path].index("Warten"))["contents"]["value"]
    in_msgid = editor.texts[path].index("7 minutes")
    editor.run(editor.actions(path, (in_msgid, in_msgid))[0])
    assert editor.texts[path].startswith(HEADER + DONE.replace("5", "7") + EMPTY)
    assert marks(editor, path) == [("untranslated", 3)]

    edit(editor, path, 'valve."\nmsgstr ""', 'valve."\nmsgstr "Öffne')
    assert ("syntax", 1) in marks(editor, path)
    edit(editor, path, "Öffne", 'Öffnen Sie das Ventil."')
    assert marks(editor, path) == []


def test_the_flag_of_plural_forms_goes_when_both_are_confirmed(start, write):
    entry = 'msgid "%d pear"\nmsgid_plural "%d pears"\nmsgstr[0] "%d Birne"\nmsgstr[1] "%d Birnen"\n'
    path = write("de.po", HEADER + "#, fuzzy, c-format\n" + entry)
    editor = opened(start(), path)
    for form, flags in (("Birne", "fuzzy, c-format"), ("Birnen", "c-format")):
        at = editor.texts[path].index(form)
        editor.run(next(x for x in editor.actions(path, (at, at)) if x["title"] == "Still correct"))
        assert editor.texts[path] == f"{HEADER}#, {flags}\n{entry}"
    assert marks(editor, path) == []


def test_completion_writes_only_within_a_translation_and_escapes(start, write):
    done = 'msgid "Say \\"yes\\" now."\nmsgstr "Sag jetzt \\"ja\\"."\n'
    path = write("de.po", f'{HEADER}{done}\nmsgctxt "b"\nmsgid "Say \\"yes\\" now."\nmsgstr ""\n')
    editor = opened(start(), path)
    text = editor.texts[path]
    assert [editor.at("completion", path, at)["items"] for at in (text.rindex("now"), len(text) - 1)] == [[], []]
    edit(editor, path, 'now."\nmsgstr ""', 'now."\nmsgstr "Sag je"')
    first = editor.at("completion", path, len(editor.texts[path]) - 2)["items"][0]
    assert editor.edited(path, [first["textEdit"]]).endswith('msgctxt "b"\n' + done)


@pytest.mark.parametrize("format", TWO_FILES)
def test_two_files_drift_in_an_editor_and_in_git(start, write, root, format):
    source, target, spelt = TWO_FILES[format]
    paths = write(source, spelt(EN, "en")), write(target, spelt(DE, "de"))
    repo = Repo(root)
    repo.git("init")
    assert repo.commit().replace(source, "5 min", "7 min").commit().drift() == [(EN, EN.replace("5", "7"))]
    editor = opened(start(), *paths)
    editor.run(titled(editor, paths[1], "Resync all"))
    assert (editor.texts[paths[1]], marks(editor, paths[1])) == (spelt(DE.replace("5", "7"), "de"), [])
    assert repo.run("sync", "--write").status == 0
    written = repo.read(target).replace(' state="needs-review-translation"', "")
    assert (written, repo.drift()) == (editor.texts[paths[1]], [])


def test_sync_keeps_the_flag_and_repairs_once(start, root, write):
    path, repo = write("de.po", (HEADER + FUZZY).replace("\n", "\r\n")), Repo(root)
    assert repo.drift() == [(EN, EN.replace("5", "7"))]
    repo.run("sync", "--write")
    assert repo.read("de.po") == (HEADER + FUZZY.replace("Sie 5", "Sie 7")).replace("\n", "\r\n")
    assert (repo.drift(), repo.run("sync").out) == ([], "")
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-c", "-o", "de.mo", "de.po"], cwd=root, check=True, capture_output=True)
    editor = opened(start(), path)
    assert marks(editor, path) == [("fuzzy", 3)]
    editor.run(preferred(editor, path))
    assert editor.texts[path] == (HEADER + DONE.replace("5", "7")).replace("\n", "\r\n")


def test_sync_marks_an_xliff_target_for_review(root):
    repo = Repo(root).start().write("app.xlf", XLIFF.format("de", EN, DE)).commit().replace("app.xlf", "t 5", "t 7")
    repo.run("sync", "--write")
    assert '<target state="needs-review-translation">Warten Sie 7 Minuten.' in repo.read("app.xlf")
    assert repo.drift() == []


@pytest.mark.parametrize("known_from", ["git", "memory", "nowhere"])
def test_a_fuzzy_entry_that_lacks_its_old_source(root, known_from):
    repo = Repo(root).start("Stop.", "Halt.")
    if known_from != "nowhere":
        repo.write("de.po" if known_from == "git" else ".cat/old.po", HEADER + DONE).commit()
    repo.write("de.po", HEADER + UNKNOWN).commit().run("sync", "--write")
    assert repo.read("de.po") == HEADER + (UNKNOWN if known_from == "nowhere" else UNKNOWN.replace("Sie 5", "Sie 7"))


def test_a_broken_file_is_named_at_its_place(root):
    repo = Repo(root).write("en.json", '{"a": "Stop"}').write("de.json", '{\n"a": "Halt\n}')
    assert repo.run("check").out.startswith("de.json:2:")
    result = repo.write("de.json", "{}").write("en.json", '{\n"a" "Stop"}').run("check")
    assert result.status == 2 and "en.json:2:" in result.err


def test_a_large_file_takes_in_what_was_typed_while_it_opened(start, write):
    path = write("de.po", HEADER + "".join(f'msgid "Tank {i}"\nmsgstr "Becken {i}"\n\n' for i in range(2100)) + FUZZY)
    editor = start()
    editor.open(path)
    edit(editor, path, '"Becken 9"', '""')
    assert marks(editor, path) == [("out-of-sync", 2), ("untranslated", 3)]
