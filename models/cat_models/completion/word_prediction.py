"""GWLAN's word prediction model (Li et al. 2021, section 4).

The decoder reads left context, mask and right context with attention in both directions. The mask's state gives a
word's first token (equation 2); its other tokens and the end follow from there, so that any word can be spelt.
"""

from collections.abc import Sequence
from functools import lru_cache

from cat_models.completion.word_search import WordSearchConfig, grow_words
from cat_models.decoder.adapters import Mark
from cat_models.decoder.translator import Reader, Translator, within_limit
from cat_models.decoder.tree import Prefix
from cat_text.languages.registry import language_for
from cat_text.letters import is_unspaced

_EFFORT = WordSearchConfig(beam=12, longest_word=8, depth=5.0)


def masked_context(model: Reader, left: str, right: str) -> tuple[list[int], int]:
    """Gives the decoder's input, which has a mask between the two contexts, and the place of that mask."""
    before = [model.vocabulary.start, *model.target_tokens(left.strip())]
    return within_limit([*before, int(Mark.MASK), *model.target_tokens(right.strip())]), len(before)


def word_tokens(model: Reader, word: str) -> Prefix:
    tokens = model.target_tokens(word)
    return tokens[1:] if is_unspaced(word[0]) and model.vocabulary.texts[tokens[0]] == " " else tokens


class WordPredictionModel:
    """The model at one place in one sentence. Typed letters are a hard constraint, so they cost no new reading."""

    def __init__(self, model: Translator, source: str, left: str, right: str) -> None:
        self._model, self._source, self._tree = model, source, model.new_tree(source)
        self._tree.plant(*masked_context(model, left, right))
        self._first = model.log_probs(self._tree, [()])[0]

    def words(self, typed: str) -> dict[str, float]:
        """Finds the words that fit the typed letters, each with its log-probability, the best first."""
        spaced = [(True,) if language_for(self._model.vocabulary.language).spaces_words else (True, False)]
        found = grow_words(self._model, self._tree, self._source, typed, [()], self._first, [0], spaced, _EFFORT, True)
        scores: dict[str, float] = {}
        for each in sorted(found, key=lambda each: -each.log_prob):
            scores.setdefault(each.word, each.log_prob)
        return scores

    def log_probs(self, words: Sequence[str]) -> list[float]:
        return self._model.scores(
            self._tree, [(*word_tokens(self._model, w), self._model.vocabulary.end) for w in words]
        )


at_place = lru_cache(maxsize=4)(WordPredictionModel)
