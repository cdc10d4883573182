"""Completion from a word translation table. It goes beyond TransTable (Li et al. 2021) in three ways.

A source word's translations are discounted by how far the contexts translate it already. A source word also speaks
through the words that share its stem. A target word also gains from the words that share its characters or its stem.
A table may hold word vectors, which give further features, and a small network that weighs all features together.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from cat_models.arrays import Floats
from cat_models.completion.table import Table, words
from cat_models.completion.word_vectors import Reading
from cat_models.tasks import Complete
from cat_text.letters import is_unspaced, readings, untyped

_POOL = 400  # words of each kind that are tried against the letters
_KEPT = 60
_PARTS = 4
_COMMON = 400  # words of the source language
_ENDING = re.compile(r"(?<=...)(?:(?<=([dglmnprt]))\1)?(?:e|i|y)?(?:s|d|ing|ly|rs?|ment|ations?|ions?|al)?\Z")


@dataclass(frozen=True, kw_only=True)
class TableFeatures:
    """The features of a word, or the weight of each."""

    translates: float  # log of its probability, summed over the source's words
    uncovered: float  # the same, over what the contexts have not translated
    explains: float  # log of the highest probability of a source word given this word
    related: float  # as `uncovered`, through the words that share a source word's stem
    placed: float  # as `translates`, over the stretch of the source that lies between the contexts
    mutual: float  # as `uncovered`, with the mean of both words' probabilities
    from_common: float  # as `uncovered`, over the commonest words, which have many translations
    from_names: float
    parts: float  # log of what its characters or its stem get from other translations
    weakest_part: float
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
    part_of_context: float
    typed: float  # log of the letters; this and the next two are the same for all words, and only inform a ranker
    source_length: float
    context_length: float
    # Only a ranker weighs the rest. One from an earlier release knows fewer of them, so new ones go last.
    after_left: float = 0.0  # as `mutual`, near the source words that the left context ends with
    before_right: float = 0.0
    in_open_stretch: float = 0.0  # as `mutual`, where the source word's neighbours are not translated either
    covered: float = 0.0  # as `mutual`, over what the contexts have translated
    at_start: float = 0.0  # as `mutual`, over the source's first three words
    spans_two: float = 0.0  # it translates two words in a row
    longer: float = 0.0  # the highest `mutual` of the candidates that start with it
    shorter: float = 0.0  # and of those that it starts with
    nearest: float = 0.0  # the highest cosine between its vector and a source word's
    pulled: float = 0.0  # log of the source words' pull on its vector
    pulled_uncovered: float = 0.0  # the same, over what the table finds untranslated
    pulled_open: float = 0.0  # over what the vectors find untranslated
    pulled_placed: float = 0.0  # and of that, over the stretch between the contexts
    topic: float = 0.0  # its cosine with the whole source
    like_context: float = 0.0  # the highest cosine with a word of the contexts
    bias: float = 0.0
    no_vector: float = 0.0


WEIGHTS = TableFeatures(
    translates=-0.06,
    uncovered=0.54,
    explains=0.1,
    related=0.21,
    placed=0.32,
    mutual=0.0,
    from_common=0.0,
    from_names=0.0,
    parts=0.21,
    weakest_part=-0.01,
    common=0.2,
    rare=-0.55,
    in_context=0.22,
    in_source=0.29,
    foreign=-0.07,
    short=-3.59,
    long=0.0,
    saves=-0.6,
    mostly_typed=-3.11,
    abbreviated=-2.26,
    part_of_context=0.0,
    typed=0.0,
    source_length=0.0,
    context_length=0.0,
    after_left=0.0,
    before_right=0.0,
    in_open_stretch=0.0,
    covered=0.0,
    at_start=0.0,
    spans_two=0.0,
    longer=0.0,
    shorter=0.0,
    nearest=0.0,
    pulled=0.0,
    pulled_uncovered=0.0,
    pulled_open=0.0,
    pulled_placed=0.0,
    topic=0.0,
    like_context=0.0,
    bias=0.0,
    no_vector=0.0,
)
# Who types straight on needs the short words too.
ADJACENT_WEIGHTS = replace(WEIGHTS, in_context=0.0, short=0.0, saves=-0.2, mostly_typed=0.0)


@dataclass(frozen=True)
class _Gap:
    """What a source and two contexts say, whatever is typed."""

    sources: list[str]
    context: set[str]
    sums: NDArray[np.float32]  # the first eight features of every word
    shares: Floats  # what each part of a word gets
    uncovered: Floats  # this and the next two weigh the source's words
    placed: Floats
    stretches: Floats  # [the features from `after_left` to `at_start`, sources]
    reading: Reading | None


class TableCompleter:
    """Completes words from a table alone, with no network."""

    def __init__(self, table: Table) -> None:
        self._table = table
        parts: dict[str, int] = {}
        self._parts = np.array([[parts.setdefault(p, len(parts)) for p in _parts(word)] for word in table.words])
        self._part_count = len(parts)
        letters: dict[str, int] = {}
        self._openings = np.array([[letters.setdefault(c, len(letters)) for c in f"{w} "[:2]] for w in table.words]).T
        self._letters = list(letters)
        self._unspaced = sum(is_unspaced(word[0]) for word in table.words[:100]) > 50
        self._kin: dict[str, list[str]] = {}
        for word in table.sources:
            self._kin.setdefault(_stem(word), []).append(word)
        self._evidence, self._starting = lru_cache(maxsize=4)(self._weighed), lru_cache(maxsize=512)(self._started)
        self._initial = lru_cache(maxsize=64)(self._spelt_with)

    def complete(self, task: Complete, others: Iterable[str] = ()) -> dict[str, float]:
        """Scores the table's words that fit the typed letters, and also `others`."""
        found, features = self.candidates(task, others)
        weights = np.array(astuple(ADJACENT_WEIGHTS if task.adjacent else WEIGHTS))
        features[:, (weights == 0) & (weights != astuple(WEIGHTS))] = 0
        scores = features @ weights
        if self._table.ranker:
            hidden, output = self._table.ranker
            scores += np.tanh(features[:, : len(hidden) - 1] @ hidden[:-1] + hidden[-1]) @ output
        return dict(zip(found, scores.tolist(), strict=True))

    def candidates(self, task: Complete, others: Iterable[str] = ()) -> tuple[list[str], Floats]:
        table, gap = self._table, self._evidence(task.source, task.left, task.right)
        context, names = gap.context, {word.lower(): word for word in gap.sources if not is_unspaced(word[0])}
        ids = self._starting(task.typed)
        evidence = self._with_parts(gap, ids)
        promise = (evidence[1] + evidence[3] + 0.3 * evidence[-1] + 1e-4) * table.counts[ids] ** 0.3
        if gap.reading:
            promise = promise / (promise.sum() or 1.0) + gap.reading.likelihoods(ids)
        pool = np.argpartition(-promise, min(_POOL, len(ids)) - 1)[:_POOL] if len(ids) else ids
        ordered = (table.words[i] for i in ids[pool[np.argsort(-promise[pool])]])
        best = islice(filter(task.fits, ordered), _KEPT)
        found = [word for word in ({w.lower(): w for w in (*others, *best)} | names).values() if task.fits(word)]
        known = np.array([table.ids.get(word.lower(), -1) for word in found], dtype=np.intp)
        logs = np.log(1e-3 + self._with_parts(gap, known) * (known >= 0))
        sizes = np.log1p([len(task.typed), len(gap.sources), len(context)]).tolist()
        rows = []
        for word, i, own in zip(found, known.tolist(), logs.T.tolist(), strict=True):
            han = is_unspaced(word[0])
            spelt = "".join((readings(c) or (c,))[0] for c in word) if han else word.lower()
            rows.append(
                (
                    *own,
                    math.log(1 if i < 0 else table.counts[i]),
                    i < 0 or table.counts[i] < 4,
                    word.lower() in context,
                    word.lower() in names,
                    han != self._unspaced and word.lower() not in names,
                    len(word) == 1 if han else len(word) <= 3,
                    len(word) > 2 if han else len(word) > 4,
                    math.log(max(len(spelt) - len(task.typed), 1)),
                    2 * len(task.typed) > len(spelt) and (task.typed != spelt or len(word) == 1),
                    task.typed.isascii() and not spelt.startswith(task.typed.lower().replace("'", "")),
                    word in task.left or word in task.right,
                    *sizes,
                )
            )
        if not found:
            return [], np.zeros((0, len(astuple(WEIGHTS))))
        features = [np.array(rows).T, self._aligned(gap, found), _rivals(found, logs[5])]
        features += [gap.reading.features(known, gap.uncovered, gap.placed)] if gap.reading else []
        return found, np.pad(every := np.vstack(features).T, ((0, 0), (0, len(astuple(WEIGHTS)) - every.shape[1])))

    def _aligned(self, gap: _Gap, found: list[str]) -> Floats:
        """The features from `after_left` to `spans_two`."""
        each = self._table.affinities(gap.sources, found)
        return np.log(1e-3 + np.vstack([gap.stretches @ each, gap.uncovered[1:] @ np.sqrt(each[1:] * each[:-1])]))

    def _started(self, typed: str) -> NDArray[np.intp]:
        """The words whose first two characters may fit."""
        if not typed:
            return np.arange(len(self._table.words))
        ids = np.flatnonzero(self._initial(typed[0])[self._openings[0]])
        firsts, places = np.unique(self._openings[0, ids], return_inverse=True)
        rests = [untyped(typed, self._letters[i]) for i in firsts.tolist()]
        fitting = np.zeros(len(ids), dtype=bool)
        for letter in {rest[:1] for rest in rests if rest is not None}:
            leaves = np.array([rest is not None and rest[:1] == letter for rest in rests])
            fitting |= leaves[places] & self._initial(letter)[self._openings[1, ids]]
        return ids[fitting]

    def _spelt_with(self, letter: str) -> NDArray[np.bool_]:
        return np.array([untyped(letter, each) == "" for each in self._letters])

    def _with_parts(self, gap: _Gap, ids: NDArray[np.intp]) -> Floats:
        """The first ten features of these words, before their logarithm."""
        each = gap.shares[self._parts[ids].T.copy()]
        return np.vstack([gap.sums.take(ids, 1), each.mean(0), each.min(0)])

    def _weighed(self, source: str, left: str, right: str) -> _Gap:
        table, sources = self._table, words(source)
        contexts = [words(left), words(right)]
        links = table.affinities(sources, context := [*contexts[0], *contexts[1]])
        uncovered = np.exp(-5 * links.sum(1))
        # Where the gap should be, if both languages took as many words in the same order.
        places = np.arange(len(sources))
        outside = np.maximum(len(contexts[0]) - places, places - (len(sources) - 1 - len(contexts[1]))).clip(min=0)
        sums, placed = np.zeros((8, len(table.words)), dtype=np.float32), np.exp(-outside / 3)
        for i, (word, open_, near) in enumerate(zip(sources, uncovered, placed, strict=True)):
            targets, forward, backward = table.row(word)
            sums[0, targets] += forward
            sums[1, targets] += forward * open_
            sums[2, targets] = np.maximum(sums[2, targets], backward)
            sums[4, targets] += forward * near
            sums[5, targets] += np.sqrt(forward * backward) * open_
            sums[6, targets] += forward * open_ * (table.rank(word) < _COMMON)
            sums[7, targets] += forward * open_ * (i > 0 and word[0].isupper())
            kin = self._kin.get(_stem(word), [])[:6]
            for targets, forward, _ in map(table.row, kin):
                sums[3, targets] += forward * open_ / len(kin)
        held = np.flatnonzero(support := sums[1] + sums[3])
        parts = self._parts[held].ravel()
        shares = np.bincount(parts, np.repeat(support[held], _PARTS), self._part_count).astype(float, copy=False)
        ids = [table.rank(word) for word in sources], [table.ids.get(word.lower(), -1) for word in context]
        reading = Reading(table.meanings, *ids) if table.meanings else None
        stretches = _stretches(links, len(contexts[0]), uncovered)
        return _Gap(sources, {word.lower() for word in context}, sums, shares, uncovered, placed, stretches, reading)


def _stretches(links: Floats, left: int, uncovered: Floats) -> Floats:
    """`links` is [sources, context], where the first `left` words are those of the left context."""
    places = np.arange(len(links))
    near = np.exp(-np.abs(places[:, None] - places) / 2)
    edges = [side @ np.exp(-np.arange(side.shape[1]) / 1.5) for side in (links[:, :left][:, ::-1], links[:, left:])]
    around = [*(near @ edge / (edge.sum() + 0.05) for edge in edges), (near @ uncovered / near.sum(1)) ** 3]
    return np.vstack([np.array(around) * uncovered, 1 - uncovered, uncovered * (places < 3)])


def _rivals(found: list[str], scores: Floats) -> Floats:
    """The features `longer` and `shorter`."""
    starts = np.char.startswith(np.array(found)[:, None], found) & ~np.eye(len(found), dtype=bool)
    return np.array([np.where(each, scores, -7.0).max(1) for each in (starts.T, starts)])


def _stem(word: str) -> str:
    return word[:2] if is_unspaced(word[0]) else _ENDING.sub("", word.lower())


def _parts(word: str) -> list[str]:
    return list((word * _PARTS)[:_PARTS]) if is_unspaced(word[0]) else [word.lower()[:n] for n in (4, 5, 5, 7)]
