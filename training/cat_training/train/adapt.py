"""`cat-train adapt`: tunes a model on a project's own translations, and turns it on only if it is better."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import tomlkit
import torch

from cat_lsp.bitext.links import Side, State, same
from cat_lsp.project.files import disk
from cat_lsp.project.settings import FILE_NAME, settings_for
from cat_lsp.services import find_pairs, load_pairs
from cat_models.catalogue.prepare import prepare
from cat_models.decoder.translator import Translator
from cat_models.tasks import Direction
from cat_training.data.corpus import DataError, Row
from cat_training.evaluate.scores import chrf, greedy
from cat_training.model_names import Named
from cat_training.train.runs import Run, run_training
from cat_training.train.trainer import Schedule

_FEWEST = 60  # segments
_MOST_HELD_OUT = 200
_CHARACTERS_IN_A_STEP = 6000  # two batches of 1,000 tokens
_PASSES = 4
_LONGEST = 300  # characters in a held-out segment


def adapt(project: Path, way: str, steps: int, minutes: float) -> str:
    """Trains an adapter on a project's translations, and turns it on if it is better. Gives what to tell the user."""
    settings = settings_for(project / "any")
    root, direction = settings.root or project, Direction(*way.partition("-")[::2])
    config, out = root / FILE_NAME, root / ".cat" / "models" / f"{direction}.safetensors"
    if not settings.models_on:
        raise DataError(f'{config} says models = "off"')
    if not all(disk.is_inside(path, root) for path in (config, out)):
        raise DataError(f"{out} or {config} leads out of the project")
    if len(rows := _segments(project, direction)) < _FEWEST:
        raise DataError(f"{project} has {len(rows)} segments of {direction} that are in step; {_FEWEST} are needed")
    count = min(len(rows) // 6, _MOST_HELD_OUT)
    held_out, taught = [row.masked() for row in rows[:count]], rows[count:]
    present = Named.of(name := settings.models.get(direction) or prepare(direction).name)
    base = present.adapter.base if present.adapter else name
    enough = _PASSES * sum(len(text) for row in taught for text in row.texts) // _CHARACTERS_IN_A_STEP + 10
    schedule = Schedule(steps or (0 if minutes else enough), minutes, tokens=1000, rate=6e-3, warmup=5, rank=16)
    with TemporaryDirectory() as folder:
        trial = Path(folder, out.name)
        run_training(Run(base, trial, {"translate": 1}, schedule, both_ways=False), taught)
        before, after = (_scores(named.model(direction), held_out) for named in (present, Named.of(str(trial))))
        verdict = f"On {count} held-out segments, chrF went from {before[0]:.1f} to {after[0]:.1f}"
        verdict += f", and the log-probability of a segment from {before[1]:.1f} to {after[1]:.1f}."
        if not all(new > old for old, new in zip(before, after, strict=True)):
            return f"{verdict} That is not better, so nothing was changed."
        disk.write(out, trial.read_bytes())
    document = tomlkit.parse(disk.read(config) if config.exists() else "")
    if not isinstance(document.get("models"), dict):
        document.pop("models", None)
    document.setdefault("models", tomlkit.table())[str(direction)] = f"./{out.relative_to(root).as_posix()}"
    disk.write(config, tomlkit.dumps(document).encode())
    return f"{verdict} {config} now names {out}."


def _segments(project: Path, direction: Direction) -> list[Row]:
    """Reads one translation for each source, so that no held-out segment is also taught.

    Their order depends on the text alone.
    """
    found: dict[str, Row] = {}
    for opened in load_pairs.opened(find_pairs.find([project])):
        if isinstance(opened, load_pairs.Failed):
            print(f"Left out: {opened.reason}")
            continue
        for into in (side for side in Side if opened.pair.direction(side) == direction):
            for link in opened.pair.links:
                source, target = link.texts[into.other], link.texts[into]
                usable = source and target and max(len(source), len(target)) <= _LONGEST and not same(source, target)
                if usable and link.state is State.IN_STEP and link.has_prose:
                    found.setdefault(source.lower(), Row((source, target), (direction.source, direction.target)))
    return sorted(found.values(), key=lambda row: Random(row.texts[0]).random())


@torch.inference_mode()
def _scores(model: Translator, rows: list[Row]) -> tuple[float, float]:
    sources, targets = ([row.texts[i] for row in rows] for i in (0, 1))
    likelihoods = [
        model.scores(model.new_tree(source), [(*model.target_tokens(target), model.vocabulary.end)])[0]
        for source, target in zip(sources, targets, strict=True)
    ]
    return chrf([greedy(model, source) for source in sources], targets), sum(likelihoods) / len(rows)
