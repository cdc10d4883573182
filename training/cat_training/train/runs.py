"""`cat-train train`: from files and a base model to weights that the server loads."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cat_models.catalogue import hub, registry
from cat_models.decoder.adapters import Adapter
from cat_models.decoder.layers import Weights
from cat_models.families import marian
from cat_models.families.checkpoint import family_of
from cat_training.data.corpus import DataError, Row
from cat_training.train.new_marian import save_marian
from cat_training.train.objectives import Lessons
from cat_training.train.trainer import Progress, Schedule, train


@dataclass(frozen=True)
class Run:
    """What `cat-train train` was asked to do."""

    base: str
    out: Path  # an adapter's file; with no rank, a model's folder
    tasks: dict[str, float]  # each with its share of the examples
    schedule: Schedule
    both_ways: bool = True
    start: str | None = None  # an adapter to go on from
    material: Sequence[Path] = ()  # word tables and round trips


def run_training(run: Run, rows: Sequence[Row]) -> Progress | None:
    base = registry.located(run.base)
    folder = hub.fetched(base)
    lessons = Lessons(folder, rows, run.tasks, run.both_ways, run.material)
    run.out.parent.mkdir(parents=True, exist_ok=True)
    if run.schedule.rank:
        if run.out.suffix != ".safetensors":
            raise DataError(f"{run.out}: an adapter's name must end in .safetensors")
        named = run.base if registry.shipped_path(run.base) == base else base
        save = Adapter(run.out, named, tuple(run.tasks), lessons.directions).write
    elif set(run.tasks) != {"translate"} or family_of(folder) is not marian.FAMILY or run.out.resolve() == folder:
        raise DataError("--rank 0 trains a Marian model to translate, into a folder other than the base's")
    else:
        save = partial(_save_model, folder, run.out)
    checkpoint = run.out.with_name(run.out.name + ".checkpoint")
    start = Adapter.open(Path(registry.located(run.start))).read() if run.start else None
    purpose = repr((run.base, run.tasks, run.both_ways))
    return train(folder, rows, lessons.teach, run.schedule, checkpoint, purpose, save, start)


def _save_model(base: Path, out: Path, weights: Weights) -> None:
    out.mkdir(exist_ok=True)
    for name in hub.small_files(os.listdir(base)):
        shutil.copyfile(base / name, out / name)
    save_marian(out, weights)
