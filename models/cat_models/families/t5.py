"""T5 and Flan-T5: one vocabulary, relative positions, and an instruction before the source."""

import math
from pathlib import Path

import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor

from cat_models.decoder.layers import Parts
from cat_models.decoder.network import MAX_TOKENS, Attention, FeedForward, Layer, Network, Norm, Stack
from cat_models.decoder.vocabulary import Tokenizer
from cat_models.families.family import ACTIVATIONS, Config, Family
from cat_models.tasks import Direction
from cat_text.languages.registry import language_name


def _build(config: Config, parts: Parts) -> Network:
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


def _tokenizers(folder: Path) -> tuple[Tokenizer, Tokenizer]:
    splitter = SentencePieceProcessor(model_file=str(folder / "spiece.model"))
    both = Tokenizer(splitter, {splitter.id_to_piece(i): i for i in range(len(splitter))})
    return both, both


def _prompt(direction: Direction) -> str:
    return f"translate {language_name(direction.source)} to {language_name(direction.target)}:"


FAMILY = Family(
    name="T5",
    model_type="t5",
    build=_build,
    tokenizers=_tokenizers,
    prompt=_prompt,
    reference="T5ForConditionalGeneration",
)
