"""Fits the few weights by which the searches rank their candidates. Give it development sets only."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from cat_lsp.assist.resync import Revision
from cat_models import complete, resync, table
from cat_models.engine import prepare
from cat_models.letters import UNIT
from cat_models.tasks import Complete, Direction
from cat_models.translator import Translator
from cat_training.corpus import DataError, rows


@dataclass(frozen=True)
class Case:
    traits: table.Floats  # [candidates, traits]
    values: list[float]  # for each candidate: 1 for the right word, or an edit's distance to the translator's


def tune_completion(files: Sequence[Path], count: int) -> None:
    cases = [case for path in files for case in completion_cases(path, count)]
    is_table = cases[0].traits.shape[1] == len(fields(table.WEIGHTS))
    start = [table.WEIGHTS] if is_table else [complete.GAP_SLOT, complete.GAP_WORD]

    def loss(scores: Tensor, right: Tensor) -> Tensor:
        return -((scores.softmax(1) * right).sum(1) + 0.01).log().mean()

    _report(start, fit([case for case in cases if any(case.values)], start, loss))


def tune_resync(files: Sequence[Path], count: int) -> None:
    cases = [case for path in files for reverse in (False, True) for case in resync_cases(path, count, reverse)]
    _report([resync.WEIGHTS], fit(cases, [resync.WEIGHTS], resync_loss))


def resync_loss(scores: Tensor, distances: Tensor) -> Tensor:
    """The expected distance that is left, steadied by the likelihood of the better edits."""
    wanted = torch.where(scores > -1e8, -1.5 * distances, -1e9).softmax(1)
    return (scores.softmax(1) * distances - wanted * scores.log_softmax(1)).sum(1).mean()


@torch.inference_mode()
def completion_cases(path: Path, count: int) -> Iterator[Case]:
    direction = _direction(path)
    model = prepare(direction).model
    gap = "" if direction.target == "zh" else " "
    for row in tqdm(rows(path, count), desc=path.name):
        task = Complete(row["source"], row["left"] and row["left"] + gap, gap + row["right"], row["typed"], False)
        if isinstance(model, table.Table):
            words, traits = model.candidates(task)
        else:
            found = complete.candidates(model, task)
            words, traits = found.words, np.hstack([found.slots, found.traits])
        yield Case(traits, [float(word.lower() == row["word"]) for word in words])


@torch.inference_mode()
def resync_cases(path: Path, count: int, reverse: bool) -> Iterator[Case]:
    forward = _direction(path)
    direction = Direction(forward.target, forward.source) if reverse else forward
    changed, stale = ("target", "source") if reverse else ("source", "target")
    model = prepare(direction).model
    if not isinstance(model, Translator):
        raise DataError(f"no model translates {direction}")
    for row in tqdm(rows(path, count), desc=str(direction)):
        revision = Revision.of(row[f"old_{changed}"], row[f"new_{changed}"], row[f"old_{stale}"], direction.target)
        if revision.needs_model:
            texts, traits = resync.candidates(model, revision.task)
            wanted = _words(revision.standins.mask(row[f"new_{stale}"]).plain)
            if kept := [i for i, text in enumerate(texts) if revision.keeps_atoms(text)]:
                yield Case(traits[kept], [Levenshtein.distance(_words(texts[i]), wanted) for i in kept])


def fit(cases: Sequence[Case], start: Sequence[Any], loss: Callable[[Tensor, Tensor], Tensor]) -> list[float]:
    traits = pad_sequence([torch.tensor(case.traits).float() for case in cases], batch_first=True)
    values = pad_sequence([torch.tensor(case.values).float() for case in cases], batch_first=True, padding_value=-1)
    weights = torch.tensor([weight for part in start for weight in astuple(part)], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss(torch.where(values < 0, -1e9, traits @ weights), values) + 1e-3 * weights.square().sum()
        total.backward()
        return total

    optimizer.step(step)
    return list(weights.tolist())


def _report(parts: Sequence[Any], weights: list[float]) -> None:
    remaining = iter(weights)
    for part in parts:
        print(type(part)(*(round(next(remaining), 2) for _ in fields(part))))


def _direction(path: Path) -> Direction:
    if not (match := re.search(r"\.([a-z]{2})-([a-z]{2})\.", path.name)):
        raise DataError(f"{path}: its name must hold its direction, as dev.en-de.jsonl does")
    return Direction(match[1], match[2])


def _words(text: str) -> list[str]:
    return UNIT.findall(text.replace("’", "'"))
