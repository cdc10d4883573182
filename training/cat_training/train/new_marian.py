"""Starts a compact translation model in Marian's format: a vocabulary, and weights that have yet to be trained."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

import rjieba
import torch
from safetensors.torch import save
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from torch import Tensor
from transformers import MarianConfig, MarianMTModel

from cat_models.decoder.layers import Weights
from cat_models.families import marian
from cat_models.tasks import Direction
from cat_training.data.corpus import Row
from cat_training.train.encoder import Encoder

_SAMPLE = 120_000  # rows that the vocabulary is learnt from
_BOUNDARY = "\u241f"  # between Chinese words, so that no piece spans two


def new_marian(
    rows: Sequence[Row], out: Path, pieces: int, width: int, layers: Sequence[int], meanings: str | None
) -> None:
    """Writes an untrained Marian model, with a vocabulary that is learnt from the rows.

    `meanings` names a multilingual encoder, whose vector for each piece becomes that piece's first embedding.
    """
    out.mkdir(parents=True, exist_ok=True)
    model = _vocabulary(rows, pieces)
    splitter = SentencePieceProcessor(model_proto=model)
    languages = sorted({language for row in rows for language in row.languages})
    prompts = [marian.FAMILY.prompt(Direction(languages[0], language)) for language in languages]
    names = ["</s>", "<unk>", *(splitter.id_to_piece(i) for i in range(3, len(splitter))), *prompts, "<pad>"]
    for name in ("source.spm", "target.spm"):
        (out / name).write_bytes(model)
    ids = {name: i for i, name in enumerate(names)}
    (out / "vocab.json").write_text(json.dumps(ids, ensure_ascii=False), encoding="utf-8")
    sizes = {"attention_heads": max(width // 64, 1), "ffn_dim": 4 * width}
    config = MarianConfig(
        vocab_size=len(names),
        d_model=width,
        encoder_layers=layers[0],
        decoder_layers=layers[1],
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},  # type: ignore[arg-type]
        activation_function="relu",
        scale_embedding=True,
        max_position_embeddings=512,
        pad_token_id=ids["<pad>"],
        decoder_start_token_id=ids["<pad>"],
        eos_token_id=0,
        forced_eos_token_id=0,
    )
    config.save_pretrained(out)
    torch.manual_seed(0)
    weights = MarianMTModel(config).state_dict()
    weights = {name: tensor for name, tensor in weights.items() if ".layers." in name or name == "final_logits_bias"}
    table = 0.4 * torch.randn(len(names), width) + (_vectors(names, meanings, width) if meanings else 0)
    weights["model.shared.weight"] = torch.nn.functional.normalize(table)
    save_marian(out, weights)


def save_marian(folder: Path, weights: Weights) -> None:
    halved = {name: tensor.detach().half().cpu().contiguous() for name, tensor in weights.items()}
    (folder / "partial.safetensors").write_bytes(save(halved, {"format": "pt"}))
    (folder / "partial.safetensors").replace(folder / "model.safetensors")


def _vocabulary(rows: Sequence[Row], pieces: int) -> bytes:
    sample = Random(0).choices(rows, [row.weight for row in rows], k=min(_SAMPLE, 2 * len(rows)))
    texts = [
        _BOUNDARY.join(rjieba.cut(text)) if language.startswith("zh") else text
        for row in dict.fromkeys(sample)
        for text, language in zip(row.masked().texts, row.languages, strict=True)
    ]
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type="bpe",
        vocab_size=pieces,
        hard_vocab_limit=False,
        character_coverage=0.99985,
        normalization_rule_name="identity",
        pretokenization_delimiter=_BOUNDARY,
        split_digits=True,
        minloglevel=2,
    )
    return model.getvalue()


@torch.no_grad()
def _vectors(pieces: list[str], name: str, width: int) -> Tensor:
    """Their main components, half whitened, at a mean square of one."""
    vectors = Encoder(name)([piece.strip("▁") for piece in pieces])
    left, strengths, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    turned = (left * strengths.sqrt())[:, :width] @ torch.linalg.qr(torch.randn(width, width))[0]
    return torch.nn.functional.normalize(turned).mul(width**0.5)
