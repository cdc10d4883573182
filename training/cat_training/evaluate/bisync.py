"""Bi-sync's table of basic edits (Xu et al. 2022)."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from random import Random

from tqdm import tqdm

from cat_lsp.checks.mismatch import DOUBTFUL, judgement
from cat_lsp.features.resync.literal_changes import same_words
from cat_models.decoder.translator import Translator
from cat_models.resync.edit_levt import edit_levt
from cat_models.resync.edit_mt import EditMT, Tags
from cat_models.resync.ensemble import ResyncEnsemble
from cat_models.resync.splice import spliced
from cat_models.tasks import Direction
from cat_training.data.corpus import DataError, Row
from cat_training.data.material import Material
from cat_training.data.triplets import KINDS
from cat_training.evaluate.gwlan import Scores
from cat_training.evaluate.scores import bleu
from cat_training.model_names import Named

System = Callable[[str, str, Tags], str]


def basic_edits(rows: list[Row], direction: Direction, names: Sequence[str], material: Material) -> Scores:
    """Scores each editor, and a plain copy, on the paper's four kinds of edit."""
    if not (trips := material.trips.get(str(direction))):
        raise DataError("name round trips of the test set in --material")
    random = Random(0)
    kinds = [kind for kind in KINDS if kind != "copy"]
    sets = {
        k: trips[: len(rows)] if k == "substitution" else [material.triplet(k, r, random) for r in rows] for k in kinds
    }
    systems: dict[str, System] = {"copy": lambda source, initial, tags: initial}
    for named in map(Named.of, names):
        model = named.model(direction)
        if "edit-mt" in named.tasks:
            systems[f"Edit-MT ({named.name})"] = partial(_edit_mt, model, False)
            systems[f"Edit-MT + tag ({named.name})"] = partial(_edit_mt, model, True)
        else:
            label = "Edit-LevT" if "edit-levt" in named.tasks else "LevT"
            systems[f"{label} ({named.name})"] = partial(_levt, model)
    scores: Scores = {}
    for label, system in systems.items():
        began = time.process_time()
        row = {
            kind: bleu([system(s, i, KINDS[kind]) for s, i, _ in triplets], [t for *_, t in triplets], direction.target)
            for kind, triplets in tqdm(sets.items(), desc=label)
        }
        spent = 1000 * (time.process_time() - began) / sum(map(len, sets.values()))
        scores[label] = row | {"mean": sum(row.values()) / len(row), "processor ms": spent}
    return scores


def mismatches(revisions: list[dict[str, str]], direction: Direction, names: Sequence[str]) -> Scores:
    """Scores the hint for a pair with no baseline. A new source matches its new target, and not the old one."""
    stale = [row for row in revisions if not same_words(row["old_target"], row["new_target"])]
    sets = [
        [(row["new_source"], row["new_target"]) for row in revisions],
        [(row["new_source"], row["old_target"]) for row in stale],
        [(row["new_source"], other["new_target"]) for row, other in pairwise(revisions)],
    ]
    scores: Scores = {}
    for named in map(Named.of, names):
        judge = ResyncEnsemble(replace(named, adapter=None).model(direction), named.model(direction)).judge
        false, *found = (sum(judge(judgement(texts))[0] < DOUBTFUL for texts in tqdm(each)) for each in sets)
        for kind, true, pairs in zip(("a stale target", "another sentence's target"), found, sets[1:], strict=True):
            scores[f"{named.name}, {kind}"] = {
                "false alarms %": 100 * false / len(revisions),
                "precision %": 100 * true / max(true + false, 1),
                "recall %": 100 * true / max(len(pairs), 1),
            }
    return scores


def _edit_mt(model: Translator, forced: bool, source: str, initial: str, tags: Tags) -> str:
    return spliced(model, initial, EditMT(model, source, initial).edited(tags if forced else None), source)


def _levt(model: Translator, source: str, initial: str, tags: Tags) -> str:
    return spliced(model, initial, edit_levt(model, source, initial), source)
