"""A function for each command of `cat-train`. Each imports its own code, so that the others start quickly."""

import json
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from random import Random

from cat_training.data.corpus import DataError, Row, read_rows

_LONGEST = 250  # characters in a sentence that a model translates to make training text


def adapt(given: Namespace) -> None:
    from cat_training.train.adapt import adapt

    print(adapt(given.project.resolve(), given.direction, given.steps, given.minutes))


def train(given: Namespace) -> None:
    from cat_training.train.runs import Run, run_training
    from cat_training.train.trainer import Schedule

    names = ("steps", "minutes", "tokens", "rate", "warmup", "rank", "seed", "checkpoint_seconds", "workers")
    schedule = Schedule(**{name: getattr(given, name) for name in names})
    tasks = {name: float(share or 1) for name, _, share in (task.partition("=") for task in given.tasks)}
    run = Run(given.base, given.out, tasks, schedule, not given.one_way, given.start, given.material)
    if done := run_training(run, _rows(given)):
        spent = f"{done.examples} examples, {done.step} steps, {done.seconds / 60:.1f} min"
        print(f"{given.out}: {spent}, loss {done.loss:.3f}")


def new(given: Namespace) -> None:
    from cat_training.train.new_marian import new_marian

    new_marian(_rows(given), given.out, given.pieces, given.width, given.layers, given.meanings)


def table(given: Namespace) -> None:
    from cat_training.train.table import train_table

    rows, encoder = _rows(given), None
    if given.meanings:
        from cat_training.train.encoder import Encoder

        encoder = Encoder(given.meanings)
    train_table(rows, given.out, given.ranker, encoder)


def lexicon(given: Namespace) -> None:
    from cat_training.train.lexicon import train_lexicon

    train_lexicon(_rows(given), given.out)


def distil(given: Namespace) -> None:
    from cat_models.tasks import Direction
    from cat_training.data.distillation import distilled
    from cat_training.model_names import Named

    random = Random(0)
    rows = [row.masked() for row in _rows(given) if len(row.texts[0]) < _LONGEST and random.random() < row.weight]
    if not rows:
        raise DataError(f"there is no sentence under {_LONGEST} characters to translate")
    teacher = Named.of(given.model).model(Direction(rows[0].languages[0], given.to))
    sources = list(dict.fromkeys(" ".join(row.texts[0].split()) for row in rows if row.texts[0]))
    lines = [f"{source}\t{target}\n" for source, target in distilled(teacher, sources)]
    given.out.write_text("".join(lines), encoding="utf-8")
    print(f"{given.out}: {len(lines)} translations of {len(sources)} sentences")


def round_trips(given: Namespace) -> None:
    from cat_models.tasks import Direction
    from cat_training.data.round_trips import round_trips
    from cat_training.model_names import Named

    random = Random(given.seed)
    rows = [row for row in _rows(given) if max(map(len, row.texts)) < _LONGEST]
    rows = [row.masked() for row in dict.fromkeys(random.choices(rows, [row.weight for row in rows], k=given.n))]
    direction = Direction(*rows[0].languages)
    forth, back = Named.of(given.models[0]).model(direction), Named.of(given.models[1]).model(direction.reversed)
    initials = round_trips(forth, back, [row.texts[1] for row in rows], random)
    made = zip(rows, initials, strict=True)
    _write(
        given.out,
        ({"direction": str(direction), "source": r.texts[0], "initial": i, "target": r.texts[1]} for r, i in made if i),
    )


def gwlan(given: Namespace) -> None:
    from cat_training.data.gwlan import CONTEXTS, make_cases

    random = Random(0)
    made = (make_cases(row.texts[0], row.texts[1], context, random) for row in _rows(given) for context in CONTEXTS)
    _write(given.out, (asdict(case) | {"word": case.word.lower()} for cases in made for case in cases))


def evaluate(given: Namespace) -> None:
    from cat_training.evaluate.tables import evaluate

    print(evaluate(given.table, given.file, given.direction, given.models, given.material, given.n))


def tune_completion(given: Namespace) -> None:
    from cat_training.evaluate.fit_weights import tune_completion

    tune_completion(given.files, given.n, given.part)


def tune_resync(given: Namespace) -> None:
    from cat_training.evaluate.fit_weights import tune_resync

    tune_resync(given.files, given.n, given.part)


def tune_ghost(given: Namespace) -> None:
    from cat_models.tasks import Direction
    from cat_training.evaluate.ghost_text import measure_ghost

    print(measure_ghost(given.file, Direction(*given.direction.split("-")), given.n))


def tune_mixed(given: Namespace) -> None:
    from cat_training.evaluate.fit_weights import tune_mixed

    tune_mixed(given.file, given.directions, given.material, given.n)


def _rows(given: Namespace) -> list[Row]:
    rows = read_rows(given.files, given.languages)
    return [row.reversed() for row in rows] if getattr(given, "reverse", False) else rows


def _write(path: Path, rows: Iterable[dict[str, str]]) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
