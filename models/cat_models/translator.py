"""A network and its vocabulary, set to one direction: what every search runs on."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import cached_property

import torch
from torch import Tensor

from cat_models.network import MAX_TOKENS, Network
from cat_models.tasks import CannotAnswer
from cat_models.tree import Prefix, PrefixTree
from cat_models.vocabulary import Piece, Vocabulary

_KEPT_TREES = 3
_LARGEST_TREE = 700  # nodes; every pass attends to all of them, so a larger tree is slower than a new one
_ROOM = 32  # tokens that a search may add to a given text


class Translator:
    def __init__(
        self, network: Network, vocabulary: Vocabulary, prompt: str, pause: Callable[[], None] = lambda: None
    ) -> None:
        self.network, self.vocabulary, self.prompt, self.pause = network, vocabulary, prompt, pause
        self._trees: OrderedDict[str, PrefixTree] = OrderedDict()

    def source_pieces(self, text: str) -> list[Piece]:
        return _within_limit(self.vocabulary.source_pieces(text, self.prompt))

    def target_pieces(self, text: str) -> list[Piece]:
        return _within_limit(self.vocabulary.target_pieces(text))

    def target_tokens(self, text: str) -> Prefix:
        return tuple(piece.token for piece in self.target_pieces(text))

    def longest_target(self, source: str) -> int:
        return min(3 * len(self.source_pieces(source)) + 10, MAX_TOKENS - _ROOM)

    def new_tree(self, *sources: str) -> PrefixTree:
        return PrefixTree(self.network, [[p.token for p in self.source_pieces(s)] for s in sources], self.pause)

    def tree(self, source: str) -> PrefixTree:
        """The tree that earlier searches grew for this source, so that a key costs only its own tokens."""
        tree = self._trees.pop(source, None)
        self._trees[source] = tree = tree if tree is not None and len(tree) < _LARGEST_TREE else self.new_tree(source)
        if len(self._trees) > _KEPT_TREES:
            self._trees.popitem(last=False)
        return tree

    def log_probs(self, tree: PrefixTree, prefixes: Sequence[Prefix]) -> Tensor:
        """[sources, prefixes, vocabulary], for the token after each prefix."""
        return tree.logits(prefixes).index_fill_(-1, self._banned, -1e4).log_softmax(-1)

    def attention(self, tree: PrefixTree, target: Prefix) -> Tensor:
        """[sources, len(target) + 1, source tokens]: where a new tree looks to write each token, and the end."""
        layers: list[Tensor] = []
        tree.grow([target], layers)
        return torch.stack(layers[len(layers) // 2 :]).mean(0).cpu()  # the lower layers do not align

    @cached_property
    def ends_word(self) -> Tensor:
        return torch.tensor(self.vocabulary.ends_word, dtype=torch.float32, device=self.network.device)

    @cached_property
    def _banned(self) -> Tensor:
        silent = [token for token, text in enumerate(self.vocabulary.texts) if not text]
        return torch.tensor([token for token in silent if token != self.vocabulary.end], device=self.network.device)


def _within_limit(pieces: list[Piece]) -> list[Piece]:
    if len(pieces) > MAX_TOKENS - _ROOM:
        raise CannotAnswer(f"The sentence is too long for the model ({len(pieces)} tokens of {MAX_TOKENS - _ROOM}).")
    return pieces
