"""Learns how a word table's features rank completions, on sentences that the table has not read."""

from collections.abc import Sequence
from dataclasses import astuple
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from cat_models.completion.table import Table
from cat_models.completion.table_search import WEIGHTS, TableCompleter
from cat_models.tasks import Complete
from cat_training.data.corpus import DataError, Row
from cat_training.data.gwlan import CONTEXTS, make_cases
from cat_training.evaluate.fit_weights import completion_loss

_WIDTH, _BATCH, _PASSES = 48, 64, 8
_ASKED = 3  # words for one pair of contexts


def train_ranker(table: Table, rows: Sequence[Row]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Trains the two layers that correct a table's completions, and gives them as `Table.ranker` holds them."""
    return _fitted(*_cases(table, rows))


def _cases(table: Table, rows: Sequence[Row]) -> tuple[list[Tensor], list[Tensor]]:
    """The features of each case's candidates, and which of them is right."""
    completer, random = TableCompleter(table), Random(0)
    found, hits = [], []
    for source, target in tqdm([row.texts for row in rows], desc="ranker"):
        for case in (x for context in CONTEXTS for x in make_cases(source, target, context, random, _ASKED)):
            words, features = completer.candidates(Complete(case.source, case.left, case.right, case.typed, False))
            if any(right := [word.lower() == case.word.lower() for word in words]):
                found.append(torch.tensor(features).float())
                hits.append(torch.tensor(right).float())
    if not found:
        raise DataError("the table knows no word of the rows that were held out for its ranker")
    return found, hits


def _fitted(found: list[Tensor], hits: list[Tensor]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    every = torch.cat(found)
    mean, spread = every.mean(0), every.std(0, correction=0) + 0.1
    inputs, wanted = pad_sequence(found, batch_first=True), pad_sequence(hits, batch_first=True, padding_value=-1)
    torch.manual_seed(0)
    hidden, output = nn.Linear(len(mean), _WIDTH), nn.Linear(_WIDTH, 1, bias=False)
    optimizer = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=0.1)
    steps = max(_PASSES * len(inputs) // _BATCH, 100)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.015, total_steps=steps)
    for batch in torch.randint(len(inputs), (steps, _BATCH)):
        x, y = inputs[batch], wanted[batch]
        scores = x @ torch.tensor(astuple(WEIGHTS)) + output(hidden((x - mean) / spread).tanh())[..., 0]
        optimizer.zero_grad()
        completion_loss(torch.where(y < 0, -1e9, scores), y).backward()
        optimizer.step()
        rates.step()
    weights = hidden.weight.detach() / spread
    return torch.vstack([weights.T, hidden.bias.detach() - weights @ mean]).numpy(), output.weight.detach()[0].numpy()
