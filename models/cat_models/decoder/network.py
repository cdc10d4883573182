"""One lean encoder-decoder Transformer, for T5 and Marian alike.

Shapes: S sources, L source tokens, N new target tokens, K cached ones, H heads of size D, width W.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from cat_models.decoder.kernels import Linear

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
    """The encoder or the decoder."""

    embed: Callable[[Tensor, Tensor], Tensor]  # tokens, positions
    layers: Sequence[Layer]
    final_norm: Norm
    # [H, 2, 2 * MAX_TOKENS + 1]: by whether the key is another decoder's, and by its position less the query's
    distance_bias: Tensor


@dataclass(frozen=True)
class Encoded:
    """What the decoder needs of the sources, once the encoder has read them."""

    keys_values: Sequence[Tensor]  # for each decoder layer, [2, S, H, L, D]
    padding: Tensor | None  # [S, 1, 1, L], -inf on padding


@dataclass(frozen=True, eq=False)
class Network:
    """The whole Transformer. It holds no state: the cache is the caller's."""

    encoder: Stack
    decoder: Stack
    head: Linear
    classifiers: Mapping[str, Linear]  # an adapter's
    heads: int
    scale: float  # of attention scores
    norm_first: bool  # T5 normalises before a block, Marian after it
    start: int
    device: str

    def encode(self, sources: Sequence[Sequence[int]]) -> Encoded:
        longest = max(map(len, sources))
        tokens = torch.tensor([[*ids, *[0] * (longest - len(ids))] for ids in sources], device=self.device)
        positions = torch.arange(longest, device=self.device)
        bias = self.encoder.distance_bias[None, :, 0, positions[None] - positions[:, None] + MAX_TOKENS]
        padding = None
        if any(len(ids) < longest for ids in sources):
            lengths = torch.tensor([len(ids) for ids in sources], device=self.device)
            padding = torch.where(positions < lengths[:, None], 0.0, -torch.inf)[:, None, None].to(bias.dtype)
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
        tokens: Tensor,  # [N]; this and the next three may also have a row for each source
        positions: Tensor,  # [K + N]
        sees: Tensor,  # [N, K + N], whether a new token attends to a token
        second: Tensor | None = None,  # [K + N], whether a token is the second decoder's
        cache: Tensor | None = None,  # [layers, 2, S, H, K + N, D], whose last N places this call fills
        attention: list[Tensor] | None = None,  # receives each layer's cross-attention, [S, N, L]
    ) -> Tensor:
        """Runs new tokens through the decoder. Gives states [S, N, W], which `head` turns into logits."""
        count = tokens.shape[-1]
        distances = positions[..., None, :] - positions[..., -count:, None] + MAX_TOKENS
        if second is not None:
            distances = distances + (second[..., None, :] != second[..., -count:, None]) * (2 * MAX_TOKENS + 1)
        bias = self.decoder.distance_bias.flatten(1).index_select(1, distances.flatten()).view(-1, *distances.shape)
        bias = bias.to(encoded.keys_values[0].dtype).masked_fill(~sees, -torch.inf)
        bias = bias.view(self.heads, -1, *distances.shape[-2:]).transpose(0, 1)
        x = self.decoder.embed(tokens, positions[..., -count:]).expand(encoded.keys_values[0].shape[1], -1, -1)
        for depth, (layer, source) in enumerate(zip(self.decoder.layers, encoded.keys_values, strict=True)):
            assert layer.cross
            projected = self._split(layer.own.project(self._enter(layer.own.norm, x)), 3)
            queries, keys, values = projected
            if cache is not None:
                cache[depth, ..., -count:, :] = projected[1:]
                keys, values = cache[depth]
            x = self._attend(layer.own, x, queries, keys, values, bias)
            queries = self._split(layer.cross.project(self._enter(layer.cross.norm, x)), 1).squeeze(0)
            keys, values = source
            if attention is not None:
                scores = queries @ keys.mT * self.scale + (0 if encoded.padding is None else encoded.padding)
                attention.append(scores.softmax(-1).mean(1))
            x = self._attend(layer.cross, x, queries, keys, values, encoded.padding)
            x = self._feed_forward(layer.feed_forward, x)
        return self.decoder.final_norm(x)

    def _split(self, x: Tensor, parts: int) -> Tensor:
        """[S, N, parts * H * D] to [parts, S, H, N, D]."""
        return x.view(*x.shape[:2], parts, self.heads, -1).permute(2, 0, 3, 1, 4)

    def _attend(
        self, block: Attention, x: Tensor, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None
    ) -> Tensor:
        if queries.requires_grad and queries.is_cpu:  # where the fused kernel's gradient is several times slower
            scores = queries.contiguous() @ keys.contiguous().mT * self.scale
            mixed = (scores if bias is None else scores + bias).softmax(-1) @ values
        else:
            mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=self.scale)
        return self._leave(block.norm, x + block.output(mixed.transpose(1, 2).flatten(2)))

    def _feed_forward(self, block: FeedForward, x: Tensor) -> Tensor:
        return self._leave(block.norm, x + block.output(block.activate(block.expand(self._enter(block.norm, x)))))

    def _enter(self, norm: Norm, x: Tensor) -> Tensor:
        return norm(x) if self.norm_first else x

    def _leave(self, norm: Norm, x: Tensor) -> Tensor:
        return x if self.norm_first else norm(x)
