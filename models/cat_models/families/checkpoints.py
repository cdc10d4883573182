"""Builds the lean network from a Hugging Face folder. Only tensors and JSON are read."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from cat_models.decoder.adapters import Adapter
from cat_models.decoder.kernels import Backend, Linear
from cat_models.decoder.layers import Parts, Shared
from cat_models.decoder.network import MAX_TOKENS, Attention, FeedForward, Layer, Network, Norm, Stack

Config = dict[str, Any]
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "silu": functional.silu,
    "swish": functional.silu,
}


def read_config(folder: Path) -> Config:
    config: Config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") not in ("t5", "marian"):
        raise ValueError(f"its type is {config.get('model_type')!r}; only T5 and Marian models are supported")
    return config


class _Stored(Mapping[str, Tensor]):
    """Each tensor maps its file anew, so that its pages leave memory as soon as it is quantised."""

    def __init__(self, shards: list[Path]) -> None:
        self._shards = {name: shard for shard in shards for name in load_file(shard)}

    def __getitem__(self, name: str) -> Tensor:
        with safe_open(self._shards[name], "pt") as file:
            tensor: Tensor = file.get_tensor(name)
        return tensor

    def __iter__(self) -> Iterator[str]:
        return iter(self._shards)

    def __len__(self) -> int:
        return len(self._shards)


def read_weights(folder: Path) -> Mapping[str, Tensor]:
    if shards := sorted(folder.glob("model*.safetensors")):
        return _Stored(shards)
    return dict(torch.load(folder / "pytorch_model.bin", map_location="cpu", weights_only=True))


def load_network(
    folder: Path, backend: Backend, adapter: Adapter | None = None, shared: Shared | None = None
) -> Network:
    parts = Parts(read_weights(folder), backend, adapter.read() if adapter else {}, shared=shared or Shared())
    return build_network(read_config(folder), parts)


def build_network(config: Config, parts: Parts) -> Network:
    return (_t5 if config["model_type"] == "t5" else _marian)(config, parts)


def _t5(config: Config, parts: Parts) -> Network:
    gated, _, activation = config.get("feed_forward_proj", "relu").rpartition("-")
    nonlinearity = ACTIVATIONS["gelu_new" if gated and activation == "gelu" else activation]
    weights, linear = parts.weights, parts.linear
    embed = parts.embedding("shared.weight")

    def norm(name: str) -> Norm:
        gain = parts.tensor(f"{name}.weight")
        return lambda x: torch.rms_norm(x, gain.shape, gain, config["layer_norm_epsilon"])

    def gate(x: Tensor) -> Tensor:
        first, second = x.chunk(2, -1)
        return nonlinearity(first) * second

    def layer(block: str, decoder: bool) -> Layer:
        own, cross = f"{block}.0.SelfAttention", f"{block}.1.EncDecAttention"
        last = f"{block}.{2 if decoder else 1}"
        return Layer(
            Attention(norm(f"{block}.0.layer_norm"), linear(own, "q", "k", "v"), linear(own, "o")),
            Attention(norm(f"{block}.1.layer_norm"), linear(cross, "q"), linear(cross, "o"), linear(cross, "k", "v"))
            if decoder
            else None,
            FeedForward(
                norm(f"{last}.layer_norm"),
                linear(f"{last}.DenseReluDense", *(("wi_0", "wi_1") if gated else ("wi",))),
                gate if gated else nonlinearity,
                linear(f"{last}.DenseReluDense", "wo", outliers="rows"),
            ),
        )

    def stack(name: str, depth: int) -> Stack:
        table = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        buckets = _buckets(len(table), config.get("relative_attention_max_distance", 128), name == "encoder")
        return Stack(
            lambda tokens, _: embed(tokens),
            [layer(f"{name}.block.{i}.layer", name == "decoder") for i in range(depth)],
            norm(f"{name}.final_layer_norm"),
            parts.distance_bias(table[buckets].T, name == "decoder"),
        )

    head = "lm_head.weight" if "lm_head.weight" in weights else "shared.weight"
    scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    return Network(
        stack("encoder", config["num_layers"]),
        stack("decoder", config.get("num_decoder_layers") or config["num_layers"]),
        parts.head(head, None, config["d_model"] ** -0.5 if scaled else 1),
        parts.classifiers(),
        heads=config["num_heads"],
        scale=1.0,
        norm_first=True,
        start=config.get("decoder_start_token_id") or 0,
        device=parts.backend.device,
    )


def _buckets(count: int, farthest: int, both_ways: bool) -> Tensor:
    """T5's bucket for each distance from -MAX_TOKENS to MAX_TOKENS: exact nearby, logarithmic beyond."""
    offsets = torch.arange(-MAX_TOKENS, MAX_TOKENS + 1)
    count //= 2 if both_ways else 1
    distance = offsets.abs() if both_ways else (-offsets).clamp(min=0)
    exact = count // 2
    far = exact + (torch.log(distance.clamp(min=1) / exact) / math.log(farthest / exact) * (count - exact)).long()
    return torch.where(distance < exact, distance, far.clamp(max=count - 1)) + (offsets > 0) * count * both_ways


@cache
def _sinusoids(width: int) -> Tensor:
    angles = torch.arange(MAX_TOKENS + 1).double()[:, None] / 10000 ** (torch.arange(0, width, 2).double() / width)
    return torch.cat([angles.sin(), angles.cos()], 1)


def _marian(config: Config, parts: Parts) -> Network:
    width, heads = config["d_model"], config["decoder_attention_heads"]
    weights, linear = parts.weights, parts.linear
    sinusoids = _sinusoids(width).to(parts.backend.device, parts.dtype)
    scale = math.sqrt(width) if config.get("scale_embedding") else 1.0

    def embedding(name: str) -> str:
        own = f"{name}.embed_tokens.weight"
        return own if own in weights else "model.shared.weight"

    def norm(name: str) -> Norm:
        gain, bias = parts.tensor(f"{name}.weight"), parts.tensor(f"{name}.bias")
        return lambda x: functional.layer_norm(x, gain.shape, gain, bias)

    def attention(block: str, *inputs: str, source: Linear | None = None) -> Attention:
        return Attention(norm(f"{block}_layer_norm"), linear(block, *inputs), linear(block, "out_proj"), source)

    def layer(block: str, decoder: bool) -> Layer:
        cross = f"{block}.encoder_attn"
        activation = ACTIVATIONS[config["activation_function"]]
        return Layer(
            attention(f"{block}.self_attn", "q_proj", "k_proj", "v_proj"),
            attention(cross, "q_proj", source=linear(cross, "k_proj", "v_proj")) if decoder else None,
            FeedForward(
                norm(f"{block}.final_layer_norm"),
                linear(block, "fc1"),
                activation,
                linear(block, "fc2", outliers="rows"),
            ),
        )

    def stack(name: str) -> Stack:
        embed = parts.embedding(embedding(f"model.{name}"))
        return Stack(
            lambda tokens, positions: embed(tokens) * scale + sinusoids[positions],
            [layer(f"model.{name}.layers.{i}", name == "decoder") for i in range(config[f"{name}_layers"])],
            lambda x: x,
            parts.distance_bias(torch.zeros(heads, 2 * MAX_TOKENS + 1), name == "decoder"),
        )

    head = "lm_head.weight" if "lm_head.weight" in weights else embedding("model.decoder")
    return Network(
        stack("encoder"),
        stack("decoder"),
        parts.head(head, weights["final_logits_bias"][0] if "final_logits_bias" in weights else None, 1.0),
        parts.classifiers(),
        heads=heads,
        scale=(width // heads) ** -0.5,
        norm_first=False,
        start=config["decoder_start_token_id"],
        device=parts.backend.device,
    )
