"""Turns the tensors of a checkpoint, and of an adapter on it, into layers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from cat_models.adapters import HEADS, NEAR
from cat_models.kernels import Backend, Linear, Outliers
from cat_models.network import MAX_TOKENS

Weights = dict[str, Tensor]


@dataclass
class Parts:
    """For serving: the adapter is merged into the weights. Training overrides this with layers that learn."""

    weights: Weights
    backend: Backend
    adapter: Weights
    dtype: torch.dtype = torch.float32  # of the activations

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

    def head(self, weight: Tensor, bias: Tensor | None, scale: float) -> Linear:
        return self.backend.linear(weight.float() * scale, bias, "channels")

    def classifiers(self) -> dict[str, Linear]:
        held = {name: self.adapter[f"heads.{name}"].to(self.backend.device) for name in HEADS if self.adapter}
        return {name: partial(_classify, weight) for name, weight in held.items()}

    def embedding(self, table: Tensor) -> Callable[[Tensor], Tensor]:
        table = table.to(self.backend.device)
        if not self.adapter:
            return lambda tokens: functional.embedding(tokens, table).to(self.dtype)
        marks = self.adapter["marks"].to(self.backend.device, self.dtype)
        return lambda tokens: torch.where(
            tokens[..., None] < 0, marks[(-1 - tokens).clamp(min=0)], table[tokens].to(self.dtype)
        )

    def distance_bias(self, own: Tensor, decoder: bool) -> Tensor:
        bias = own.to(self.backend.device)[:, None].expand(-1, 2, -1)
        if self.adapter and decoder:
            nearest = torch.arange(-MAX_TOKENS, MAX_TOKENS + 1).clamp(-NEAR, NEAR) + NEAR
            bias = bias + self.adapter["distances"].to(self.backend.device)[..., nearest]
        return bias.to(self.dtype).contiguous()


def _classify(weight: Tensor, states: Tensor) -> Tensor:
    return functional.linear(functional.rms_norm(states.float(), states.shape[-1:]), weight[:, 1:], weight[:, 0])
