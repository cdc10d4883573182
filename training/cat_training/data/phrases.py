"""Phrases that translate each other, from a word alignment of two sentences."""

from collections.abc import Iterator
from random import Random

import numpy as np

from cat_models.completion.table import Table, words

Span = tuple[int, int]
_LINKED = 0.012  # the least affinity of two aligned words
_JOINERS = "'’-"


def word_spans(text: str) -> list[Span]:
    spans, at = [], 0
    for word in words(text):
        at = text.index(word, at) + len(word)
        spans.append((at - len(word), at))
    return spans


def replaced(text: str, span: Span, new: str) -> str:
    before, after = text[: span[0]], text[span[1] :]
    if not new and (not before or before[-1] == " "):
        before, after = (before, after[1:]) if after[:1] == " " else (before.rstrip(), after)
    return before + new + after


class Aligned:
    """Two sentences with their words aligned. `table` leads from the first one's language to the second's."""

    def __init__(self, table: Table, texts: tuple[str, ...]) -> None:
        self.texts, self._spans = texts, [word_spans(text) for text in texts]
        first, second = ([text[a:b] for a, b in spans] for text, spans in zip(texts, self._spans, strict=True))
        self._links: list[tuple[int, int]] = []
        if first and second:
            scores = table.affinities(first, second) + 0.5 * np.equal.outer(np.array(first), np.array(second))
            apart = np.subtract.outer(*((np.arange(len(side)) + 0.5) / len(side) for side in (first, second)))
            scores *= np.exp(-5 * np.abs(apart))
            for _ in first:  # the surest link first, and one for each word
                i, j = divmod(int(scores.argmax()), len(second))
                if scores[i, j] < _LINKED:
                    break
                self._links.append((i, j))
                scores[i], scores[:, j] = 0, 0

    def phrases(self, random: Random, longest: int) -> Iterator[tuple[Span, Span]]:
        """Yields pairs of phrases in random order, none overlapping. No word in one is aligned outside its partner."""
        taken: list[tuple[Span, Span]] = []
        for i, _ in random.sample(self._links, len(self._links)):
            box = self._closed([link for link in self._links if i <= link[0] <= i + random.randrange(longest)])
            sizes = [last - first + 1 for first, last in box]
            a, b = ((spans[first][0], spans[last][1]) for spans, (first, last) in zip(self._spans, box, strict=True))
            free = all(x[1] <= a[0] or a[1] <= x[0] for x, _ in taken) and all(
                y[1] <= b[0] or b[1] <= y[0] for _, y in taken
            )
            if free and max(sizes) <= min(longest + 2, 2 * min(sizes) + 1, max(min(map(len, self._spans)) // 2, 1)):
                taken.append((a, b))
                yield a, b

    def _closed(self, links: list[tuple[int, int]]) -> list[Span]:
        while True:
            box = [self._whole(side, min(places), max(places)) for side, places in enumerate(zip(*links, strict=True))]
            inside = [(i, j) for i, j in self._links if box[0][0] <= i <= box[0][1] or box[1][0] <= j <= box[1][1]]
            if len(inside) == len(links):
                return box
            links = inside

    def _whole(self, side: int, first: int, last: int) -> Span:
        """Takes in words that an apostrophe or a hyphen joins on."""
        text, spans = self.texts[side], self._spans[side]
        while first and text[spans[first - 1][1] : spans[first][0]] in tuple(_JOINERS):
            first -= 1
        while last + 1 < len(spans) and text[spans[last][1] : spans[last + 1][0]] in tuple(_JOINERS):
            last += 1
        return first, last


def mixed(aligned: Aligned, random: Random, longest: int = 1) -> str:
    """A mixed-language sentence (Xu and Yvon 2021): r phrases of one side in the other's words, P(r = k) ~ 2^-k."""
    main, count = random.randrange(2), random.choices((1, 2, 3), (4, 2, 1))[0]
    text, other = aligned.texts[main], aligned.texts[1 - main]
    differing = (p for p in aligned.phrases(random, longest) if text[slice(*p[main])] != other[slice(*p[1 - main])])
    for pair in sorted((pair for _, pair in zip(range(count), differing, strict=False)), key=lambda p: -p[main][0]):
        text = replaced(text, pair[main], other[slice(*pair[1 - main])])
    return text
