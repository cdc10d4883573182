"""Marian, as in Opus-MT: sinusoidal positions, and a token before the source that picks the target language."""

import json
import math
from functools import cache
from pathlib import Path

import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from torch.nn import functional

from cat_models.decoder.kernels import Linear
from cat_models.decoder.layers import Parts
from cat_models.decoder.network import MAX_TOKENS, Attention, FeedForward, Layer, Network, Norm, Stack
from cat_models.decoder.vocabulary import Tokenizer
from cat_models.families.family import ACTIVATIONS, Config, Family
from cat_models.tasks import Direction
from cat_text.languages.registry import language_for


@cache
def _sinusoids(width: int) -> Tensor:
    angles = torch.arange(MAX_TOKENS + 1).double()[:, None] / 10000 ** (torch.arange(0, width, 2).double() / width)
    return torch.cat([angles.sin(), angles.cos()], 1)


def _build(config: Config, parts: Parts) -> Network:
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


def _tokenizers(folder: Path) -> tuple[Tokenizer, Tokenizer]:
    """The ids are those of `vocab.json`, and not SentencePiece's own."""
    source_ids = target_ids = json.loads((folder / "vocab.json").read_bytes())
    if (folder / "target_vocab.json").exists():
        target_ids = json.loads((folder / "target_vocab.json").read_bytes())
    return (
        Tokenizer(SentencePieceProcessor(model_file=str(folder / "source.spm")), source_ids),
        Tokenizer(SentencePieceProcessor(model_file=str(folder / "target.spm")), target_ids),
    )


def _prompt(direction: Direction) -> str:
    return language_for(direction.target).marian_token or f">>{direction.target}<<"


FAMILY = Family(
    name="Marian", model_type="marian", build=_build, tokenizers=_tokenizers, prompt=_prompt, reference="MarianMTModel"
)
