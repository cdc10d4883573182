"""Baselines from git and from `.cat/`, through `cat-lsp check`."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cat_lsp.project.git_history import commits
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.pairing.partners import Pairing
from support.repository import DE, EN, SOURCE, TARGET, Repo

WAIT = ("Wait 5 minutes.", "Wait 7 minutes.")


@pytest.fixture
def repo(root):
    (root / "project").mkdir()
    return Repo(root / "project").start()


@pytest.fixture
def stale(repo):
    return repo.replace(SOURCE, *WAIT).commit()


@pytest.fixture
def forget(monkeypatch, tmp_path_factory):
    """Goes on as another user would."""
    return lambda: monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


def stamped(commit, text=DE, more="drifted_from_default: true\n"):
    return f"---\ndefault_lang_commit: {commit} # patched\n{more}---\n\n{text}"


def test_drift_counts_whether_or_not_it_is_committed(repo):
    assert repo.drift() == []
    assert repo.replace(SOURCE, *WAIT).drift() == [WAIT]
    assert repo.commit().drift() == [WAIT]
    assert repo.replace(TARGET, "5", "7").drift() == []
    assert repo.commit().drift() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("tropft", "leckt"), ("Minuten", "Minutten"), (" ", "\n"), ("\n", "\r\n"), ("Warten Sie", "**Warte** bitte")],
)
def test_other_edits_of_the_target_hide_nothing(stale, old, new):
    head, body = DE.split("\n", 1)
    assert stale.write(TARGET, f"{head}\n{body.replace(old, new)}").commit().drift() == [WAIT]


def test_each_segment_has_its_own_baseline(stale):
    stale.replace(SOURCE, "full", "empty").commit().replace(TARGET, "5", "7").commit()
    found = stale.replace(SOURCE, "7", "9").commit().drift()
    assert [old[-10:] for old, _ in found] == ["k is full.", "7 minutes."]


@pytest.mark.parametrize("committed", [False, True])
def test_renames(stale, committed):
    for name in (SOURCE, TARGET):
        stale.git("mv", name, name.replace("a.md", "b (1) 中.md"))
    assert (stale.commit() if committed else stale).drift() == [WAIT]


def test_a_translation_that_is_merged_after_its_source_changed(repo):
    repo.git("switch", "-c", "french")
    repo.write("fr/a.md", "# Pompe 1\n\nLa vanne s'ouvre si la cuve est pleine. Attendez 5 minutes.\n").commit()
    repo.git("switch", "main")
    repo.replace(SOURCE, *WAIT).replace(TARGET, "5", "7").commit().git("merge", "french")
    assert (repo.drift("de"), repo.drift("fr")) == ([], [WAIT])


def test_moves_and_heading_levels_are_found_in_history_and_kept_in_cat(repo, forget):
    steps = "\n1. Open valve 11.\n2. Shut valve 22.\n", "\n1. Shut valve 22.\n2. Open valve 11.\n"
    repo.write(SOURCE, EN + steps[0]).write(TARGET, DE + "\n1. Öffne Ventil 11.\n2. Schließe Ventil 22.\n").commit()
    repo.write(SOURCE, "#" + EN + steps[1]).commit().replace(TARGET, "tropft", "leckt").commit()
    assert len(repo.drift()) == 2
    repo.run("init")
    forget()
    shutil.rmtree(repo.root / ".git")
    assert len(repo.drift()) == 2


def test_a_recorded_commit_goes_before_history(repo):
    first = repo.head
    repo.replace(SOURCE, *WAIT).commit().write(TARGET, stamped(first[:8], DE.replace("5", "fünf"))).commit()
    assert repo.drift() == [WAIT]
    assert repo.write(TARGET, stamped(repo.head, more="")).drift() == []


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_recorded_commit_with_other_line_ends(repo, line_end):
    first, latest = repo.head, repo.replace(SOURCE, *WAIT).commit().head
    repo.write(TARGET, "\ufeff" + stamped(first).replace("\n", line_end)).commit().run("sync", "--write")
    assert repo.read(TARGET) == "\ufeff" + stamped(latest, DE.replace("5", "7"), "").replace("\n", line_end)


def test_a_change_that_the_target_was_patched_with_is_no_drift(repo):
    first = repo.head
    assert repo.replace(SOURCE, *WAIT).write(TARGET, stamped(first, DE.replace("5", "7"))).commit().drift() == []


def test_sync_records_the_commit_once_in_step_and_only_then(repo):
    first = repo.head
    repo.write(TARGET, stamped(first)).commit().replace(SOURCE, *WAIT).replace(SOURCE, "full", "empty")
    latest = repo.commit().head
    repo.run("sync", "--write")
    assert repo.read(TARGET) == stamped(first, DE.replace("5", "7"))
    assert len(repo.commit().drift()) == 1
    repo.replace(TARGET, "voll", "leer").run("sync", "--write")
    assert repo.read(TARGET) == stamped(latest, DE.replace("5", "7").replace("voll", "leer"), "")


def test_a_source_that_is_not_committed_is_not_recorded(repo):
    first = repo.head
    repo.write(TARGET, stamped(first)).commit().replace(SOURCE, *WAIT).run("sync", "--write")
    assert repo.read(TARGET) == stamped(first, DE.replace("5", "7"))


def test_a_configured_key(repo):
    page = '+++\n[l10n]\nbase = "{}"\n{}+++\n\n' + DE
    first = repo.write("cat-lsp.toml", 'models = "off"\ncommit_key = "base"\ndrift_key = "old"\n').commit().head
    latest = repo.replace(SOURCE, *WAIT).commit().head
    repo.write(TARGET, page.format(first, "old = true\n")).run("sync", "--write")
    assert repo.read(TARGET) == page.replace("5", "7").format(latest, "")


def test_a_commit_that_is_not_there_is_named(stale):
    result = stale.write(TARGET, stamped("abcdef12")).commit().run("check")
    assert (result.status, "abcdef12" in result.err, "“5” → “7”" in result.out) == (1, True, True)


def test_a_shallow_clone_says_what_it_cannot_see(stale, root, forget):
    shallow = stale.clone(root / "shallow", "--depth=1")
    assert ("--unshallow" in shallow.run("check").err, shallow.run("check", "--strict").status) == (True, 2)
    assert "has drifted since" in shallow.write(TARGET, stamped("abcdef12")).run("check").out
    stale.run("init")
    forget()
    assert stale.commit().clone(root / "other", "--depth=1").drift() == [WAIT]


def test_without_git(repo, monkeypatch, forget):
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in repo.run("check").err
    shutil.rmtree(repo.root / ".git")
    assert "1 without baseline" in repo.run("check").out
    repo.run("init")
    forget()
    assert repo.replace(SOURCE, *WAIT).drift() == [WAIT]
    assert (repo.run("init").status, repo.drift()) == (0, [WAIT])


@pytest.mark.parametrize("team", [False, True])
def test_a_rename_without_git_keeps_the_baselines(repo, forget, team):
    shutil.rmtree(repo.root / ".git")
    repo.run("init")
    forget() if team else shutil.rmtree(repo.root / ".cat")
    repo.replace(SOURCE, *WAIT)
    for name in (SOURCE, TARGET):
        os.rename(repo.root / name, repo.root / name.replace("a.md", "b.md"))
    assert repo.drift() == [WAIT]
    repo.run("init")
    assert ([path.name for path in repo.root.rglob("*.jsonl")], repo.drift()) == (["b.md.jsonl"], [WAIT])


def test_a_first_commit_hides_no_drift_that_was_seen_before(repo):
    shutil.rmtree(repo.root / ".git")
    repo.run("init")
    shutil.rmtree(repo.root / ".cat")
    assert repo.start(EN.replace(*WAIT)).drift() == [WAIT]


def test_history_goes_on_from_cat(repo, forget):
    repo.run("init")
    forget()
    repo.commit().replace(SOURCE, *WAIT).replace(TARGET, "5", "7").commit().replace(SOURCE, "7", "9").commit()
    assert repo.drift() == [("Wait 7 minutes.", "Wait 9 minutes.")]


def test_two_branches_of_cat_merge(repo, forget):
    repo.replace(SOURCE, *WAIT).replace(SOURCE, "Pump 1", "Pump 2").replace(SOURCE, "leaks", "drips").run("init")
    repo.commit().git("branch", "other")
    for branch, old, new in (("other", "Pumpe 1", "Pumpe 2"), ("main", "5", "7")):
        repo.git("switch", branch)
        repo.replace(TARGET, old, new).run("init")
        repo.commit()
    repo.git("merge", "other")
    forget()
    assert repo.drift() == [("Call us if it leaks.", "Call us if it drips.")]


def test_a_conflict_in_cat_is_read_as_both_sides(stale, forget):
    stale.run("init")
    forget()
    name = ".cat/baselines/de/a.md.jsonl"
    line = next(line for line in stale.read(name).splitlines() if "Wait" in line)
    stale.replace(name, line, f"<<<<<<< HEAD\n{line}\n=======\n{line.replace(*WAIT)}\n>>>>>>> other")
    assert stale.replace(name, "\n", "\r\n").drift("--strict", "--drift-only") == []


@pytest.mark.parametrize(("text", "message"), [('{"version": 99}', "newer cat-lsp"), ('{"version": 1}\n[', "jsonl:2")])
def test_baselines_that_cannot_be_read_are_named_and_left_alone(repo, text, message):
    repo.write(name := ".cat/baselines/de/a.md.jsonl", text)
    results = repo.run("check"), repo.run("init")
    assert ([(x.status, message in x.err) for x in results], repo.read(name)) == ([(2, True)] * 2, text)


@pytest.mark.parametrize("link", [".cat", ".cat/baselines/de", "de"])
def test_nothing_is_written_through_a_link_that_leaves_the_project(stale, root, link):
    outside = Repo(root / "outside").write("a.md", DE).write("baselines/keep", "")
    shutil.rmtree(stale.root / link, ignore_errors=True)
    (stale.root / link).parent.mkdir(parents=True, exist_ok=True)
    (stale.root / link).symlink_to(outside.root)
    for result in (stale.run("init"), stale.run("sync", "--write")):
        assert (result.status, "link" in result.err) == (2, True)
    assert (sorted(path.name for path in outside.root.rglob("*")), outside.read("a.md")) == (
        ["a.md", "baselines", "keep"],
        DE,
    )


def test_no_program_of_the_repository_is_run(stale, root):
    stale.git("config", "uploadpack.allowFilter", "true")
    partial = stale.clone(root / "partial", "--filter=blob:none")
    program = root / "program"
    program.write_text(f"#!/bin/sh\ntouch '{root}/ran'\n")
    program.chmod(0o755)
    keys = "core.fsmonitor core.pager diff.external diff.x.textconv filter.x.clean gpg.program remote.origin.uploadpack"
    for repo in (stale, partial):
        for key in keys.split():
            repo.git("config", key, str(program))
        repo.write(".gitattributes", "* diff=x filter=x\n").write("en/b.md", EN).write("de/b.md", DE)
    assert stale.drift() == [WAIT]
    assert "--filter" in partial.run("check").err
    assert not (root / "ran").exists()


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(["source", "repair", "typo", "wrap"]), st.integers(0, 2)), max_size=8))
def test_drift_is_exactly_what_was_not_repaired(tmp_path_factory, steps):
    sentences = ["Open valve {} first.", "Then the tank holds {} litres.", "Call room {} if it leaks."]
    german = ["Öffne zuerst Ventil {}.", "Dann fasst der Tank {} Liter.", "Ruf Raum {} an, wenn es tropft."]
    ours, theirs, gap = [11, 22, 33], [11, 22, 33], " "

    def pages():
        return (gap.join(map(str.format, *side)) + "\n" for side in ((sentences, ours), (german, theirs)))

    repo = Repo(tmp_path_factory.mktemp("repo").resolve()).start(*pages())
    for number, (step, i) in enumerate(steps):
        ours[i] += 100 * (step == "source")
        theirs[i] = ours[i] if step == "repair" else theirs[i]
        german[i] = german[i].replace("n", "nn", step == "typo")
        gap = "\n" if step == "wrap" else " "
        source, target = pages()
        repo.write(SOURCE, source).write(TARGET, target).write("step", str(number)).commit()
    stale = [i for i in range(3) if ours[i] != theirs[i]]
    assert repo.drift() == [(sentences[i].format(theirs[i]), sentences[i].format(ours[i])) for i in stale]


def versions(line):
    return st.lists(st.integers(1, 6), max_size=6).map(lambda numbers: "\n\n".join(map(line.format, numbers)))


TEXTS = st.tuples(versions("Wait {} minutes. Go on."), versions("Warte {} Minuten. Mach weiter."))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(TEXTS, min_size=1, max_size=3), TEXTS)
def test_a_past_gives_the_same_pair_whatever_blocks_are_at_hand(steps, other):
    pairing = Pairing((Path("a.md"), Path("a.de.md")), ("en", "de"))
    past, like = History(pairing, tuple(steps)), History(pairing, (other,)).pair()
    anew, quick = ([(x.texts, x.baseline, x.state) for x in past.pair(like=each).links] for each in (None, like))
    assert anew == quick


def test_a_past_shares_the_blocks_that_are_at_hand():
    past = History(Pairing((Path("a.md"), Path("a.de.md")), ("en", "de")), ((EN, DE), (EN.replace(*WAIT), DE)))
    like = past.pair()
    assert past.pair(like=like).documents[1].blocks == like.documents[1].blocks != past.pair().documents[1].blocks


@pytest.mark.parametrize("how", ["merge", "rebase", "squash"])
@pytest.mark.parametrize("change", [WAIT, ("Call us", "Never call us"), ("leaks.\n", "leaks.\n\n## Care in 2 steps\n")])
def test_a_translation_that_missed_a_change_on_main(repo, how, change):
    repo.git("switch", "-c", "french")
    french = "# Pompe 1\n\nLa vanne s'ouvre si la cuve est pleine. Attendez 5 minutes.\n\nAppelez si elle fuit.\n"
    repo.write("fr/a.md", french).commit().git("switch", "main")
    repo.replace(SOURCE, *change).commit()
    if how == "rebase":
        repo.git("rebase", "main", "french")
    else:
        repo.git("merge", "--squash" if how == "squash" else "--no-edit", "french")
        repo.write("other", "").commit()
    assert len(repo.drift("fr")) == 1


def test_a_rebase_is_known_by_its_dates_where_the_text_shows_nothing(repo, monkeypatch):
    repo.git("switch", "-c", "french")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "4000000000 +0000")
    repo.write("fr/a.md", "# Pompe 1\n\nLa vanne s'ouvre si la cuve est pleine. Attendez 5 minutes.\n").commit()
    repo.git("switch", "main")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "4000009000 +0000")
    repo.replace(SOURCE, "full", "empty").commit().git("rebase", "main", "french")
    assert [new[-6:] for _, new in repo.drift("fr")] == ["empty."]


@pytest.mark.parametrize(("english", "german"), [(WAIT, ("5", "7")), (("full", "empty"), ("voll", "leer"))])
def test_a_translation_of_main_that_is_committed_on_an_old_branch(repo, english, german):
    repo.git("branch", "old")
    repo.replace(SOURCE, *english).commit().git("switch", "old")
    repo.replace(TARGET, *german).commit().git("switch", "main")
    repo.git("merge", "--no-edit", "old")
    assert repo.drift() == []


def test_a_new_link_with_a_translated_anchor_is_an_answer(repo):
    repo.replace(SOURCE, "Call us", "[Call us](/help/#phone)").commit()
    assert repo.replace(TARGET, "Rufen Sie an", "[Rufen Sie an](/de/help/#telefon)").commit().drift() == []


def test_an_earlier_polish_is_no_answer_to_a_later_change(repo):
    assert len(repo.replace(TARGET, "voll", "gefüllt").commit().replace(SOURCE, "full", "empty").commit().drift()) == 1


def test_a_note_of_the_translators_is_no_translation_of_a_later_sentence(repo):
    repo.replace(TARGET, "tropft.\n", "tropft.\n\nDas gilt nur in Bayern.\n").commit()
    assert repo.replace(SOURCE, "leaks.\n", "leaks.\n\nWear gloves at all times.\n").commit().drift() != []


def test_old_drift_outlasts_a_long_history(repo, monkeypatch):
    monkeypatch.setattr(commits, "_MOST_STEPS", 4)
    repo.replace(SOURCE, "full", "empty").commit()
    for number in range(1, 9):
        repo.replace(SOURCE, f"Pump {number}", f"Pump {number + 1}")
        repo.replace(TARGET, f"Pumpe {number}", f"Pumpe {number + 1}").commit()
    assert [new[-6:] for _, new in repo.drift()] == ["empty."]


def test_drift_outlasts_a_rename_with_new_wrapping(stale):
    for name in (SOURCE, TARGET):
        stale.write(name + "x", stale.read(name).replace("e ", "e\n").replace("Pumpe\n", "Pumpe ")).git("rm", name)
    assert stale.commit().drift() == [WAIT]


def test_drift_outlasts_a_change_of_encoding(root):
    repo = Repo(root).start()
    (root / TARGET).write_bytes(DE.encode("latin-1"))
    repo.git("commit", "--amend", "-am", "Start")
    assert repo.replace(SOURCE, "opens", "shuts").commit().write(TARGET, DE).commit().drift() != []
