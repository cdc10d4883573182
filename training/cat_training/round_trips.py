"""Initial translations for Bi-sync's substitution (Xu et al. 2022).

A translation goes back into its source's language by sampling, and forth again with half of its words as constraints.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from random import Random

import torch
from torch import Tensor
from tqdm import trange

from cat_models.spelling import UNKNOWN, respell
from cat_models.translator import Translator
from cat_training.triplets import with_gaps

_BATCH = 48
_EAGER = 1.5  # a constraint is placed once it is within this many nats of the likeliest token


@torch.inference_mode()
def round_trips(forth: Translator, back: Translator, targets: Sequence[str], random: Random) -> list[str]:
    """One for each of `targets`, or nothing where the models wrote an unknown token or did not finish."""
    order = sorted(range(len(targets)), key=lambda i: len(targets[i]))
    found, generator = [""] * len(targets), torch.Generator().manual_seed(random.getrandbits(32))

    def sampled(logits: Tensor) -> list[int]:
        scores, tokens = logits.cpu().topk(5)
        return list(tokens.gather(1, scores.softmax(1).multinomial(1, generator=generator))[:, 0].tolist())

    for start in trange(0, len(order), _BATCH, desc="round trips"):
        batch = order[start : start + _BATCH]
        sources = _written(back, [targets[i] for i in batch], sampled)
        plans = [_Plan(forth, targets[i], random) for i in batch]
        texts = _written(forth, sources, lambda logits: _constrained(plans, logits))  # noqa: B023
        for i, text in zip(batch, texts, strict=True):
            text = respell(text, targets[i], forth.vocabulary.language)
            found[i] = "" if UNKNOWN in text else text
    return found


class _Plan:
    """Runs of tokens that must come, in order, each after a gap of a limited length."""

    def __init__(self, model: Translator, text: str, random: Random) -> None:
        self._vocabulary = model.vocabulary
        self._steps: list[tuple[int, int]] = []  # a token, and the longest gap before it
        gap = 0
        for kept, run in groupby(with_gaps(text, random, 0.5), lambda word: word is not None):
            words = list(run)
            if not kept:
                gap = 2 * len(words) + 2
                continue
            tokens = model.target_tokens("".join(filter(None, words)))
            for token in tokens[1:] if words[0] and words[0][0] != " " and len(tokens) > 1 else tokens:
                self._steps.append((token, gap))
                gap = 0
        self._steps.append((model.vocabulary.end, gap))
        self._filled = 0

    def next(self, logits: Tensor, best: int) -> int:
        token, gap = self._steps[0]
        between_words = self._vocabulary.ends_word[best]
        due = self._filled >= gap + (0 if between_words or not gap else 3)
        if not due and best != self._vocabulary.end and not (self._filled and logits[token] > logits[best] - _EAGER):
            self._filled += 1
            return best
        self._steps, self._filled = self._steps[1:] or [(token, 0)], 0
        return token


def _constrained(plans: list[_Plan], logits: Tensor) -> list[int]:
    return [plan.next(row, best) for plan, row, best in zip(plans, logits, logits.argmax(1).tolist(), strict=True)]


def _written(model: Translator, sources: list[str], choose: Callable[[Tensor], list[int]]) -> list[str]:
    rows = zip(*_columns(model, sources, choose), strict=True)
    end = model.vocabulary.end
    return [model.vocabulary.decode(row[: row.index(end)]).strip() if end in row else UNKNOWN for row in rows]


def _columns(model: Translator, sources: list[str], choose: Callable[[Tensor], list[int]]) -> Iterator[list[int]]:
    """Decodes many sentences side by side, a token of each at a time."""
    network, inputs = model.network, [model.source_tokens(source) for source in sources]
    encoded, longest = network.encode(inputs), min(int(1.6 * max(map(len, inputs))), 200)
    like = encoded.keys_values[0]
    cache = like.new_empty(len(encoded.keys_values), *like.shape[:3], longest, like.shape[4])
    tokens, done = [network.start] * len(sources), [False] * len(sources)
    for length in range(1, longest + 1):
        positions = torch.arange(length, device=network.device)
        column = torch.tensor(tokens, device=network.device)[:, None]
        states = network.decode(encoded, column, positions, (positions >= 0)[None], None, cache[..., :length, :])
        yield (tokens := choose(model.allowed(network.head(states[:, 0]))))
        if all(done := [over or token == model.vocabulary.end for over, token in zip(done, tokens, strict=True)]):
            break
