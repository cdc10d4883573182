"""The places where a typed word might stand, and the whole words that the model would write there."""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from cat_models.decoder.missing_letters import UNKNOWN, missing_letters, respell
from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import Prefix, PrefixTree
from cat_text.letters import WORD, is_unspaced


@dataclass(frozen=True)
class WordSearchConfig:
    """How hard to search. Each trades time for the words that are found."""

    samples: int = 6  # continuations of the left context, one of them greedy
    temperature: float = 1.0  # higher varies their wording more, and makes them worse
    beam: int = 20  # unfinished words that grow in one pass
    longest_word: int = 10  # in tokens
    unspelt: float = 2.0  # what a word that has not reached the typed letters yet is expected to lose
    depth: float = 6.0  # a word this far below the best, in nats, is dropped


@dataclass(frozen=True)
class Continuations:
    """Sampled ends of a sentence, and the model's next-token scores all along them."""

    paths: list[Prefix]
    rows: dict[Prefix, int]
    log_probs: Tensor  # [rows, vocabulary]


@dataclass(frozen=True)
class Found:
    """A whole word that the search found at a slot."""

    word: str
    slot: int
    tokens: Prefix  # the slot's prefix and the word
    log_prob: float  # of the word at the slot, its end included


@lru_cache(maxsize=2)
def continuations(model: Translator, source: str, left: Prefix, effort: WordSearchConfig) -> Continuations:
    """Samples ends of the sentence after the left context. The first is the greedy one."""
    tree, end = model.tree(source), model.vocabulary.end
    random = torch.Generator().manual_seed(0)
    paths = [left] * effort.samples
    rows: dict[Prefix, int] = {}
    scores = []
    for _ in range(max(model.longest_target(source) - len(left), 1)):
        live = list(dict.fromkeys(path for path in paths if path == left or path[-1] != end))
        if not live:
            break
        scores.append(model.log_probs(tree, live)[0])
        rows |= {prefix: row for row, prefix in enumerate(live, len(rows))}
        best, tokens = (top.cpu() for top in scores[-1].topk(8))
        noise = -torch.empty(effort.samples, 8).exponential_(generator=random).log()
        noise[0] = 0
        for i, path in enumerate(paths):
            if path in live:
                row = live.index(path)
                paths[i] = (*path, int(tokens[row, (best[row] / effort.temperature + noise[i]).argmax()]))
    return Continuations(paths, rows, torch.cat(scores))


def grow_words(
    model: Translator,
    tree: PrefixTree,
    source: str,
    typed: str,
    slots: Sequence[Prefix],
    log_probs: Tensor,  # [slots, vocabulary]
    priors: Sequence[float],
    spaced: Sequence[tuple[bool, ...]],  # for each slot, whether the word may follow a space, or no space, or both
    effort: WordSearchConfig,
    ended: bool = False,  # the model closes each word with its end token, so it knows where a Chinese word ends
    watch: Callable[[list[Found], float], None] = lambda found, promise: None,
) -> list[Found]:
    """A beam search from all slots at once, in which the typed letters are a hard constraint.

    Before each pass, `watch` sees the words so far, and the most that an unfinished one promises.
    """
    beam = [_Partial(prior, 0.0, slot, slots[slot], "", typed) for slot, prior in enumerate(priors)]
    found: list[Found] = []
    floor = -math.inf
    for step in range(effort.longest_word):
        groups: dict[tuple[str, bool], list[int]] = {}
        for row, partial in enumerate(beam):
            if ended or partial.rest or not is_unspaced(partial.text[-1:]):
                for space in spaced[row] if step == 0 else (False,):
                    groups.setdefault((partial.rest, space), []).append(row)
        grown = [
            partial
            for (rest, space), rows in groups.items()
            for partial in _extend(model, beam, rows, log_probs, rest, space, effort)
        ]
        beam = [p for p in heapq.nlargest(effort.beam, grown, lambda p: p.promise(effort)) if p.promise(effort) > floor]
        if not beam:
            break
        watch(found, beam[0].promise(effort))
        log_probs = model.log_probs(tree, [partial.tokens for partial in beam])[0]
        closing = log_probs[:, model.vocabulary.end] if ended else (log_probs.exp() @ model.ends_word + 1e-9).log()
        for partial, ends in zip(beam, closing.tolist(), strict=True):
            if partial.text and not partial.rest:
                spelling = _spelling_cost(partial.text, typed, source, model.vocabulary.language)
                found.append(Found(partial.text, partial.slot, partial.tokens, partial.log_prob + ends - spelling))
                floor = max(floor, partial.prior + found[-1].log_prob - effort.depth)
    return found


def word_starts(model: Translator, path: Prefix, first: int) -> list[tuple[int, str]]:
    """The words of `path` from its token `first` on, each with the index of its first token."""
    texts = [model.vocabulary.texts[token] for token in path[first:]]
    owner = [first + i for i, text in enumerate(texts) for _ in text]
    text = "".join(texts).replace(UNKNOWN, "x")
    return [(owner[m.start() - (text[m.start() - 1 : m.start()] == " ")], m[0].lower()) for m in WORD.finditer(text)]


@dataclass(frozen=True)
class _Partial:
    prior: float
    log_prob: float
    slot: int
    tokens: Prefix
    text: str
    rest: str  # typed letters that `text` has not reached

    def promise(self, effort: WordSearchConfig) -> float:
        return self.prior + self.log_prob - (effort.unspelt if self.rest else 0.0)


def _extend(
    model: Translator,
    beam: list[_Partial],
    rows: list[int],
    log_probs: Tensor,
    rest: str,
    space: bool,
    effort: WordSearchConfig,
) -> list[_Partial]:
    tokens, spelt = model.vocabulary.continuations(rest, space)
    if not tokens:
        return []
    columns, unfinished = _columns(model, rest, space)
    partials, scores = [beam[row] for row in rows], log_probs.index_select(1, columns)[rows]
    so_far = torch.tensor([p.prior + p.log_prob for p in partials], device=scores.device)
    best = (scores + so_far[:, None] - effort.unspelt * unfinished).flatten().topk(min(effort.beam, scores.numel()))[1]
    grown = []
    for index, score in zip(best.tolist(), scores.flatten()[best].tolist(), strict=True):
        row, column = divmod(index, len(tokens))
        p, (text, left_over) = partials[row], spelt[column]
        grown.append(
            _Partial(p.prior, p.log_prob + score, p.slot, (*p.tokens, tokens[column]), p.text + text, left_over)
        )
    return grown


@lru_cache(maxsize=500)
def _columns(model: Translator, rest: str, space: bool) -> tuple[Tensor, Tensor]:
    tokens, spelt = model.vocabulary.continuations(rest, space)
    device = model.network.device
    return torch.tensor(tokens, device=device), torch.tensor([bool(over) for _, over in spelt], device=device)


def _spelling_cost(word: str, typed: str, source: str, language: str) -> float:
    """The unknown token grows as each letter that it might be. All but the right one are priced out."""
    guessed = "".join(UNKNOWN if c in missing_letters(language) and c not in typed else c for c in word)
    return 0.0 if respell(guessed, source, language) == word else 30.0
