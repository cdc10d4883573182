"""The dual decoder (Xu and Yvon 2021): one encoder, and two decoders that write in step and attend to each other.

The two share a pretrained decoder's weights, and take turns in one sequence. Each sees all that the other has read
before it, through an attention bias of its own that starts near silence.
"""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from cat_models.decoder.adapters import Mark
from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import Prefix, PrefixTree
from cat_models.tasks import Direction
from cat_text.letters import UNIT


@dataclass(frozen=True)
class DualCosts:
    """Settings of the dual beam search."""

    beam: int = 3
    depth: float = 6.0  # a pair of texts this much less likely than the best, in nats, is dropped
    copied: float = 1.0  # the reward for a token of the input that neither text has yet
    token: float = 0.25  # the reward for any token, which keeps a text from ending early


def oriented(direction: Direction) -> Direction:
    """Gives the direction whose prompt the model reads for two languages. The first decoder writes its target."""
    return Direction(*sorted((direction.source, direction.target), key=lambda language: (language != "en", language)))


def interleaved(first: Sequence[int], second: Sequence[int], end: int) -> list[int]:
    """Puts both decoders' tokens in one sequence, by turns. The shorter text is padded with its end token."""
    return [token for both in zip_longest((*first, end), (*second, end), fillvalue=end) for token in both]


def dual_decode(model: Translator, text: str, costs: DualCosts) -> list[tuple[Prefix, Prefix]]:
    """Writes both texts by dual beam search, and gives the best pair first."""
    end = model.vocabulary.end
    tree = PrefixTree(model.network, [model.source_tokens(text)], model.pause, decoders=2)
    live: list[tuple[float, Prefix, Counter[int]]] = [(0.0, (int(Mark.SECOND),), Counter(model.target_tokens(text)))]
    finished: list[tuple[float, Prefix]] = []
    for _ in range(min(2 * len(model.source_tokens(text)) + 10, 240)):
        log_probs = model.log_probs(tree, [p for _, prefix, _ in live for p in (prefix[:-1], prefix)])[0]
        scores, tokens = (top.view(len(live), 2, -1).tolist() for top in log_probs.topk(costs.beam + 1))
        grown = []
        for (total, prefix, unused), both_scores, both_tokens in zip(live, scores, tokens, strict=True):
            first, second = (
                [(0.0, end)]
                if len(prefix) > 1 and prefix[i - 2] == end
                else [(s + costs.token, t) for s, t in zip(both_scores[i], both_tokens[i], strict=True)]
                for i in (0, 1)
            )
            grown += [
                (total + x + y + costs.copied * ((unused[a] > 0) + (unused[b] > (a == b))), (*prefix, a, b), unused)
                for x, a in first
                for y, b in second
            ]
        best = heapq.nlargest(costs.beam, grown, key=lambda each: each[0])
        finished += [(total, prefix) for total, prefix, _ in best if prefix[-2:] == (end, end)]
        floor = max(best[0][0] - costs.depth, max((total for total, _ in finished), default=-1e9) - 2)
        live = [(t, p, unused - Counter(p[-2:])) for t, p, unused in best if p[-2:] != (end, end) and t > floor]
        if not live:
            break
    return [(p[1::2][: p[1::2].index(end)], p[2::2][: p[2::2].index(end)]) for _, p in sorted(finished, reverse=True)]


def lost_words(text: str, outputs: Sequence[str]) -> list[str]:
    """Lists the words and marks of `text` that no output has, whatever their case or apostrophe."""
    kept = {unit for output in outputs for unit in UNIT.findall(output.lower().replace("’", "'"))}
    return [unit for unit in UNIT.findall(text.lower().replace("’", "'")) if unit not in kept]
