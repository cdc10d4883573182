"""Translates many sentences side by side, a token of each at a time."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from cat_models.decoder.missing_letters import UNKNOWN
from cat_models.decoder.translator import Translator

Chooser = Callable[[Tensor], list[int]]  # from a row of logits for each sentence to its next token
_BATCH = {"cpu": 48, "cuda": 768}


def batches_by_length(model: Translator, texts: Sequence[str]) -> list[list[int]]:
    """The texts' places, in groups of a size that suits the model's device."""
    order, size = sorted(range(len(texts)), key=lambda i: len(texts[i])), _BATCH[model.network.device]
    return [order[start : start + size] for start in range(0, len(order), size)]


def likeliest(logits: Tensor) -> list[int]:
    return logits.argmax(1).tolist()


def translations(model: Translator, sources: list[str], choose: Chooser) -> list[str]:
    """Translates the sources together. One whose translation does not end gets the unknown token."""
    rows = zip(*_columns(model, sources, choose), strict=True)
    end = model.vocabulary.end
    return [model.vocabulary.decode(row[: row.index(end)]).strip() if end in row else UNKNOWN for row in rows]


def _columns(model: Translator, sources: list[str], choose: Chooser) -> Iterator[list[int]]:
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
