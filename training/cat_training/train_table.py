"""Learns a word translation table: IBM model 1 in both directions, trained to agree (Liang et al. 2006)."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import trange

from cat_models.table import VERSION, words
from cat_training.corpus import parallel

_LONGEST = 60  # words in a sentence
_WORDS_PER_FILE = 500_000  # so that no one project's jargon takes over
_ROUNDS = 6
_DIAGONAL = 2.0  # how much words at the same share of their sentences prefer each other
_KEPT = 0.004  # the least probability, in the likelier direction, of a pair that is written


def train_table(files: Sequence[Path], languages: tuple[str, str], out: Path) -> None:
    sentences = [pair for path in files for pair in _sample(path)]
    forms, counts = zip(*(_vocabulary([pair[side] for pair in sentences]) for side in (0, 1)), strict=True)
    ids = [{form.lower(): i for i, form in enumerate(side)} for side in forms]
    cells, places, priors = [], ([], []), []  # type: ignore[var-annotated]
    seen = [0, 0]
    for pair in sentences:
        a, b = (np.array([ids[side][word.lower()] for word in pair[side]]) for side in (0, 1))
        i, j = np.divmod(np.arange(len(a) * len(b), dtype=np.int32), len(b))
        cells.append(a[i] * len(forms[1]) + b[j])
        places[0].append(i + seen[0])
        places[1].append(j + seen[1])
        priors.append(np.exp(-_DIAGONAL * np.abs((i + 0.5) / len(a) - (j + 0.5) / len(b))).astype(np.float32))
        seen = [seen[0] + len(a), seen[1] + len(b)]
    keys, cell = np.unique(np.concatenate(cells), return_inverse=True)
    pairs, place, prior = np.divmod(keys, len(forms[1])), [np.concatenate(p) for p in places], np.concatenate(priors)
    given = [np.ones(len(keys), dtype=np.float32)] * 2  # given[s]: of the other side's word, given side s's
    for _ in trange(_ROUNDS, desc="rounds"):
        posteriors = [_shares(given[side][cell] * prior, place[1 - side], 0.002) for side in (0, 1)]
        expected = np.bincount(cell, np.sqrt(posteriors[0] * posteriors[1]))
        given = [_shares(expected, pairs[side], 0.3) for side in (0, 1)]
    kept = (np.maximum(*given) > _KEPT) & (np.minimum(*given) > _KEPT / 100) & (expected > 0.12)
    arrays: dict[str, NDArray[np.generic]] = {"version": np.array(VERSION), "languages": np.array(languages)}
    for side in (0, 1):
        arrays[f"words{side}"] = np.frombuffer("\n".join(forms[side]).encode(), dtype=np.uint8)
        arrays[f"counts{side}"] = np.array(counts[side], dtype=np.int32)
        arrays[f"pairs{side}"] = pairs[side][kept].astype(np.int32)
        arrays[f"given{side}"] = (-20 * np.log(given[side][kept])).round().clip(0, 255).astype(np.uint8)
    np.savez_compressed(out, allow_pickle=False, **arrays)
    print(f"{out}: {int(kept.sum())} pairs of words from {len(sentences)} pairs of sentences")


def _sample(path: Path) -> list[tuple[list[str], list[str]]]:
    pairs = list(parallel(path))
    random.Random(0).shuffle(pairs)
    kept, total = [], 0
    for source, target in pairs:
        a, b = words(source), words(target)
        if 0 < len(a) <= _LONGEST and 0 < len(b) <= _LONGEST and total < _WORDS_PER_FILE:
            kept.append((a, b))
            total += len(a)
    return kept


def _vocabulary(sentences: list[list[str]]) -> tuple[list[str], list[int]]:
    """Each word in its usual case, the commonest first, and its count."""
    counts = Counter(word.lower() for sentence in sentences for word in sentence)
    cased = Counter(word for sentence in sentences for word in sentence[len(sentence) > 3 :])
    usual = {word.lower(): word for word, _ in reversed(cased.most_common())}
    return [usual.get(word, word) for word, _ in counts.most_common()], [count for _, count in counts.most_common()]


def _shares(values: NDArray[np.number], groups: NDArray[np.integer], slack: float) -> NDArray[np.float32]:
    """Each value over its group's sum. `slack` is the part that nothing in the group explains."""
    return np.asarray(values / (np.bincount(groups, values) + slack).astype(np.float32)[groups], dtype=np.float32)
