"""What `cat-train` learns on top of a pretrained model, and the file that holds it.

The file is safetensors. Its metadata has the format's version, the base model, and what the adapter was trained for.
Its tensors are `NAME.up` and `NAME.down` for each matrix, where `up.T @ down` is added to the matrix; `marks`, the
embeddings of `Mark`; `distances`, added to the decoder's attention; and `heads.NAME` for each of `HEADS`. A large
tensor is stored in eight bits, with `NAME.scale` for its rows.
"""

import json
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor

VERSION = 1
NEAR = 24  # distances up to this have a bias each
LONGEST_GAP = 11
HEADS = {"tag": 2, "delete": 2, "gap": LONGEST_GAP + 1}  # small classifiers of a decoder state, and their classes


class Mark(IntEnum):
    """Tokens that no vocabulary has. They are negative, so that they suit every base model."""

    MASK = -1
    SECOND = -2  # starts the second decoder
    INITIAL = -3  # before the translation that is to be edited
    GONE = -4  # before words that only the old source has
    COME = -5  # before words that only the new source has
    SAME = -6  # ends either
    INS = -7
    NO_INS = -8
    SUB = -9
    NO_SUB = -10
    DEL = -11
    NO_DEL = -12


@dataclass(frozen=True)
class Adapter:
    """An adapter's file, and what it was trained for. Its tensors are read only when they are needed."""

    path: Path
    base: str  # a hub name, the name of a shipped model, or a folder
    tasks: tuple[str, ...]
    directions: tuple[str, ...]

    @staticmethod
    def open(path: Path) -> "Adapter":
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {}).get("cat-lsp", "null"))
        if not about:
            raise ValueError("cat-train did not write it")
        if about["version"] > VERSION:
            raise ValueError("it needs a newer cat-lsp")
        return Adapter(path, about["base"], tuple(about["tasks"]), tuple(about["directions"]))

    def read(self) -> dict[str, Tensor]:
        held = load_file(self.path)
        if "independent" in self.tasks:  # two decoders that were trained not to see each other
            held["distances"] = held["distances"].index_fill(1, torch.tensor([1]), -1e4)
        return {
            name: tensor.float() * held.get(f"{name}.scale", 1)
            for name, tensor in held.items()
            if not name.endswith(".scale")
        }

    def write(self, tensors: dict[str, Tensor]) -> None:
        held = {}
        for name, tensor in tensors.items():
            held[name] = tensor = tensor.detach().float().cpu().contiguous()
            if name.endswith((".up", ".down")):
                scale = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
                held |= {name: (tensor / scale).round().to(torch.int8), f"{name}.scale": scale}
        about = {"version": VERSION, "base": self.base, "tasks": self.tasks, "directions": self.directions}
        partial = self.path.with_name(self.path.name + ".partial")
        partial.write_bytes(save(held, {"cat-lsp": json.dumps(about)}))
        partial.replace(self.path)
