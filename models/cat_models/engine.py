"""Prepares a model for a direction, and has it answer tasks."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from platformdirs import user_cache_path

from cat_models import catalogue, hub
from cat_models.checkpoints import load_network, read_config
from cat_models.complete import complete
from cat_models.kernels import Backend
from cat_models.proof import prove
from cat_models.resync import resync
from cat_models.table import Table
from cat_models.tasks import CannotAnswer, Complete, Direction, Locate, Resync, Task, Translate
from cat_models.translate import locate, translate
from cat_models.translator import Translator
from cat_models.vocabulary import Vocabulary

_network = cache(load_network)  # one T5 serves several directions
_loading = threading.Lock()


@dataclass(frozen=True)
class Engine:
    model: Translator | Table
    name: str
    device: str
    news: str  # what the user has not been told yet about the choice of this model

    @property
    def translates(self) -> bool:
        return isinstance(self.model, Translator)

    @torch.inference_mode()
    def answer(self, task: Task) -> list[Any]:
        if isinstance(self.model, Table):
            if isinstance(task, Complete):
                return self.model.complete(task)
            raise CannotAnswer(f"{self.name} completes words, but does not translate sentences.")
        match task:
            case Complete():
                return complete(self.model, task)
            case Translate():
                return translate(self.model, task)
            case Resync():
                return resync(self.model, task)
            case Locate():
                return locate(self.model, task)


def prepare(
    direction: Direction,
    chosen: str | None = None,
    may_download: Callable[[str, int], bool] = lambda name, size: True,
    report: Callable[[str, int | None], None] = lambda message, percent: None,
    pause: Callable[[], None] = lambda: None,
) -> Engine:
    """The user's `chosen` model, or else the first in the catalogue that can be had."""
    backend = Backend.best()
    names = [chosen] if chosen else catalogue.choices(direction, backend.device)
    note = user_cache_path("cat-lsp") / "serving" / str(direction)
    last = note.read_text(encoding="utf-8") if note.is_file() else None
    if last in names and not last.endswith(".npz"):  # so that a later start needs no network
        names.sort(key=lambda name: name != last)
    problems: list[str] = []
    declined = False
    for name in names:
        try:
            folder = hub.on_disk(name)
            if folder is None:
                sizes = {} if declined else hub.needed_files(name)
                if declined := declined or not may_download(name, sum(sizes.values())):
                    problems.append(f"{name} was not downloaded")
                    continue
                label = f"Downloading {name}"
                folder = hub.download(name, sizes, lambda percent: report(label, percent))  # noqa: B023
            report(f"Loading {Path(name).name}", None)
            model = _load(folder, direction, backend, pause)
        except Exception as error:  # whatever the hub, the disk or a foreign checkpoint raises: try the next
            problems.append(f"{name} cannot be used: {_reason(error)}")
            continue
        table = isinstance(model, Table)
        shown, device = (Path(name).name, "cpu") if table else (name, f"{backend.device} ({backend.precision})")
        news = f"{direction} is served by {shown} on {device}." + " It only completes words." * table
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(name, encoding="utf-8")
        return Engine(model, shown, device, "" if name == last else " ".join([news, *(f"{p}." for p in problems)]))
    if declined:
        raise CannotAnswer(f"Working without a model for {direction}. Restart the server to be asked again.")
    raise CannotAnswer(
        f"There is no model for {direction}: {'; '.join(problems) or 'the catalogue has none'}. "
        f"Restart the server to try again, or name a model under [models] in cat-lsp.toml, as in "
        f'{direction} = "path/to/folder". Drift, hover and navigation work without one.'
    )


@torch.inference_mode()
def _load(path: Path, direction: Direction, backend: Backend, pause: Callable[[], None]) -> Translator | Table:
    if path.suffix == ".npz":
        return Table(path, direction.source)
    with _loading:
        prompt = catalogue.prompt(read_config(path)["model_type"], direction)
        model = Translator(_network(path, backend), Vocabulary(path, direction.target), prompt)
        prove(model, path, backend)
        complete(model, Complete("Ready.", "", "", "", adjacent=True))  # builds the indexes that the first key needs
    model.pause = pause
    return model


def _reason(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return f"the hub answered {status}" if status else lines[0][:200].rstrip(".")
