"""Fits the few weights by which the searches rank their candidates. Give it development sets only."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from cat_lsp.features.resync.smallest_edit import MaskedChange
from cat_models.arrays import Floats
from cat_models.bilingual import unmix
from cat_models.catalogue.prepare import prepare
from cat_models.completion import blend, table_search, translation_search
from cat_models.resync import ensemble, ranking
from cat_models.tasks import CannotAnswer, Direction, Unmix
from cat_text.letters import UNIT
from cat_training.data.corpus import DataError, rows
from cat_training.data.material import Material
from cat_training.data.phrases import Aligned
from cat_training.evaluate.gwlan import completion_task


@dataclass(frozen=True)
class Case:
    """The candidates for one row of a development set."""

    features: Floats  # [candidates, features]
    values: list[float]  # for each candidate: 1 for the right word, or an edit's distance to the translator's


def tune_completion(files: Sequence[Path], count: int, part: str) -> None:
    """Prints weights for the slot search, the table, or the blend, which builds on the other two."""
    cases = [case for path in files for case in completion_cases(path, count, part)]
    tabled = "zh" in str(_direction(files[0]))
    starts: dict[str, list[object]] = {
        "search": [translation_search.GAP_SLOT, translation_search.GAP_WORD],
        "table": [table_search.WEIGHTS],
        "blend": [blend.WITH_TABLE if tabled else blend.WITHOUT_TABLE],
    }
    _report(starts[part], fit([case for case in cases if any(case.values)], starts[part], completion_loss))


def completion_loss(scores: Tensor, right: Tensor) -> Tensor:
    return -((scores.softmax(1) * right).sum(1) + 0.01).log().mean()


def tune_resync(files: Sequence[Path], count: int, part: str) -> None:
    """Prints weights for the baseline-aware search, or for its blend with Edit-MT."""
    cases = [case for path in files for reverse in (False, True) for case in resync_cases(path, count, reverse, part)]
    start = [ranking.WEIGHTS if part == "search" else ensemble.WEIGHTS]
    _report(start, fit(cases, start, resync_loss))


def tune_mixed(file: Path, ways: Sequence[str], tables: Sequence[Path], count: int) -> None:
    """Prints weights for mixed sentences, from sentences with one aligned phrase in the other language."""
    cases = [case for way in ways for case in mixed_cases(file, Direction(*way.split("-")), tables, count)]
    _report([unmix.WEIGHTS], fit([case for case in cases if any(case.values)], [unmix.WEIGHTS], completion_loss))


@torch.inference_mode()
def mixed_cases(file: Path, direction: Direction, tables: Sequence[Path], count: int) -> Iterator[Case]:
    if not (unmixer := prepare(direction).unmixer):
        raise DataError(f"{direction} has no dual decoder")
    words, random = Material([], tables).table(direction.source, direction.target), Random(0)
    short = [row for row in rows(file, 10**6) if len(row[direction.target]) < 110]
    for row in tqdm(short[:count], desc=str(direction)):
        other, own = row[direction.source], row[direction.target]
        for (a, b), (start, end) in Aligned(words, (other, own)).phrases(random, 3):
            if start and b - a > 5 and not set(UNIT.findall(other[a:b].lower())) & set(UNIT.findall(own.lower())):
                task = Unmix((own[:start], other[a:b], own[end:]))
                with suppress(CannotAnswer):
                    texts, features = unmixer.candidates(task, *unmixer.drafts(task))
                    yield Case(features - features[0], [float(_words(text) == _words(own)) for text in texts])
                break


def resync_loss(scores: Tensor, distances: Tensor) -> Tensor:
    """The expected distance that is left, steadied by the likelihood of the better edits and of the exact one."""
    wanted = torch.where(scores > -1e8, -1.5 * distances, -1e9).softmax(1)
    left = (scores.softmax(1) * distances - wanted * scores.log_softmax(1)).sum(1).mean()
    return left + completion_loss(scores, (distances == 0).float())


@torch.inference_mode()
def completion_cases(path: Path, count: int, part: str) -> Iterator[Case]:
    direction = _direction(path)
    models = prepare(direction).completer
    for row in tqdm(rows(path, count), desc=path.name):
        task = completion_task(row, direction)
        if part == "blend":
            words, features = models.candidates(task, lambda ranked, sure: None)
        elif part == "table" and models.table:
            words, features = models.table.candidates(task)
        elif part == "search" and models.translator:
            found = translation_search.candidates(models.translator, task)
            words, features = found.words, np.hstack([found.slots, found.features])
        else:
            raise DataError(f"{direction} has no {part}")
        yield Case(features, [float(word.lower() == row["word"]) for word in words])


@torch.inference_mode()
def resync_cases(path: Path, count: int, reverse: bool, part: str) -> Iterator[Case]:
    forward = _direction(path)
    direction = Direction(forward.target, forward.source) if reverse else forward
    changed, stale = ("target", "source") if reverse else ("source", "target")
    models = prepare(direction).editors
    if not models.translator or (part == "blend" and not models.edit_mt):
        raise DataError(f"{direction} has no {part}")
    for row in tqdm(rows(path, count), desc=str(direction)):
        revision = MaskedChange.of(row[f"old_{changed}"], row[f"new_{changed}"], row[f"old_{stale}"], direction.target)
        if revision.needs_model:
            search = models.search(revision.task)
            if part == "search":
                texts, features = ranking.candidates(search)
            else:
                texts, features = models.candidates(revision.task, ranking.scored(search))
            wanted = _words(revision.standins.mask(row[f"new_{stale}"]).plain)
            if kept := [i for i, text in enumerate(texts) if revision.keeps_atoms(text)]:
                yield Case(features[kept], [Levenshtein.distance(_words(texts[i]), wanted) for i in kept])


def fit(cases: Sequence[Case], start: Sequence[Any], loss: Callable[[Tensor, Tensor], Tensor]) -> list[float]:
    """Finds the weights with the least loss, going on from those of `start`."""
    features = pad_sequence([torch.tensor(case.features).float() for case in cases], batch_first=True)
    values = pad_sequence([torch.tensor(case.values).float() for case in cases], batch_first=True, padding_value=-1)
    weights = torch.tensor([weight for part in start for weight in astuple(part)], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss(torch.where(values < 0, -1e9, features @ weights), values) + 1e-3 * weights.square().sum()
        total.backward()
        return total

    optimizer.step(step)
    return list(weights.tolist())


def _report(parts: Sequence[Any], weights: list[float]) -> None:
    remaining = iter(weights)
    for part in parts:
        print(type(part)(**{field.name: round(next(remaining), 2) for field in fields(part)}))


def _direction(path: Path) -> Direction:
    if not (match := re.search(r"\.([a-z]{2})-([a-z]{2})\.", path.name)):
        raise DataError(f"{path}: its name must hold its direction, as dev.en-de.jsonl does")
    return Direction(match[1], match[2])


def _words(text: str) -> list[str]:
    return UNIT.findall(text.replace("’", "'"))
