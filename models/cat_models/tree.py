"""The decoder's cache, as a tree of target prefixes.

Every search asks the same question: what follows these prefixes? Prefixes of any lengths are answered in one pass, a
token is never decoded twice, and no cache is copied when a beam is reordered.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from cat_models.network import Network

Prefix = tuple[int, ...]


class PrefixTree:
    """Target prefixes under one or more sources. `pause` runs before each pass, and may raise to stop a search."""

    def __init__(self, network: Network, sources: Sequence[Sequence[int]], pause: Callable[[], None]) -> None:
        self._network, self._pause = network, pause
        self._encoded = network.encode(sources)
        _, count, heads, _, size = self._encoded.keys_values[0].shape
        self._cache = torch.empty(len(network.decoder.layers), 2, count, heads, 0, size, device=network.device)
        self._sees = np.zeros((0, 0), dtype=bool)
        self._nodes: dict[Prefix, int] = {}
        self._states: list[Tensor] = []
        self._positions = np.zeros(0, dtype=np.int64)

    def __len__(self) -> int:
        return len(self._nodes)

    def logits(self, prefixes: Sequence[Prefix]) -> Tensor:
        """[sources, prefixes, vocabulary], for the token after each prefix."""
        self.grow(prefixes)
        return self._network.head(torch.stack([self._states[self._nodes[prefix]] for prefix in prefixes], 1))

    def grow(self, prefixes: Sequence[Prefix], attention: list[Tensor] | None = None) -> None:
        """Decodes, in one pass, whatever part of the prefixes is new."""
        self._pause()
        known = len(self._nodes)
        new: list[Prefix] = []
        for prefix in prefixes:
            length = len(prefix)
            while length >= 0 and prefix[:length] not in self._nodes:
                length -= 1
            for end in range(length + 1, len(prefix) + 1):
                self._nodes[prefix[:end]] = known + len(new)
                new.append(prefix[:end])
        if not new:
            return
        total, device = known + len(new), self._network.device
        self._reserve(total)
        for node, prefix in enumerate(new, known):
            if prefix:
                self._sees[node] = self._sees[self._nodes[prefix[:-1]]]
            self._sees[node, node] = True
            self._positions[node] = len(prefix)
        states = self._network.decode(
            self._encoded,
            torch.tensor([prefix[-1] if prefix else self._network.start for prefix in new], device=device),
            torch.from_numpy(self._positions[:total]).to(device),
            torch.from_numpy(self._sees[known:total, :total]).to(device),
            self._cache[..., :total, :],
            attention,
        )
        self._states += states.unbind(1)

    def _reserve(self, total: int) -> None:
        held = len(self._positions)
        if total > held:
            extra = max(256, 2 * total) - held
            old = self._cache
            self._cache = old.new_empty(*old.shape[:4], held + extra, old.shape[5])
            self._cache[..., :held, :] = old
            self._sees = np.pad(self._sees, (0, extra))
            self._positions = np.pad(self._positions, (0, extra))
