"""One lean encoder-decoder Transformer, for T5 and Marian alike.

Shapes: S sources, L source tokens, N new target tokens, K cached ones, H heads of size D, width W.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from cat_models.kernels import Linear

MAX_TOKENS = 512
Norm = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Attention:
    norm: Norm
    project: Linear  # queries, keys and values in self-attention; queries alone in cross-attention
    output: Linear
    project_source: Linear | None = None  # keys and values in cross-attention


@dataclass(frozen=True)
class FeedForward:
    norm: Norm
    expand: Linear
    activate: Callable[[Tensor], Tensor]
    output: Linear


@dataclass(frozen=True)
class Layer:
    own: Attention
    cross: Attention | None
    feed_forward: FeedForward


@dataclass(frozen=True)
class Stack:
    embed: Callable[[Tensor, Tensor], Tensor]  # tokens, positions
    layers: Sequence[Layer]
    final_norm: Norm
    distance_bias: Tensor  # [H, 2 * MAX_TOKENS + 1], by key position - query position + MAX_TOKENS


@dataclass(frozen=True)
class Encoded:
    keys_values: Sequence[Tensor]  # for each decoder layer, [2, S, H, L, D]
    padding: Tensor | None  # [S, 1, 1, L], -inf on padding


@dataclass(frozen=True)
class Network:
    encoder: Stack
    decoder: Stack
    head: Linear
    heads: int
    scale: float  # of attention scores
    norm_first: bool  # T5 normalises before a block, Marian after it
    start: int
    device: str

    def encode(self, sources: Sequence[Sequence[int]]) -> Encoded:
        longest = max(map(len, sources))
        tokens = torch.tensor([[*ids, *[0] * (longest - len(ids))] for ids in sources], device=self.device)
        positions = torch.arange(longest, device=self.device)
        bias = self.encoder.distance_bias[None, :, positions[None] - positions[:, None] + MAX_TOKENS]
        padding = None
        if any(len(ids) < longest for ids in sources):
            lengths = torch.tensor([len(ids) for ids in sources], device=self.device)
            padding = torch.where(positions < lengths[:, None], 0.0, -torch.inf)[:, None, None]
            bias = bias + padding
        x = self.encoder.embed(tokens, positions)
        for layer in self.encoder.layers:
            queries, keys, values = self._split(layer.own.project(self._enter(layer.own.norm, x)), 3)
            x = self._attend(layer.own, x, queries, keys, values, bias)
            x = self._feed_forward(layer.feed_forward, x)
        x = self.encoder.final_norm(x)
        projections = [layer.cross.project_source for layer in self.decoder.layers if layer.cross]
        return Encoded([self._split(project(x), 2).contiguous() for project in projections if project], padding)

    def decode(
        self,
        encoded: Encoded,
        tokens: Tensor,  # [N]
        positions: Tensor,  # [K + N]
        sees: Tensor,  # [N, K + N], whether a new token attends to a token
        cache: Tensor,  # [layers, 2, S, H, K + N, D], whose last N places this call fills
        attention: list[Tensor] | None = None,  # receives each layer's cross-attention, [S, N, L]
    ) -> Tensor:
        """The states [S, N, W] that `head` turns into the logits of the next token."""
        new = positions[-len(tokens) :]
        bias = self.decoder.distance_bias[:, positions[None] - new[:, None] + MAX_TOKENS]
        bias = bias.masked_fill_(~sees, -torch.inf)[None]
        x = self.decoder.embed(tokens, new).expand(cache.shape[2], -1, -1)
        for layer, own, source in zip(self.decoder.layers, cache, encoded.keys_values, strict=True):
            assert layer.cross
            projected = self._split(layer.own.project(self._enter(layer.own.norm, x)), 3)
            own[..., -len(tokens) :, :] = projected[1:]
            x = self._attend(layer.own, x, projected[0], own[0], own[1], bias)
            queries = self._split(layer.cross.project(self._enter(layer.cross.norm, x)), 1)[0]
            if attention is not None:
                scores = queries @ source[0].mT * self.scale + (0 if encoded.padding is None else encoded.padding)
                attention.append(scores.softmax(-1).mean(1))
            x = self._attend(layer.cross, x, queries, source[0], source[1], encoded.padding)
            x = self._feed_forward(layer.feed_forward, x)
        return self.decoder.final_norm(x)

    def _split(self, x: Tensor, parts: int) -> Tensor:
        """[S, N, parts * H * D] to [parts, S, H, N, D]."""
        return x.view(*x.shape[:2], parts, self.heads, -1).permute(2, 0, 3, 1, 4)

    def _attend(
        self, block: Attention, x: Tensor, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None
    ) -> Tensor:
        mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=self.scale)
        return self._leave(block.norm, x + block.output(mixed.transpose(1, 2).flatten(2)))

    def _feed_forward(self, block: FeedForward, x: Tensor) -> Tensor:
        return self._leave(block.norm, x + block.output(block.activate(block.expand(self._enter(block.norm, x)))))

    def _enter(self, norm: Norm, x: Tensor) -> Tensor:
        return norm(x) if self.norm_first else x

    def _leave(self, norm: Norm, x: Tensor) -> Tensor:
        return x if self.norm_first else norm(x)
