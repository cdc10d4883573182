"""`cat-train`. Each command imports its own code, so that the others start quickly."""

import argparse
from pathlib import Path

from cat_training.corpus import DataError


def main() -> int:
    parser = argparse.ArgumentParser("cat-train", description="Trains and measures cat-lsp's models.")
    commands = parser.add_subparsers(dest="command", required=True)
    table = commands.add_parser("table", help="learn a word translation table from tab-separated sentences")
    table.add_argument("files", nargs="+", type=Path)
    table.add_argument("--languages", nargs=2, required=True, metavar="CODE", help="of the two columns")
    table.add_argument("--out", type=Path, required=True, help="an .npz file")
    for name in ("completion", "resync"):
        tune = commands.add_parser(f"tune-{name}", help=f"fit the weights that rank {name}'s candidates")
        tune.add_argument("files", nargs="+", type=Path, help="development sets, named as in dev.en-de.jsonl")
        tune.add_argument("-n", type=int, default=1000, help="rows from each file")
    alignment = commands.add_parser("alignment", help="measure sentence alignment on NTREX articles")
    alignment.add_argument("file", type=Path)
    speed = commands.add_parser("speed", help="time each feature over LSP on a page and on a book")
    speed.add_argument("file", type=Path, help="JSON lines with the keys en and fr")
    arguments = parser.parse_args()
    try:
        _run(arguments)
    except (DataError, OSError, UnicodeError) as error:
        parser.exit(1, f"cat-train: {error}\n")
    return 0


def _run(arguments: argparse.Namespace) -> None:
    if arguments.command == "table":
        from cat_training.train_table import train_table

        train_table(arguments.files, tuple(arguments.languages), arguments.out)
    elif arguments.command == "alignment":
        from cat_training.measure_alignment import measure_alignment

        for name, size in (("paragraphs of three", 3), ("paragraphs of five", 5), ("one paragraph", 1000)):
            print(name, {tag: measure_alignment(arguments.file, tag, size) for tag in ("de", "fr", "zh")})
    elif arguments.command == "speed":
        from cat_training.measure_speed import measure_speed

        measure_speed(arguments.file)
    else:
        from cat_training.tuning import tune_completion, tune_resync

        (tune_resync if arguments.command == "tune-resync" else tune_completion)(arguments.files, arguments.n)
