"""The one training loop. Accelerate runs it on a CPU, a GPU or several machines."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from cat_models.decoder.layers import Weights
from cat_training.data.corpus import DataError, Row
from cat_training.train.examples import Batches, Teacher
from cat_training.train.learner import Learner

VERSION = 1  # of a checkpoint
_DECAY = 0.6  # the last share of a run, in which the learning rate falls to zero


@dataclass(frozen=True)
class Schedule:
    """How long and how fast a run learns."""

    steps: int = 0
    minutes: float = 0.0  # in place of steps; such a run cannot be repeated exactly
    tokens: int = 2000  # in a batch, source and target together
    batches: int = 2  # in a step, for each process
    rate: float = 4e-3
    warmup: int = 20
    rank: int = 32  # of the adapter; zero trains every weight
    seed: int = 0
    checkpoint_seconds: float = 120.0
    workers: int = 0  # processes that make batches; they do not change the result


@dataclass
class Progress:
    """How far a run is. A checkpoint stores it."""

    step: int = 0
    seconds: float = 0.0
    examples: int = 0
    round: int = 0
    batch: int = 0
    loss: float = 0.0  # a running mean


def train(
    folder: Path,
    rows: Sequence[Row],
    teacher: Teacher,
    schedule: Schedule,
    checkpoint: Path,
    purpose: str,  # what a checkpoint must have been written for, to be resumed
    save: Callable[[Weights], None],
    start: Weights | None = None,
) -> Progress | None:
    """Runs the schedule, and calls `save` with the weights. Only the first process gets a result.

    It resumes from `checkpoint` if that is there, and removes it at the end.
    """
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    accelerator = Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[unused])
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and no two batches share one
    torch.manual_seed(schedule.seed)
    learner = Learner(folder, schedule.rank, accelerator.device)
    if start:
        learner.start_from(start)
    optimizers = _optimizers(learner)
    purpose = json.dumps([purpose, len(rows), schedule.rank, schedule.seed, schedule.tokens])
    progress = _resume(checkpoint, purpose, learner, optimizers) if checkpoint.exists() else Progress()
    model = accelerator.prepare(learner)
    batches = Batches(rows, teacher, schedule.tokens, schedule.seed)
    stream = batches.after(progress.round, progress.batch, schedule.workers)

    def share_done() -> float:
        return progress.step / schedule.steps if schedule.steps else progress.seconds / (60 * schedule.minutes)

    layout = "{percentage:3.0f}% {bar:20} {remaining} left{postfix}"
    bar = tqdm(total=1, initial=min(share_done(), 1), bar_format=layout, mininterval=5, smoothing=0.02)
    bar.disable = not accelerator.is_main_process
    saved = last = time.monotonic()
    while share_done() < 1:
        drawn = list(islice(stream, schedule.batches * accelerator.num_processes))
        total = torch.zeros((), device=accelerator.device)
        for number, index, batch in drawn[accelerator.process_index :: accelerator.num_processes]:
            loss = model(batch, number * 10_000 + index) / schedule.batches
            accelerator.backward(loss)
            total += loss.detach()
        torch.nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
        rate = schedule.rate * min((progress.step + 1) / schedule.warmup, 1, (1 - share_done()) / _DECAY + 0.01)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()
        now = time.monotonic()
        mean, spent = accelerator.reduce(torch.stack([total, total.new_tensor(now - last)]), "mean").tolist()
        last, progress.step, progress.seconds = now, progress.step + 1, progress.seconds + spent
        progress.round, progress.batch = drawn[-1][:2]
        progress.examples += sum(len(batch) for *_, batch in drawn)
        progress.loss += (mean - progress.loss) / min(progress.step, 40)
        bar.set_postfix_str(f"step {progress.step}, {progress.examples} examples, loss {progress.loss:.3f}", False)
        bar.update(min(share_done(), 1) - bar.n)
        if accelerator.is_main_process and now - saved >= schedule.checkpoint_seconds:
            _store(checkpoint, purpose, learner, optimizers, progress)
            save(learner.tensors())
            saved = now
    bar.close()
    if accelerator.is_main_process:
        save(learner.tensors())
        checkpoint.unlink(missing_ok=True)
    # If the wrapped model outlives the process group, it joins the group's threads with the GIL that they wait for.
    del model
    accelerator.free_memory()
    accelerator.end_training()
    return progress if accelerator.is_main_process else None


def _optimizers(learner: Learner) -> list[torch.optim.Optimizer]:
    """Muon for the matrices of layers, which it trains in about half the steps, and Adam for the rest."""
    named = list(zip(learner.names, learner.values, strict=True))
    inner = {name for name, value in named if value.dim() == 2 and (".layers." in name or ".block." in name)}
    matrices, others = ([value for name, value in named if (name in inner) == side] for side in (True, False))
    return [
        torch.optim.Muon(matrices, weight_decay=0.0 if learner.rank else 0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0, fused=True),
    ]


def _store(
    path: Path, purpose: str, learner: Learner, optimizers: list[torch.optim.Optimizer], progress: Progress
) -> None:
    tensors = dict(learner.state_dict())
    for i, optimizer in enumerate(optimizers):
        for j, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer {i} {j} {key}": value for key, value in state.items()}
    partial = path.with_name(path.name + ".partial")
    save_file(tensors, partial, {"version": str(VERSION), "purpose": purpose, "progress": json.dumps(asdict(progress))})
    partial.replace(path)


def _resume(path: Path, purpose: str, learner: Learner, optimizers: list[torch.optim.Optimizer]) -> Progress:
    with safe_open(path, "pt") as file:
        about = file.metadata()
    if (about["version"], about["purpose"]) != (str(VERSION), purpose):
        raise DataError(f"{path} is the checkpoint of another run; remove it, or choose another --out")
    tensors = load_file(path)
    states = [optimizer.state_dict() for optimizer in optimizers]
    for name in [name for name in tensors if name.startswith("optimizer ")]:
        _, i, j, key = name.split()
        states[int(i)]["state"].setdefault(int(j), {})[key] = tensors.pop(name).clone()
    learner.load_state_dict(tensors)
    for optimizer, state in zip(optimizers, states, strict=True):
        optimizer.load_state_dict(state)
    return Progress(**json.loads(about["progress"]))
