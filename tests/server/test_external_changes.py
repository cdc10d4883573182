"""The real server in a git repository: pulls, branches, decisions that last, and whole documents."""

import json

import pytest

from cat_lsp.project.baselines import local_store
from support.repository import DE, EN, SOURCE, TARGET, Repo
from support.sample_pair import edit, eventually, marks, messages, opened, preferred, titled

STALE = [("out-of-sync", 2)]


@pytest.fixture
def repo(root):
    return Repo(root).start()


@pytest.fixture
def target(root):
    return root / TARGET


def test_drift_from_before_the_first_sight_and_from_other_branches(start, repo, target):
    repo.git("switch", "-c", "stale")
    repo.replace(SOURCE, "full", "empty").commit().git("switch", "-c", "repaired", "main")
    repo.replace(SOURCE, "full", "warm").replace(TARGET, "voll", "warm").commit().git("switch", "stale")
    editor = opened(start(), target)
    assert marks(editor, target) == STALE
    for branch, expected in (("repaired", []), ("stale", ["“full” → “empty” in en/a.md"])):
        repo.git("switch", branch)
        editor.change(target, repo.read(TARGET))
        eventually(lambda expected=expected: [d["message"] for d in editor.diagnostics[target]] == expected)


def test_decisions_pass_check_here_and_for_the_team(start, repo, target, tmp_path_factory, monkeypatch):
    repo.run("init")
    repo.commit().replace(SOURCE, "full", "filled").replace(SOURCE, "leaks.", "leaks.\n\nOnly in Texas.")
    repo.replace(TARGET, "Pumpe 1\n", "Pumpe 1\n\n> Anmerkung des Übersetzers.\n").commit()
    editor = opened(start(), target)
    for title in ("Still correct: left out on purpose", "Still correct: translator's addition", "Still correct"):
        assert repo.drift("--strict") != []
        editor.run(titled(editor, target, title))
    assert (marks(editor, target), repo.drift("--strict")) == ([], [])
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    assert repo.commit().drift("--strict") == []


def test_baselines_that_the_team_settles_arrive(start, repo, target):
    repo.replace(SOURCE, "full", "filled").run("init")
    editor = opened(start(), target)
    assert marks(editor, target) == STALE
    repo.replace(".cat/baselines/de/a.md.jsonl", "full", "filled")
    eventually(lambda: marks(editor, target) == [])


def test_saving_and_quitting_at_once_reaches_the_team(start, repo, target):
    repo.replace(SOURCE, "5", "7").run("init")
    with opened(start(), target) as editor:
        editor.change(target, DE.replace("5", "7"))
        editor.save(target)
    assert '"Wait 7 minutes.", "target": "Warten Sie 7 Minuten."' in repo.read(".cat/baselines/de/a.md.jsonl")


def test_two_editors_lose_nothing(start, write):
    write("cat-lsp.toml", 'models = "off"')
    source, target = write(SOURCE, EN), write(TARGET, DE)
    with opened(start(), target) as first, opened(start(), target) as second:
        source.write_text(EN.replace("full", "filled").replace("leaks", "drips").replace("Wait", "Rest"))
        for editor, which in ((first, 0), (second, -1)):
            eventually(lambda editor=editor: len(marks(editor, target)) == 3)
            editor.run([a for a in editor.actions(target) if a["title"] == "Still correct"][which])
    assert [d["message"][:6] for d in opened(start(), target).diagnostics[target]] == ["“Wait”"]


def test_a_decision_in_version_1_of_the_store_outranks_history(start, repo, root, target):
    repo.replace(SOURCE, "Wait", "Rest").commit()
    now, then = (["Rest 5 minutes.", "Warten Sie 5 Minuten."], ["Wait 5 minutes.", "Warten Sie 5 Minuten."])
    link = {"kind": "paragraph", "seen": [[now[0]], [now[1]]], "baselines": [[now, False, None], [then, False, None]]}
    link |= {"drafting": None, "unrepaired": None, "polished": False}
    path = local_store.location(root / SOURCE, target)
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"version": 1, "source": str(root / SOURCE), "target": str(target), "links": [link]}))
    for _ in range(2):
        with opened(start(), target) as editor:
            assert marks(editor, target) == []
    assert (json.loads(path.read_text())["version"], repo.drift()) == (3, [])


def test_a_link_corrected_by_hand_lasts(start, root, target):
    repo = Repo(root).start("It is red now. It is 5 big.\n", "Es ist sehr groß. Es ist jetzt rot.\n")

    def link(editor, german, english):
        position = {"line": 0, "character": editor.texts[target].index(german)}
        options = editor.request(
            "textDocument/codeAction",
            textDocument={"uri": target.as_uri()},
            range={"start": position, "end": position},
            context={"diagnostics": [], "only": ["refactor"]},
        )
        editor.run(next(option for option in options if option["title"] == f"Link to “{english}”"))

    with opened(start(), target) as editor:
        link(editor, "groß", "It is 5 big.")
        link(editor, "rot", "It is red now.")
    assert repo.drift("--strict") == []
    result = repo.replace(SOURCE, "red", "blue").commit().run("check", "--format", "json")
    assert [x["target"] for x in json.loads(result.out)["pairs"][0]["findings"]] == ["Es ist jetzt rot."]


def test_an_order_that_is_kept_on_purpose(start, repo, target):
    repo.write(SOURCE, "Call us if it leaks.\n\n" + EN.replace("\nCall us if it leaks.\n", "")).commit()
    with opened(start(), target) as editor:
        assert (marks(editor, target), preferred(editor, target)["title"][:4]) == ([("out-of-order", 3)], "Move")
        editor.run(titled(editor, target, "Still correct"))
    assert repo.drift() == []


@pytest.mark.parametrize("how", ["Resync all", "Resync", "Record"])
def test_the_recorded_commit_follows_the_last_fix(start, repo, target, how):
    page = "---\nsource_commit: '{}'\n{}---\n\n" + DE
    repo.write(TARGET, page.format(repo.head, "drifted_from_default: true\n")).commit()
    latest = repo.replace(SOURCE, "5", "7").commit().head
    editor = opened(start(), target)
    if how == "Record":
        edit(editor, target, " 5 ", " 7 ")
        editor.save(target)
        editor.settle()
        assert marks(editor, target) == [("stale-commit", 3)]
    editor.run(titled(editor, target, how))
    assert (editor.texts[target], marks(editor, target)) == (page.replace("5", "7").format(latest, ""), [])
    assert [name for name, _ in editor.received].count("workspace/applyEdit") == 1


def test_a_whole_document_shows_progress_and_can_be_cancelled(start, root, target):
    source, german = ("".join(text.format(i) for i in range(1000, 3000)) for text in ("Wait {}.\n\n", "Warte {}.\n\n"))
    Repo(root).start(source, german).replace(SOURCE, ".", "0.")

    def cancel(method, params):
        if method == "$/progress" and params["value"].get("cancellable"):
            editor.notify("window/workDoneProgress/cancel", token=params["token"])

    editor = opened(start(listener=cancel), target)
    editor.run(*editor.actions(target, only=["source.resync"]))
    kinds = [params["value"]["kind"] for method, params in editor.received if method == "$/progress"]
    assert (editor.texts[target], kinds[0], kinds[-1]) == (german, "begin", "end")
    assert "cancelled" in messages(editor)[-1]
