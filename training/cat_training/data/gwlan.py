"""Builds GWLAN's cases from translated sentences (Li et al. 2021, section 3.2)."""

from dataclasses import dataclass, replace
from random import Random

from pypinyin import lazy_pinyin

from cat_models.completion.table import Table
from cat_text.letters import is_unspaced
from cat_training.data.phrases import word_spans

CONTEXTS = ("prefix", "suffix", "zero", "bi")
_SHORT = 0.06  # how often a short word is asked for, beside a long one


@dataclass(frozen=True)
class Case:
    """A word to predict from its source, its two contexts and its first letters."""

    source: str
    left: str
    right: str
    typed: str
    word: str
    context: str


def make_cases(source: str, target: str, context: str, random: Random, count: int = 1) -> list[Case]:
    """Draws a word and then its contexts. Further cases draw more words that those contexts might hide."""
    spans = word_spans(target)
    has_left, has_right = context in ("prefix", "bi"), context in ("suffix", "bi")
    odds = [_odds(target[a:b]) for a, b in spans]
    places = [i for i in range(has_left, len(spans) - has_right) if odds[i]]
    if not places:
        return []
    (chosen,) = random.choices(places, [odds[i] for i in places])
    first = random.randint(1, chosen) if has_left else 0
    last = random.randint(chosen + 1, len(spans) - 1) if has_right else len(spans)
    left = target[: spans[first][0]].strip() if has_left else ""
    right = target[spans[last - 1][1] :].strip() if has_right else ""
    hidden = [i for i in places if first <= i < last]
    likelihoods = [odds[i] / (i if has_left else 1) / (len(spans) - 1 - i if has_right else 1) for i in hidden]
    asked = [target[slice(*spans[i])] for i in (chosen, *random.choices(hidden, likelihoods, k=count - 1))]
    return [Case(source, left, right, _typed(word, random), word, context) for word in asked]


def with_noise(case: Case, share: float, back: Table, forth: Table, random: Random) -> Case:
    """Turns a share of the contexts' words into other translations of their source words (section 6.2)."""

    def noisy(text: str) -> str:
        for start, end in reversed(word_spans(text)):
            if random.random() < share and (behind := back.translations(text[start:end])):
                others = forth.translations(max(behind, key=behind.__getitem__))
                others = {word: p for word, p in others.items() if word.lower() != text[start:end].lower()}
                if others:
                    text = text[:start] + random.choices(list(others), list(others.values()))[0] + text[end:]
        return text

    return replace(case, left=noisy(case.left), right=noisy(case.right))


def _odds(word: str) -> float:
    if is_unspaced(word[0]):
        return 1.0 if len(word) > 1 else _SHORT
    return 0.0 if len(word) < 2 or not word.isalpha() else 1.0 if len(word) > 4 else 0.4 if len(word) > 3 else _SHORT


def _typed(word: str, random: Random) -> str:
    letters = "".join(lazy_pinyin(word)) if is_unspaced(word[0]) else word.lower()
    return letters[: random.randint(1, max(min(len(letters) // 2, 5), 1))]
