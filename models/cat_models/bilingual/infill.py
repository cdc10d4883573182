"""Fills the gaps between given parts of a translation."""

import heapq
from collections.abc import Sequence

from cat_models.decoder.missing_letters import respell
from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import Prefix, PrefixTree
from cat_models.tasks import Infill
from cat_models.translate import is_sound
from cat_text.letters import WORD
from cat_text.seams import assembled

_BEAM = 6
_KEPT = 8  # fills of one gap that are tried against all that follows it
_DEPTH = 9.0
_PER_TOKEN = 0.4  # the reward that keeps a fill from being too short


def infill(model: Translator, task: Infill) -> list[tuple[str, ...]]:
    return list(filled(model, task.source, task.parts, task.longest))


def filled(model: Translator, source: str, parts: Sequence[str], longest: int) -> dict[tuple[str, ...], float]:
    """Searches for a text for each gap. Gives each set of texts with its sentence's score, the best first."""
    tree = model.tree(source)
    found: dict[tuple[str, ...], float] = {(): 0.0}
    for gap in range(1, len(parts)):
        last = gap + 1 == len(parts)
        options = [
            (*fills, fill)
            for fills in list(found)[:2]
            for fill in _fills(model, tree, source, assembled(parts[:gap], fills), parts[gap], longest)
        ]
        scores = sentence_scores(
            model, tree, [assembled(parts[: gap + 1], fills, model.vocabulary.language) for fills in options], last
        )
        found = dict(sorted(zip(options, scores, strict=True), key=lambda each: -each[1]))
    return found


def sentence_scores(model: Translator, tree: PrefixTree, texts: Sequence[str], whole: bool = True) -> list[float]:
    """Scores each text as a translation. One that is not `whole` need not end where it stops."""
    end = (model.vocabulary.end,) if whole else ()
    tokens = [model.target_tokens(text) + end for text in texts]
    return [s + _PER_TOKEN * len(t) for s, t in zip(model.scores(tree, tokens), tokens, strict=True)] if texts else []


def _fills(model: Translator, tree: PrefixTree, source: str, before: str, after: str, longest: int) -> list[str]:
    vocabulary, start = model.vocabulary, model.target_tokens(before)
    following = [p.token for p in model.target_pieces("1" + after) if p.end > 1 and vocabulary.texts[p.token].strip()]
    closers = {(following or [vocabulary.end])[0], *model.target_tokens(after.strip())[:1]}
    closers = {token for token in closers if vocabulary.texts[token] != " "}
    live: list[tuple[float, Prefix]] = [(0.0, ())]
    closed: dict[str, float] = {}
    for _ in range(longest + 1):
        log_probs = model.log_probs(tree, [start + tokens for _, tokens in live])[0]
        closings = log_probs[:, list(closers)].logsumexp(1).tolist()
        ends = (log_probs.exp() @ model.ends_word).tolist()
        grown = []
        tops = zip(*(top.tolist() for top in log_probs.topk(_BEAM)), strict=True)
        for (total, tokens), closing, end, (scores, choices) in zip(live, closings, ends, tops, strict=True):
            text = respell(vocabulary.decode(tokens).strip(), source, vocabulary.language)
            if WORD.search(text) and (end > 0.2 or text[-1] in "'’") and is_sound(text) and text[-1] != after[:1]:
                closed[text] = max(total + max(closing, -_DEPTH), closed.get(text, -1e9))
            grown += [
                (total + score + _PER_TOKEN, (*tokens, token))
                for score, token in zip(scores, choices, strict=True)
                if token != vocabulary.end and (tokens or vocabulary.ends_word[token] or before[-1:] != " ")
            ]
        best = max(closed.values(), default=-1e9)
        if not (live := [each for each in heapq.nlargest(_BEAM, grown) if each[0] > best - _DEPTH / 2]):
            break
    return heapq.nlargest(_KEPT, closed, closed.__getitem__)
