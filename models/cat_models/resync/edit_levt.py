"""Edit-LevT (Xu et al. 2022): a Levenshtein Transformer (Gu et al. 2019) that starts from an initial translation.

Each round deletes tokens, opens gaps and fills them, every step for the whole text at once. A state decides whether its
own token goes, how long a gap follows it, and which token fills a mask after it.
"""

from itertools import groupby

from cat_models.decoder.adapters import Mark
from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import Prefix

_ROUNDS = 2


def edit_levt(model: Translator, source: str, initial: str) -> Prefix:
    """Edits `initial` into a translation of `source`, and gives its tokens."""
    tree, network = model.new_tree(source), model.network
    tokens, longest = [network.start, *model.target_tokens(initial)], model.longest_target(source)
    for _ in range(_ROUNDS):
        before = tokens
        states = tree.plant(tokens, 0)[0]
        doomed = network.classifiers["delete"](states).softmax(-1)[:, 1].tolist()
        tokens = [tokens[0]]
        for word in _words(model, before):
            tokens += [before[i] for i in word] if sum(doomed[i] for i in word) < len(word) / 2 else []
        states = states if tokens == before else tree.plant(tokens, 0)[0]
        # The median length: the likeliest one is too often none.
        gaps = (network.classifiers["gap"](states).softmax(-1).cumsum(-1) < 0.5).sum(-1).tolist()
        if any(gaps) and len(tokens) + sum(gaps) <= longest:
            tokens = [t for token, gap in zip(tokens, gaps, strict=True) for t in (token, *[int(Mark.MASK)] * gap)]
            places = [i - 1 for i, token in enumerate(tokens) if token == Mark.MASK]
            fills = iter(model.allowed(network.head(tree.plant(tokens, 0)[0, places])).argmax(-1).tolist())
            tokens = [next(fills) if token == Mark.MASK else token for token in tokens]
        if tokens == before:
            break
    return tuple(token for token in tokens[1:] if token != model.vocabulary.end)


def _words(model: Translator, tokens: list[int]) -> list[list[int]]:
    """The places of each word's tokens, which stay or go together."""
    word = 0
    numbered = [(word := word + model.vocabulary.ends_word[token], i) for i, token in enumerate(tokens[1:], 1)]
    return [[i for _, i in group] for _, group in groupby(numbered, lambda pair: pair[0])]
