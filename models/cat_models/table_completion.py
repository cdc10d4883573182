"""Completion from a word translation table. It goes beyond TransTable (Li et al. 2021) in three ways.

A source word's translations are discounted by how far the contexts translate it already. A source word also speaks
through the words that share its stem. A target word also gains from the words that share its characters or its stem.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from functools import lru_cache

import numpy as np

from cat_models.letters import is_unspaced, readings, untyped
from cat_models.table import Floats, Table, words
from cat_models.tasks import Complete

_POOL = 400  # words of each kind that are tried against the letters
_KEPT = 60
_PARTS = 4
_ENDING = re.compile(r"(?<=...)(?:(?<=([dglmnprt]))\1)?(?:e|i|y)?(?:s|d|ing|ly|rs?|ment|ations?|ions?|al)?\Z")


@dataclass(frozen=True)
class TableTraits:
    """The traits of a word, or the weight of each."""

    translates: float  # log of its probability, summed over the source's words
    uncovered: float  # the same, over what the contexts have not translated
    explains: float  # log of the highest probability of a source word given this word
    related: float  # as `uncovered`, through the words that share a source word's stem
    parts: float  # log of what its characters or its stem get from other translations
    weakest_part: float
    placed: float  # as `uncovered`, over the stretch of the source that lies between the contexts
    common: float  # log of its count
    rare: float
    in_context: float
    in_source: float
    foreign: float  # it is in another script than the language, and not from the source
    short: float
    long: float
    saves: float  # log of the letters that it saves
    mostly_typed: float
    abbreviated: float  # the letters are initials or a rare reading, not its usual pinyin


WEIGHTS = TableTraits(
    -0.06, 0.54, 0.1, 0.21, 0.21, -0.01, 0.32, 0.2, -0.55, 0.22, 0.29, -0.07, -3.59, 0.0, -0.6, -3.11, -2.26
)
# Who types straight on needs the short words too.
ADJACENT_WEIGHTS = replace(WEIGHTS, in_context=0.0, short=0.0, saves=-0.2, mostly_typed=0.0)


class TableCompleter:
    def __init__(self, table: Table) -> None:
        self._table = table
        parts: dict[str, int] = {}
        self._parts = np.array([[parts.setdefault(p, len(parts)) for p in _parts(word)] for word in table.words])
        firsts: dict[str, int] = {}
        self._first = np.array([firsts.setdefault(word[0], len(firsts)) for word in table.words])
        self._firsts = list(firsts)
        self._unspaced = sum(is_unspaced(word[0]) for word in table.words[:100]) > 50
        self._kin: dict[str, list[str]] = {}
        for word in table.sources:
            self._kin.setdefault(_stem(word), []).append(word)
        self._evidence, self._starting = lru_cache(maxsize=4)(self._weighed), lru_cache(maxsize=64)(self._started)

    def complete(self, task: Complete, others: Iterable[str] = ()) -> dict[str, float]:
        """With scores. `others` are scored too."""
        found, traits = self.candidates(task, others)
        scores = traits @ astuple(ADJACENT_WEIGHTS if task.adjacent else WEIGHTS)
        return dict(zip(found, scores.tolist(), strict=True))

    def candidates(self, task: Complete, others: Iterable[str] = ()) -> tuple[list[str], Floats]:
        table, evidence = self._table, self._evidence(task.source, task.left, task.right)
        context = {word.lower() for word in words(f"{task.left} {task.right}")}
        names = {word.lower(): word for word in words(task.source) if not is_unspaced(word[0])}
        ids = self._starting(task.typed[:1])
        promise = (evidence[1, ids] + evidence[3, ids] + 0.3 * evidence[5, ids] + 1e-4) * table.counts[ids] ** 0.3
        pool = (table.words[i] for i in ids[np.argsort(-promise)[:_POOL]])
        best = [word for word, _ in zip((w for w in pool if task.fits(w)), range(_KEPT), strict=False)]
        found = [word for word in ({w.lower(): w for w in (*others, *best)} | names).values() if task.fits(word)]
        rows = []
        for word in found:
            i, han = table.ids.get(word.lower()), is_unspaced(word[0])
            spelt = "".join((readings(c) or (c,))[0] for c in word) if han else word.lower()
            rows.append(
                (
                    *np.log(1e-3 + (np.zeros(len(evidence)) if i is None else evidence[:, i])),
                    math.log(1 if i is None else table.counts[i]),
                    i is None or table.counts[i] < 4,
                    word.lower() in context,
                    word.lower() in names,
                    han != self._unspaced and word.lower() not in names,
                    len(word) == 1 if han else len(word) <= 3,
                    len(word) > 2 if han else len(word) > 4,
                    math.log(max(len(spelt) - len(task.typed), 1)),
                    2 * len(task.typed) > len(spelt) and (task.typed != spelt or len(word) == 1),
                    task.typed.isascii() and not spelt.startswith(task.typed.lower().replace("'", "")),
                )
            )
        return found, np.array(rows).reshape(len(found), len(astuple(WEIGHTS)))

    def _started(self, letter: str) -> np.ndarray[tuple[int], np.dtype[np.intp]]:
        fitting = np.array([untyped(letter, first) == "" for first in self._firsts])
        return np.flatnonzero(fitting[self._first])

    def _weighed(self, source: str, left: str, right: str) -> Floats:
        """The first seven traits of every word, before their logarithm."""
        table, sources = self._table, words(source)
        contexts = [words(left), words(right)]
        covered = table.affinities(sources, [*contexts[0], *contexts[1]]).sum(1)
        # Where the gap should be, if both languages took as many words in the same order.
        places = np.arange(len(sources))
        outside = np.maximum(len(contexts[0]) - places, places - (len(sources) - 1 - len(contexts[1]))).clip(min=0)
        sums = np.zeros((7, len(table.words)))
        for word, done, away in zip(sources, covered, outside, strict=True):
            targets, forward, backward = table.row(word)
            open_ = math.exp(-5 * done)
            sums[0, targets] += forward
            sums[1, targets] += forward * open_
            sums[2, targets] = np.maximum(sums[2, targets], backward)
            sums[6, targets] += forward * math.exp(-away / 3)
            kin = self._kin.get(_stem(word), [])[:6]
            for targets, forward, _ in map(table.row, kin):
                sums[3, targets] += forward * open_ / len(kin)
        held = np.flatnonzero(support := sums[1] + sums[3])
        shares = np.bincount(self._parts[held].ravel(), np.repeat(support[held], _PARTS), self._parts.max() + 1)
        each = shares.astype(np.float32)[self._parts.T]
        sums[4], sums[5] = each.mean(0), each.min(0)
        return sums


def _stem(word: str) -> str:
    return word[:2] if is_unspaced(word[0]) else _ENDING.sub("", word.lower())


def _parts(word: str) -> list[str]:
    return list((word * _PARTS)[:_PARTS]) if is_unspaced(word[0]) else [word.lower()[:n] for n in (4, 5, 5, 7)]
