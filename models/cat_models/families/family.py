"""The record that says how one kind of checkpoint is read and run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from torch import Tensor
from torch.nn import functional

from cat_models.decoder.layers import Parts
from cat_models.decoder.network import Network
from cat_models.decoder.vocabulary import Tokenizer
from cat_models.tasks import Direction

Config = dict[str, Any]
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "silu": functional.silu,
    "swish": functional.silu,
}


@dataclass(frozen=True)
class Family:
    """All that differs between two kinds of model. To add one, write its record and list it in `registry.py`."""

    name: str  # as users know it
    model_type: str  # as `config.json` names it
    build: Callable[[Config, Parts], Network]
    tokenizers: Callable[[Path], tuple[Tokenizer, Tokenizer]]  # of the source and of the target
    prompt: Callable[[Direction], str]  # what goes before the source: words, or one token such as `>>por<<`
    reference: str  # the class in `transformers` that the network is checked against
