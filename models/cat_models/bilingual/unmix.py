"""Both clean versions of a mixed-language sentence, in which the writer's words stay as they are.

The dual decoder drafts both. Each version is then the writer's own parts with a fill for each gap, chosen from the
draft's words and from a search in context.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from rapidfuzz.distance import Indel

from cat_models.arrays import Floats
from cat_models.bilingual.dual_decoder import DualCosts, dual_decode, lost_words, oriented
from cat_models.bilingual.infill import filled, sentence_scores
from cat_models.decoder.missing_letters import respell
from cat_models.decoder.translator import Translator
from cat_models.tasks import CannotAnswer, Direction, Unmix
from cat_models.translate import is_sound
from cat_text.letters import UNIT, WORD
from cat_text.seams import assembled, opened

Fills = tuple[str, ...]
_PROPOSED = 5  # by each model


@dataclass(frozen=True, kw_only=True)
class FillFeatures:
    """The features of a version, or the weight of each."""

    from_mixed: float  # its score by the dual decoder's adapter, which reads the writer's text
    from_other: float  # its score by the translation model, which reads the other version
    drafted: float  # the dual decoder wrote it
    length_error: float  # words more or fewer than it replaces, over the root of those
    untranslated: float  # foreign words that are still in it
    repeats: float  # words of the fills that the writer's own parts have


WEIGHTS = FillFeatures(
    from_mixed=0.49, from_other=0.83, drafted=0.17, length_error=-1.98, untranslated=-1.68, repeats=0.08
)


@dataclass(frozen=True)
class Unmixer:
    """Answers `Unmix` with the dual decoder and a translation model."""

    direction: Direction  # into the sentence's own language
    translator: Translator
    forth: Translator  # the dual decoder's network, set to `direction`
    back: Translator

    def versions(self, task: Unmix) -> list[str]:
        own, other = self.drafts(task)
        if len(task.parts) == 1:
            return [task.parts[0], other]
        texts, features = self.candidates(task, own, other)
        own = texts[int((features @ astuple(WEIGHTS)).argmax())]
        if task.known or all(not lost_words(part, [other]) for part in task.parts[1::2]):
            return [own, other]
        parts = opened(task.parts)
        found = filled(self.back, own, parts[0::2], self._longest(parts[1::2]))
        return [own, assembled(parts[0::2], next(iter(found), parts[1::2]), self.direction.source)]

    def drafts(self, task: Unmix) -> tuple[str, str]:
        """Drafts both versions: the dual decoder's pair that loses the fewest of the writer's foreign words."""
        text, way = "".join(task.parts), oriented(self.direction)
        model, pairs = self.forth if way == self.direction else self.back, []
        for first, second in dual_decode(model, text, DualCosts()):
            found = {
                language: respell(model.vocabulary.decode(tokens).strip(), text, language)
                for language, tokens in ((way.target, first), (way.source, second))
            }
            own, other = found[self.direction.target], task.known or found[self.direction.source]
            pairs += [(own, other)] if own and other and is_sound(other, text) else []
        if not pairs:
            raise CannotAnswer("The dual decoder found no whole translation.")
        return min(pairs, key=lambda pair: len(lost_words(" ".join(task.parts[1::2]), pair[1:])))

    def candidates(self, task: Unmix, own: str, other: str) -> tuple[list[str], Floats]:
        kept, foreign, language = task.parts[0::2], task.parts[1::2], self.direction.target
        readers = (self.forth, "".join(task.parts)), (self.translator, other)
        drafted = _fills_in(own, kept)
        searched = [list(filled(model, source, kept, self._longest(foreign)))[:_PROPOSED] for model, source in readers]
        options = [fills for fills in dict.fromkeys([drafted, *searched[0], *searched[1]]) if fills]
        if not options:
            raise CannotAnswer("The models found no translation that fits the rest of the sentence.")
        texts = [assembled(kept, fills, language) for fills in options]
        scores = [sentence_scores(model, model.tree(source), texts) for model, source in readers]
        theirs, ours = _words(foreign), set(_words(kept))
        rows = [
            (
                fills == drafted,
                abs(len(words := _words(fills)) - len(theirs)) / (len(theirs) + 1) ** 0.5,
                len(set(words) & set(theirs)),
                sum(word in ours for word in words if len(word) > 3),
            )
            for fills in options
        ]
        return texts, np.hstack([np.array(scores).T, np.array(rows)])

    def _longest(self, replaced: Sequence[str]) -> int:
        return min(4 + 2 * max(len(self.forth.target_tokens(part)) for part in replaced), 100)


def _words(texts: Sequence[str]) -> list[str]:
    return WORD.findall(" ".join(texts).lower())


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
