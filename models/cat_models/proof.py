"""Checks the lean decoder against `transformers`, once for each model on each machine."""

import hashlib
from contextlib import suppress
from pathlib import Path

import torch
from platformdirs import user_cache_path

from cat_models.checkpoints import read_config
from cat_models.kernels import Backend
from cat_models.translate import beam_search
from cat_models.translator import Translator

_SENTENCE = "The valve opens when the tank is full."
_LARGEST_DIVERGENCE = 0.15  # mean KL in nats; rounding to eight bits gives about 0.01, a wrong layer over 1


def prove(model: Translator, folder: Path, backend: Backend) -> None:
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(folder.iterdir())]
    key = hashlib.sha256(repr((folder, stamps, backend, torch.__version__)).encode()).hexdigest()[:32]
    mark = user_cache_path("cat-lsp") / "proven" / key
    if mark.exists():
        return
    if (found := divergence(model, folder)) > _LARGEST_DIVERGENCE:
        raise ValueError(f"its output in {backend.precision} differs from that of transformers (KL {found:.2f})")
    with suppress(OSError):  # without the mark, the next start proves it again
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def divergence(model: Translator, folder: Path, sentence: str = _SENTENCE) -> float:
    from transformers import MarianMTModel, T5ForConditionalGeneration, logging  # seconds, paid by a first start

    logging.disable_progress_bar()
    architecture = T5ForConditionalGeneration if read_config(folder)["model_type"] == "t5" else MarianMTModel
    # The attention is named, since a model's configuration could otherwise name a kernel to be fetched and run.
    reference = architecture.from_pretrained(
        folder, local_files_only=True, dtype=torch.float32, attn_implementation="eager"
    )
    target = next(iter(beam_search(model, sentence, 1, 24)), model.target_tokens(sentence))
    ours = model.new_tree(sentence).logits([target[:i] for i in range(len(target) + 1)])[0].cpu().log_softmax(-1)
    theirs = reference(
        input_ids=torch.tensor([[piece.token for piece in model.source_pieces(sentence)]]),
        decoder_input_ids=torch.tensor([[model.network.start, *target]]),
    ).logits[0]
    return float((theirs.softmax(-1) * (theirs.log_softmax(-1) - ours)).sum(-1).mean())
