"""Measures alignment on articles that are set as paragraphs, with one target sentence in ten left out."""

import argparse
import random
from itertools import groupby
from pathlib import Path

from cat_lsp.bitext.links import Side
from cat_lsp.bitext.track.tracker import align_initial
from cat_lsp.formats.document import Document
from cat_lsp.text.words import gap_between
from cat_training.data.corpus import rows

_SEEDS = 5


def measure_alignment(path: Path, language: str, per_paragraph: int) -> float:
    """The percentage of target sentences whose link holds their own source, and no source that was left out."""
    articles = [list(article) for _, article in groupby(rows(path), lambda row: row["document"])]
    hits = [
        hit
        for seed in range(_SEEDS)
        for number, article in enumerate(articles)
        for hit in _hits(article, language, per_paragraph, random.Random(f"{seed}-{number}"))
    ]
    return round(100 * sum(hits) / len(hits), 1)


def _hits(article: list[dict[str, str]], language: str, per_paragraph: int, chance: random.Random) -> list[bool]:
    source = target = ""
    kept, left_out = [], []
    for i, row in enumerate(article):
        if i and not i % per_paragraph:
            source, target = source + "\n\n", target + "\n\n"
        start, source = len(source), source + row["en"] + " "
        if chance.random() < 0.1:
            left_out.append((start + len(source)) // 2)
        else:
            kept.append((start, len(source) - 1, len(target) + len(row[language]) // 2))
            target += row[language] + gap_between(row[language], "x")
    pair = align_initial((Document("plain", "en").edited(source), Document("plain", language).edited(target)))
    spans = [pair.span(link, Side.SOURCE) if link else None for link in (pair.at(Side.TARGET, at) for _, _, at in kept)]
    return [
        bool(span and span[0] < end and start < span[1] and not any(span[0] <= at < span[1] for at in left_out))
        for span, (start, end, _) in zip(spans, kept, strict=True)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="JSON lines with the keys document, en, de, fr and zh")
    file = parser.parse_args().file
    for name, size in (("paragraphs of three", 3), ("paragraphs of five", 5), ("one paragraph", 1000)):
        print(name, {tag: measure_alignment(file, tag, size) for tag in ("de", "fr", "zh")})
