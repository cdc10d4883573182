"""`cat-train evaluate`: one of the papers' tables, in Markdown."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from tqdm import tqdm

from cat_models.tasks import Direction
from cat_training.data import corpus
from cat_training.data.corpus import DataError, Row
from cat_training.data.material import Material
from cat_training.evaluate import dual, gwlan
from cat_training.evaluate.bisync import basic_edits, mismatches
from cat_training.evaluate.gwlan import Scores
from cat_training.evaluate.scores import bleu, chrf, greedy
from cat_training.model_names import Named


@torch.inference_mode()
def evaluate(table: str, file: Path, way: str, names: Sequence[str], files: Sequence[Path], count: int) -> str:
    if len(languages := way.split("-")) not in (2, 2 + (table == "triples")):
        raise DataError(f"{way} is not a direction such as en-de")
    direction = Direction(*languages[:2])
    if table in ("gwlan", "noise"):
        cases = corpus.rows(file, count)
        if any(not {"source", "left", "right", "typed", "word", "context"} <= set(case) for case in cases):
            raise DataError(f"{file} does not hold cases as `cat-train gwlan` writes them")
        measure = gwlan.by_context if table == "gwlan" else gwlan.by_noise
        scores, count = measure(cases, direction, names, Material([], files)), len(cases)
    elif table == "mismatch":
        scores, count = mismatches(changes := corpus.rows(file, count), direction, names), len(changes)
    else:
        every = corpus.read_rows([str(file)], languages)
        rows, material = Random(0).sample(every, count := min(count, len(every))), Material(every, files)
        if table in ("bisync", "dual"):
            scores = (basic_edits if table == "bisync" else dual.mixed_input)(rows, direction, names, material)
        else:
            scores = dual.triples(rows, names) if table == "triples" else _translation(rows, direction, names)
    columns = list({column: 0 for row in scores.values() for column in row})
    lines = [[f"{file.name}, {way}, {count} rows", *columns], ["---", *["---:"] * len(columns)]]
    lines += [[label, *(f"{row[c]:.1f}" if c in row else "" for c in columns)] for label, row in scores.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _translation(rows: list[Row], direction: Direction, names: Sequence[str]) -> Scores:
    scores: Scores = {}
    for named in map(Named.of, names):
        model, wanted = named.model(direction), [row.texts[1] for row in rows]
        outputs = [greedy(model, row.texts[0]) for row in tqdm(rows, desc=named.name)]
        scores[named.name] = {"BLEU": bleu(outputs, wanted, direction.target), "chrF": chrf(outputs, wanted)}
    return scores
