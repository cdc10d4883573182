"""`CAT_HISTORIES=500` plays more of them."""

import json
import os

import pytest

from support.random_history import History


def marked(history):
    """The things that a finding of `check` is about."""
    report = json.loads(history.repo.run("check", "--drift-only", "--format", "json").out)
    findings = [finding for pair in report["pairs"] for finding in pair["findings"]]
    texts = " ".join(f"{x['new_source']} {x['target']}" for x in findings if "was moved" not in x["message"])
    things = {**history.source.sentences, **history.target.sentences}
    return {thing for thing in things if f"the {thing[0]} " in texts or f"{thing[1]} " in texts}


@pytest.mark.parametrize("seed", range(int(os.environ.get("CAT_HISTORIES", 25))))
def test_no_stale_sentence_is_missed_and_no_translation_is_lost(root, seed):
    history = History(root, seed).play(10)
    assert set(history.stale) <= marked(history), history.played

    history.repo.run("sync", "--write")
    page = " ".join(history.repo.read(f"de/{history.name}").split())
    for thing in history.source.sentences.keys() & history.target.sentences.keys():
        assert thing[1] in page, history.played
        if thing not in history.stale:
            assert history.target.sentence(thing) in page, history.played

    # What `sync` could not bring up to date is still marked.
    history.target.sentences |= history.source.sentences
    left = {thing for thing in history.source.sentences if history.target.sentence(thing) not in page}
    assert left <= marked(history), history.played
