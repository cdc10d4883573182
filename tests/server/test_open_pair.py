"""The states of an open pair, driven through a `Workspace` with no protocol around it."""

import ast
import asyncio
from collections import defaultdict
from dataclasses import fields
from pathlib import Path

import pytest

from cat_lsp import server
from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Side, State
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.project.baselines import local_store
from cat_lsp.server.state import external_changes
from cat_lsp.server.state.buffer import Buffer
from cat_lsp.server.state.feature_notes import FeatureNotes
from cat_lsp.server.state.open_pair import Activity, FileState, OpenPair, UserActions
from cat_lsp.server.state.workspace import Workspace
from cat_lsp.services.pair_store import Ownership
from cat_lsp.text.positions import Lines

EN, DE = "Open the valve. Wait 5 minutes.\n", "Öffnen Sie das Ventil. Warten Sie 5 Minuten.\n"


class Editor:
    def __init__(self, paths):
        self.paths, self.warnings = paths, []
        self.state = Workspace(self.warnings.append, ignore, ignore, lambda work: work.close(), ignore, ignore)
        for path in paths:
            self.state.open(path, Buffer(path.as_uri(), 1, Lines(path.read_text(encoding="utf-8"))))
        self.open_pair = self.state.pairs[paths]

    def show(self, side, text):
        self.state.buffers[self.paths[side]].lines = Lines(text)
        self.state.edited(self.paths[side])

    def save(self, side):
        self.paths[side].write_bytes(self.state.text_of(self.paths[side]).encode())
        self.state.saved(self.paths[side])
        self.state.store(self.open_pair)

    def catch_up(self):
        asyncio.run(external_changes.catch_up(self.state, self.open_pair))

    @property
    def drifted(self):
        return [link for link in self.open_pair.pair.links if link.state is not State.IN_STEP]


def ignore(*arguments):
    return None


@pytest.fixture
def paths(write):
    return write("a.en.md", EN), write("a.de.md", DE)


def test_a_pair_is_passive_until_it_is_edited_and_never_goes_back(paths):
    editor = Editor(paths)
    assert editor.open_pair.activity is Activity.PASSIVE
    editor.show(Side.TARGET, DE + "Mehr.")
    assert editor.open_pair.activity is Activity.ACTIVE
    editor.open_pair.note_resources_loaded()
    editor.show(Side.TARGET, DE)
    assert editor.open_pair.activity is Activity.RESOURCES_LOADED


def test_a_pair_with_settings_starts_active(paths, write):
    write("cat-lsp.toml", "")
    assert Editor(paths).open_pair.activity is Activity.ACTIVE


@pytest.mark.parametrize("first", Side)
def test_a_reload_is_pending_until_both_buffers_have_followed(paths, first):
    editor, texts = Editor(paths), (EN.replace("5", "7"), DE.replace("5", "7"))
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    editor.state.reread(editor.open_pair)
    editor.show(first, texts[first])
    assert editor.open_pair.files.reload_pending
    editor.show(first.other, texts[first.other])
    assert not editor.open_pair.files.reload_pending and editor.open_pair.files.clean is editor.open_pair.pair
    assert not [link for link in editor.drifted if link.state is not State.BOTH_CHANGED]


def test_a_save_counts_until_the_history_has_been_looked_at(paths):
    editor = Editor(paths)
    editor.show(Side.SOURCE, EN.replace("5", "6"))
    assert not editor.open_pair.user.user_saved_or_decided and editor.open_pair.files.clean.documents[0].text == EN
    editor.save(Side.SOURCE)
    assert editor.open_pair.user.user_saved_or_decided and local_store.saves(*paths) == 1
    editor.catch_up()
    assert editor.open_pair.user == UserActions(editor.open_pair.pair.links) and editor.open_pair.past.key


def test_an_editor_that_is_behind_borrows_and_does_not_overwrite(paths):
    ours, theirs = Editor(paths), Editor(paths)
    theirs.show(Side.SOURCE, EN.replace("5", "6"))
    theirs.save(Side.SOURCE)
    stored = local_store.location(*paths).read_bytes()
    ours.state.reread(ours.open_pair)
    ours.state.store(ours.open_pair)
    ours.catch_up()
    ours.state.store(ours.open_pair)
    assert ours.open_pair.store.ownership is Ownership.FROM_OTHER_EDITOR
    assert local_store.location(*paths).read_bytes() == stored
    ours.show(Side.SOURCE, EN.replace("5", "6"))
    ours.state.store(ours.open_pair)
    assert ours.open_pair.store.ownership is Ownership.OWN and len(ours.drifted) == 1


def test_baselines_that_cannot_be_read_are_never_overwritten(paths):
    (file := local_store.location(*paths)).parent.mkdir(parents=True)
    file.write_text("{")
    editor = Editor(paths)
    editor.state.decide(editor.open_pair, [Decision.dismissing("number", (EN, DE))])
    assert editor.open_pair.store.ownership is Ownership.UNREADABLE and "cannot be read" in editor.warnings[0]
    assert list(file.parent.iterdir()) == [file] and file.read_text() == "{"


@pytest.mark.parametrize("arrives", [True, False])
def test_a_link_settles_only_when_its_edit_arrives(paths, arrives):
    editor = Editor(paths)
    editor.show(Side.SOURCE, EN.replace("5", "6"))
    batch = Batch(editor.open_pair.pair, two_way=False)
    batch.choose(editor.drifted[0], Fix(Action.RESYNC, Side.TARGET, text="Warten Sie 6 Minuten."))
    waiting = editor.state.expect_edit(editor.open_pair, batch)
    assert editor.drifted[0].expected and editor.open_pair.awaited_texts[1] == DE.replace("5", "6")
    if arrives:
        editor.show(Side.TARGET, DE.replace("5", "6"))
        assert not editor.drifted and editor.open_pair.awaited_texts is None
    else:
        editor.state.edit_refused(editor.open_pair, waiting)
        assert editor.drifted[0].expected is None


def test_each_field_is_written_by_one_module():
    names = {field.name for state in (OpenPair, FileState, UserActions, FeatureNotes) for field in fields(state)}
    writers = defaultdict(set)
    for path in Path(server.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and node.attr in names:
                writers[node.attr].add(path.name)
    assert writers["pair"] == {"workspace.py"}
    assert {name: modules for name, modules in writers.items() if len(modules) > 1} == {}
