"""A table of which words translate which, as `cat-train table` writes it."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cat_models.arrays import Floats
from cat_models.completion.word_vectors import Meanings
from cat_text.letters import HAN, UNSPACED, is_unspaced

VERSION = 2
_WORD = re.compile(rf"[{HAN}]+|[^\W_{UNSPACED}]+")


def words(text: str) -> list[str]:
    """Splits a text into words as a table counts them."""
    if not re.search(f"[{HAN}]", text):
        return _WORD.findall(text)
    import rjieba  # loads a dictionary, which only Chinese needs

    return [word for run in _WORD.findall(text) for word in (rjieba.cut(run) if is_unspaced(run[0]) else [run])]


class Table:
    """A word translation table, read from the language `source`. Words are listed with the commonest first."""

    def __init__(self, path: Path, source: str) -> None:
        with np.load(path) as data:
            if data["version"] > VERSION:
                raise ValueError("it needs a newer cat-lsp")
            ours = list(data["languages"]).index(source)
            theirs = 1 - ours
            self.sources: list[str] = data[f"words{ours}"].tobytes().decode().split("\n")
            self.words: list[str] = data[f"words{theirs}"].tobytes().decode().split("\n")
            self.counts = data[f"counts{theirs}"]
            order = np.argsort(data[f"pairs{ours}"], kind="stable")
            self._rows = np.searchsorted(data[f"pairs{ours}"][order], np.arange(len(self.sources) + 1))
            self._targets = data[f"pairs{theirs}"][order]
            self._forward, self._backward = (np.exp(data[f"given{i}"][order] / -20) for i in (ours, theirs))
            # Two layers that correct a completion's score; the first has its bias in its last row.
            self.ranker = (data[f"hidden{ours}"], data[f"output{ours}"]) if f"hidden{ours}" in data else None
            sides = [Meanings(data[f"vectors{i}"], data[f"biases{i}"]) for i in (ours, theirs) if "vectors0" in data]
        self.meanings = (sides[0], sides[1]) if sides else None
        self._source_ids = {word.lower(): i for i, word in enumerate(self.sources)}
        self.ids = {word.lower(): i for i, word in enumerate(self.words)}

    def row(self, word: str) -> tuple[NDArray[np.int32], Floats, Floats]:
        """Gives a source word's translations by rising id, the probability of each, and its own given each."""
        i = self._source_ids.get(word.lower())
        row = slice(0) if i is None else slice(self._rows[i], self._rows[i + 1])
        return self._targets[row], self._forward[row], self._backward[row]

    def rank(self, word: str) -> int:
        """Gives a source word's place among all, by how common it is."""
        return self._source_ids.get(word.lower(), len(self.sources))

    def affinities(self, sources: list[str], targets: list[str]) -> Floats:
        """Scores each pair of words by the geometric mean of both probabilities, as [sources, targets]."""
        ids = np.array([self.ids.get(word.lower(), -1) for word in targets])
        found = np.zeros((len(sources), len(targets)))
        for out, (held, forward, backward) in zip(found, map(self.row, sources), strict=True):
            if len(held):
                places = np.searchsorted(held, ids).clip(max=len(held) - 1)
                out[:] = np.sqrt(forward[places] * backward[places]) * (held[places] == ids)
        return found

    def translations(self, word: str) -> dict[str, float]:
        held, forward, _ = self.row(word)
        return dict(zip((self.words[i] for i in held), forward.tolist(), strict=True))
