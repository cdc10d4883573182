"""Learns a word translation table: IBM model 1 in both directions, trained to agree (Liang et al. 2006)."""

import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from tqdm import trange

from cat_models.completion.table import VERSION, Table, words
from cat_training.data.corpus import DataError, Row

if TYPE_CHECKING:  # a plain table needs no torch
    from cat_training.train.encoder import Encoder

_LONGEST = 60  # words in a sentence
_ROUNDS = 6
_DIAGONAL = 2.0  # how much words at the same share of their sentences prefer each other
_KEPT = 0.003  # the least probability, in the likelier direction, of a pair that is written


def train_table(rows: Sequence[Row], out: Path, ranked: int = 0, encoder: "Encoder | None" = None) -> None:
    """Writes a table. A row's weight is how much its words count. The first `ranked` rows also teach a ranker."""
    arrays = _arrays(rows, encoder)
    if held := rows[:ranked]:
        from cat_training.train.ranker import train_ranker

        unseen = {text for row in held for text in row.texts}
        if not (rest := [row for row in rows if unseen.isdisjoint(row.texts)]):
            raise DataError(f"--ranker {ranked} leaves no rows for the table")
        with tempfile.TemporaryDirectory() as folder:
            np.savez(path := Path(folder, "rest.npz"), allow_pickle=False, **_arrays(rest, encoder))
            for side, asked in enumerate((held, [row.reversed() for row in held])):
                arrays[f"hidden{side}"], arrays[f"output{side}"] = train_ranker(
                    Table(path, asked[0].languages[0]), asked
                )
    np.savez_compressed(out, allow_pickle=False, **arrays)
    print(f"{out}: {len(arrays['pairs0'])} pairs of words from {len(rows)} rows")


def _arrays(rows: Sequence[Row], encoder: "Encoder | None") -> dict[str, NDArray[np.generic]]:
    if len({row.languages for row in rows}) > 1 or len(languages := rows[0].languages) != 2:
        raise DataError("a table is for one pair of languages, in one order")
    split = [(words(row.texts[0]), words(row.texts[1]), row.weight) for row in rows]
    sentences = [pair for pair in split if 0 < len(pair[0]) <= _LONGEST and 0 < len(pair[1]) <= _LONGEST]
    weights = [weight for *_, weight in sentences]
    sides = [a for a, _, _ in sentences], [b for _, b, _ in sentences]
    forms, counts = zip(*(_vocabulary(side, weights) for side in sides), strict=True)
    ids = [{form.lower(): i for i, form in enumerate(side)} for side in forms]
    cells, places, priors = [], ([], []), []  # type: ignore[var-annotated]
    seen = [0, 0]
    numbered = [
        [[ids[side][word.lower()] for word in pair[side]] for side in (0, 1)] for pair in zip(*sides, strict=True)
    ]
    for pair in numbered:
        a, b = map(np.array, pair)
        i, j = np.divmod(np.arange(len(a) * len(b), dtype=np.int32), len(b))
        cells.append(a[i] * len(forms[1]) + b[j])
        places[0].append(i + seen[0])
        places[1].append(j + seen[1])
        priors.append(np.exp(-_DIAGONAL * np.abs((i + 0.5) / len(a) - (j + 0.5) / len(b))).astype(np.float32))
        seen = [seen[0] + len(a), seen[1] + len(b)]
    keys, cell = np.unique(np.concatenate(cells), return_inverse=True)
    pairs, place, prior = np.divmod(keys, len(forms[1])), [np.concatenate(p) for p in places], np.concatenate(priors)
    weight = np.repeat(np.array(weights, dtype=np.float32), [len(each) for each in cells])
    given = [np.ones(len(keys), dtype=np.float32)] * 2  # given[s]: of the other side's word, given side s's
    for _ in trange(_ROUNDS, desc="rounds"):
        posteriors = [_shares(given[side][cell] * prior, place[1 - side], 0.002) for side in (0, 1)]
        expected = np.bincount(cell, weight * np.sqrt(posteriors[0] * posteriors[1]))
        given = [_shares(expected, pairs[side], 0.3) for side in (0, 1)]
    kept = (np.maximum(*given) > _KEPT) & (np.minimum(*given) > _KEPT / 100) & (expected > 0.06)
    arrays: dict[str, NDArray[np.generic]] = {"version": np.array(VERSION), "languages": np.array(languages)}
    for side in (0, 1):
        arrays[f"words{side}"] = np.frombuffer("\n".join(forms[side]).encode(), dtype=np.uint8)
        arrays[f"counts{side}"] = np.array(counts[side], dtype=np.int32)
        arrays[f"pairs{side}"] = pairs[side][kept].astype(np.int32)
        arrays[f"given{side}"] = (-20 * np.log(given[side][kept])).round().clip(0, 255).astype(np.uint8)
    if encoder:
        from cat_training.train.word_vectors import train_meanings

        arrays |= train_meanings(forms, counts, numbered, weights, encoder)
    return arrays


def _vocabulary(sentences: list[list[str]], weights: list[float]) -> tuple[list[str], list[int]]:
    """Each word in its usual case, the commonest first, and its count."""
    counts: dict[str, float] = defaultdict(float)
    for sentence, weight in zip(sentences, weights, strict=True):
        for word in sentence:
            counts[word.lower()] += weight
    cased = Counter(word for sentence in sentences for word in sentence[len(sentence) > 3 :])
    usual = {word.lower(): word for word, _ in reversed(cased.most_common())}
    ranked = sorted(counts, key=lambda word: -counts[word])
    return [usual.get(word, word) for word in ranked], [math.ceil(counts[word]) for word in ranked]


def _shares(values: NDArray[np.number], groups: NDArray[np.integer], slack: float) -> NDArray[np.float32]:
    """Each value over its group's sum. `slack` is the part that nothing in the group explains."""
    return np.asarray(values / (np.bincount(groups, values) + slack).astype(np.float32)[groups], dtype=np.float32)
