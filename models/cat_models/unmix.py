"""Both clean versions of a mixed-language sentence, in which the writer's words stay as they are.

The dual decoder drafts both. Each version is then the writer's own parts with a fill for each gap, chosen from the
draft's words and from a search in context.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Indel

from cat_models.dual import DualCosts, dual_decode, oriented
from cat_models.infill import filled
from cat_models.joining import assembled
from cat_models.letters import UNIT, WORD
from cat_models.spelling import respell
from cat_models.table import Floats
from cat_models.tasks import CannotAnswer, Direction, Unmix
from cat_models.translate import is_sound
from cat_models.translator import Translator

Fills = tuple[str, ...]
_PROPOSED = 5  # by each model


@dataclass(frozen=True)
class FillTraits:
    """The traits of a version, or the weight of each. The scores are of the whole sentence."""

    from_mixed: float  # by the dual decoder's adapter, reading the writer's text
    from_other: float  # by the translation model, reading the other version
    alone: float  # of the fills by the translation model, each reading only the words that it replaces
    drafted: float  # the dual decoder wrote it
    length_error: float  # words more or fewer than it replaces
    untranslated: float  # foreign words that are still in it


WEIGHTS = (1.0, -0.5, -2.0)


@dataclass(frozen=True)
class Unmixer:
    dual: Translator
    translator: Translator  # for `direction`
    direction: Direction  # into the sentence's own language

    def versions(self, task: Unmix) -> list[str]:
        own, other = self.drafts(task)
        if len(task.parts) == 1:
            return [task.parts[0], other]
        texts, traits = self.candidates(task, own, other)
        return [texts[int((traits @ WEIGHTS).argmax())], other]

    def drafts(self, task: Unmix) -> tuple[str, str]:
        """The other version has the writer's foreign words, whatever the dual decoder made of them."""
        text, way = "".join(task.parts), oriented(self.direction)
        for first, second in dual_decode(self.dual, text, DualCosts()):
            found = {
                language: respell(self.dual.vocabulary.decode(tokens).strip(), text, language)
                for language, tokens in ((way.target, first), (way.source, second))
            }
            own, other = found[self.direction.target], task.known or found[self.direction.source]
            if own and other and is_sound(other, text):
                return own, other
        raise CannotAnswer("The dual decoder found no whole translation.")

    def candidates(self, task: Unmix, own: str, other: str) -> tuple[list[str], Floats]:
        kept, foreign = task.parts[0::2], task.parts[1::2]
        longest = min(4 + 2 * max(len(self.dual.target_tokens(part)) for part in foreign), 80)
        drafted = _fills_in(own, kept)
        searched = list(filled(self.translator, other, kept, longest))[:_PROPOSED]
        options = list(dict.fromkeys([*([drafted] if drafted else []), *searched])) or [tuple(foreign)]
        texts = [assembled(kept, fills) for fills in options]
        rows = [
            (
                fills == drafted,
                abs(len(WORD.findall(" ".join(fills))) - len(WORD.findall(" ".join(foreign)))),
                len(set(WORD.findall(" ".join(fills).lower())) & set(WORD.findall(" ".join(foreign).lower()))),
            )
            for fills in options
        ]
        return texts, np.array(rows)


def _fills_in(draft: str, kept: Sequence[str]) -> Fills | None:
    """What a draft has in the gaps, where it has the given parts."""
    theirs = list(UNIT.finditer(draft))
    parts = [UNIT.findall(part.lower().replace("’", "'")) for part in kept]
    steps = Indel.editops([unit for part in parts for unit in part], [m[0].lower().replace("’", "'") for m in theirs])
    place = {block.a + i: block.b + i for block in steps.as_matching_blocks() for i in range(block.size)}
    fills, seen = [], 0
    for part in parts[:-1]:
        seen += len(part)
        first = place.get(seen - 1, -1 if not seen else None)
        last = place.get(seen, len(theirs) if seen == sum(map(len, parts)) else None)
        if first is None or last is None or last - first < 2:
            return None
        fills.append(draft[theirs[first + 1].start() : theirs[last - 1].end()])
    return tuple(fills)
