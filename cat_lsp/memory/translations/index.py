"""An inverted index in SQLite that finds the few texts worth comparing with a sentence.

A row lists the texts of one direction and one band of lengths that have one feature. A lookup reads only the bands in
which a match is possible, and of those the rarest features.
"""

import json
import math
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from cat_text.letters import WORD, is_unspaced

SCHEMA = """CREATE TABLE postings (direction INTEGER, feature TEXT, band INTEGER, count INTEGER, ids BLOB);
CREATE INDEX postings_by_feature ON postings (direction, feature, band, count)"""


@dataclass(frozen=True)
class Tuning:
    """The settings of the index. The first three are part of the stored format."""

    stem: int = 5  # letters of a word that count: fewer join more word forms, and more unrelated words
    short: int = 38  # the end of a band; texts up to it are indexed by letters too, as they may match in no word
    band: float = 1.2  # ratio of lengths: narrower bands rank better, and take more rows to read
    postings: int = 100_000  # read for one lookup: time against recall
    candidates: int = 800  # compared in full: time against recall


TUNING = Tuning()


def stems(text: str) -> list[str]:
    return [word[: TUNING.stem] for word in WORD.findall(text.lower())]


def add(db: sqlite3.Connection, texts: Iterable[tuple[int, int, str]]) -> None:
    """Puts texts into the index. Each text comes with its id and its direction."""
    shelves: dict[tuple[int, int], dict[str, array[int]]] = defaultdict(lambda: defaultdict(partial(array, "I")))
    for number, direction, text in texts:
        shelf = shelves[direction, _band(len(text))]
        for feature in _features(text):
            shelf[feature].append(number)
    for (direction, band), shelf in shelves.items():
        for feature, ids in sorted(shelf.items()):
            row = direction, feature, band, len(ids), np.asarray(ids, "<u4").tobytes()
            grown = db.execute(
                "UPDATE postings SET count = count + ?4, ids = CAST(ids || ?5 AS BLOB)"
                " WHERE direction = ?1 AND feature = ?2 AND band = ?3",
                row,
            )
            if not grown.rowcount:
                db.execute("INSERT INTO postings VALUES (?, ?, ?, ?, ?)", row)


def candidates(db: sqlite3.Connection, direction: int, text: str, least: float) -> list[int]:
    """Finds the texts that share most with `text`, among those whose length allows a likeness of `least`."""
    ratio = max(least, 0.1) / (2 - max(least, 0.1))
    rows = db.execute(
        "SELECT count, rowid, band, feature FROM postings WHERE direction = ?"
        " AND feature IN (SELECT value FROM json_each(?)) AND band BETWEEN ? AND ? ORDER BY count",
        (direction, json.dumps(list(_features(text))), _band(len(text) * ratio), _band(len(text) / ratio)),
    ).fetchall()
    totals = np.cumsum([row[0] for row in rows])
    chosen = [row[1] for row in rows[: max(int(np.searchsorted(totals, TUNING.postings)), 1)]]
    bands = defaultdict[int, list[bytes]](list)
    query = "SELECT band, ids FROM postings WHERE rowid IN (SELECT value FROM json_each(?))"
    for band, ids in db.execute(query, (json.dumps(chosen),)):
        bands[band].append(ids)
    found, scores = [], []
    for band, lists in bands.items():
        ids, shared = np.unique(np.frombuffer(b"".join(lists), "<u4"), return_counts=True)
        length = TUNING.band ** (band + 0.5)
        by_letters = _is_short(text) and length <= TUNING.short
        density = 1.2 if by_letters else 0.35  # features for each character
        found.append(ids)
        scores.append(shared / (density * (length + len(text))))
    if not found:
        return []
    every, score = np.concatenate(found), np.concatenate(scores)
    best: list[int] = every[
        np.argpartition(-score, min(TUNING.candidates, len(score) - 1))[: TUNING.candidates]
    ].tolist()
    return best


def containing(db: sqlite3.Connection, direction: int, phrase: str) -> list[int]:
    """Finds the texts that have the stem of every word of `phrase`, the newest first. The last word may go on."""
    found, words = None, stems(phrase)
    for word in set(words[-20:]):
        may_go_on = word == words[-1] and len(word) > 2
        rows = db.execute(
            "SELECT ids FROM postings WHERE direction = ? AND feature BETWEEN ? AND ?",
            (direction, word, word + "\U0010ffff" if may_go_on else word),
        )
        ids = np.unique(np.frombuffer(b"".join(row[0] for row in rows), "<u4"))
        found = ids if found is None else np.intersect1d(found, ids, assume_unique=True)
    return [] if found is None else found[::-1].tolist()


def _band(length: float) -> int:
    return int(math.log(max(length, 1), TUNING.band))


def _is_short(text: str) -> bool:
    return len(text) <= TUNING.short and not any(map(is_unspaced, text))


def _features(text: str) -> set[str]:
    """Stems and pairs of neighbours, and in a short text every three letters. A space keeps the kinds apart."""
    words = stems(text)
    features = {*words, *(f" {a[-2:]} {b[:2]}" for a, b in pairwise(words))}
    if _is_short(text):
        padded = f" {text.lower()} "
        features.update(" " + padded[i : i + 3] for i in range(len(text)))
    return features
