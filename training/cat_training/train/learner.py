"""The served network with layers that learn: all of its weights, or a low-rank adapter on them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cat_models.decoder.adapters import HEADS, NEAR, Mark
from cat_models.decoder.kernels import Backend, Linear, Outliers
from cat_models.decoder.layers import Parts, Weights
from cat_models.decoder.network import Network
from cat_models.families.checkpoint import build_network, read_config, read_weights
from cat_training.train.examples import Batch, Targets

_SHORTLIST = 2500  # tokens, besides the batch's own, that estimate the softmax on a CPU
_TAG_WEIGHT = 3.0  # three tags stand against a whole sentence of tokens
_UNSEEN = -4.0  # the first bias towards later tokens and the other decoder, which the base model never saw
_DISTANCE_UNIT = 8.0  # attention biases are this much larger than other weights, and learn as much faster


class _Layers(Parts):
    """Nothing is merged or quantised, so that gradients pass."""

    fused: dict[str, tuple[Tensor, Tensor | None]]
    output: tuple[Tensor, Tensor | None, float]

    def linear(self, block: str, *names: str, outliers: Outliers = None) -> Linear:
        name = f"{block}.{names[0]}"
        if name not in self.fused:
            weight, bias = self.matrices(block, names)
            self.fused[name] = weight.to(self.dtype), None if bias is None else bias.to(self.dtype)
        weight, bias = self.fused[name]
        if not self.adapter:
            return lambda x: functional.linear(x, weight, bias)
        up, down = (self.adapter[f"{name}.{part}"].to(self.dtype) for part in ("up", "down"))

        def adapted(x: Tensor) -> Tensor:
            rows = x.flatten(0, -2)
            return functional.linear(rows, weight, bias).addmm_(rows @ down.T, up).view(*x.shape[:-1], -1)

        return adapted

    def head(self, name: str, bias: Tensor | None, scale: float) -> Linear:
        self.output = self.weights[name], bias, scale
        return self.logits

    def logits(self, states: Tensor, tokens: Tensor | None = None, offsets: Tensor | None = None) -> Tensor:
        weight, bias, scale = self.output
        if tokens is not None and offsets is not None:
            weight, bias = functional.embedding(tokens, weight), offsets if bias is None else bias[tokens] + offsets
        return functional.linear(states * scale, weight.to(self.dtype), None if bias is None else bias.to(self.dtype))


class Learner(nn.Module):
    """The network in training. Calling it gives a batch's loss. With `rank` at zero, every weight learns."""

    def __init__(self, folder: Path, rank: int, device: torch.device) -> None:
        super().__init__()
        self.config, self.rank, self.device = read_config(folder), rank, device
        fast = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
        self._dtype = torch.bfloat16 if fast else torch.float32
        self._weights = {name: t.to(device, self._dtype if rank else None) for name, t in read_weights(folder).items()}
        self._fused: dict[str, tuple[Tensor, Tensor | None]] = {}
        layers = self._layers(self._weights, {})
        network = build_network(self.config, layers)
        # Each tensor learns in units of what it changes, so that one learning rate suits them all.
        self._units: dict[str, Tensor | float] = {}
        first = self._new_adapter(network, layers) if rank else self._weights
        self.names = list(first)
        self.values = nn.ParameterList(first[name].float().to(device) for name in self.names)
        self.counts = nn.Buffer(torch.full((len(layers.output[0]),), 0.2, device=device))

    def tensors(self) -> Weights:
        return {
            name: value * self._units[name] if name in self._units else value
            for name, value in zip(self.names, self.values, strict=True)
        }

    def start_from(self, adapter: Weights) -> None:
        with torch.no_grad():
            for name, value in zip(self.names, self.values, strict=True):
                value.copy_(adapter[name].to(self.device) / self._units.get(name, 1.0))

    def network(self) -> tuple[Network, _Layers]:
        layers = self._layers(self._weights, self.tensors()) if self.rank else self._layers(self.tensors(), {})
        return build_network(self.config, layers), layers

    def forward(self, batch: Batch, seed: int) -> Tensor:
        network, layers = self.network()
        encoded, longest = network.encode([e.source for e in batch]), max(len(e.tokens) for e in batch)
        sees = np.tile(np.tri(longest, dtype=bool), (len(batch), 1, 1))
        for row, example in zip(sees, batch, strict=True):
            if example.sees is not None:
                row[: len(example.sees), : len(example.sees)] = example.sees
        states = network.decode(
            encoded,
            self._padded([e.tokens for e in batch], longest),
            self._padded([e.positions or range(len(e.tokens)) for e in batch], longest),
            torch.from_numpy(sees).to(self.device),
            self._padded([e.second or () for e in batch], longest),
        )
        losses = []
        if any(e.words for e in batch):
            picked, wanted = self._picked(states, [e.words for e in batch])
            losses.append(self._word_loss(layers, picked, wanted, batch, seed))
        for name in HEADS:
            if any(e.labels.get(name) for e in batch):
                picked, wanted = self._picked(states, [e.labels.get(name, []) for e in batch])
                loss = functional.cross_entropy(network.classifiers[name](picked), wanted, reduction="sum")
                losses.append(loss * (_TAG_WEIGHT if name == "tag" else 1))
        if batch[0].refill:
            filled, wrong = _refilled(network, states, batch)
            longest = max(map(len, filled))
            real = self._padded([[1] * len(tokens) for tokens in filled], longest).bool()
            positions = torch.arange(longest, device=self.device).expand(len(batch), -1)
            states = network.decode(encoded, self._padded(filled, longest), positions, real[:, None])
            picked, wanted = self._picked(states, wrong)
            losses.append(functional.cross_entropy(network.classifiers["delete"](picked), wanted, reduction="sum"))
        # By size and not by targets: else a batch of copies, which has few, would outweigh the others.
        return torch.stack(losses).sum() / sum(len(e.source) + len(e.tokens) for e in batch) * 2

    def _word_loss(self, layers: _Layers, states: Tensor, wanted: Tensor, batch: Batch, seed: int) -> Tensor:
        if self.device.type != "cpu" or not self.training:
            return functional.cross_entropy(layers.logits(states).float(), wanted, reduction="sum")
        # Sampled softmax: a token that is drawn with chance q stands for 1 / q like it.
        self.counts.add_(torch.bincount(wanted, minlength=len(self.counts)))
        chances = (self.counts**0.6 * (_SHORTLIST / (self.counts**0.6).sum())).clamp(max=1)
        chances[wanted] = chances[[token for e in batch for token in e.source if token >= 0]] = 1
        drawn = torch.rand(len(chances), generator=torch.Generator().manual_seed(seed)) < chances
        logits = layers.logits(states, drawn.nonzero()[:, 0], -chances[drawn].log())
        return functional.cross_entropy(logits.float(), drawn.cumsum(0)[wanted] - 1, reduction="sum")

    def _padded(self, rows: Sequence[Sequence[int]], length: int) -> Tensor:
        return torch.tensor([[*row, *[0] * (length - len(row))] for row in rows], device=self.device)

    def _picked(self, states: Tensor, targets: Sequence[Targets]) -> tuple[Tensor, Tensor]:
        found = [(row * states.shape[1] + place, value) for row, each in enumerate(targets) for place, value in each]
        places, wanted = torch.tensor(found, device=self.device).T
        return states.flatten(0, 1).index_select(0, places), wanted

    def _layers(self, weights: Weights, adapter: Weights) -> _Layers:
        layers = _Layers(weights, Backend(str(self.device), "fp32"), adapter, self._dtype)
        layers.fused = self._fused if self.rank else {}
        return layers

    def _new_adapter(self, network: Network, layers: _Layers) -> Weights:
        """One that changes nothing yet."""
        first: Weights = {}
        for name, (weight, _) in layers.fused.items():
            self._units[f"{name}.up"] = weight.float().square().mean(1).sqrt().clamp(min=1e-6)
            first[f"{name}.up"] = torch.zeros(self.rank, len(weight))
            first[f"{name}.down"] = torch.randn(self.rank, weight.shape[1]) / self.rank**0.5
        table = self._weights.get("shared.weight", layers.output[0]).float().cpu()
        self._units |= {"marks": 2 * float(table.std()), "distances": _DISTANCE_UNIT}
        first["marks"] = table[network.start] / self._units["marks"] + 0.15 * torch.randn(len(Mark), table.shape[1])
        first["distances"] = torch.full((network.heads, 2, 2 * NEAR + 1), _UNSEEN / _DISTANCE_UNIT)
        first["distances"][:, 0, : NEAR + 1] = 0
        for name, classes in HEADS.items():
            first[f"heads.{name}"], self._units[f"heads.{name}"] = torch.zeros(classes, table.shape[1] + 1), 0.3
        return first


@torch.no_grad()
def _refilled(network: Network, states: Tensor, batch: Batch) -> tuple[list[list[int]], list[Targets]]:
    """Each example's masks as the model fills them, and which of its tokens are then wrong."""
    places = [(row, place) for row, e in enumerate(batch) for place, _ in e.words]
    guesses = iter(network.head(states[[r for r, _ in places], [p for _, p in places]]).argmax(-1).tolist())
    filled, wrong = [], []
    for example in batch:
        assert example.refill
        tokens, mistakes = list(example.tokens), set()
        for place, wanted in example.words:
            tokens[place + 1] = next(guesses)
            mistakes |= {place + 1} if tokens[place + 1] != wanted else set()
        filled.append(tokens[example.refill])
        wrong.append([(i, int(i + example.refill.start in mistakes)) for i in range(len(filled[-1]))])
    return filled, wrong
