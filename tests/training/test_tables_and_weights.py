import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cat_models.catalogue.prepare import prepare
from cat_models.completion.table import Table
from cat_models.completion.table_search import TableCompleter
from cat_models.completion.word_vectors import Reading
from cat_models.resync.ranking import EditFeatures
from cat_models.tasks import Complete, Direction
from cat_training.evaluate.fit_weights import Case, fit, resync_loss


def cat_train(*arguments):
    command = [Path(sys.executable).with_name("cat-train"), *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_table_learns_and_serves(write, root, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(root))
    words = {"red": "rote", "round": "runde", "pumps": "Pumpen", "plants": "Pflanzen"}
    lines = [f"{a} {b}\t{words[a]} {words[b]}\n" for a in ("red", "round") for b in ("pumps", "plants")]
    out = root / "table.npz"
    assert not cat_train(
        "table", write("a.tsv", "".join(lines * 5)), "--languages", "en", "de", "--out", out
    ).returncode
    engine = prepare(Direction("en", "de"), str(out))
    assert [engine.answer(Complete("round pumps", "", "", c, adjacent=False))[0][0] for c in "rp"] == [
        "runde",
        "Pumpen",
    ]


def test_a_ranker_learns_what_the_weights_do_not_know(write, root):
    """Here the word that the source also has is never the one that is typed."""
    rows = [(f"word{a}{b}", f"wort{a}{b}") for a in "abcdef" for b in "ab"]
    lines = [f"{rows[i][0]} {rows[j][0]}\t{rows[i][1]} {rows[j][1]}\n" for i in range(12) for j in range(i)]
    text, margins = write("a.en-de.tsv", "".join(lines)), []
    for options in ([], ["--ranker", "20"]):
        assert not cat_train("table", text, "--out", root / "t.npz", *options).returncode
        found = TableCompleter(Table(root / "t.npz", "en")).complete(Complete("wordfa wordfb", "", "", "w", False))
        margins.append(found["wortfa"] - found["wordfa"])
    assert margins[1] > margins[0] + 1
    assert "leaves no rows" in cat_train("table", text, "--out", root / "t.npz", "--ranker", "99").stderr


def test_word_vectors_find_a_translation_that_the_text_lacks(write, root):
    pairs = {"dog": "Hund", "money": "Geld", "house": "Haus", "water": "Wasser", "king": "König", "puppy": "Welpe"}
    pairs |= {"cash": "Kleingeld", "winter": "Winter", "music": "Musik"}
    text = write("a.en-de.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs.items()) * 5)
    encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    assert not cat_train("table", text, "--out", root / "t.npz", "--meanings", encoder).returncode
    table = Table(root / "t.npz", "en")
    for source, synonym in (("dog", "Welpe"), ("money", "Kleingeld")):
        assert synonym not in table.translations(source)
        likelihoods = Reading(table.meanings, [table.rank(source)], []).likelihoods(np.arange(len(table.words)))
        assert {table.words[i] for i in np.argsort(-likelihoods)[:2]} == {pairs[source], synonym}


def test_a_table_of_version_1_ranks_as_it_did():
    """The file and the scores are those of the release that wrote version 1."""
    completer = TableCompleter(Table(Path(__file__).parents[1] / "stored" / "table-1.npz", "en"))
    found = completer.complete(Complete("wordfa wordfb", "wortfb ", "", "wor", False))
    assert [found[word] for word in ("wortfa", "wortfb", "wordfa")] == pytest.approx([6.348, -7.008, -5.312], abs=1e-3)


def test_a_bad_row_is_named(write, root):
    result = cat_train("table", write("a.tsv", "a\tb\nc\n"), "--languages", "en", "de", "--out", root / "t.npz")
    assert (result.returncode, "a.tsv:2:" in result.stderr) == (1, True)


def test_fitting_finds_the_trait_that_matters():
    start, chance = EditFeatures(**dict.fromkeys(EditFeatures.__dataclass_fields__, 0.0)), np.random.default_rng(0)
    features = [chance.random((size % 4 + 2, len(vars(start)))) for size in range(60)]
    weights = fit([Case(rows, list(5 * rows[:, 3])) for rows in features], [start], resync_loss)
    assert weights[3] < -3 * max(abs(weight) for i, weight in enumerate(weights) if i != 3)


def test_tuning_runs_the_real_searches(write, en_de):
    row = {"source": "Good morning.", "left": "", "right": "", "typed": "mo", "word": "morgen"}
    assert "WordFeatures(" in cat_train("tune-completion", write("dev.en-de.jsonl", json.dumps(row))).stdout
