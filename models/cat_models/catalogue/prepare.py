"""Finds, downloads and loads the models for a direction."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from platformdirs import user_cache_path

from cat_models.bilingual.unmix import Unmixer
from cat_models.catalogue import hub, registry
from cat_models.catalogue.load import load_translator
from cat_models.catalogue.self_check import prove
from cat_models.completion.blend import Completer
from cat_models.completion.table import Table
from cat_models.completion.table_search import TableCompleter
from cat_models.decoder.adapters import Adapter
from cat_models.decoder.kernels import Backend
from cat_models.engine import Engine
from cat_models.resync.ensemble import ResyncEnsemble
from cat_models.tasks import CannotAnswer, Complete, Direction

_loading = threading.Lock()
_REFUSALS = 401, 403, 404  # answers of the hub that will be the same next time
# What an adapter is used for, by what it was trained on.
_USES = {
    "predictor": ("wpm", "wpm-prefix", "wpm-suffix", "wpm-zero", "wpm-bi"),
    "searcher": ("translate",),
    "edit_mt": ("edit-mt", "revision", "fuzzy"),
    "edit_levt": ("edit-levt", "levt"),
    "dual": ("dual", "independent"),
    "dual_back": ("dual", "independent"),
}


class _Declined(Exception):
    pass


@dataclass
class _Fetcher:
    may_download: Callable[[str, int], bool]
    report: Callable[[str, int | None], None]
    is_chosen: bool  # the user named the model, so it may be a private one
    declined: bool = False

    def fetch(self, names: list[str]) -> None:
        """With one question for all that is missing."""
        missing = [name for name in dict.fromkeys(names) if hub.on_disk(name) is None]
        if not missing:
            return
        if self.declined or not self.may_download(" and ".join(missing), sum(map(self._size, missing))):
            self.declined = True
            raise _Declined
        for name in missing:
            hub.download(name, hub.needed_files(name), partial(self.report, f"Downloading {name}"))

    def _size(self, name: str) -> int:
        """0 for a model that the hub shows only to a user who is signed in."""
        try:
            return hub.public_size(name)
        except OSError as error:
            if self.is_chosen and _status(error) in (401, 403):
                return 0
            raise


def prepare(
    direction: Direction,
    chosen: str | None = None,
    may_download: Callable[[str, int], bool] = lambda name, size: True,
    report: Callable[[str, int | None], None] = lambda message, percent: None,
    pause: Callable[[], None] = lambda: None,
) -> Engine:
    """Loads the user's `chosen` model, or else the catalogue's first that can be had, with the shipped adapters."""
    backend, fetcher = Backend.best(), _Fetcher(may_download, report, bool(chosen))
    names = [registry.shipped_path(chosen)] if chosen else registry.choices(direction, backend.device)
    note = user_cache_path("cat-lsp") / "serving" / str(direction)
    last = note.read_text(encoding="utf-8") if note.is_file() else None
    if last in names and not Path(last).is_absolute():  # so that a later start needs no network
        names.sort(key=lambda name: name != last and (Path(name).is_absolute() or not hub.on_disk(name)))
    problems: list[str] = []
    may_pass = False  # whether a better model failed in a way that may not last
    for name in names:
        try:
            engine = _engine(name, bool(chosen), direction, backend, fetcher, pause)
        except _Declined:
            problems.append(f"{name} was not downloaded")
            continue
        except Exception as error:  # whatever the hub, the disk or a foreign checkpoint raises: try the next
            problems.append(f"{name} cannot be used: {_reason(error)}{_way_out(name)}")
            may_pass |= _status(error) not in _REFUSALS
            continue
        news = f"{direction} is served by {engine.name} on {engine.device}."
        news += "" if engine.translator else " It only completes words."
        if not may_pass:
            with suppress(OSError):  # without the note, the next start goes down the list again
                note.parent.mkdir(parents=True, exist_ok=True)
                note.write_text(name, encoding="utf-8")
        return replace(engine, news="" if name == last else " ".join([news, *(f"{p}." for p in problems)]))
    if fetcher.declined:
        raise CannotAnswer(f"Working without a model for {direction}.")
    raise CannotAnswer(
        f"There is no model for {direction}: {'; '.join(problems) or 'the catalogue has none'}. "
        "Drift, hover and navigation work without one."
    )


@torch.inference_mode()
def _engine(
    name: str, chosen: bool, direction: Direction, backend: Backend, fetcher: _Fetcher, pause: Callable[[], None]
) -> Engine:
    if name.endswith((".npz", ".safetensors")) and not Path(name).is_absolute():
        raise FileNotFoundError("there is no such file")  # as a name on the hub, it would be fetched unasked
    if name.endswith(".npz"):
        table = TableCompleter(Table(hub.fetched(name), direction.source))
        return Engine(None, Completer(table=table), ResyncEnsemble(), None, Path(name).name, "cpu")
    own = Adapter.open(hub.fetched(name)) if name.endswith(".safetensors") else None
    if own and str(direction) not in own.directions:
        raise ValueError(f"it was trained for {', '.join(own.directions)}")
    base = registry.shipped_path(own.base) if own else name
    adapters = [*map(Adapter.open, registry.adapters(direction))]
    # A model of the user's choice is no reason to download another.
    adapters = [a for a in adapters if not chosen or registry.shipped_path(a.base) == base]
    adapters += [own] if own else []
    bases = [registry.shipped_path(adapter.base) for adapter in adapters]
    if hub.on_disk(base) is None:
        fetcher.fetch([base, *bases])
    try:
        fetcher.fetch(bases)
    except _Declined:
        pass  # the base alone can do every task
    except (OSError, ValueError) as error:
        print(f"{direction} works without its adapters, whose base cannot be had: {_reason(error)}", file=sys.stderr)
    fetcher.report(f"Loading {Path(name).name}", None)
    with _loading:
        folder = hub.fetched(base)
        plain = load_translator(folder, direction, backend)
        prove(plain, folder, backend)
        held = [(place, adapter) for place, adapter in zip(map(hub.on_disk, bases), adapters, strict=True) if place]
        latest = {use: each for each in held for use, tasks in _USES.items() if set(tasks) & set(each[1].tasks)}
        uses = {
            use: load_translator(place, direction.reversed if use == "dual_back" else direction, backend, adapter)
            for use, (place, adapter) in latest.items()
        }
        # A chosen adapter does alone what it was trained for.
        alone = {use for use, tasks in _USES.items() if own and set(tasks) & set(own.tasks)} - {"searcher"}
        translator = load_translator(folder, direction, backend, own) if own and not alone else plain
        words = registry.table(direction)
        completer = Completer(
            translator, uses.get("predictor"), TableCompleter(Table(words, direction.source)) if words else None
        )
        completer = Completer(predictor=uses["predictor"]) if "predictor" in alone else completer
        editors = ResyncEnsemble(translator, uses.get("edit_mt"), searcher=uses.get("searcher"))
        if "edit_mt" in alone or "edit_levt" in alone:
            editors = ResyncEnsemble(**{use: uses[use] for use in alone & {"edit_mt", "edit_levt"}})
        for adjacent in (True, False):  # builds the indexes that the first key needs
            completer.complete(Complete("Ready.", "", "", "", adjacent))
    for model in (translator, *uses.values()):
        model.pause = pause
    device = f"{backend.device} ({backend.precision})"
    unmixer = Unmixer(direction, translator, uses["dual"], uses["dual_back"]) if "dual" in uses else None
    return Engine(translator, completer, editors, unmixer, registry.shown(name), device)


def _way_out(name: str) -> str:
    with suppress(OSError, ValueError):
        if not Path(name).is_absolute() and hub.on_disk(name):
            return f" (if its download is damaged, run: cat-lsp models remove {name})"
    return ""


def _status(error: Exception) -> int | None:
    """Of the hub's answer."""
    return getattr(getattr(error, "response", None), "status_code", None)


def _reason(error: Exception) -> str:
    status = _status(error)
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return f"the hub answered {status}" if status else lines[0][:200].rstrip(".")
