"""Learns a table's word vectors: a multilingual encoder's, cut down and bent until they predict the text."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import normalize
from tqdm import trange

from cat_models.completion.word_vectors import SHARPNESS, STEP, TOPIC

_WIDTH, _KEPT = 64, 384  # of a vector, and of the encoder's main components that it is made from
_LEVELS = 8  # on each side of zero, so that a number is compressed to about four bits
_PASSES, _BATCH, _RIVALS = 1.5, 128, 1200
_LEAST_COUNT, _LEAST_WORDS = 3, 1000  # a word needs this count, unless it is among so many commonest


class _Vectors(nn.Module):
    """Each word's vector, bias and strength, from the encoder's vector, its count and a correction of its own."""

    def __init__(self, given: Tensor, counts: Tensor, sides: Tensor) -> None:
        super().__init__()
        main = given @ torch.linalg.eigh(given.T @ given)[1][:, -_KEPT:]
        self._inputs, self._logs = torch.column_stack([main, (counts.log() - 3) / 10, sides / 5]), counts.log()
        self.straight = nn.Parameter(torch.eye(self._inputs.shape[1], main.shape[1])[:, -_WIDTH:].clone())
        last = nn.Linear(256, self.straight.shape[1] + 2)
        last.weight.data *= 0.1
        self.bent = nn.Sequential(nn.Linear(self._inputs.shape[1], 256), nn.GELU(), last)
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(given), last.out_features), False, sparse=True)

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        more = self.bent(inputs := self._inputs[ids]) + self.own(ids)
        vectors = normalize(inputs @ self.straight + 0.3 * more[:, :-2])
        return vectors, 3 * more[:, -2] + 0.73 * self._logs[ids], 3 * more[:, -1]


def train_meanings(
    forms: Sequence[list[str]],
    counts: Sequence[list[int]],
    sentences: Sequence[list[list[int]]],
    weights: Sequence[float],
    encode: Callable[[list[str]], Tensor],
) -> dict[str, NDArray[Any]]:
    """Trains word vectors, and gives them as `Meanings` takes them.

    Each side's words are listed with the commonest first, and `sentences` holds their places.
    """
    sizes = [max(sum(count >= _LEAST_COUNT for count in side), len(side[:_LEAST_WORDS])) for side in counts]
    encoded = [normalize(encode(side[:size])) for side, size in zip(forms, sizes, strict=True)]
    seen = torch.tensor(counts[0][: sizes[0]] + counts[1][: sizes[1]]).float()
    sides = torch.arange(sum(sizes)) >= sizes[0]
    bags = [[[i + s * sizes[0] for i in pair[s] if i < sizes[s]] for s in (0, 1)] for pair in sentences]
    odds = torch.tensor([weight * all(pair) for pair, weight in zip(bags, weights, strict=True)]).float()
    torch.manual_seed(0)
    model = _Vectors(normalize(torch.cat([side - side.mean(0) for side in encoded])), seen, sides)
    shared = torch.optim.Adam([model.straight, *model.bent.parameters()])
    own = torch.optim.Adagrad(model.own.parameters(), initial_accumulator_value=1e-5)
    steps = max(round(2 * _PASSES * odds.sum().item() / _BATCH), 20)
    batches = torch.multinomial(odds, steps * _BATCH, replacement=True).view(steps, -1)
    for step in trange(steps, desc="meanings"):
        rate, into = min(20 * (step + 1) / steps, 1 - step / steps), step % 2
        batch = [bags[i] for i in batches[step].tolist()]
        model.zero_grad()
        _loss(
            model, [pair[1 - into] for pair in batch], [pair[into] for pair in batch], seen * (sides == into)
        ).backward()
        for optimizer, peak in ((shared, 0.004), (own, 0.1)):
            optimizer.param_groups[0]["lr"] = peak * rate
            with torch.sparse.check_sparse_tensor_invariants(False):
                optimizer.step()
    with torch.no_grad():
        vectors, *biases = model(torch.arange(sum(sizes)))
    width = vectors.shape[1]
    # Turned at random, so that all of a vector's numbers have the same spread.
    levels = (vectors @ torch.linalg.qr(torch.randn(width, width))[0] * width**0.5 * _LEVELS / 2.7).round()
    stored = {
        "vectors": levels.clamp(-_LEVELS, _LEVELS),
        "biases": (torch.stack(biases, 1) / STEP).round().clamp(-127, 127),
    }
    return {
        f"{name}{side}": part.numpy().astype(np.int8)
        for name, both in stored.items()
        for side, part in enumerate(both.split(sizes))
    }


def _loss(model: _Vectors, sources: list[list[int]], targets: list[list[int]], counts: Tensor) -> Tensor:
    """Each target word against the batch's others and a sample of rivals, less their chance to be there."""
    (source_rows, source_ids), (target_rows, target_ids) = (
        torch.tensor([(row, i) for row, ids in enumerate(side) for i in ids]).T for side in (sources, targets)
    )
    rivals = counts**0.6 / (counts**0.6).sum()
    given, places = source_ids.unique(return_inverse=True)
    words, wanted = torch.cat([target_ids, torch.multinomial(rivals, _RIVALS, replacement=True)]).unique(
        return_inverse=True
    )
    chance = -torch.expm1(-_RIVALS * rivals[words] - len(target_ids) * counts[words] / counts.sum())
    (ours, _, strength), (theirs, bias, _) = model(given), model(words)
    held = torch.zeros(len(sources), len(given)).index_put((source_rows, places), torch.ones(()), accumulate=True)
    held = held * strength.exp()
    pulls = held @ torch.exp(SHARPNESS * (ours @ theirs.T - 0.5))
    scores: Tensor = pulls.log() + TOPIC * normalize(held @ ours) @ theirs.T + bias - chance.log()
    return -scores.log_softmax(1)[target_rows, wanted[: len(target_ids)]].mean()
