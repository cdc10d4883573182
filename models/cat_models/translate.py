"""Beam search for whole translations, and the place of a source phrase in one."""

import re

import torch

from cat_models.decoder.missing_letters import UNKNOWN, respell
from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import Prefix
from cat_models.tasks import Locate, Translate
from cat_text.languages.registry import language_for
from cat_text.letters import UNIT

_LONGEST_CLAUSE = 70  # tokens; T5 stops writing at about 128, whatever is left
_UNREAD_RUN = 10  # source tokens in a row that get almost no attention: the model dropped them
_STOP = re.compile(r"[.!?。！？]\W*\Z")
_LOOP = re.compile(r"(\w.{1,60}?)\1{3,}")


def translate(model: Translator, task: Translate) -> list[str]:
    """Finds translations that are whole, with no loop or unknown token. A very long sentence goes by clauses."""
    source, vocabulary = task.source, model.vocabulary
    if len(model.source_pieces(source)) > _LONGEST_CLAUSE and (cut := _clause_end(source)):
        heads, tails = (translate(model, Translate(part.strip(), task.beam)) for part in (source[:cut], source[cut:]))
        mark = "，" if language_for(vocabulary.language).punctuation.wide_stops else source[cut - 1] + " "
        return [head.rstrip(" .,;:。，；：") + mark + tail for head, tail in zip(heads, tails, strict=False)]
    texts: list[str] = []
    for tokens in beam_search(model, source, task.beam, model.longest_target(source)):
        text = respell(vocabulary.decode(tokens).strip(), source, vocabulary.language)
        stops = _STOP.search(text) or not _STOP.search(source)
        if text and text not in texts and stops and is_sound(text, source) and _reads_all(model, source, tokens):
            texts.append(text)
    return texts


def _clause_end(text: str) -> int | None:
    """Near the middle, and after a semicolon rather than a comma."""
    ends = [
        (abs(m.end() / len(text) - 0.5) + 0.2 * (m[0] in ",，"), m.end())
        for m in re.finditer("[,;:](?= )|[，；]", text)
    ]
    return min((end for end in ends if 0.15 < end[1] / len(text) < 0.85), default=(0, None))[1]


def _reads_all(model: Translator, source: str, target: Prefix) -> bool:
    words = [piece.end > piece.start for piece in model.source_pieces(source)]
    if sum(words) < 2 * _UNREAD_RUN:
        return True
    attention = model.attention(model.new_tree(source), target)[0].sum(0)[words]
    return bool(attention.unfold(0, _UNREAD_RUN, 1).mean(1).min() > 0.2 * attention.mean())


def is_sound(text: str, *given: str) -> bool:
    """Whether `text` has no loop or unknown token, other than what the given texts already have."""
    flaws = (_LOOP, re.compile(UNKNOWN))
    return all(not flaw.search(text) or any(map(flaw.search, given)) for flaw in flaws)


def beam_search(model: Translator, source: str, beam: int, longest: int) -> list[Prefix]:
    """Finds finished token sequences, and sorts them by falling mean log-probability."""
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
    """Finds for each source span the run of target words that attends to it most."""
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
