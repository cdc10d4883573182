"""A format is one record: a toy one is registered here, and everything then works for it."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_lsp.formats import registry
from cat_lsp.formats.document import Document
from cat_lsp.formats.inline import pieces
from cat_lsp.formats.inline.protected import markup
from cat_lsp.formats.inline.syntax import InlineSyntax, Piece
from cat_lsp.formats.messages.message_file import MessageFile
from support import fuzzing, key_value
from support.commands import run
from support.repository import Repo
from support.sample_pair import edit, marks, opened, preferred, titled

CLONE = Path(__file__).parents[2]
# Under another name, so that the example can also be added to the registry as it is.
TOY = replace(key_value.KEY_VALUE, name="toy", suffixes=(".toy",))
# Python runs this at its start, so the server and the processes that it starts all know the toy.
SITECUSTOMIZE = f"""
import sys
from dataclasses import replace
sys.path.append({str(CLONE / "tests")!r})
from cat_lsp.formats.registry import register
from support.key_value import KEY_VALUE
register(replace(KEY_VALUE, name="toy", suffixes=(".toy",)))
"""
EN = "# Pump\nwait = Wait 5 minutes.\nopen = Open the valve of {name} now.\n"
DE = "# Pumpe\nopen = Öffne jetzt das Ventil von {name}.\nwait = Warte 5 Minuten.\n"


@pytest.fixture
def register():
    before = dict(registry.FORMATS), dict(registry.NAMED)
    yield registry.register
    for table, content in zip((registry.FORMATS, registry.NAMED), before, strict=True):
        table.clear()
        table.update(content)


@pytest.fixture
def repo(root, register):
    register(TOY)
    repo = Repo(root).write("en.toy", EN).write("de.toy", DE).write("cat-lsp.toml", 'models = "off"\n')
    repo.git("init")
    return repo.commit()


@pytest.fixture
def editor(repo, start, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text(SITECUSTOMIZE, encoding="utf-8")
    editor = start(env={"PYTHONPATH": os.pathsep.join([str(site), os.environ.get("PYTHONPATH", str(CLONE))])})
    return opened(editor, repo.root / "en.toy", repo.root / "de.toy")


def test_drift_comes_from_git_and_sync_repairs_it(repo):
    assert repo.drift() == []
    assert repo.replace("en.toy", "5", "7").commit().drift() == [("Wait 5 minutes.", "Wait 7 minutes.")]
    assert repo.run("sync", "--write").status == 0
    assert (repo.read("de.toy"), repo.drift()) == (DE.replace("5", "7"), [])


def test_sync_removes_and_adds_messages(repo):
    repo.write("en.toy", EN + "again = Wait 5 minutes.\n").commit().run("sync", "--write")
    assert repo.read("de.toy") == DE.replace("wait =", "again = Warte 5 Minuten.\nwait =")
    repo.commit().write("en.toy", EN).commit().run("sync", "--write")
    assert repo.read("de.toy") == DE


def test_check_names_a_lost_placeholder_and_a_broken_line(repo):
    result = repo.write("de.toy", DE.replace("{name}", "{Name}") + "oops\n").commit().run("check")
    assert result.status == 1
    assert "placeholder {name}" in result.out and "Expected key = value here." in result.out


def test_an_editor_gets_marks_and_fixes(editor, root):
    source, target = root / "en.toy", root / "de.toy"
    edit(editor, source, "5", "7")
    assert marks(editor, target) == [("out-of-sync", 2)]
    editor.run(preferred(editor, target))
    assert (editor.texts[target], marks(editor, target)) == (DE.replace("5", "7"), [])
    edit(editor, source, "wait = Wait 7 minutes.\n", "")
    editor.run(titled(editor, target, "Remove"))
    assert editor.texts[target] == DE.replace("wait = Warte 5 Minuten.\n", "")


def test_completion_writes_only_within_a_value(editor, root):
    source, target = root / "en.toy", root / "de.toy"
    edit(editor, source, "wait =", "later = Open the valve of {name} now.\nwait =")
    editor.change(target, DE + "later = Öffne je")
    editor.settle()
    assert editor.at("completion", target, len(DE) + 3)["items"] == []
    first = editor.at("completion", target, len(editor.texts[target]))["items"][0]
    assert editor.edited(target, [first["textEdit"]]).startswith(DE + "later = Öffne jetzt")


def test_a_translation_can_be_started(editor, root):
    assert run(editor, "cat.newTranslation", {"uri": (root / "en.toy").as_uri(), "languages": "fr"})
    assert (root / "fr.toy").is_file()


def test_the_toy_reads_any_text(register):
    register(TOY)
    texts = st.lists(st.sampled_from(["a", "b.c", " = ", "=", "#", " ", "\n", "\r\n", "\r", "Hi. "])).map("".join)

    @given(texts, texts, texts)
    def parses(head, old, new):
        fuzzing.document(MessageFile("toy", "en"), head + old + head, head + new + head)

    parses()


def test_a_suffix_belongs_to_one_format(register):
    with pytest.raises(ValueError, match=r"claims \.po"):
        register(replace(TOY, suffixes=(".po",)))


def test_a_format_brings_its_own_inline_syntax(register):
    syntax = InlineSyntax((Piece("atom", "@", r"@\w+@"), *pieces.ADDRESSES))
    register(replace(TOY, inline=syntax))
    (message,) = MessageFile("toy", "en").edited("a = @user@").blocks
    assert not message.segments[0].is_prose
    assert markup("@user@ has *no* {emphasis} at www.example.org", message.syntax) == ["@user@", "www.example.org"]


@pytest.mark.parametrize(
    ("text", "in_plain_text", "in_markdown"),
    [
        ("It is 2*3*4.", [], ["*", "*"]),
        ("It is (a+b)*c*(d+e).", [], ["*", "*"]),
        ("It is *very* hot, **really**.", ["*", "*", "**", "**"], ["*", "*", "**", "**"]),
        ("它*非常*热。", ["*", "*"], ["*", "*"]),
        ("Die *Wasser*-Pumpe, l’*eau*.", ["*"] * 4, ["*"] * 4),
        ("Run `make` for %s.", ["`make`", "%s"], ["`make`", "%s"]),
    ],
)
def test_plain_text_has_emphasis_only_around_words(text, in_plain_text, in_markdown):
    for format, expected in (("plain", in_plain_text), ("markdown", in_markdown)):
        (block,) = Document(format, "en").edited(text).blocks
        assert markup(block.text, block.syntax) == expected


def test_the_documented_module_gives_its_records():
    assert key_value.FORMATS == (key_value.KEY_VALUE,)


@pytest.mark.parametrize(
    ("client", "pattern"),
    [
        ("neovim/lua/cat-lsp/settings.lua", r"EXTENSIONS = \{(.*)\}"),
        ("vscode/src/extension.ts", r"FILES = .*\{(.*)\}"),
    ],
)
def test_the_editor_clients_list_the_suffixes_of_the_registry(client, pattern):
    listed = re.search(pattern, (CLONE / "editor-clients" / client).read_text(encoding="utf-8"))[1]
    suffixes = {f".{name.lower()}" for name in re.findall(r"\w+", listed)}
    assert suffixes == set(registry.FORMATS), f"Update editor-clients/{client}; see docs/adding-a-format.md."


def test_the_documented_example_is_the_tested_one():
    example = Path(key_value.__file__).read_text(encoding="utf-8")
    assert example in (CLONE / "docs" / "adding-a-format.md").read_text(encoding="utf-8")
