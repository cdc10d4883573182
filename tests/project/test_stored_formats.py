"""The files in `stored/` are as commit 2bd2c66 wrote them, after `init` and a `sync` that made one of two edits."""

from pathlib import Path

import pytest

from cat_lsp.project.baselines import local_store
from support.repository import DE, EN, SOURCE, TARGET, Repo

STORED = Path(__file__).parents[1] / "stored"
TEAM = ".cat/baselines/de/a.md.jsonl"
DRIFT = [("The valve opens when the tank is full.", "The valve opens when the tank is empty.")]


@pytest.fixture
def project(root):
    repo = Repo(root).write("cat-lsp.toml", 'models = "off"\n').write(TARGET, DE.replace("5", "7"))
    return repo.write(SOURCE, EN.replace("5", "7").replace("full", "empty"))


def test_version_1_of_the_teams_baselines(project):
    assert project.write(TEAM, (STORED / "team-1.jsonl").read_text("utf-8")).drift("--strict") == DRIFT
    project.run("init")
    assert (project.read(TEAM).startswith('{"version": 2}'), project.drift("--strict")) == (True, DRIFT)


def test_version_2_of_the_store(project, root):
    snapshot = local_store.location(root / SOURCE, root / TARGET)
    snapshot.parent.mkdir(parents=True)
    snapshot.write_text((STORED / "snapshot-2.json").read_text().replace("ROOT", root.as_posix()))
    snapshot.with_suffix(".jsonl").write_bytes((STORED / "decisions-2.jsonl").read_bytes())
    assert project.drift("--strict") == DRIFT
    assert project.write(TARGET, DE).drift() == [*DRIFT, ("Wait 5 minutes.", "Wait 7 minutes.")]
    project.run("confirm", TARGET)
    assert (snapshot.read_text().startswith('{"version": 3'), project.drift("--strict", "--drift-only")) == (True, [])
