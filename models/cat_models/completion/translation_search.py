"""General word-level autocompletion (GWLAN; Li et al. 2021) with a translation model.

A word's score is its probability summed over the slots where it might stand, each weighted by how well it suits the
contexts, times how well the word itself does. `cat-train tune-completion` fits both sets of weights.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from itertools import accumulate

import numpy as np
from torch import Tensor

from cat_models.arrays import Floats
from cat_models.completion.word_search import Found, WordSearchConfig, continuations, grow_words, word_starts
from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import Prefix
from cat_models.tasks import Complete
from cat_text.languages.registry import language_for
from cat_text.letters import WORD, is_unspaced

Scores = dict[str, float]


@dataclass(frozen=True, kw_only=True)
class SlotFeatures:
    """The features of a slot, or the weight of each."""

    first: float  # it touches the left context
    first_after_text: float  # and that context is not empty
    distance: float  # log of the words between the left context and it
    in_right: float  # the continuation has reached the right context here
    right_around: float  # the share of its neighbours that the right context holds
    right_after: float  # the word after it starts the right context
    shared: float  # log of the continuations that pass through it


@dataclass(frozen=True, kw_only=True)
class WordFeatures:
    """The features of a word at a slot, or the weight of each."""

    log_prob: float
    joins_right: float  # log-probability of the right context's start after it, above a floor
    in_left: float
    in_right: float
    in_source: float
    short: float  # up to three letters: quicker to type than to pick
    saves: float  # log of the letters that it saves
    mostly_typed: float  # over half of it is typed already
    other_accents: float  # than the typed ones
    tokens: float  # log of their count


GAP_SLOT = SlotFeatures(
    first=0.04, first_after_text=0.73, distance=-0.53, in_right=-1.44, right_around=-0.91, right_after=0.69, shared=0.66
)
GAP_WORD = WordFeatures(
    log_prob=0.87,
    joins_right=0.24,
    in_left=0.11,
    in_right=-0.61,
    in_source=-0.21,
    short=-2.73,
    saves=-0.5,
    mostly_typed=-2.82,
    other_accents=-1.23,
    tokens=-0.3,
)
ADJACENT_WORD = WordFeatures(
    log_prob=1.0,
    joins_right=0.3,
    in_left=0.0,
    in_right=0.0,
    in_source=0.0,
    short=0.0,
    saves=0.8,
    mostly_typed=0.0,
    other_accents=-0.5,
    tokens=0.0,
)
ADJACENT_EFFORT = WordSearchConfig(beam=12, depth=5.0)
_JOIN_FLOOR = -8.0
_JOINED = 10  # candidates that are tried against the right context
_LEAD = 1.0  # of a word over all unfinished ones, in nats, from which it is taken to stay the first


@dataclass(frozen=True)
class Candidates:
    """The words that a search found, with one row for each word at each slot."""

    words: list[str]
    slots: Floats  # [rows, slot features]
    features: Floats  # [rows, word features]


def complete(model: Translator, task: Complete, early: Callable[[Scores], None] | None = None) -> Scores:
    """Scores the words that fit, each in its likeliest case.

    `early` may get the first of them before the search ends.
    """
    return _scores(task, candidates(model, task, early))


def _scores(task: Complete, found: Candidates) -> Scores:
    weights = ADJACENT_WORD if task.adjacent else GAP_WORD
    scores = np.exp(found.slots @ astuple(GAP_SLOT) + found.features @ astuple(weights))
    forms: dict[str, dict[str, float]] = {}
    for word, score in zip(found.words, scores.tolist(), strict=True):
        cases = forms.setdefault(word.lower(), {})
        cases[word] = cases.get(word, 0.0) + score
    return {max(cases, key=cases.__getitem__): math.log(sum(cases.values()) + 1e-300) for cases in forms.values()}


def saving(word: str, typed: str) -> float:
    """The log of the keys that picking the word saves."""
    return math.log(max(_keys(word) - len(typed), 1))


def _keys(word: str) -> int:
    return 3 * len(word) if is_unspaced(word[0]) else len(word)


def next_word_chance(model: Translator, task: Complete) -> float:
    """The probability that the typed letters, as a whole word, directly follow the left context."""
    left, whole = model.target_tokens(task.left), model.target_tokens(task.left + task.typed)
    if whole[: len(left)] != left:
        return 0.0
    log_probs = model.log_probs(model.tree(task.source), [whole[:end] for end in range(len(left), len(whole) + 1)])[0]
    spelt = log_probs[range(len(whole) - len(left)), list(whole[len(left) :])].sum()
    return float(spelt.exp() * (log_probs[-1].exp() @ model.ends_word))


def wanted(model: Translator, task: Complete, words: Sequence[Prefix]) -> list[float]:
    """Scores words that another model proposed, by their log-probability at the cursor or over all slots.

    Only at the slot that suits it best is a word spelt out, beyond its first token.
    """
    if task.adjacent:
        left = model.target_tokens(task.left)
        if not left and language_for(model.vocabulary.language).typed_as_pinyin:
            left = model.target_tokens("的")[:1]  # the lone space with which a text in characters starts
        return model.scores(model.tree(task.source), [left + word for word in words], len(left))
    slots, rows, log_probs = _places(model, task, WordSearchConfig(samples=3))
    starts = log_probs[:, [word[0] for word in words]] + log_probs.new_tensor(rows @ astuple(GAP_SLOT))[:, None]
    scores, best = starts.logsumexp(0).tolist(), starts.argmax(0).tolist()
    steps = [(i, slots[best[i]] + word[:n], word[n]) for i, word in enumerate(words) for n in range(1, len(word))]
    if steps:
        owners, prefixes, tokens = zip(*steps, strict=True)
        rest = model.log_probs(model.tree(task.source), prefixes)[0][range(len(steps)), tokens]
        for i, score in zip(owners, rest.tolist(), strict=True):
            scores[i] += score
    return list(scores)


def _places(model: Translator, task: Complete, effort: WordSearchConfig) -> tuple[list[Prefix], Floats, Tensor]:
    """The slots, their features, and the scores of the token at each."""
    left = model.target_tokens(task.left)
    if task.adjacent:
        return [left], np.zeros((1, len(astuple(GAP_SLOT)))), model.log_probs(model.tree(task.source), [left])[0]
    sampled = continuations(model, task.source, left, effort)
    slots, rows = _slots(model, sampled.paths, left, task.right)
    return slots, rows, sampled.log_probs[[sampled.rows[slot] for slot in slots]]


def candidates(model: Translator, task: Complete, early: Callable[[Scores], None] | None = None) -> Candidates:
    """Searches every slot for words that fit the typed letters, and works out their features."""
    left = model.target_tokens(task.left)
    spaced_language = not is_unspaced(task.left.rstrip()[-1:])
    at_cursor = (not left or (task.left[-1].isspace() and spaced_language),)
    effort = ADJACENT_EFFORT if task.adjacent else WordSearchConfig()
    slots, rows, log_probs = _places(model, task, effort)
    priors = (rows @ astuple(GAP_SLOT)).tolist()
    spaced = [at_cursor if slot == left else _spacing(model, slot) for slot in slots]

    def watch(found: list[Found], promise: float) -> None:
        # A gap or a right context reorders the words too much for any lead to be safe.
        is_plain = task.adjacent and not task.right.strip()
        if early and is_plain and any(f.log_prob > promise + _LEAD and task.fits(f.word) for f in found):
            early(_scores(task, _weighed(model, task, found, slots, rows)))

    tree = model.tree(task.source)
    found = grow_words(model, tree, task.source, task.typed, slots, log_probs, priors, spaced, effort, watch=watch)
    return _weighed(model, task, found, slots, rows)


def _weighed(model: Translator, task: Complete, found: list[Found], slots: list[Prefix], rows: Floats) -> Candidates:
    priors = (rows @ astuple(GAP_SLOT)).tolist()
    found = [f for f in found if task.fits(f.word) or (task.adjacent and f.word == task.typed)]
    found.sort(key=lambda f: -priors[f.slot] - f.log_prob)
    joins = _joins(model, task, found[:_JOINED]) + [0.0] * len(found)
    context = [set(WORD.findall(text.lower())) for text in (task.left, task.right, task.source)]
    features = []
    for f, join in zip(found, joins, strict=False):
        word, size = f.word.lower(), _keys(f.word)
        features.append(
            (
                f.log_prob,
                join,
                *(word in words for words in context),
                size <= 3,
                saving(f.word, task.typed),
                2 * len(task.typed) > size,
                not word.startswith(task.typed.lower()) and not is_unspaced(word[0]),
                math.log(len(f.tokens) - len(slots[f.slot])),
            )
        )
    shape = len(found), len(astuple(GAP_WORD))
    return Candidates([f.word for f in found], rows[[f.slot for f in found]], np.array(features).reshape(shape))


def _slots(model: Translator, paths: list[Prefix], left: Prefix, right: str) -> tuple[list[Prefix], Floats]:
    right_words = WORD.findall(right.lower())
    stems = {word[:5] for word in right_words}
    seen: dict[Prefix, list[tuple[float, ...]]] = {}
    for path in paths:
        words = word_starts(model, path, len(left))
        if not words or words[0][0] != len(left):
            words.insert(0, (len(left), ""))
        held = [word[:5] in stems for _, word in words]
        # The right context starts where the most of what follows is in it, and the least is not.
        gains = [0.0, *accumulate(1.0 if h else -0.6 for h in reversed(held))][::-1]
        reached = max(range(len(gains)), key=lambda i: gains[i] - 0.15 * abs(len(words) - i - len(right_words)))
        for i, (start, _) in enumerate(words):
            around = held[max(i - 2, 0) : i] + held[i + 1 : i + 3]
            before_right = bool(right_words) and [word for _, word in words[i + 1 : i + 2]] == right_words[:1]
            features = (i == 0, i == 0 and bool(left), math.log1p(i), i >= reached, sum(around) / 4, before_right)
            seen.setdefault(path[:start], []).append(features)
    return list(seen), np.array([[*np.mean(rows, 0), math.log(len(rows))] for rows in seen.values()])


def _spacing(model: Translator, slot: Prefix) -> tuple[bool, ...]:
    last = model.vocabulary.texts[slot[-1]][-1:]
    return (True,) if last.isalnum() and not is_unspaced(last) else (True, False)


def _joins(model: Translator, task: Complete, found: list[Found]) -> list[float]:
    right = model.target_tokens(task.right)[:2]
    if not right or not found:
        return []
    if len(right) > 1 and not task.right[0].isspace() and model.vocabulary.texts[right[0]] == " ":
        right = right[1:]
    prefixes = [(*f.tokens, *right[:i]) for f in found for i in range(len(right))]
    log_probs = model.log_probs(model.tree(task.source), prefixes)[0]
    joins = log_probs[range(len(prefixes)), list(right) * len(found)].view(len(found), -1).sum(1)
    return list((joins - _JOIN_FLOOR).clamp(min=0).tolist())
