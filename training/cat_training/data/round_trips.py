"""Initial translations for Bi-sync's substitution (Xu et al. 2022).

A translation goes back into its source's language by sampling, and forth again with half of its words as constraints.
"""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from random import Random

import torch
from torch import Tensor
from tqdm import tqdm

from cat_models.decoder.missing_letters import UNKNOWN, respell
from cat_models.decoder.translator import Translator
from cat_training.data.batch_translation import batches_by_length, translations
from cat_training.data.triplets import with_gaps

_EAGER = 1.5  # a constraint is placed once it is within this many nats of the likeliest token


@torch.inference_mode()
def round_trips(forth: Translator, back: Translator, targets: Sequence[str], random: Random) -> list[str]:
    """Makes an initial translation for each target.

    It is empty where the models wrote an unknown token or did not finish.
    """
    found, generator = [""] * len(targets), torch.Generator().manual_seed(random.getrandbits(32))

    def sampled(logits: Tensor) -> list[int]:
        scores, tokens = (each.cpu() for each in logits.topk(5))
        return list(tokens.gather(1, scores.softmax(1).multinomial(1, generator=generator))[:, 0].tolist())

    for batch in tqdm(batches_by_length(forth, targets), desc="round trips", mininterval=5):
        sources = translations(back, [targets[i] for i in batch], sampled)
        plans = [_Plan(forth, targets[i], random) for i in batch]
        for i, text in zip(batch, translations(forth, sources, partial(_constrained, plans)), strict=True):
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

    @property
    def awaited(self) -> int:
        return self._steps[0][0]

    def next(self, best: int, awaited_is_likely: bool) -> int:
        token, gap = self._steps[0]
        between_words = self._vocabulary.ends_word[best]
        due = self._filled >= gap + (0 if between_words or not gap else 3)
        if not due and best != self._vocabulary.end and not (self._filled and awaited_is_likely):
            self._filled += 1
            return best
        self._steps, self._filled = self._steps[1:] or [(token, 0)], 0
        return token


def _constrained(plans: list[_Plan], logits: Tensor) -> list[int]:
    scores, best = logits.max(1)
    awaited = torch.tensor([plan.awaited for plan in plans], device=logits.device)
    are_likely = logits.gather(1, awaited[:, None])[:, 0] > scores - _EAGER
    return [plan.next(*each) for plan, *each in zip(plans, best.tolist(), are_likely.tolist(), strict=True)]
