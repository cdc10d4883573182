"""Edit-MT (Xu et al. 2022): reads a source and an initial translation, and writes three tags and the edited text.

Beyond the paper, the source may show what changed in it. The search drafts from the initial translation, so that text
which stays costs one pass and not one a token.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from cat_models.decoder.adapters import Mark
from cat_models.decoder.translator import Reader, Translator, within_limit
from cat_models.decoder.tree import Prefix, PrefixTree
from cat_models.decoder.vocabulary import Piece, word_runs
from cat_text.letters import UNIT


class Tags(NamedTuple):
    """What an edit does to the initial translation. None of them is a copy."""

    inserts: bool = False
    substitutes: bool = False
    deletes: bool = False

    @staticmethod
    def between(initial: str, edited: str) -> "Tags":
        steps = list(Levenshtein.opcodes(UNIT.findall(initial), UNIT.findall(edited)))
        alone = [s.tag for i, s in enumerate(steps) if all(t.tag != "replace" for t in steps[max(i - 1, 0) : i + 2])]
        return Tags("insert" in alone, any(step.tag == "replace" for step in steps), "delete" in alone)

    @property
    def marks(self) -> Prefix:
        return (
            int(Mark.INS if self.inserts else Mark.NO_INS),
            int(Mark.SUB if self.substitutes else Mark.NO_SUB),
            int(Mark.DEL if self.deletes else Mark.NO_DEL),
        )


@dataclass(frozen=True)
class EditSearchConfig:
    """How hard to search. Each trades time for alternatives."""

    passes: int = 4  # after the greedy text is finished
    width: int = 3  # unfinished texts that grow in one pass
    depth: float = 2.5  # a text this much less likely than the best, in nats, is dropped


def edit_input(model: Reader, source: str, initial: str, old_source: str | None = None) -> Prefix:
    """Gives the encoder's input: the source, marked with what changed in it, and the initial translation."""
    tokens: Sequence[int] = model.source_tokens(source)
    if old_source is not None:
        old, new = (_words(text, model.source_pieces(text)) for text in (old_source, source))
        marked: list[int] = []
        changing = False
        for step in Indel.opcodes(old, new):
            mark = {"delete": [Mark.GONE], "insert": [Mark.COME]}.get(step.tag, [Mark.SAME] if changing else [])
            words = old[step.src_start : step.src_end] if step.tag == "delete" else new[step.dest_start : step.dest_end]
            marked += [*map(int, mark), *(token for word in words for token in word)]
            changing = step.tag != "equal"
        tokens = marked
    return tuple(within_limit([*tokens, int(Mark.INITIAL), *model.target_tokens(initial), model.vocabulary.end]))


class EditMT:
    """The model at work on one initial translation."""

    def __init__(self, model: Translator, source: str, initial: str, old_source: str | None = None) -> None:
        self._model, self._initial = model, (*model.target_tokens(initial), model.vocabulary.end)
        self._longest = min(len(self._initial) + 2 * len(model.source_tokens(source)), 470)
        self._tree = PrefixTree(model.network, [edit_input(model, source, initial, old_source)], model.pause)

    @cached_property
    def tags(self) -> dict[Tags, float]:
        """The log-probability of each set of tags."""
        every = [Tags(*does) for does in product((False, True), repeat=3)]
        states = self._tree.states([tags.marks[:i] for tags in every for i in range(3)])
        scores = self._model.network.classifiers["tag"](states[0]).log_softmax(-1).view(8, 3, 2).tolist()
        return {tags: sum(row[i][does] for i, does in enumerate(tags)) for tags, row in zip(every, scores, strict=True)}

    def edited(self, forced: Tags | None = None) -> Prefix:
        """Edits as the paper does: the tags are given or predicted, and then the text is written."""
        chosen = max(self.tags, key=self.tags.__getitem__) if forced is None else forced
        found = self.search({chosen: 0.0}, EditSearchConfig())
        return max(found, key=found.__getitem__, default=self._initial[:-1])

    def search(self, starts: dict[Tags, float], patience: EditSearchConfig) -> dict[Prefix, float]:
        """Finds edited texts, each with its log-probability. One path is greedy, and the rest go best first."""
        waiting = sorted((-score, tags.marks) for tags, score in starts.items() if any(tags))
        greedy = [waiting.pop(0)] if waiting else []
        finished: dict[Prefix, float] = {}
        spare = patience.passes
        while greedy or (spare := spare - 1) >= 0:
            ceiling = (greedy[0][0] if greedy else -max(finished.values(), default=1e9)) + patience.depth
            others = [heapq.heappop(waiting) for _ in range(min(patience.width - len(greedy), len(waiting)))]
            if not (taken := greedy + [each for each in others if each[0] < ceiling]):
                break
            greedy, leading = [], bool(greedy)
            for row, cost, prefix, likeliest in self._branches(taken):
                follows = leading and row == 0 and likeliest
                leading &= not follows
                if prefix[-1] == self._model.vocabulary.end:
                    finished[prefix[3:-1]] = max(-cost, finished.get(prefix[3:-1], -1e9))
                elif follows and len(prefix) < self._longest:
                    greedy = [(cost, prefix)]
                elif len(prefix) < self._longest:
                    heapq.heappush(waiting, (cost, prefix))
        return finished

    def _branches(self, taken: list[tuple[float, Prefix]]) -> Iterator[tuple[int, float, Prefix, bool]]:
        """In one pass: each likely way off each text's draft, and the draft's end. With whether it is the likeliest."""
        drafts = [self._draft(prefix[3:]) for _, prefix in taken]
        prefixes = [p + draft[:i] for (_, p), draft in zip(taken, drafts, strict=True) for i in range(len(draft))]
        log_probs = self._model.log_probs(self._tree, prefixes)[0]
        drafted = log_probs[range(len(prefixes)), [token for draft in drafts for token in draft]].tolist()
        rows = zip(prefixes, drafted, *(top.tolist() for top in log_probs.topk(3)), strict=True)
        for row, ((cost, _), draft) in enumerate(zip(taken, drafts, strict=True)):
            for i, (token, (prefix, score, scores, tokens)) in enumerate(zip(draft, rows, strict=False)):
                last = {token: score} if i + 1 == len(draft) else {}
                for other, gain in ({t: s for t, s in zip(tokens, scores, strict=True) if t != token} | last).items():
                    yield row, cost - gain, (*prefix, other), other == tokens[0]
                cost -= score

    def log_probs(self, texts: Sequence[tuple[Tags, Prefix]]) -> list[float]:
        """Scores each text together with its tags."""
        tags, end = self.tags, self._model.vocabulary.end
        scores = self._model.scores(self._tree, [(*t.marks, *text, end) for t, text in texts], given=3)
        return [tags[t] + score if any(t) else tags[t] for (t, _), score in zip(texts, scores, strict=True)]

    def _draft(self, written: Prefix) -> Prefix:
        """How the initial translation goes on from where `written` seems to be; further, the surer that is."""
        initial = self._initial

        def matched(place: int) -> int:
            most = min(place, len(written), 4)
            return next((i for i in range(most) if initial[place - 1 - i] != written[-1 - i]), most)

        place = max(range(len(initial)), key=lambda i: (matched(i), -abs(i - len(written))))
        return initial[place : place + (1, 6, 48, 48, 48)[matched(place) if written else 4]]


def _words(text: str, pieces: list[Piece]) -> list[Prefix]:
    return [tuple(piece.token for piece in pieces[first:last]) for first, last in word_runs(text, pieces)]
