"""Edits that look like a writer's: an old source, its translation, and the pair as it is now."""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random

from rapidfuzz.distance import Indel, Prefix

from cat_models.completion.table import Table
from cat_text.letters import UNIT
from cat_training.data.corpus import Row
from cat_training.data.phrases import Aligned, Span, replaced, word_spans

Texts = tuple[str, ...]
_KEY = 14  # sentences that start or end in as many equal characters are compared
_COMPARED = 40
_REINFLECTED = 0.25  # how often a word beside a changed phrase changes its form too


class Neighbours:
    """Finds a fuzzy match in the training text, as a translation memory would."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._buckets: dict[tuple[object, ...], list[Texts]] = {}
        for row in rows:
            for key in _keys(row):
                self._buckets.setdefault(key, []).append(row.texts)

    def near(self, row: Row, least: float, random: Random) -> Texts | None:
        """Finds a match whose translation differs from the row's about as much as its source does."""
        buckets = [self._buckets.get(key, []) for key in _keys(row)]
        others = [texts for bucket in buckets for texts in random.sample(bucket, min(len(bucket), _COMPARED))]
        for texts in others:
            if Indel.normalized_similarity(texts[0], row.texts[0]) > least:
                source, target = (
                    Indel.normalized_similarity(UNIT.findall(a), UNIT.findall(b))
                    for a, b in zip(texts, row.texts, strict=True)
                )
                if least <= source <= 0.97 and source - 0.12 <= target < 1:
                    return texts
        return None


class Reviser:
    """Makes up how a pair of one direction read before: both sides lacked a phrase, had one more, or had another."""

    def __init__(self, forth: Table, back: Table, sample: Sequence[Texts]) -> None:
        self._forth, self._back, self._forms = forth, back, cache(self._other_forms)
        self._stock: dict[object, list[Texts]] = {}
        random = Random(0)
        for texts in sample:
            for spans in Aligned(forth, texts).phrases(random, 4):
                if spans[0][0] and spans[1][0]:
                    phrase = tuple(text[a:b] for text, (a, b) in zip(texts, spans, strict=True))
                    for key in (_shape(phrase[0]), None):
                        self._stock.setdefault(key, []).append(phrase)

    def older(self, texts: Texts, random: Random) -> Texts:
        ways: list[Callable[[Texts, Random], Texts]] = [self._without, self._with_more, self.with_other, self._reworded]
        for way in random.choices(ways, (30, 20, 35, 15), k=random.choices((1, 2, 3), (6, 3, 1))[0]):
            texts = way(texts, random)
        return texts

    def with_other(self, texts: Texts, random: Random) -> Texts:
        return self._changed(texts, random, 3, lambda phrase: self._drawn(_shape(phrase[0]), random))

    def _without(self, texts: Texts, random: Random) -> Texts:
        return self._changed(texts, random, random.choice((1, 3, 7)), lambda _: ("", ""))

    def _with_more(self, texts: Texts, random: Random) -> Texts:
        extra, first = self._drawn(None, random), random.random() < 0.5
        return self._changed(
            texts,
            random,
            3,
            lambda p: tuple(" ".join((a, b)[:: 1 if first else -1]) for a, b in zip(extra, p, strict=True)),
        )

    def _reworded(self, texts: Texts, random: Random) -> Texts:
        """A change to the source that its translation does not show: a typo, a small word, a synonym."""
        source, target = texts
        if not (spans := word_spans(source)):
            return texts
        span = random.choice(spans)
        word, chance = source[slice(*span)], random.random()
        if len(word) <= 3:
            other = "" if chance < 0.5 else f"{word} {word}" if chance < 0.6 else word[:-1] or word
        elif chance < 0.5:
            at = random.randrange(1, len(word))
            other = random.choice((word[:at] + word[at + 1 :], word[:at] + word[at - 1 :], word + "s", word.swapcase()))
        else:
            used = {w: p for w, p in self._forth.translations(word).items() if w in target and p > 0.1}
            alike = self._back.translations(max(used, key=used.__getitem__, default=""))
            other = random.choice([w for w, p in alike.items() if p > 0.06 and w != word] or [word])
        return replaced(source, span, other), target

    def _drawn(self, shape: object, random: Random) -> Texts:
        return random.choice(self._stock.get(shape) or self._stock.get(None) or [("", "")])

    def _changed(self, texts: Texts, random: Random, longest: int, change: Callable[[Texts], Texts]) -> Texts:
        spans = next(Aligned(self._forth, texts).phrases(random, longest), None)
        if spans is None:
            return texts
        new = change(tuple(text[a:b] for text, (a, b) in zip(texts, spans, strict=True)))
        source, target = (replaced(text, span, phrase) for text, span, phrase in zip(texts, spans, new, strict=True))
        return source, self._reinflected(target, (spans[1][0], spans[1][0] + len(new[1])), random)

    def _reinflected(self, text: str, phrase: Span, random: Random) -> str:
        """Words beside a phrase agree with it, so they may have had other forms when the phrase was another."""
        spans = word_spans(text)
        before, after = [s for s in spans if s[1] <= phrase[0]], [s for s in spans if s[0] >= phrase[1]]
        for span in reversed(before[-2:] + after[:1]):
            if random.random() < _REINFLECTED and (forms := self._forms(text[slice(*span)])):
                text = replaced(text, span, random.choices(list(forms), list(forms.values()))[0])
        return text

    def _other_forms(self, word: str) -> dict[str, float]:
        """Translations of the same source word that differ from `word` only in their endings, with their chances."""
        if not (behind := self._back.translations(word)) or len(word) < 2:
            return {}
        forms = {}
        for other, chance in self._forth.translations(max(behind, key=behind.__getitem__)).items():
            stem = Prefix.similarity(word.lower(), other.lower())
            is_akin = stem >= max(len(word) - 2, len(other) - 2, 1) and other.lower() != word.lower()
            if is_akin and chance > 0.02 and len(other) > 1:
                forms[word[:stem] + other[stem:]] = chance
        return forms


def _keys(row: Row) -> list[tuple[object, ...]]:
    source = row.texts[0]
    return [(row.languages, 0, source[:_KEY]), (row.languages, 1, source[-_KEY:])] if len(source) > 2 * _KEY else []


def _shape(phrase: str) -> object:
    """Phrases of one shape can often stand in for each other."""
    words = phrase.split()
    return (words[0] if len(words[0]) <= 3 and len(words) > 1 else "", min(len(words), 3), phrase[-1:])
