"""Reads single words with a pretrained multilingual encoder."""

import torch
from torch import Tensor
from tqdm import trange
from transformers import AutoModel, AutoTokenizer

_BATCH = 256


class Encoder:
    """A word's vector is the mean of its tokens' states. Each word is read once."""

    def __init__(self, name: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModel.from_pretrained(name, dtype=torch.bfloat16)
        self._known: dict[str, Tensor] = {}

    @torch.no_grad()
    def __call__(self, words: list[str]) -> Tensor:
        new = sorted(set(words) - set(self._known), key=lambda word: (len(self._tokenizer.tokenize(word)), word))
        for start in trange(0, len(new), _BATCH, desc="words"):
            batch = self._tokenizer(new[start : start + _BATCH], padding=True, return_tensors="pt")
            real = batch["attention_mask"][..., None]
            vectors = (self._model(**batch).last_hidden_state.float() * real).sum(1) / real.sum(1)
            self._known.update(zip(new[start:], vectors, strict=False))
        return torch.stack([self._known[word] for word in words])
