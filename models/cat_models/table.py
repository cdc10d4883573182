"""Completion from a word translation table (TransTable; Li et al. 2021), for directions that have no network.

A source word's translations are discounted by how far the contexts translate it already.
"""

import math
import re
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cat_models.letters import HAN, UNSPACED, is_unspaced, readings, spellings, untyped
from cat_models.tasks import Complete

VERSION = 1
Floats = NDArray[np.float64]
_WORD = re.compile(rf"[{HAN}]+|[^\W_{UNSPACED}]+")
_COMMON = 40  # words that are offered for being common, though no source word leads to them


@dataclass(frozen=True)
class TableTraits:
    """The traits of a word, or the weight of each."""

    translates: float  # log of its probability, summed over the source's words
    uncovered: float  # the same, over what the contexts have not translated
    explains: float  # log of the highest probability of a source word given this word
    common: float  # log of its count
    in_context: float
    in_source: float
    short: float
    saves: float  # log of the letters that it saves
    mostly_typed: float
    abbreviated: float  # the letters are initials or a rare reading, not its usual pinyin


WEIGHTS = TableTraits(0.15, 0.98, 0.09, 0.11, 0.43, -0.39, -3.36, -0.8, -3.41, -2.38)
# Who types straight on needs the short words too.
ADJACENT_WEIGHTS = replace(WEIGHTS, in_context=0.0, short=0.0, saves=-0.2, mostly_typed=0.0)


def words(text: str) -> list[str]:
    if not re.search(f"[{HAN}]", text):
        return _WORD.findall(text)
    import rjieba  # loads a dictionary, which only Chinese needs

    return [word for run in _WORD.findall(text) for word in (rjieba.cut(run) if is_unspaced(run[0]) else [run])]


class Table:
    """Reads what `cat-train table` writes: both languages' words, and the likely pairs of them."""

    def __init__(self, path: Path, source: str) -> None:
        with np.load(path) as data:
            if data["version"] > VERSION:
                raise ValueError("it needs a newer cat-lsp")
            ours = list(data["languages"]).index(source)
            theirs = 1 - ours
            sources, self._words = (data[f"words{i}"].tobytes().decode().split("\n") for i in (ours, theirs))
            self._counts = data[f"counts{theirs}"]
            order = np.argsort(data[f"pairs{ours}"], kind="stable")
            self._rows = np.searchsorted(data[f"pairs{ours}"][order], np.arange(len(sources) + 1))
            self._targets = data[f"pairs{theirs}"][order]
            self._forward, self._backward = (np.exp(data[f"given{i}"][order] / -20) for i in (ours, theirs))
        self._source_ids = {word.lower(): i for i, word in enumerate(sources)}
        self._ids = {word.lower(): i for i, word in enumerate(self._words)}
        self._by_initial: dict[str, list[int]] = {}
        for i, word in enumerate(self._words[:8000]):
            for initial in {spelling[0] for spelling in spellings(word[0])}:
                self._by_initial.setdefault(initial, []).append(i)

    def complete(self, task: Complete) -> list[str]:
        found, traits = self.candidates(task)
        scores = traits @ astuple(ADJACENT_WEIGHTS if task.adjacent else WEIGHTS)
        return [found[i] for i in np.argsort(-scores, kind="stable")]

    def candidates(self, task: Complete) -> tuple[list[str], Floats]:
        source = words(task.source)
        context = {word.lower() for word in words(f"{task.left} {task.right}")}
        written = [self._ids[word] for word in context if word in self._ids]
        sums = np.zeros((3, len(self._words)))
        for word in source:
            if (i := self._source_ids.get(word.lower())) is not None:
                row = slice(self._rows[i], self._rows[i + 1])
                targets, forward = self._targets[row], self._forward[row]
                covered = np.sqrt(forward * self._backward[row])[np.isin(targets, written)].sum()
                sums[0, targets] += forward
                sums[1, targets] += forward * math.exp(-5 * covered)
                sums[2, targets] = np.maximum(sums[2, targets], self._backward[row])

        def fits(word: str) -> bool:
            latin_means_latin = not task.pinyin and task.typed.isascii() and task.typed and is_unspaced(word[0])
            return word != task.typed and not latin_means_latin and untyped(task.typed, word) == ""

        common = (self._words[i] for i in self._by_initial.get(task.typed[:1], ()) if fits(self._words[i]))
        names = {word.lower(): word for word in source if not is_unspaced(word[0])}
        pool = [
            *(self._words[i] for i in np.flatnonzero(sums[0])),
            *(w for w, _ in zip(common, range(_COMMON), strict=False)),
        ]
        found = [word for word in ({word.lower(): word for word in pool} | names).values() if fits(word)]
        rows = []
        for word in found:
            i = self._ids.get(word.lower())
            spelt = "".join((readings(c) or (c,))[0] for c in word) if is_unspaced(word[0]) else word.lower()
            rows.append(
                (
                    *np.log(1e-3 + (np.zeros(3) if i is None else sums[:, i])),
                    math.log(1 if i is None else self._counts[i]),
                    word.lower() in context,
                    word.lower() in names,
                    len(word) == 1 if is_unspaced(word[0]) else len(word) <= 3,
                    math.log(max(len(spelt) - len(task.typed), 1)),
                    2 * len(task.typed) > len(spelt) and (task.typed != spelt or len(word) == 1),
                    task.typed.isascii() and not spelt.startswith(task.typed.lower().replace("'", "")),
                )
            )
        return found, np.array(rows).reshape(len(found), len(astuple(WEIGHTS)))
