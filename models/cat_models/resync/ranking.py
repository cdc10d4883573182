"""Chooses among the proposed edits of a translation. `cat-train tune-resync` fits the weights."""

import math
import re
from collections import Counter
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from cat_models.decoder.missing_letters import respell
from cat_models.resync.edit_search import Edit, EditSearch, Proposals
from cat_models.tasks import Resync
from cat_models.translate import is_sound
from cat_text.letters import UNIT, WORD, is_unspaced

_MARKS = str.maketrans("’“”„«»，。（）：；？！", '\'""""",.():;?!')
_EXACT = 4.0  # what a text that needs no further look is worth, in word edits


@dataclass(frozen=True, kw_only=True)
class EditFeatures:
    """The features of a proposal, or the weight of each. Leaving the text alone has all zeros."""

    edits: float  # it changes anything at all
    cost: float  # in the search
    fluency: float  # log-probability under the new source
    kept_loss: float
    inserted: float  # tokens
    inserted_log_prob: float
    inserted_gain: float
    skipped: float  # words
    skipped_changed: float  # their attention to source words that are gone
    skipped_lost: float
    runs: float
    runs_far: float
    length_error: float  # tokens by which it grows more or less than the source did
    size_error: float  # log of how much larger than the source's change it is
    copy_error: float  # words of the translation that the source lost, and names that it gained but the edit lacks
    repeats: float  # new repetitions of a word
    trivial: float  # it edits though the source only changed in spelling or function words
    mark_error: float  # stops, brackets and quotes that it gains or loses, and the source did not
    comma_error: float
    gain_error: float  # root of the letters by which its new words are longer or shorter than the source's
    loss_error: float


WEIGHTS = EditFeatures(
    edits=1.37,
    cost=-0.31,
    fluency=0.03,
    kept_loss=0.15,
    inserted=0.15,
    inserted_log_prob=0.31,
    inserted_gain=-0.08,
    skipped=-0.61,
    skipped_changed=0.55,
    skipped_lost=-0.02,
    runs=-0.16,
    runs_far=-0.27,
    length_error=-0.09,
    size_error=0.51,
    copy_error=-0.77,
    repeats=-0.21,
    trivial=-0.36,
    mark_error=-0.18,
    comma_error=-0.65,
    gain_error=-0.32,
    loss_error=-0.15,
)
# More cautious, since the Chinese model is weaker.
CHINESE_WEIGHTS = EditFeatures(
    edits=0.6,
    cost=0.09,
    fluency=0.05,
    kept_loss=-0.22,
    inserted=-0.1,
    inserted_log_prob=0.45,
    inserted_gain=0.1,
    skipped=-0.74,
    skipped_changed=0.46,
    skipped_lost=0.02,
    runs=-1.37,
    runs_far=-0.85,
    length_error=-0.31,
    size_error=0.05,
    copy_error=0.12,
    repeats=-0.64,
    trivial=-1.35,
    mark_error=-0.57,
    comma_error=-0.48,
    gain_error=-0.22,
    loss_error=-0.09,
)


def scored(search: EditSearch) -> dict[str, float]:
    """Runs the search, and gives each proposal's log-probability among them."""
    texts, features = candidates(search)
    chinese = any(map(is_unspaced, search.task.new_source + search.task.target))
    scores = features @ astuple(CHINESE_WEIGHTS if chinese else WEIGHTS)
    return dict(zip(texts, (scores - np.logaddexp.reduce(scores)).tolist(), strict=True))


def rank(found: dict[str, float]) -> list[str]:
    """Sorts texts by their expected word distance to the right one, so that an edit's doubtful part is left out."""
    texts, odds = list(found), np.exp(np.array([*found.values()]) - max(found.values()))
    words = [UNIT.findall(text) for text in texts]
    risks = np.array([[Levenshtein.distance(a, b) for b in words] for a in words]) @ odds - _EXACT * odds
    return [texts[i] for i in np.lexsort((-odds, risks))]


def candidates(search: EditSearch) -> tuple[list[str], NDArray[np.float64]]:
    """The old translation and its sound edits, and their features."""
    model, task, proposals = search.model, search.task, search.run()
    texts, rows = [task.target], [_features(task, proposals, proposals.unchanged, task.target)]
    for edit in proposals.edits:
        text = respell(edit.text, task.new_source, model.vocabulary.language)
        text = text if task.target[:1].isspace() else text.lstrip()
        if text.strip() and text not in texts and is_sound(text, task.new_source, task.target):
            texts.append(text)
            rows.append(_features(task, proposals, edit, text))
    return texts, np.array(rows) - rows[0]


def _features(task: Resync, proposals: Proposals, edit: Edit, text: str) -> tuple[float, ...]:
    words, skipped = proposals.words, [proposals.words[i] for i in edit.skipped]
    skipped_tokens = sum(len(word.tokens) for word in skipped)
    old, new, before, after = (WORD.findall(t) for t in (task.old_source or "", task.new_source, task.target, text))
    gone, come = set(old) - set(new), set(new) - set(old)
    names = {word for word in come if re.search(r"\d|.[A-Z]", word)}
    changed = {word.lower() for word in gone} ^ {word.lower() for word in come}
    respelt = Levenshtein.distance("".join(old).lower(), "".join(new).lower()) <= 2
    repeats = sum(max(after.count(w) - max(before.count(w), new.count(w), 1), 0) for w in set(after) if len(w) > 3)
    return (
        bool(edit.runs),
        edit.cost,
        edit.new_log_prob,
        edit.kept_loss,
        edit.inserted,
        edit.inserted_log_prob,
        edit.inserted_gain,
        len(skipped),
        sum(word.changed for word in skipped),
        sum(min(word.lost, 5) for word in skipped),
        len(edit.runs),
        sum(1 - words[i].near for i in edit.runs),
        abs(edit.inserted - skipped_tokens - (proposals.added - proposals.removed)),
        max(math.log((edit.inserted + skipped_tokens + 1) / (proposals.added + proposals.removed + 1)), 0),
        len(gone.intersection(after)) + len(names.difference(after)),
        repeats,
        bool(edit.runs) and (respelt or all(len(word) <= 3 and word.isalpha() for word in changed)),
        *mismatches(task, text),
    )


def mismatches(task: Resync, text: str) -> tuple[float, float, float, float]:
    """The last four features, which need no search."""
    texts = task.old_source or "", task.new_source, task.target, text
    old, new, before, after = (Counter(UNIT.findall(each.translate(_MARKS))) for each in texts)
    marks = [abs(after[mark] - before[mark] - new[mark] + old[mark]) for mark in ',.():;?!"']
    letters = [sum(map(len, words.elements())) for words in (after - before, new - old, before - after, old - new)]
    scale = len(task.target) / max(len(texts[0]), 1)
    gain, loss = (math.sqrt(abs(letters[i] - scale * letters[i + 1])) for i in (0, 2))
    return sum(marks[1:]), marks[0], gain, loss
