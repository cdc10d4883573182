"""One shape of training example for every architecture, and the seeded stream of their batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from random import Random

import numpy as np
from numpy.typing import NDArray
from torch.utils.data import DataLoader, Dataset

from cat_training.data.corpus import Row

Targets = list[tuple[int, int]]  # a place among the decoder's tokens, and the class that its state should give
_ROUND = 60  # batches that are made at once, so that each holds examples of about one length


@dataclass(frozen=True)
class Example:
    """What the network reads, and what its states should predict."""

    source: Sequence[int]
    tokens: Sequence[int]  # the decoder's input
    words: Targets  # from the vocabulary
    labels: dict[str, Targets] = field(default_factory=dict)  # for an adapter's classifiers
    positions: Sequence[int] | None = None  # by default 0, 1, 2, ...
    sees: NDArray[np.bool_] | None = None  # by default, each token sees those before it
    second: Sequence[int] | None = None  # whether each token is the second decoder's
    refill: slice | None = None  # tokens whose masks the model fills, to learn to delete its own mistakes


def written(source: Sequence[int], lead: Sequence[int], target: Sequence[int]) -> Example:
    """Makes an example that writes `target` from left to right, after the tokens of `lead`."""
    return Example(source, [*lead, *target[:-1]], list(enumerate(target, len(lead) - 1)))


Teacher = Callable[[Row, Random], Example | None]
Batch = list[Example]


class Batches(Dataset[list[Batch]]):
    """Rounds of batches of up to `tokens` each. A round depends only on the seed and its number."""

    def __init__(self, rows: Sequence[Row], teacher: Teacher, tokens: int, seed: int) -> None:
        self._rows, self._teacher, self._tokens, self._seed = rows, teacher, tokens, seed
        self._weights = np.array([row.weight for row in rows])
        self._weights /= min(self._weights.max(), 1)
        self._epoch_size = max(int(self._weights.sum()), 1)
        self._round_size = _ROUND * tokens // 64
        self._epoch = lru_cache(maxsize=2)(self._shuffled)

    def after(self, first_round: int, done: int, workers: int = 0) -> Iterator[tuple[int, int, Batch]]:
        """Each batch, with the place at which to resume once it is done. `workers` make rounds ahead."""
        rounds = DataLoader(
            self,
            batch_size=None,
            sampler=count(first_round),
            num_workers=workers,
            collate_fn=list,
            multiprocessing_context="fork" if workers else None,  # a teacher cannot be pickled
        )
        for number, batches in enumerate(rounds, first_round):
            for index in range(done if number == first_round else 0, len(batches)):
                yield number, index + 1, batches[index]

    def _shuffled(self, epoch: int) -> NDArray[np.int64]:
        """Each row as often as its weight says, rounded at random."""
        random = np.random.default_rng([self._seed, epoch])
        places = np.searchsorted(self._weights.cumsum(), np.arange(self._epoch_size) + random.random(self._epoch_size))
        return random.permutation(places.clip(max=len(self._rows) - 1))

    def __getitem__(self, number: int) -> list[Batch]:
        random = Random(f"{self._seed} {number}")
        draws = (divmod(number * self._round_size + i, self._epoch_size) for i in range(self._round_size))
        made = (self._teacher(self._rows[self._epoch(epoch)[i]], random) for epoch, i in draws)
        batches: list[Batch] = [[]]
        widest = 0
        for example in sorted(filter(None, made), key=lambda e: (len(e.tokens) // 6, len(e.source))):
            widest = max(widest, size := len(example.source) + len(example.tokens))
            if batches[-1] and widest * (len(batches[-1]) + 1) > self._tokens:
                batches.append([])
                widest = size
            batches[-1].append(example)
        if not batches[0]:
            raise ValueError("no row of the training text gives an example; are the sentences empty or very long?")
        random.shuffle(batches)
        return batches
