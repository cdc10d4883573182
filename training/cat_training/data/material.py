"""What synthetic examples are made from, beside the rows themselves: word tables and round trips."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from cat_models.completion.table import Table
from cat_training.data import corpus
from cat_training.data.corpus import DataError, Row
from cat_training.data.revisions import Reviser, Texts
from cat_training.data.triplets import Padding, shortened

_SAMPLE = 3000  # rows of a direction that lend their phrases to other rows


class Material:
    """The word tables and round trips in `files`, and the makers of synthetic text that need them."""

    def __init__(self, rows: Sequence[Row], files: Sequence[Path]) -> None:
        self._rows = rows
        self._tables = {frozenset(np.load(path)["languages"]): path for path in files if path.suffix == ".npz"}
        self.trips: dict[str, list[Texts]] = {}
        for row in (row for path in files if path.suffix != ".npz" for row in corpus.rows(path)):
            self.trips.setdefault(row["direction"], []).append((row["source"], row["initial"], row["target"]))
        self.table, self.reviser, self._padding = cache(self._table), cache(self._reviser), cache(self._new_padding)

    def triplet(self, kind: str, row: Row, random: Random) -> Texts:
        """Makes a source, a spoilt translation and its target. A substitution is a round trip, or swaps phrases."""
        source, target = initial = row.texts
        if kind == "substitution":
            if (trips := self.trips.get("-".join(row.languages))) and random.random() < 0.6:
                return random.choice(trips)
            for _ in range(1 + len(target) // 50):
                initial = self.reviser(*row.languages).with_other(initial, random)
            return source, initial[1], target
        if kind.startswith("deletion"):
            padding = self._padding(*row.languages)
            return source, (padding.filled if kind == "deletion1" else padding.with_aside)(target, random), target
        return source, shortened(target, random) if kind == "insertion" else target, target

    def _table(self, source: str, target: str) -> Table:
        if not (path := self._tables.get(frozenset((source, target)))):
            raise DataError(f"this task aligns words: make a table for {source}-{target}, and name it in --material")
        return Table(path, source)

    def _reviser(self, source: str, target: str) -> Reviser:
        return Reviser(self.table(source, target), self.table(target, source), self._sample(source, target))

    def _new_padding(self, source: str, target: str) -> Padding:
        return Padding(texts[1] for texts in self._sample(source, target))

    def _sample(self, source: str, target: str) -> list[Texts]:
        rows = [row for row in self._rows if set(row.languages) == {source, target}]
        drawn = dict.fromkeys(Random(0).choices(rows, [row.weight for row in rows], k=_SAMPLE))
        return [(row if row.languages[0] == source else row.reversed()).masked().texts for row in drawn]
