"""Proposes edits of an old translation by a beam search that keeps, skips or inserts words.

The old translation is scored under the old source and the new one. Keeping a token costs only the probability that it
lost, which cancels the difference between the translator's style and the model's. Editing is cheap only where the
translation attends to changed source words or lost probability.
"""

import heapq
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from rapidfuzz.distance import Indel

from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import Prefix
from cat_models.decoder.vocabulary import Piece, word_runs
from cat_models.tasks import Resync
from cat_text.letters import UNIT

_CALM = 2  # words after which an edit no longer changes what follows it


@dataclass(frozen=True)
class EditCosts:
    """The search's costs, in nats. Lower ones propose more and bolder edits, among which the ranking chooses."""

    beam: int = 12
    depth: float = 6.0  # a proposal this much dearer than the best is dropped
    start: float = 1.5  # of one run of edits
    far: float = 4.0  # of starting a run where nothing changed
    skip: float = 0.6  # a word that does not translate a changed one
    skip_changed: float = 0.5  # the reward for skipping a word that does
    insert: float = 0.5  # a token
    fluency: float = 0.33  # weight of an inserted token's probability
    novelty: float = 0.2  # reward for what it gained from the source's change
    windfall: float = 0.5  # the most that a kept token can earn
    ahead: float = 0.5  # the share of its lost probability that a word still to come is expected to cost
    quiet: float = 0.3  # words that are less near a change than this are kept without a pass of the model
    choices: int = 4  # tokens tried at each insertion


@dataclass(frozen=True)
class Word:
    """A run of the old translation's tokens that is kept or skipped whole. The last one is the end token."""

    text: str  # with the space before it
    tokens: Prefix
    before: tuple[float, ...]  # each token's log-probability under the old source
    after: tuple[float, ...]
    lost: float
    changed: float  # attention to source words that are gone
    near: float  # from 0 to 1, how much an edit is expected to start here


class Edit(NamedTuple):
    """A new translation in the making, with the sums that rank it."""

    tokens: Prefix = ()
    text: str = ""
    word: int = 0  # the old word that is being kept, or comes next
    within: int = 0  # its tokens that are kept so far
    recased: Word | None = None  # is being kept in that word's place
    editing: bool = False
    calm: int = _CALM  # words kept since the last edit
    cost: float = 0.0
    new_log_prob: float = 0.0
    kept_loss: float = 0.0
    inserted: int = 0
    inserted_log_prob: float = 0.0
    inserted_gain: float = 0.0
    skipped: tuple[int, ...] = ()
    runs: tuple[int, ...] = ()  # the word at which each run of edits starts


@dataclass(frozen=True)
class Proposals:
    """The edits that a search found, and what the ranking needs to know of the change."""

    words: list[Word]
    unchanged: Edit
    edits: list[Edit]
    removed: int  # source tokens
    added: int


class EditSearch:
    """Searches for small edits of an old translation, where the change of its source makes words less likely."""

    def __init__(self, model: Translator, task: Resync) -> None:
        assert task.old_source is not None
        self.model, self.task, self.costs = model, task, (costs := EditCosts())
        self.tree = model.new_tree(task.old_source, task.new_source)
        old, new = model.source_pieces(task.old_source), model.source_pieces(task.new_source)
        gone, come = _changed(task.old_source, task.new_source, old, new)
        self.removed, self.added = len(gone), len(come)
        pieces = [*model.target_pieces(task.target), Piece(model.vocabulary.end, len(task.target), len(task.target))]
        tokens = tuple(piece.token for piece in pieces)
        attention = model.attention(self.tree, tokens[:-1])
        log_probs = model.log_probs(self.tree, [tokens[:i] for i in range(len(tokens))])
        before, after = log_probs[:, range(len(tokens)), tokens].tolist()
        chances = log_probs.exp_()
        expected_counts = (chances.sum(1) + 1e-4).log_()
        # What each token gains from the source's change, anywhere in the sentence. It spares decoding under both.
        self.gains = (expected_counts[1] - expected_counts[0]).clamp_(-3, 5).cpu().numpy()
        self.tree.keep_last_source()
        shift = (chances[0].sub_(chances[1]).abs_().sum(1) / 2).tolist()
        changed, wanted = attention[0][:, gone].sum(1).tolist(), attention[1][:, come].sum(1).tolist()
        self.words: list[Word] = []
        for first, last in word_runs(task.target, pieces):
            lost = sum(before[first:last]) - sum(after[first:last])
            text = task.target[pieces[first - 1].end if first else 0 : pieces[last - 1].end]
            looks = sum(changed[first:last]) / (last - first)
            near = min(1.0, max(2 * looks, 2 * wanted[first], 2 * max(shift[first:last]), lost / 2))
            self.words.append(
                Word(text, tokens[first:last], tuple(before[first:last]), tuple(after[first:last]), lost, looks, near)
            )
        loss = sum(max(b - a, -costs.windfall) for b, a in zip(before, after, strict=True))
        self.unchanged = Edit(tokens, task.target, cost=loss, new_log_prob=sum(after), kept_loss=loss)
        # What the words still to come are expected to cost, so that a proposal gains nothing by being further on.
        expected = [min(costs.ahead * max(word.lost, 0), self._skip_cost(word)) for word in self.words]
        self.ahead = [sum(expected[i:]) for i in range(len(self.words) + 1)]
        self.near = [max(w.near * 0.7**j for j, w in enumerate(self.words[i : i + 3])) for i in range(len(self.words))]
        self.most_inserted = min(2 * self.added + 6, 480 - len(tokens) + 24)
        self.most_skipped = 2 * self.removed + 3

    def run(self) -> Proposals:
        beam = [self._hastened(Edit())]
        finished: dict[str, Edit] = {}
        while beam and beam[0].word < len(self.words):
            grown: dict[tuple[Prefix, int, int], Edit] = {}
            for edit in sorted(map(self._hastened, self._step(beam)), key=lambda e: -e.cost):
                grown[edit.tokens, edit.word, edit.within] = edit
            beam = []
            for edit in heapq.nsmallest(self.costs.beam, grown.values(), lambda e: e.cost + self.ahead[e.word]):
                if edit.word < len(self.words):
                    beam.append(edit)
                elif edit.text not in finished or edit.cost < finished[edit.text].cost:
                    finished[edit.text] = edit
            best = min((edit.cost for edit in finished.values()), default=torch.inf)
            best = min([best, *(edit.cost + self.ahead[edit.word] for edit in beam)])
            beam = [edit for edit in beam if edit.cost + self.ahead[edit.word] < best + self.costs.depth]
        edits = [edit for edit in finished.values() if edit.tokens != self.unchanged.tokens]
        return Proposals(self.words, self.unchanged, edits, self.removed, self.added)

    def _step(self, beam: list[Edit]) -> list[Edit]:
        costs = self.costs
        log_probs = self.model.log_probs(self.tree, [edit.tokens for edit in beam])[0]
        likely = log_probs.topk(3 * costs.choices).indices.tolist()
        grown = []
        for edit, row, tokens in zip(beam, log_probs.cpu().numpy(), likely, strict=True):
            if edit.within:
                grown.append(self._keep(edit, float(row[(edit.recased or self.words[edit.word]).tokens[edit.within]])))
                continue
            moved: Edit | None = edit
            while moved is not None:
                token = self.words[moved.word].tokens[0]
                if moved is edit or row[token] > self.words[moved.word].before[0] - 7:
                    grown.append(self._keep(moved, float(row[token])))
                if bool(moved.tokens) != bool(moved.word) and (other := self._recased(moved.word)):
                    grown.append(self._keep(moved._replace(recased=other), float(row[other.tokens[0]])))
                moved = self._skip(moved)
            if edit.inserted < self.most_inserted and (edit.editing or self.words[edit.word].near > 0.15):
                started, end = self._started(edit), self.model.vocabulary.end
                prices = costs.insert - costs.fluency * row[tokens] - costs.novelty * self.gains[tokens]
                chosen = sorted((price, t) for price, t in zip(prices.tolist(), tokens, strict=True) if t != end)
                grown += [self._insert(started, t, float(row[t]), price) for price, t in chosen[: costs.choices]]
        return grown

    def _hastened(self, edit: Edit) -> Edit:
        """Past the words that nothing has changed for, with the scores that they have in the old translation."""
        while (
            edit.calm >= _CALM
            and not edit.within
            and edit.word < len(self.words)
            and self.near[edit.word] < self.costs.quiet
        ):
            for new in self.words[edit.word].after:
                edit = self._keep(edit, new)
        return edit

    def _recased(self, index: int) -> Word | None:
        """A word as it reads once it has become the first, or has ceased to be."""
        word = self.words[index]
        text = word.text.lstrip()
        other = text[:1].upper() + text[1:] if index else text[:1].lower() + text[1:]
        if other == text or not text.isalpha() or text[1:] != text[1:].lower():
            return None
        return replace(word, text=other, tokens=self.model.target_tokens(other))

    def _started(self, edit: Edit) -> Edit:
        if edit.editing:
            return edit
        cost = edit.cost + self.costs.start + self.costs.far * (1 - self.near[edit.word])
        return edit._replace(editing=True, calm=0, cost=cost, runs=(*edit.runs, edit.word))

    def _keep(self, edit: Edit, new: float) -> Edit:
        word = edit.recased or self.words[edit.word]
        loss = 0.0 if edit.recased and edit.within else max(word.before[edit.within] - new, -self.costs.windfall)
        whole = edit.within + 1 == len(word.tokens)
        spaced = " " if edit.word == 0 and edit.text else ""
        return edit._replace(
            tokens=(*edit.tokens, word.tokens[edit.within]),
            text=edit.text + spaced + word.text if whole else edit.text,
            word=edit.word + whole,
            within=0 if whole else edit.within + 1,
            recased=None if whole else edit.recased,
            editing=False,
            calm=edit.calm + whole,
            cost=edit.cost + loss,
            kept_loss=edit.kept_loss + loss,
            new_log_prob=edit.new_log_prob + new,
        )

    def _skip(self, edit: Edit) -> Edit | None:
        if edit.word + 1 == len(self.words) or len(edit.skipped) >= self.most_skipped:
            return None
        edit = self._started(edit)
        cost = edit.cost + self._skip_cost(self.words[edit.word])
        return edit._replace(word=edit.word + 1, cost=cost, skipped=(*edit.skipped, edit.word))

    def _skip_cost(self, word: Word) -> float:
        stale = min(1.0, max(2 * word.changed, word.lost / 3))
        return self.costs.skip * (1 - stale) - self.costs.skip_changed * stale

    def _insert(self, edit: Edit, token: int, new: float, price: float) -> Edit:
        return edit._replace(
            tokens=(*edit.tokens, token),
            text=edit.text + self.model.vocabulary.texts[token],
            cost=edit.cost + price,
            inserted=edit.inserted + 1,
            inserted_log_prob=edit.inserted_log_prob + new,
            inserted_gain=edit.inserted_gain + float(self.gains[token]),
            new_log_prob=edit.new_log_prob + new,
        )


def _changed(old: str, new: str, old_pieces: list[Piece], new_pieces: list[Piece]) -> tuple[list[int], list[int]]:
    """The tokens of the words that only the old source has, and of those that only the new one has."""
    before, after = list(UNIT.finditer(old)), list(UNIT.finditer(new))
    steps = Indel.editops([m[0].lower() for m in before], [m[0].lower() for m in after])
    gone = [before[step.src_pos] for step in steps if step.tag == "delete"]
    come = [after[step.dest_pos] for step in steps if step.tag == "insert"]

    def inside(pieces: list[Piece], spans: list[tuple[int, int]]) -> list[int]:
        return [i for i, p in enumerate(pieces) if any(p.start < end and p.end > start for start, end in spans)]

    return inside(old_pieces, [m.span() for m in gone]), inside(new_pieces, [m.span() for m in come])
