"""Completion by all the models that a direction has. `cat-train tune-completion` fits the weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from cat_models.arrays import Floats
from cat_models.completion import translation_search
from cat_models.completion.table_search import TableCompleter
from cat_models.completion.word_prediction import at_place, word_tokens
from cat_models.decoder.translator import Translator
from cat_models.tasks import Candidate, Complete
from cat_text.letters import is_unspaced

Ranked = list[tuple[str, float]]
SoFar = Callable[[list[Candidate], bool], None]  # takes a rough answer, and whether its first word is likely to stay
_PROPOSED = 12  # by each model
_WEIGHED = 3  # of the blend's best words, those that may be sure enough for ghost text
_FLOOR = -9.0  # the least that a model can say for a word
_UNFOUND = 0.001  # the probability of words with the typed letters that no search finds; more makes ghost text shyer
_FINISHED = 0.5  # how likely the typed letters must be as the next word, after a jump, to be taken for a whole one


@dataclass(frozen=True, kw_only=True)
class BlendFeatures:
    """The features of a word, or the weight of each. The first three are its log-probability among the candidates."""

    searched: float
    predicted: float
    tabled: float
    short: float  # these two set right what several models count twice
    saves: float


WITHOUT_TABLE = BlendFeatures(searched=0.97, predicted=0.14, tabled=0.0, short=-0.14, saves=0.09)
WITH_TABLE = BlendFeatures(searched=0.19, predicted=0.19, tabled=0.78, short=-1.17, saves=0.24)
ADJACENT_WITH_TABLE = BlendFeatures(searched=0.7, predicted=0.0, tabled=0.5, short=-0.5, saves=0.3)


@dataclass(frozen=True)
class Completer:
    """Answers `Complete` with whichever of the three models a direction has."""

    translator: Translator | None = None
    predictor: Translator | None = None  # with the word prediction model's adapter
    table: TableCompleter | None = None

    def complete(self, task: Complete, so_far: SoFar = lambda found, sure: None) -> list[Candidate]:
        """Finds the words that fit the typed letters, the best to offer first."""
        if not self.table and (not self.predictor or (self.translator and task.adjacent)):
            assert self.translator
            scores = translation_search.complete(
                self.translator, task, lambda early: so_far(_searched(task, early), True)
            )
            found = _searched(task, scores)
        else:
            found = self._blended(task, so_far)
        if self.translator and not self.table and not task.adjacent:
            return _with_finished_word(self.translator, task, found)
        return found

    def _blended(self, task: Complete, so_far: SoFar) -> list[Candidate]:
        words, features = self.candidates(task, so_far)
        weights = WITHOUT_TABLE if not self.table else ADJACENT_WITH_TABLE if task.adjacent else WITH_TABLE
        alone = not self.translator and not (self.table and self.predictor)
        scores = features[:, :3].sum(1) if alone else features @ astuple(weights)
        found = _by_share(dict(zip(words, scores.tolist(), strict=True)))
        if task.typed:
            return found
        # Before a letter, the right word is seldom among those found, and only a translation model knows the order.
        follows = {}
        if self.translator and (best := [word for word, _, _ in found[:_WEIGHED]]):
            spelt = [word_tokens(self.translator, word) for word in best]
            follows = dict(
                zip(best, map(math.exp, translation_search.wanted(self.translator, task, spelt)), strict=True)
            )
        return [(word, score, min(share, follows.get(word, 0.0))) for word, score, share in found]

    def candidates(self, task: Complete, so_far: SoFar) -> tuple[list[str], Floats]:
        predicts = self.predictor and not (task.adjacent and self.translator)
        place = at_place(self.predictor, task.source, task.left, task.right) if self.predictor and predicts else None
        predicted = {w: s for w, s in place.words(task.typed).items() if task.fits(w)} if place else {}
        tabled = self.table.complete(task, predicted) if self.table else {}
        if quick := tabled or predicted:
            so_far(_by_share(quick), False)
        # A table knows where a Chinese word ends, which a translation model does not, so it proposes the words.
        searched = translation_search.complete(self.translator, task) if self.translator and not self.table else {}
        proposed = (word for scores in (predicted, tabled, searched) for word, _ in _ranked(scores)[:_PROPOSED])
        words = list({word.lower(): word for word in proposed}.values())
        if not words:
            return [], np.zeros((0, len(astuple(WITH_TABLE))))
        if self.translator and self.table:
            spelt = [word_tokens(self.translator, word) for word in words]
            searched = dict(zip(words, translation_search.wanted(self.translator, task, spelt), strict=True))
        if place and (missing := [word for word in words if word not in predicted]):
            for word, score in zip(missing, place.log_probs(missing), strict=True):
                predicted[word] = score
        sizes = np.array([3 * len(word) if is_unspaced(word[0]) else len(word) for word in words])
        columns = [_shares(scores, words) for scores in (searched, predicted, tabled)]
        return words, np.stack([*columns, sizes <= 3, np.log((sizes - len(task.typed)).clip(min=1))], 1)


def _searched(task: Complete, scores: dict[str, float]) -> list[Candidate]:
    """The answer from a translation model's scores. Next to the left context, these hold its true probabilities."""
    if not task.adjacent:
        return _by_share(scores)
    weights = {
        word: math.exp(score - translation_search.ADJACENT_WORD.saves * translation_search.saving(word, task.typed))
        for word, score in scores.items()
    }
    total = sum(weights.values()) + _UNFOUND if task.typed else max(sum(weights.values()), 1.0)
    return [(word, score, weights[word] / total) for word, score in _ranked(scores)]


def _by_share(scores: dict[str, float]) -> list[Candidate]:
    return [(word, score, math.exp(score)) for word, score in _ranked(scores)]


def _with_finished_word(model: Translator, task: Complete, found: list[Candidate]) -> list[Candidate]:
    """A search over a gap takes the typed letters for the start of a word, but they may be all of the next one."""
    if len(task.typed) < 2 or (chance := translation_search.next_word_chance(model, task)) < _FINISHED:
        return found
    return [(task.typed, 0.0, chance), *((word, score, share * (1 - chance)) for word, score, share in found)]


def _shares(scores: dict[str, float], words: Sequence[str]) -> Floats:
    if not scores:
        return np.zeros(len(words))
    lowered = {word.lower(): score for word, score in reversed(_ranked(scores))}
    return np.logaddexp([lowered.get(word.lower(), -math.inf) for word in words], _FLOOR)


def _ranked(scores: dict[str, float]) -> Ranked:
    total = float(np.logaddexp.reduce(list(scores.values()))) if scores else 0.0
    return sorted(((word, score - total) for word, score in scores.items()), key=lambda each: -each[1])
