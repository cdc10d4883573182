"""Reads a model's folder, as Hugging Face lays it out. Only tensors and JSON are read."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

from cat_models.decoder.adapters import Adapter
from cat_models.decoder.kernels import Backend
from cat_models.decoder.layers import Parts, Shared
from cat_models.decoder.network import Network
from cat_models.decoder.vocabulary import Vocabulary
from cat_models.families.family import Config, Family
from cat_models.families.registry import FAMILIES


def read_config(folder: Path) -> Config:
    """Reads `config.json`, and refuses a model of an unknown family."""
    config: Config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") not in FAMILIES:
        known = " and ".join(family.name for family in FAMILIES.values())
        raise ValueError(f"its type is {config.get('model_type')!r}; only {known} models are supported")
    return config


def family_of(folder: Path) -> Family:
    return FAMILIES[read_config(folder)["model_type"]]


def read_vocabulary(folder: Path, language: str) -> Vocabulary:
    """Reads the vocabulary, for writing text in `language`."""
    config = read_config(folder)
    return Vocabulary(
        *family_of(folder).tokenizers(folder),
        language=language,
        start=config.get("decoder_start_token_id") or 0,
        end=config["eos_token_id"],
        size=config.get("decoder_vocab_size") or config["vocab_size"],
    )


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
    return FAMILIES[config["model_type"]].build(config, parts)
