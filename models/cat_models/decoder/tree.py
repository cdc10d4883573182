"""The decoder's cache, as a tree of target prefixes.

Every search asks the same question: what follows these prefixes? Prefixes of any lengths are answered in one pass, a
token is never decoded twice, and no cache is copied when a beam is reordered.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor

from cat_models.decoder.cuda_graphs import PaddedDecoder
from cat_models.decoder.network import Encoded, Network

Prefix = tuple[int, ...]
_padded = cache(PaddedDecoder)


class PrefixTree:
    """Target prefixes under one or more sources. `pause` runs before each pass, and may raise to stop a search.

    With `decoders` at two, a prefix alternates between them, and its first token starts the second.
    """

    def __init__(
        self, network: Network, sources: Sequence[Sequence[int]], pause: Callable[[], None], decoders: int = 1
    ) -> None:
        self._network, self._pause, self._decoders = network, pause, decoders
        self._encoded = network.encode(sources)
        self.clear()

    def __len__(self) -> int:
        return len(self._states)

    def clear(self) -> None:
        """Forgets every prefix, and keeps the encoded sources."""
        like = self._encoded.keys_values[0]
        self._cache = like.new_empty(len(self._encoded.keys_values), *like.shape[:3], 0, like.shape[4])
        self._sees = np.zeros((0, 0), dtype=bool)
        self._nodes: dict[Prefix, int] = {}
        self._states: list[Tensor] = []
        self._depths = np.zeros(0, dtype=np.int64)

    def bare(self) -> "PrefixTree":
        """Another tree with no prefix, under the same sources, which are not encoded again."""
        tree = copy(self)
        tree.clear()
        return tree

    def keep_last_source(self) -> None:
        """Drops every source but the last, for all later passes."""
        padding = self._encoded.padding
        keys_values = [each[:, -1:] for each in self._encoded.keys_values]
        self._encoded = Encoded(keys_values, None if padding is None else padding[-1:])
        self._cache, self._states = self._cache[:, :, -1:], [state[-1:] for state in self._states]

    def plant(self, context: Sequence[int], root: int) -> Tensor:
        """Starts anew from tokens that all see each other, and gives their states.

        Prefixes then follow the token at `root`, and see none after it.
        """
        self.clear()
        total = len(context)
        self._reserve(total)
        self._sees[:total, :total], self._depths[:total], self._nodes[()] = True, range(total), root
        states = self._decode(context, None)
        self._sees[root, root + 1 :] = False
        return states

    def states(self, prefixes: Sequence[Prefix]) -> Tensor:
        """Gives the decoder's state after each prefix, as [sources, prefixes, width]."""
        self.grow(prefixes)
        return torch.stack([self._states[self._nodes[prefix]] for prefix in prefixes], 1)

    def logits(self, prefixes: Sequence[Prefix]) -> Tensor:
        """Gives the logits of the token after each prefix, as [sources, prefixes, vocabulary]."""
        return self._network.head(self.states(prefixes))

    def grow(self, prefixes: Sequence[Prefix], attention: list[Tensor] | None = None) -> None:
        """Decodes, in one pass, whatever part of the prefixes is new."""
        self._pause()
        known = len(self)
        new: dict[Prefix, int] = {}
        for prefix in prefixes:
            length = len(prefix)
            while length >= 0 and prefix[:length] not in self._nodes and prefix[:length] not in new:
                length -= 1
            for end in range(length + 1, len(prefix) + 1):
                new[prefix[:end]] = known + len(new)
        if not new:
            return
        self._reserve(known + len(new))
        for prefix, node in new.items():
            if prefix:
                parent = new[prefix[:-1]] if prefix[:-1] in new else self._nodes[prefix[:-1]]
                self._sees[node], self._depths[node] = self._sees[parent], self._depths[parent] + 1
            self._sees[node, node] = True
        self._decode([prefix[-1] if prefix else self._network.start for prefix in new], attention)
        self._nodes |= new  # only now, so that a pass that fails leaves the tree as it was

    def _decode(self, tokens: Sequence[int], attention: list[Tensor] | None) -> Tensor:
        known, total, device = len(self), len(self) + len(tokens), self._network.device
        depths = torch.from_numpy(self._depths[:total]).to(device)
        graphed = device == "cuda" and attention is None
        decode = _padded(self._network) if graphed else partial(self._network.decode, attention=attention)
        states = decode(
            self._encoded,
            torch.tensor(tokens, device=device),
            depths // self._decoders,
            torch.from_numpy(self._sees[known:total, :total]).to(device),
            depths % 2 if self._decoders == 2 else None,
            self._cache[..., :total, :],
        )
        self._states += states.unbind(1)
        return states

    def _reserve(self, total: int) -> None:
        held = len(self._depths)
        if total > held:
            extra = total + 192 - held
            old = self._cache
            self._cache = old.new_empty(*old.shape[:4], held + extra, old.shape[5])
            self._cache[..., :held, :] = old
            self._sees = np.pad(self._sees, (0, extra))
            self._depths = np.pad(self._depths, (0, extra))
