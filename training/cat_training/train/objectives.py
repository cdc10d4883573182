"""Turns a row of training text into an example for one of the tasks."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from random import Random

from cat_lsp.features.resync.smallest_edit import MaskedChange
from cat_models.bilingual.dual_decoder import oriented
from cat_models.catalogue.load import load_reader
from cat_models.decoder.translator import Reader
from cat_models.resync.edit_mt import Tags
from cat_models.tasks import CannotAnswer, Direction
from cat_training.data.corpus import DataError, Row
from cat_training.data.gwlan import CONTEXTS, make_cases
from cat_training.data.material import Material
from cat_training.data.phrases import Aligned, mixed
from cat_training.data.revisions import Neighbours
from cat_training.data.triplets import KINDS, shortened
from cat_training.train import example_shapes
from cat_training.train.examples import Example
from cat_training.train.tasks import TASKS

_LONGEST = 300  # characters in a sentence
_WORDS_ASKED = 8  # for one pair of contexts


class Lessons:
    """Draws a task for each row, and makes its example."""

    def __init__(
        self, folder: Path, rows: Sequence[Row], tasks: dict[str, float], both_ways: bool, material: Sequence[Path]
    ) -> None:
        if unknown := set(tasks) - set(TASKS):
            raise DataError(f"there is no task {min(unknown)}; there are {', '.join(TASKS)}")
        self._folder, self._rows, self._tasks, self._both_ways = folder, rows, tasks, both_ways
        self._material, self._reader = Material(rows, material), cache(self._new_reader)
        ways = {row.languages[:2] for row in rows}
        if both_ways:
            ways |= {way[::-1] for way in ways}
        self.directions = tuple(sorted("-".join(way) for way in ways))

    def teach(self, row: Row, random: Random) -> Example | None:
        if max(map(len, row.texts)) > _LONGEST:
            return None
        (task,) = random.choices(list(self._tasks), list(self._tasks.values()))
        turned = self._both_ways and len(row.texts) == 2 and random.random() < 0.5
        try:
            if task in ("revision", "fuzzy"):
                return self._revision(row, turned, task == "fuzzy", random)
            row = (row.reversed() if turned else row).masked()
            return self._example(task, row, random) if all(row.texts) else None
        except CannotAnswer:  # too many tokens
            return None

    def _example(self, task: str, row: Row, random: Random) -> Example | None:
        if task in ("dual", "independent", "bidirectional"):
            return self._dual(task, row, random)
        if len(row.texts) != 2:
            raise DataError(f"{task} learns from two languages, and a file has {len(row.texts)}")
        model, (source, target) = self._reader(*row.languages), row.texts
        if task in ("translate", "trans-npe"):
            return example_shapes.translation(model, source, target, task == "translate")
        if task == "unmix":
            return example_shapes.translation(model, self._mixed(row, random), target)
        if task.startswith("wpm"):
            context = task.partition("-")[2] or random.choice(CONTEXTS)
            cases = make_cases(source, target, context, random, _WORDS_ASKED)
            return example_shapes.word_prediction(model, cases) if cases else None
        if task == "levt":
            return example_shapes.levt(model, source, shortened(target, random, 0.7), target, initial_deletion=False)
        (kind,) = random.choices(list(KINDS), (30, 28, 17, 10, 15))
        source, initial, target = self._material.triplet(kind, row, random)
        if task == "edit-levt":
            return example_shapes.levt(model, source, initial, target, initial_deletion=True)
        return example_shapes.edit_mt(
            model, source, initial, target, KINDS[kind if initial != target else "copy"], None
        )

    def _dual(self, task: str, row: Row, random: Random) -> Example:
        if len(row.texts) == 3:
            model, (source, first, second) = self._reader(*row.languages[:2]), row.texts
        elif task == "bidirectional":
            model, (source, first, second) = self._reader(*row.languages), (*row.texts, row.texts[1])
        else:
            row = row if oriented(Direction(*row.languages)).source == row.languages[0] else row.reversed()
            model, (second, first) = self._reader(*row.languages), row.texts
            source = self._mixed(row, random)
        order = -1 if task == "bidirectional" else 1
        outputs = model.target_tokens(first), model.target_tokens(second)[::order]
        return example_shapes.dual(model, source, *outputs, coupled=task != "independent")

    def _mixed(self, row: Row, random: Random) -> str:
        return mixed(Aligned(self._material.table(*row.languages), row.texts), random, random.choice((1, 3, 5)))

    def _revision(self, row: Row, turned: bool, fuzzy: bool, random: Random) -> Example | None:
        older = self._neighbours.near(row, 0.5 if fuzzy else 0.62, random) if fuzzy or random.random() < 0.6 else None
        row, older = (row.reversed(), older and older[::-1]) if turned else (row, older)
        if older is None:
            row = row.masked()
            older = self._material.reviser(*row.languages).older(row.texts, random)
        revision = MaskedChange.of(older[0], row.texts[0], older[1], row.languages[1])
        task, target = revision.task, revision.standins.mask(row.texts[1]).plain
        if not (revision.needs_model and task.target.strip() and task.new_source.strip()):
            return None
        model, tags = self._reader(*row.languages), Tags.between(task.target, target)
        return example_shapes.edit_mt(
            model, task.new_source, task.target, target, tags, None if fuzzy else task.old_source
        )

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self._rows)

    def _new_reader(self, source: str, target: str) -> Reader:
        return load_reader(self._folder, Direction(source, target))
