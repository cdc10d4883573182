"""Resync by the models that a direction has. `cat-train tune-resync` fits the weights.

The baseline-aware search's answer stands if it is sure. Otherwise Edit-MT adds its own edit and scores them all.
"""

import math
from dataclasses import astuple, dataclass

import numpy as np

from cat_models.arrays import Floats
from cat_models.decoder.translator import Translator
from cat_models.resync import ranking
from cat_models.resync.edit_levt import edit_levt
from cat_models.resync.edit_mt import EditMT, EditSearchConfig, Tags
from cat_models.resync.edit_search import EditSearch
from cat_models.resync.splice import spliced
from cat_models.tasks import CannotAnswer, Judge, Resync
from cat_models.translate import is_sound

_SURE = math.log(0.5)  # of the search's best text
_PLAUSIBLE = -3.2  # the mean log-probability of a token of a free translation
_PROPOSED = 6  # by the search
_FLOORS = -7.0, -14.0  # the least that the search and Edit-MT can say for a text


@dataclass(frozen=True, kw_only=True)
class EnsembleFeatures:
    """The features of a proposal, or the weight of each."""

    searched: float  # its log-probability among the search's
    edited: float  # by Edit-MT
    unchanged: float
    unsearched: float  # the search did not find it
    drafted: float  # Edit-MT did
    mark_error: float  # these four as in `resync.EditFeatures`
    comma_error: float
    gain_error: float
    loss_error: float


# `unchanged` stands 0.8 above its fit, which spares many a harmful edit and costs few good ones.
WEIGHTS = EnsembleFeatures(
    searched=0.59,
    edited=0.14,
    unchanged=-0.02,
    unsearched=1.6,
    drafted=0.16,
    mark_error=-0.97,
    comma_error=-0.46,
    gain_error=-0.16,
    loss_error=-0.27,
)


@dataclass(frozen=True)
class ResyncEnsemble:
    """Answers `Resync` and `Judge` with whichever of these models a direction has."""

    translator: Translator | None = None
    edit_mt: Translator | None = None
    edit_levt: Translator | None = None
    searcher: Translator | None = None  # searches in the translator's place

    def resync(self, task: Resync) -> list[str]:
        if self.edit_levt:
            text = spliced(
                self.edit_levt, task.target, edit_levt(self.edit_levt, task.new_source, task.target), task.new_source
            )
            return [text, task.target] if is_sound(text, task.new_source, task.target) else [task.target]
        if not self.translator or task.old_source is None:
            if not self.edit_mt:
                raise CannotAnswer("No model can edit this translation without knowing its old source.")
            editing = EditMT(self.edit_mt, task.new_source, task.target, task.old_source)
            found = self._drafts(task, editing, EditSearchConfig())
            edits = sorted(found, key=lambda text: -found[text])
            return [task.target, *edits] if editing.tags[Tags()] > math.log(0.5) else [*edits, task.target]
        found = ranking.scored(self.search(task))
        if self.edit_mt and max(found.values()) < _SURE:
            texts, features = self.candidates(task, found)
            found = dict(zip(texts, (features @ astuple(WEIGHTS)).tolist(), strict=True))
        return ranking.rank(found)

    def search(self, task: Resync) -> EditSearch:
        assert self.translator
        return EditSearch(self.searcher or self.translator, task)

    def judge(self, task: Judge) -> list[float]:
        if not self.edit_mt:
            raise CannotAnswer("No model can judge this pair.")
        copy = EditMT(self.edit_mt, task.source, task.target).tags[Tags()]
        # Edit-MT has only seen pairs that are nearly right, so a target that is hard to predict counts against it too.
        model = self.translator or self.edit_mt
        tokens = (*model.target_tokens(task.target), model.vocabulary.end)
        likelihood = model.scores(model.new_tree(task.source), [tokens])[0] / len(tokens)
        return [copy + min(likelihood - _PLAUSIBLE, 0)]

    def candidates(self, task: Resync, searched: dict[str, float]) -> tuple[list[str], Floats]:
        assert self.edit_mt
        editing = EditMT(self.edit_mt, task.new_source, task.target, task.old_source)
        found = self._drafts(task, editing, EditSearchConfig(passes=0, width=1))
        best = sorted(searched, key=lambda text: -searched[text])[:_PROPOSED]
        new = [text for text in dict.fromkeys([task.target, *best]) if text not in found]
        asked = [(Tags.between(task.target, text), self.edit_mt.target_tokens(text)) for text in new]
        drafted, found = found, found | dict(zip(new, editing.log_probs(asked), strict=True))
        rows = [
            (
                *np.logaddexp((searched.get(text, -math.inf), score), _FLOORS),
                *(text == task.target, text not in searched, text in drafted),
                *ranking.mismatches(task, text),
            )
            for text, score in found.items()
        ]
        return list(found), np.array(rows)

    def _drafts(self, task: Resync, editing: EditMT, patience: EditSearchConfig) -> dict[str, float]:
        """Edit-MT's sound edits, with their log-probabilities."""
        assert self.edit_mt
        found = editing.search(editing.tags, patience)
        texts = {spliced(self.edit_mt, task.target, tokens, task.new_source): s for tokens, s in found.items()}
        return {
            t: s for t, s in texts.items() if t not in ("", task.target) and is_sound(t, task.new_source, task.target)
        }
