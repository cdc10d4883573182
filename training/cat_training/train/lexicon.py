"""Counts each language's words and their spelling, by which a mixed sentence is told apart."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from cat_lsp.text.lexicon import VERSION, trigrams
from cat_text.letters import WORD
from cat_training.data.corpus import Row

_KEPT = 40_000


def train_lexicon(rows: Sequence[Row], out: Path) -> None:
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in rows:
        found = [[word for word in WORD.findall(text.lower()) if word.isalpha()] for text in row.texts]
        for language, words, others in zip(row.languages, found, map(set, found[::-1]), strict=True):
            for word in words:  # a word that both sides have is mostly a name or a quotation, and English
                counts[language][word] += row.weight * (0.02 if word in others and language != "en" else 1)
    languages = {language: _described(words) for language, words in counts.items()}
    text = json.dumps({"version": VERSION, "languages": languages}, ensure_ascii=False, separators=(",", ":"))
    out.write_text(text + "\n", encoding="utf-8")


def _described(counts: dict[str, float]) -> dict[str, dict[str, int]]:
    total, kept = sum(counts.values()), sorted(counts, key=lambda word: -counts[word])[:_KEPT]
    threes = Counter(three for word in kept for three in trigrams(word))
    twos = Counter(three[:2] for three in threes.elements())
    spelling = {two: round(10 * math.log((count + 3) / 0.1)) for two, count in twos.items()}
    spelling |= {three: max(round(10 * math.log((twos[three[:2]] + 3) / n)), 1) for three, n in threes.items()}
    return {"words": {word: round(1e8 * counts[word] / total) for word in kept}, "spelling": spelling}
