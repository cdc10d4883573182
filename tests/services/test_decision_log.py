"""The log of a pair's decisions, which several processes append to."""

from pathlib import Path

import pytest

from cat_lsp.bitext.decisions import Decision
from cat_lsp.project.baselines import local_store
from cat_lsp.services.pair_store import PairStore

FIRST, SECOND, THIRD = (Decision.dismissing(code, ("One", "Eins")) for code in ("number", "term", "tag"))


@pytest.fixture
def paths(root):
    return root / "a.en.md", root / "a.de.md"


def written(store, *decisions):
    store.add_decisions(decisions)
    store.write_decisions()
    return store.decisions


def test_it_is_read_again_only_after_another_process_has_written(paths, monkeypatch):
    ours, theirs, reads, read_bytes = PairStore(paths, None), PairStore(paths, None), [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: reads.append(path) or read_bytes(path))
    assert written(ours, FIRST) == written(ours) == written(ours, FIRST) == (FIRST,)
    assert written(ours, SECOND) == (FIRST, SECOND) and not reads
    assert written(theirs, THIRD) == written(ours) == written(ours) == (FIRST, SECOND, THIRD)
    assert len(reads) == 2


def test_a_log_that_was_deleted_is_written_again(paths):
    written(store := PairStore(paths, None), FIRST)
    local_store.decisions_file(*paths).unlink()
    written(store)
    assert written(PairStore(paths, None)) == (FIRST,)
