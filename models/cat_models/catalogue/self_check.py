"""Checks the lean decoder against `transformers`, once for each model on each machine.

Its output for the default models is on record, which spares their first start some seconds and 250 MB.
`python -m cat_models.catalogue.self_check NAME:en-de...` prints `proofs.json`.
"""

import hashlib
import json
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
from platformdirs import user_cache_path
from torch import Tensor

from cat_models.catalogue import hub, registry
from cat_models.catalogue.load import load_translator
from cat_models.decoder.kernels import Backend
from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import Prefix, PrefixTree
from cat_models.families.checkpoint import family_of, read_config
from cat_models.tasks import Direction
from cat_models.translate import beam_search

_SENTENCE = "The valve opens when the tank is full."
_LARGEST_DIVERGENCE = 0.15  # mean KL in nats; rounding to eight bits gives about 0.01, a wrong layer over 1
_RECORDED = 4  # tokens at each step; all the others count as one


def prove(model: Translator, folder: Path, backend: Backend) -> None:
    """Raises `ValueError` if the model's output differs from that of `transformers`. A pass is remembered."""
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(folder.iterdir())]
    key = hashlib.sha256(repr((folder, stamps, backend, torch.__version__)).encode()).hexdigest()[:32]
    mark = user_cache_path("cat-lsp") / "proven" / key
    if mark.exists():
        return
    if not matches_record(model, folder) and (found := divergence(model, folder)) > _LARGEST_DIVERGENCE:
        raise ValueError(f"its output in {backend.precision} differs from that of transformers (KL {found:.2f})")
    with suppress(OSError):  # without the mark, the next start proves it again
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def matches_record(model: Translator, folder: Path) -> bool:
    """Whether the model's output agrees with the one that `proofs.json` has for it."""
    if not (record := json.loads((files("cat_models.catalogue") / "proofs.json").read_bytes()).get(_kind(folder))):
        return False
    ours = _lean(model, record["source"], tuple(record["target"])).exp().gather(1, torch.tensor(record["tokens"]))
    both = torch.stack([ours, torch.tensor(record["per_mille"]) / 1000])
    both = torch.cat([both, 1 - both.sum(-1, keepdim=True)], -1).clamp(min=1e-4).log()
    return _kl(both[0], both[1]) <= _LARGEST_DIVERGENCE


def divergence(model: Translator, folder: Path, sentence: str = _SENTENCE) -> float:
    """Measures how far the model's probabilities are from those of `transformers`, as mean KL in nats."""
    source, target, theirs = _reference(model, folder, sentence)
    return _kl(_lean(model, source, target), theirs)


def _record(folder: Path, direction: Direction) -> dict[str, Any]:
    model = load_translator(folder, direction, Backend.best())
    source, target, theirs = _reference(model, folder, _SENTENCE)
    chances, tokens = theirs.exp().topk(_RECORDED)
    return {"source": source, "target": target, "tokens": tokens.tolist(), "per_mille": (1000 * chances).int().tolist()}


def _reference(model: Translator, folder: Path, sentence: str) -> tuple[Prefix, Prefix, Tensor]:
    """The sentence, its translation, and the log-probabilities along that."""
    import transformers

    transformers.logging.disable_progress_bar()
    architecture = getattr(transformers, family_of(folder).reference)
    # The attention is named, since a model's configuration could otherwise name a kernel to be fetched and run.
    reference = architecture.from_pretrained(
        folder, local_files_only=True, dtype=torch.float32, attn_implementation="eager"
    )
    source = model.source_tokens(sentence)
    target = next(iter(beam_search(model, sentence, 1, 24)), model.target_tokens(sentence))
    found = reference(
        input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([[model.network.start, *target]])
    )
    return source, target, found.logits[0].detach().log_softmax(-1)


def _lean(model: Translator, source: Prefix, target: Prefix) -> Tensor:
    tree = PrefixTree(model.network, [source], model.pause)
    return tree.logits([target[:i] for i in range(len(target) + 1)])[0].cpu().log_softmax(-1)


def _kl(ours: Tensor, theirs: Tensor) -> float:
    return float((theirs.exp() * (theirs - ours)).sum(-1).mean())


def _kind(folder: Path) -> str:
    return hashlib.sha256(json.dumps(read_config(folder), sort_keys=True).encode()).hexdigest()[:16]


if __name__ == "__main__":
    lines = []
    for name, way in (argument.rsplit(":", 1) for argument in sys.argv[1:]):
        place = hub.fetched(registry.located(name))
        lines.append(f'"{_kind(place)}": {json.dumps({"name": name} | _record(place, Direction(*way.split("-"))))}')
    print("{", ",\n".join(lines), "}", sep="\n")
