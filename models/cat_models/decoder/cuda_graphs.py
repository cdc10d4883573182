"""Replays the decoder's pass as a CUDA graph, since launching its kernels takes longer than running them.

A graph needs fixed shapes, so a pass is padded to one of a few sizes and copied through fixed buffers.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from cat_models.decoder.network import Encoded, Network

_MOST_GRAPHS = 48


@dataclass
class _Buffers:
    encoded: Encoded
    tokens: Tensor
    positions: Tensor
    sees: Tensor
    second: Tensor
    cache: Tensor


class PaddedDecoder:
    """Stands in for `Network.decode`. On a CPU it runs the padded pass as it is, which only tests have use for."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._passes: dict[tuple[int, ...], tuple[_Buffers, Callable[[], Tensor]]] = {}

    def __call__(
        self, encoded: Encoded, tokens: Tensor, positions: Tensor, sees: Tensor, second: Tensor | None, cache: Tensor
    ) -> Tensor:
        new, old, length = len(tokens), len(positions) - len(tokens), encoded.keys_values[0].shape[3]
        room, kept, read = _size(new, 16), _size(old, 256), _size(length, 64)
        key = cache.shape[2], room, kept, read
        if key not in self._passes:
            if len(self._passes) >= _MOST_GRAPHS:
                return self._network.decode(encoded, tokens, positions, sees, second, cache)
            self._passes[key] = self._recorded(cache, room, kept, read)
        held, run = self._passes[key]
        assert held.encoded.padding is not None
        for fixed, given in zip(held.encoded.keys_values, encoded.keys_values, strict=True):
            fixed[..., :length, :] = given
        held.encoded.padding.fill_(-torch.inf)[..., :length] = 0 if encoded.padding is None else encoded.padding
        held.tokens[:new] = tokens
        held.sees.fill_(False).diagonal(kept).fill_(True)  # so that padding attends to something
        for fixed, given in (
            (held.positions, positions),
            (held.second, torch.zeros_like(positions) if second is None else second),
            (held.sees[:new], sees),
        ):
            fixed[..., :old], fixed[..., kept : kept + new] = given[..., :old], given[..., old:]
        held.cache[..., :old, :] = cache[..., :old, :]
        states = run()
        cache[..., old:, :] = held.cache[..., kept : kept + new, :]
        return states[:, :new].clone()

    def _recorded(self, cache: Tensor, room: int, kept: int, read: int) -> tuple[_Buffers, Callable[[], Tensor]]:
        layers, _, sources, heads, _, size = cache.shape
        held = _Buffers(
            Encoded(list(cache.new_zeros(layers, 2, sources, heads, read, size)), cache.new_zeros(sources, 1, 1, read)),
            cache.new_zeros(room, dtype=torch.long),
            cache.new_zeros(kept + room, dtype=torch.long),
            cache.new_ones(room, kept + room, dtype=torch.bool),
            cache.new_zeros(kept + room, dtype=torch.long),
            cache.new_zeros(layers, 2, sources, heads, kept + room, size),
        )

        def run() -> Tensor:
            return self._network.decode(held.encoded, held.tokens, held.positions, held.sees, held.second, held.cache)

        if not cache.is_cuda:
            return held, run
        run()  # libraries set themselves up on first use, which a graph cannot hold
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):  # another thread may be loading a model
            states = run()

        def replay() -> Tensor:
            graph.replay()
            return states

        return held, replay


def _size(count: int, least: int) -> int:
    return max(least, 1 << (count - 1).bit_length())
