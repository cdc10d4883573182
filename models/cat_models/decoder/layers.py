"""Turns the tensors of a checkpoint, and of an adapter on it, into layers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from cat_models.decoder.adapters import HEADS, NEAR
from cat_models.decoder.kernels import Backend, Linear, Outliers
from cat_models.decoder.network import MAX_TOKENS

Weights = dict[str, Tensor]


@dataclass
class Shared:
    """The layers that no adapter changes, by their tensor's name. A model's networks hold them once."""

    tables: Weights = field(default_factory=dict)
    heads: dict[str, Linear] = field(default_factory=dict)


@dataclass
class Parts:
    """Makes the layers for serving, with the adapter merged in. Training overrides it with layers that learn."""

    weights: Mapping[str, Tensor]
    backend: Backend
    adapter: Weights
    dtype: torch.dtype = torch.float32  # of the activations
    shared: Shared = field(default_factory=Shared)

    def tensor(self, name: str) -> Tensor:
        return self.weights[name].to(self.backend.device, self.dtype, copy=True)

    def matrices(self, block: str, names: Sequence[str]) -> tuple[Tensor, Tensor | None]:
        """The weights and biases of layers that read the same input, as those of one layer."""
        weight, bias = ([self.weights.get(f"{block}.{name}.{part}") for name in names] for part in ("weight", "bias"))
        return torch.cat(weight), None if bias[0] is None else torch.cat(bias)  # type: ignore[arg-type]

    def linear(self, block: str, *names: str, outliers: Outliers = None) -> Linear:
        weight, bias = self.matrices(block, names)
        if (up := self.adapter.get(f"{block}.{names[0]}.up")) is not None:
            weight = weight.float().addmm_(up.T, self.adapter[f"{block}.{names[0]}.down"])
        return self.backend.linear(weight, bias, outliers)

    def head(self, name: str, bias: Tensor | None, scale: float) -> Linear:
        if name not in self.shared.heads:
            self.shared.heads[name] = self.backend.linear(self.weights[name].float() * scale, bias, "channels")
        return self.shared.heads[name]

    def classifiers(self) -> dict[str, Linear]:
        held = {name: self.adapter[f"heads.{name}"].to(self.backend.device) for name in HEADS if self.adapter}
        return {name: partial(_classify, weight) for name, weight in held.items()}

    def embedding(self, name: str) -> Callable[[Tensor], Tensor]:
        if name not in self.shared.tables:
            dtype = torch.float16 if self.backend.precision == "int8" else None
            self.shared.tables[name] = self.weights[name].to(self.backend.device, dtype)
        table = self.shared.tables[name]
        if not self.adapter:
            return lambda tokens: functional.embedding(tokens, table).to(self.dtype)
        marks = self.adapter["marks"].to(self.backend.device, self.dtype)

        def embed(tokens: Tensor) -> Tensor:
            marked = functional.embedding((-1 - tokens).clamp(min=0), marks)
            return torch.where(tokens[..., None] < 0, marked, table[tokens].to(self.dtype))

        return embed

    def distance_bias(self, own: Tensor, decoder: bool) -> Tensor:
        bias = own.to(self.backend.device)[:, None].expand(-1, 2, -1)
        if self.adapter and decoder:
            nearest = torch.arange(-MAX_TOKENS, MAX_TOKENS + 1).clamp(-NEAR, NEAR) + NEAR
            bias = bias + self.adapter["distances"].to(self.backend.device)[..., nearest]
        # The decoder's learns, from the sum of very many gradients, which bf16 cannot hold.
        return bias.to(torch.float32 if decoder else self.dtype).contiguous()


def _classify(weight: Tensor, states: Tensor) -> Tensor:
    return functional.linear(functional.rms_norm(states.float(), states.shape[-1:]), weight[:, 1:], weight[:, 0])
