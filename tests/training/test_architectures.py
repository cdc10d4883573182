"""Each of the papers' models is trained briefly on a toy language, shows that it has learnt, and serves over LSP."""

import itertools
import json
import random
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from cat_models.catalogue.load import load_translator
from cat_models.decoder.adapters import Adapter
from cat_models.decoder.kernels import Backend
from cat_models.resync.edit_mt import EditMT, EditSearchConfig, Tags
from cat_models.resync.splice import spliced
from cat_models.tasks import Direction
from cat_training import main
from cat_training.model_names import Named
from support.sample_pair import edit, eventually, opened, preferred

SUBJECTS = {"children": "Kinder", "farmers": "Bauern", "teachers": "Lehrer", "doctors": "Doktoren"}
VERBS = {"paint": "malen", "build": "bauen", "carry": "tragen"}
COLOURS = {"green": "grüne", "small": "kleine", "heavy": "schwere", "": ""}
OBJECTS = {"tables": "Tische", "boats": "Boote", "towers": "Türme", "chairs": "Stühle"}
PAIRS = [
    tuple(" ".join(filter(None, (word[side] for word in words))) + "." for side in (0, 1))
    for words in itertools.product(*(part.items() for part in (SUBJECTS, VERBS, COLOURS, OBJECTS)))
]
SMALL = ["--tokens", "500", "--warmup", "5"]


def cat_train(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["cat-train", *map(str, arguments)])
        assert main.main() == 0


class Toy:
    def __init__(self, folder):
        self.folder, self.text, self.base = folder, folder / "toy.en-de.tsv", folder / "base"
        self.material = ["--material", folder / "table.npz"]
        self.text.write_text("".join(f"{a}\t{b}\n" for a, b in PAIRS), encoding="utf-8")
        cat_train("table", self.text, "--out", folder / "table.npz")
        cat_train("new", self.text, "--out", folder / "new", "--pieces", 200, "--width", 64, "--layers", 1, 1)
        self.train("base", "--rank", 0, "--base", folder / "new", "--steps", 100, "--rate", 0.01)

    def train(self, name, *options):
        base = [] if "--base" in options else ["--base", self.base, "--rank", 16, "--rate", 0.02, *self.material]
        cat_train("train", self.text, "--out", self.folder / name, *SMALL, *base, *options)
        return self.folder / name

    def table(self, capsys, kind, file, *names, way="en-de", material=()):
        """What `cat-train evaluate` prints, as rows of figures by the start of their label."""
        capsys.readouterr()
        cat_train("evaluate", kind, file, way, *names, "-n", 60, *self.material, *material)
        lines = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()]
        return {row[0].split(" (")[0]: dict(zip(lines[0][1:], map(float, row[1:]), strict=True)) for row in lines[2:]}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return Toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def serve(start, write):
    def serve(model, english, german):
        write("cat-lsp.toml", f'source = "en"\n[models]\nen-de = {(name := json.dumps(str(model)))}\nde-en = {name}')
        source, target = write("a.en.txt", english), write("a.de.txt", german)
        editor = opened(start(), source, target)
        assert editor.status()["model"] == str(model)
        return editor, source, target

    return serve


@pytest.fixture(scope="module")
def trips(toy):
    out = toy.folder / "trips.jsonl"
    cat_train("round-trips", toy.text, "--models", toy.base, toy.base, "-n", 80, "--out", out)
    return out


def test_a_marian_model_learns_to_translate(toy, capsys):
    for way in ("en-de", "de-en"):
        rows = toy.folder / "rows.jsonl"
        rows.write_text("".join(json.dumps({"en": a, "de": b}) + "\n" for a, b in PAIRS))
        scores = toy.table(capsys, "translation", rows, toy.folder / "new", toy.base, way=way)
        assert scores["new"]["BLEU"] < 10 and scores["base"]["BLEU"] > 90


def test_a_teacher_makes_training_text(toy):
    cat_train("distil", toy.text, "--model", toy.base, "--to", "de", "--out", out := toy.folder / "made.en-de.tsv")
    made = [tuple(line.split("\t")) for line in out.read_text(encoding="utf-8").splitlines()]
    assert len(set(made) & set(PAIRS)) > 0.8 * len(PAIRS)


def test_workers_do_not_change_what_is_learnt(toy):
    options = "--tasks", "revision", "unmix", "--steps", 3
    files = [toy.train(f"workers-{count}.safetensors", *options, "--workers", count) for count in (0, 2)]
    assert files[0].read_bytes() == files[1].read_bytes()


def test_the_word_prediction_model(toy, serve, capsys):
    model = toy.train("wpm.safetensors", "--tasks", "wpm", "--steps", 80)
    cat_train("gwlan", toy.text, "--out", cases := toy.folder / "cases.jsonl")
    scores = toy.table(capsys, "gwlan", cases, toy.base, model)
    assert scores["WPM-Joint"]["mean"] > max(85, scores["Trans-PE"]["mean"])
    assert list(toy.table(capsys, "noise", cases, model)["WPM-Joint"]) == ["0%", "20%", "40%", "80%"]
    editor, _, target = serve(model, "farmers build green towers.", "")
    editor.change(target, "Bauern t")
    editor.settle()
    assert editor.at("completion", target, 8)["items"][0]["label"] == "Türme"


@pytest.mark.parametrize(("task", "label"), [("edit-mt", "Edit-MT + tag"), ("edit-levt", "Edit-LevT")])
def test_the_editors(toy, serve, trips, capsys, task, label):
    tasks, steps = (["edit-mt=2", "revision"], 250) if task == "edit-mt" else ([task], 450)
    model = toy.train(f"{task}.safetensors", "--tasks", *tasks, "--steps", steps, "--one-way")
    scores = toy.table(capsys, "bisync", toy.text, model, material=[trips])
    assert all(scores[label][kind] > scores["copy"][kind] + 10 for kind in ("insertion", "deletion1")), scores
    editor, source, target = serve(model, "farmers build towers.", "Bauern bauen Türme.")
    edit(editor, source, "towers", "heavy towers")
    editor.run(preferred(editor, target))
    assert editor.texts[target] == "Bauern bauen schwere Türme."


def test_the_dual_decoder(toy, serve, capsys):
    model = toy.train("dual.safetensors", "--tasks", "dual", "--steps", 150)
    scores = toy.table(capsys, "dual", toy.text, model)
    assert all(scores["dual"][language] > max(80, scores["copy"][language]) for language in ("en", "de"))
    editor, source, target = serve(model, "", "")
    editor.change(target, "Bauern bauen heavy Türme.")
    editor.run(next(a for a in editor.actions(target, (13, 18)) if a["kind"] == "refactor.rewrite.bilingual"))
    assert editor.texts[target] == "Bauern bauen schwere Türme."
    assert editor.texts[source].strip() == "farmers build heavy towers."


def test_two_decoders_write_from_both_ends(toy, capsys):
    model = toy.train("both.safetensors", "--tasks", "bidirectional", "--steps", 300, "--one-way")
    assert min(toy.table(capsys, "triples", toy.text, model)["both"].values()) > 70


def test_the_drafted_search_scores_as_a_plain_pass_does():
    """In fp32, since the rounding of int8 depends on the processor and on what shares a pass."""
    named, chance = Named.of("bisync.safetensors"), random.Random(0)
    model = load_translator(named.folder, Direction("en", "de"), Backend("cpu", "fp32"), named.adapter)
    with torch.inference_mode():
        for (source, _), (_, initial) in zip(chance.sample(PAIRS, 3), chance.sample(PAIRS, 3), strict=True):
            editing, tags = EditMT(model, source, initial), Tags(substitutes=True)
            found = editing.search({tags: editing.tags[tags]}, EditSearchConfig())
            plain = editing.log_probs([(tags, t) for t in found])
            assert found and plain == pytest.approx([*found.values()], abs=0.01)
            assert spliced(model, f"À\xa0{initial}", model.target_tokens(f"À {initial}"), "") == f"À\xa0{initial}"


class TestTheTrainer:
    def command(self, toy, out, *launcher, steps=40):
        options = ["--base", toy.base, "--out", out, *SMALL, "--steps", steps, "--checkpoint-seconds", 0]
        return [sys.executable, *launcher, "-m", "cat_training", "train", *map(str, [toy.text, *options])]

    def test_a_killed_run_ends_as_an_unbroken_one(self, toy, root):
        broken, checkpoint = root / "broken.safetensors", root / "broken.safetensors.checkpoint"
        with subprocess.Popen(self.command(toy, broken, steps=60), stderr=subprocess.DEVNULL) as process:
            eventually(checkpoint.exists)
            process.kill()
        assert checkpoint.exists()
        for out in (broken, root / "whole.safetensors"):
            subprocess.run([*self.command(toy, out, steps=60)[:-2]], check=True, capture_output=True)
        ours, theirs = load_file(broken), load_file(root / "whole.safetensors")
        assert not checkpoint.exists() and all(torch.equal(ours[name], theirs[name]) for name in theirs)

    def test_two_processes_share_a_run(self, toy, root):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        launcher = f"-m torch.distributed.run --master-addr=127.0.0.1 --master-port={port} --nproc-per-node=2".split()
        command = self.command(toy, root / "two.safetensors", *launcher, steps=5)
        output = subprocess.run(command, check=True, capture_output=True, text=True, timeout=300).stdout
        alone = subprocess.run(self.command(toy, root / "one.safetensors", steps=10), capture_output=True, text=True)
        assert output.split(": ")[1].split(",")[0] == alone.stdout.split(": ")[1].split(",")[0]
        assert Adapter.open(root / "two.safetensors").directions == ("de-en", "en-de")


class TestAdapting:
    def project(self, toy, write, german):
        settings = write("cat-lsp.toml", f'# ours\nsource = "en"\n[models]\nen-de = {json.dumps(str(toy.base))}\n')
        write("a.en.txt", "\n\n".join(a for a, _ in PAIRS))
        write("a.de.txt", "\n\n".join(german(b) for _, b in PAIRS))
        return settings

    def test_a_better_model_is_turned_on(self, toy, write, root, start):
        settings = self.project(toy, write, lambda text: text.replace("Boote", "Stühle"))
        cat_train("adapt", root, "en-de", "--steps", 150)
        assert settings.read_text().startswith("# ours") and "./.cat/models/en-de.safetensors" in settings.read_text()
        write("b.en.txt", "farmers build green boats.")
        editor = opened(start(), target := write("b.de.txt", "Bauern bauen grüne "))
        assert editor.at("completion", target, 19)["items"][0]["label"].startswith("Stühle")

    def test_no_better_model_changes_nothing(self, toy, write, root, capsys):
        before = (settings := self.project(toy, write, str)).read_text()
        cat_train("adapt", root, "en-de", "--steps", 3)
        assert "nothing was changed" in capsys.readouterr().out
        assert settings.read_text() == before and not (root / ".cat").exists()
