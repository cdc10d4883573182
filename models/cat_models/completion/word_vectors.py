"""A vector for each of a table's commoner words, by which it finds translations that its text never showed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cat_models.arrays import Floats

Ids = NDArray[np.intp]
SHARPNESS = 15.0  # of the cosine between two words
TOPIC = 2.0  # the weight of the cosine between a word and the whole source
STEP = 0.1  # of the stored biases


class Meanings:
    """The word vectors of one language.

    A target word's log-odds are its `bias`, its topic, and the log of the source words' pull on it.
    """

    def __init__(self, vectors: NDArray[np.int8], biases: NDArray[np.int8]) -> None:
        """The last row stands for every word that has no vector."""
        self.size = len(vectors)
        self.vectors = np.pad(_unit(vectors.astype(np.float32)), ((0, 1), (0, 0)))
        self.bias, strength = np.pad(biases * STEP, ((0, 1), (0, 0))).T
        self.strength = np.exp(strength) * (np.arange(self.size + 1) < self.size)

    def rows(self, ids: Sequence[int] | Ids) -> Ids:
        return np.where(np.asarray(ids, dtype=np.intp) < 0, self.size, np.minimum(ids, self.size)).astype(np.intp)


class Reading:
    """A source sentence, beside the target words that translate a part of it."""

    def __init__(self, sides: tuple[Meanings, Meanings], sources: Sequence[int], context: Sequence[int]) -> None:
        ours, self._theirs = sides
        self._sources, self._strength = ours.vectors[rows := ours.rows(sources)], ours.strength[rows]
        self._topic = _unit(self._strength @ self._sources).astype(np.float32)
        self._context = self._theirs.vectors[self._theirs.rows(context)]
        pulls = self._pulls(self._context @ self._sources.T)
        self._open = np.exp(-2 * (pulls / (pulls.sum(1, keepdims=True) + 1)).sum(0))

    def likelihoods(self, ids: Ids) -> Floats:
        """Gives each word's share of the probability, given what is left to translate."""
        found, held = np.zeros(len(ids)), ids < self._theirs.size
        vectors, bias = self._theirs.vectors[ids[held]], self._theirs.bias[ids[held]]
        found[held] = self._pulls(vectors @ self._sources.T) @ self._open * np.exp(bias + TOPIC * vectors @ self._topic)
        return found / (found.sum() or 1.0)

    def features(self, ids: Ids, uncovered: Floats, placed: Floats) -> Floats:
        """Works out `TableFeatures.nearest` and the features after it, as [features, words].

        The last two arguments weigh the source's words.
        """
        vectors = self._theirs.vectors[rows := self._theirs.rows(ids)]
        weights = np.stack([np.ones_like(placed), uncovered, self._open, self._open * placed], 1)
        return np.vstack(
            [
                (cosines := vectors @ self._sources.T).max(1, initial=0),
                np.log(self._pulls(cosines) @ weights + 1e-4).T,
                vectors @ self._topic,
                (vectors @ self._context.T).max(1, initial=0),
                self._theirs.bias[rows],
                rows == self._theirs.size,
            ]
        )

    def _pulls(self, cosines: NDArray[np.float32]) -> Floats:
        return np.asarray(np.exp(SHARPNESS * (cosines - 0.5)) * self._strength)


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
