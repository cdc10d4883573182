"""`cat-train`: reads the command line. Nothing here imports torch, so that `--help` is quick."""

import argparse
import importlib
import lzma
from collections.abc import Callable
from pathlib import Path

from cat_training.train.tasks import TASKS

_TEXT = "TSV, TMX, PO, or line-aligned as a.en beside a.de; NAME@2 shows a file twice as often"
_TRAIN_EXTRA = "accelerate", "sacrebleu"


def main() -> int:
    parser = argparse.ArgumentParser("cat-train", description="Trains and measures cat-lsp's models.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, text: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=does, description=does, formatter_class=argparse.RawTextHelpFormatter)
        if text:
            added.add_argument("files", nargs="+", help=_TEXT)
            added.add_argument("--languages", nargs="+", metavar="CODE", help="unless named as in news.en-de.tsv")
            added.add_argument("--out", type=Path, required=True)
        return added

    adapt = command("adapt", "tune a model on a translated project, and turn it on if it is better")
    adapt.add_argument("project", type=Path)
    adapt.add_argument("direction", help="such as en-de")
    _add_length(adapt, required=False)

    train = command("train", "train an adapter, or every weight of a Marian model", text=True)
    train.add_argument("--base", required=True, help="a hub name, a shipped model or a folder")
    tasks = "\n".join(f"{name}: {does}" for name, does in TASKS.items())
    train.add_argument("--tasks", nargs="+", default=["translate"], metavar="TASK[=SHARE]", help=tasks)
    train.add_argument("--material", nargs="+", type=Path, default=[], help="word tables and round trips")
    train.add_argument("--start", help="an adapter to go on from")
    train.add_argument("--one-way", action="store_true", help="only from the first language to the second")
    train.add_argument("--rank", type=int, default=32, help="of the adapter; 0 trains every weight")
    train.add_argument("--rate", type=_positive(float), default=4e-3)
    train.add_argument("--warmup", type=_positive(int), default=20, help="steps")
    train.add_argument("--tokens", type=_positive(int), default=2000, help="in a batch")
    train.add_argument("--seed", type=int, default=0)
    train.add_argument("--checkpoint-seconds", type=float, default=120)
    train.add_argument("--workers", type=int, default=0, help="processes that make examples, to keep a GPU busy")
    _add_length(train, required=True)

    new = command("new", "start a compact Marian model, to be trained with --rank 0", text=True)
    new.add_argument("--pieces", type=_positive(int), default=20_000, help="in the vocabulary")
    new.add_argument("--width", type=_positive(int), default=256)
    new.add_argument("--layers", type=_positive(int), nargs=2, default=[4, 2], metavar=("ENCODER", "DECODER"))
    new.add_argument("--meanings", help="a multilingual encoder that gives the first embeddings")
    table = command("table", "learn a word translation table (.npz)", text=True)
    table.add_argument("--meanings", metavar="ENCODER", help="learn word vectors, from a multilingual encoder's")
    table.add_argument("--ranker", type=_positive(int), default=0, metavar="N", help="rank as the first N rows teach")
    command("lexicon", "count the words by which mixed sentences are told apart (.json)", text=True)
    distil = command("distil", "translate the first column with a larger model, to train on (.tsv)", text=True)
    distil.add_argument("--model", required=True)
    distil.add_argument("--to", required=True, metavar="CODE")
    trips = command("round-trips", "make Bi-sync's substitutions (.jsonl)", text=True)
    trips.add_argument("--models", nargs=2, required=True, metavar=("FORTH", "BACK"))
    trips.add_argument("-n", type=_positive(int), default=1000, help="rows")
    trips.add_argument("--seed", type=int, default=0)
    trips.add_argument("--reverse", action="store_true", help="from the second language to the first")
    cases = command("gwlan", "build a GWLAN benchmark (.jsonl)", text=True)
    cases.add_argument("--reverse", action="store_true", help="from the second language to the first")

    evaluate = command("evaluate", "print one of the papers' tables")
    evaluate.add_argument("table", choices=("gwlan", "noise", "bisync", "dual", "translation", "triples", "mismatch"))
    evaluate.add_argument("file", type=Path, help="JSON lines: GWLAN cases, or a sentence under each language's code")
    evaluate.add_argument("direction", help="such as en-de; for triples, en-de-fr")
    evaluate.add_argument("models", nargs="*", help="adapters and models, a row each")
    evaluate.add_argument("--material", nargs="+", type=Path, default=[], help="word tables and round trips")
    evaluate.add_argument("-n", type=_positive(int), default=300, help="rows")
    for name, parts in (("completion", ("search", "blend", "table")), ("resync", ("search", "blend"))):
        tune = command(f"tune-{name}", f"fit the weights that rank {name}'s candidates")
        tune.add_argument("files", nargs="+", type=Path, help="development sets, named as in dev.en-de.jsonl")
        tune.add_argument("-n", type=_positive(int), default=1000, help="rows from each file")
        tune.add_argument("--part", choices=parts, default="search")
    ghost = command("tune-ghost", "print how often ghost text is shown and right, at each threshold")
    ghost.add_argument("file", type=Path, help="JSON lines with a sentence under each language's code, in order")
    ghost.add_argument("direction", help="such as en-de")
    ghost.add_argument("-n", type=_positive(int), default=300, help="rows")
    mixed = command("tune-mixed", "fit the weights that rank the versions of a mixed sentence")
    mixed.add_argument("file", type=Path, help="JSON lines with a sentence under each language's code")
    mixed.add_argument("directions", nargs="+", help="from a phrase's language to its sentence's, such as en-de")
    mixed.add_argument("--material", nargs="+", type=Path, required=True, help="word tables")
    mixed.add_argument("-n", type=_positive(int), default=300, help="rows for each direction")

    arguments = parser.parse_args()
    from cat_models.tasks import CannotAnswer

    try:
        getattr(importlib.import_module("cat_training.commands"), arguments.command.replace("-", "_"))(arguments)
    except (ValueError, OSError, EOFError, lzma.LZMAError, CannotAnswer) as error:
        parser.exit(1, f"cat-train: {error}\n")
    except ModuleNotFoundError as error:
        if error.name not in _TRAIN_EXTRA:
            raise
        parser.exit(1, f"cat-train: this needs {error.name}. In cat-lsp's folder, run: pip install '.[train]'\n")
    except KeyboardInterrupt:
        return 130
    return 0


def _add_length(parser: argparse.ArgumentParser, required: bool) -> None:
    length = parser.add_mutually_exclusive_group(required=required)
    length.add_argument("--steps", type=_positive(int), default=0)
    length.add_argument("--minutes", type=_positive(float), default=0, help="such a run cannot be repeated exactly")


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if (value := kind(text)) > 0:
            return value
        raise ValueError(text)

    return positive_number
