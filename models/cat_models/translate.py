"""Beam search for whole translations, and the place of a source phrase in one."""

import re

import torch

from cat_models.letters import UNIT
from cat_models.spelling import UNKNOWN, respell
from cat_models.tasks import Locate, Translate
from cat_models.translator import Translator
from cat_models.tree import Prefix

_LOOP = re.compile(r"(\w.{1,60}?)\1{3,}")


def translate(model: Translator, task: Translate, beam: int = 5) -> list[str]:
    """Only translations that the model finished, with no loop and no unknown token."""
    vocabulary = model.vocabulary
    found = beam_search(model, task.source, beam, model.longest_target(task.source))
    texts = [respell(vocabulary.decode(tokens).strip(), task.source, vocabulary.language) for tokens in found]
    return [text for text in dict.fromkeys(texts) if text and is_sound(text, task.source)]


def is_sound(text: str, *given: str) -> bool:
    """Whether `text` has no loop or unknown token, other than what the given texts already have."""
    flaws = (_LOOP, re.compile(UNKNOWN))
    return all(not flaw.search(text) or any(map(flaw.search, given)) for flaw in flaws)


def beam_search(model: Translator, source: str, beam: int, longest: int) -> list[Prefix]:
    """Finished token sequences, by falling mean log-probability."""
    tree, end = model.new_tree(source), model.vocabulary.end
    live: list[tuple[float, Prefix]] = [(0.0, ())]
    finished: list[tuple[float, Prefix]] = []
    for length in range(1, longest + 1):
        log_probs = model.log_probs(tree, [prefix for _, prefix in live])[0]
        scores, tokens = log_probs.topk(min(beam, log_probs.shape[1]))
        grown = [
            (total + score, (*prefix, token))
            for (total, prefix), row_scores, row_tokens in zip(live, scores.tolist(), tokens.tolist(), strict=True)
            for score, token in zip(row_scores, row_tokens, strict=True)
        ]
        best = sorted(grown, reverse=True)[: beam - len(finished)]
        finished += [(total / length, prefix[:-1]) for total, prefix in best if prefix[-1] == end]
        if not (live := [(total, prefix) for total, prefix in best if prefix[-1] != end]):
            break
    return [prefix for _, prefix in sorted(finished, reverse=True)]


def locate(model: Translator, task: Locate) -> list[tuple[int, int]]:
    """For each source span, the run of target words that attends to it most."""
    source, target = model.source_pieces(task.source), model.target_pieces(task.target)
    attention = model.attention(model.new_tree(task.source), tuple(piece.token for piece in target))[0, :-1]
    attention = attention * torch.tensor([any(c.isalnum() for c in task.source[p.start : p.end]) for p in source])
    attention = attention / attention.sum(1, keepdim=True).clamp(min=0.1)
    units = [match.span() for match in UNIT.finditer(task.target)]
    rows = [[i for i, piece in enumerate(target) if piece.start < end and piece.end > start] for start, end in units]
    places = []
    for first, last in task.spans:
        share = attention[:, [piece.start < last and piece.end > first for piece in source]].sum(1).tolist()
        gains = [sum(share[i] for i in row) / max(len(row), 1) - 0.42 for row in rows]
        totals = [0.0, *torch.tensor(gains).cumsum(0).tolist()]
        runs = [(totals[j + 1] - totals[i], i, j) for i in range(len(units)) for j in range(i, len(units))]
        _, i, j = max(runs)
        places.append((units[i][0], units[j][1]))
    return places
