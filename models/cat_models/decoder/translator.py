"""A network and its vocabulary, set to one direction: what every search runs on."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

import torch
from torch import Tensor

from cat_models.decoder.network import MAX_TOKENS, Network
from cat_models.decoder.tree import Prefix, PrefixTree
from cat_models.decoder.vocabulary import Piece, Vocabulary
from cat_models.tasks import CannotAnswer

Token = TypeVar("Token", int, Piece)
_KEPT_TREES = 3
_LARGEST_TREE = 700  # nodes; every pass attends to all of them, so a larger tree is slower than a new one
_SCORED = 32  # prefixes whose scores for the whole vocabulary are held at once
_ROOM = 32  # tokens that a search may add to a given text


class Reader:
    """Turns texts into tokens, for one direction. Training needs no more of a model than this."""

    def __init__(self, vocabulary: Vocabulary, prompt: str) -> None:
        self.vocabulary, self.prompt = vocabulary, prompt

    def source_tokens(self, text: str) -> Prefix:
        return tuple(piece.token for piece in self.source_pieces(text))

    def source_pieces(self, text: str) -> list[Piece]:
        return within_limit(self.vocabulary.source_pieces(text, self.prompt))

    def target_pieces(self, text: str) -> list[Piece]:
        return within_limit(self.vocabulary.target_pieces(text))

    def target_tokens(self, text: str) -> Prefix:
        return tuple(piece.token for piece in self.target_pieces(text))

    def longest_target(self, source: str) -> int:
        return min(3 * len(self.source_pieces(source)) + 10, MAX_TOKENS - _ROOM)


class Translator(Reader):
    """A network with its vocabulary, set to one direction. It keeps the trees of the last few sources."""

    def __init__(
        self, network: Network, vocabulary: Vocabulary, prompt: str, pause: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__(vocabulary, prompt)
        self.network, self.pause = network, pause
        self._trees: OrderedDict[str, PrefixTree] = OrderedDict()

    def new_tree(self, *sources: str) -> PrefixTree:
        return PrefixTree(self.network, [self.source_tokens(source) for source in sources], self.pause)

    def tree(self, source: str) -> PrefixTree:
        """The tree that earlier searches grew for this source, so that a key costs only its own tokens."""
        tree = self._trees.pop(source, None)
        tree = self.new_tree(source) if tree is None else tree.bare() if len(tree) >= _LARGEST_TREE else tree
        self._trees[source] = tree
        if len(self._trees) > _KEPT_TREES:
            self._trees.popitem(last=False)
        return tree

    def log_probs(self, tree: PrefixTree, prefixes: Sequence[Prefix]) -> Tensor:
        """Scores the token after each prefix, as [sources, prefixes, vocabulary]."""
        logits = self.allowed(tree.logits(prefixes))
        return torch.log_softmax(logits, -1, out=logits)

    def allowed(self, logits: Tensor) -> Tensor:
        return logits.index_fill_(-1, self._banned, -1e4)

    def scores(self, tree: PrefixTree, texts: Sequence[Prefix], given: int = 0) -> list[float]:
        """The log-probability of each text's tokens after the first `given`, in one pass."""
        wanted: dict[Prefix, dict[int, float]] = {}
        for text in texts:
            for i in range(given, len(text)):
                wanted.setdefault(text[:i], {})[text[i]] = 0.0
        tree.grow(prefixes := list(wanted))
        for some in (prefixes[i : i + _SCORED] for i in range(0, len(prefixes), _SCORED)):
            for prefix, row in zip(some, self.log_probs(tree, some)[0].cpu().numpy(), strict=True):
                wanted[prefix] = {token: float(row[token]) for token in wanted[prefix]}
        return [sum(wanted[text[:i]][text[i]] for i in range(given, len(text))) for text in texts]

    def attention(self, tree: PrefixTree, target: Prefix) -> Tensor:
        """Gives where a new tree looks to write each token and the end, as [sources, tokens + 1, source tokens]."""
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


def within_limit(pieces: list[Token]) -> list[Token]:
    """Refuses a text that is too long for the model."""
    if len(pieces) > MAX_TOKENS - _ROOM:
        raise CannotAnswer(f"The sentence is too long for the model ({len(pieces)} tokens of {MAX_TOKENS - _ROOM}).")
    return pieces
