"""How a project writes one locale: its words, its apostrophe, and whether it says du or Sie, tu or vous."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from cat_lsp.features.completion.whole_words import whole_words
from cat_lsp.features.translate import imperatives
from cat_lsp.formats.blocks import Block
from cat_lsp.text import elision
from cat_lsp.text.locales import bare
from cat_lsp.text.spliced_sequences import exchanged
from cat_models.tasks import Candidate, Complete
from cat_text.languages.registry import language_for
from cat_text.letters import UNSPACED, WORD, is_unspaced, untyped

Scored = list[tuple[str, float]]
_USED = 1.5  # what a word gains, in nats, for having been written before
_USED_ODDS = 1.7  # how much likelier such a word is to be right, as fitted on news
_RECALLED = -4.0  # the score of such a word that no model proposes
_OTHER_ADDRESS = -4.0
_POLITE_COMMAND = -2.0  # it may be a noun or an infinitive after all
_TERM = re.compile(rf"[^\W\d_{UNSPACED}]{{5,}}")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_RUN = re.compile(f"[{UNSPACED}]+")


class ProjectStyle:
    """Learns how a project writes one locale, and ranks a model's words to suit it."""

    def __init__(self, locale: str) -> None:
        self._language = bare(locale)
        self._address = language_for(locale).address
        self._informal = {word: formal for formal, words in self._address.items() for word in words}
        self._blocks: tuple[Block, ...] = ()
        self._words: dict[str, Counter[str]] = {}  # by their first two plain letters, or their first character
        self._formality = 0  # formal words less informal ones
        self._curliness = 0  # curly apostrophes less straight ones

    def follow(self, blocks: Iterable[Block]) -> None:
        """Learns from a document's present blocks. Only those that came or went are read."""
        now = tuple(blocks)
        for sign, changed in zip((-1, 1), exchanged(self._blocks, now), strict=True):
            words, short = Counter[str](), Counter[tuple[str, str]]()
            for text in (block.text for block in changed if not block.is_opaque):
                han = [run[i : i + n] for run in _RUN.findall(text) for n in (2, 3, 4) for i in range(len(run) - n + 1)]
                marks = _APOSTROPHE.findall(text)
                self._curliness += sign * (marks.count("’") - marks.count("'"))
                words.update(_TERM.findall(text) + han)
                short.update(re.findall(r"(^|[.!?:] )?\b(\w{2,6})\b", text) if self._address else ())
            for word, count in words.items():
                held = self._words.setdefault(_key(word[:2]), Counter())
                held[word] += sign * count
                if not held[word]:
                    del held[word]
            # At the start of a sentence, Sie may be "she" or "they".
            for (first, word), count in short.items():
                if (word in self._address and not first) or word.lower() in self._address:
                    self._formality += sign * count
                if word.lower() in self._informal:
                    self._formality -= sign * count
        self._blocks = now

    @property
    def apostrophe(self) -> str:
        return "’" if self._curliness > 0 else "'"

    def ranked(self, found: Sequence[Candidate], task: Complete) -> list[str]:
        """Reorders the model's words, and adds the project's own where enough of one is typed.

        The typed letters come first if they are the likeliest word, and are else left out.
        """
        scores: dict[str, float] = {}
        found = self._whole_words(found, task)
        for word, score, _ in found:
            for form, change in self._addressed(word, task):
                gain = _USED if self._is_used(form, task) else 0.0
                scores[form] = max(score + change + gain, scores.get(form, -1e9))
        if len(task.typed) >= 3:
            for word, _ in self._words.get(_key(task.typed), Counter()).most_common(200):
                if task.fits(word) and self._is_used(word, task):
                    scores.setdefault(word, _RECALLED)
        for word in self._informal if self._formality < 0 and task.typed else ():
            if task.fits(word) and re.search(r"\b[Yy]our?\b", task.source):
                scores[word] = max(scores.get(word, -1e9), -1.0 - 0.1 * len(word))
        words = sorted(scores.keys() - {task.typed}, key=lambda word: (-scores[word], word))
        chances = self._chances(found, task) if task.typed in scores else {}
        if chances and chances[task.typed] == max(chances.values()):
            return [task.typed, *words]
        return words

    def chances(self, found: Sequence[Candidate], task: Complete) -> dict[str, float]:
        """Gives each word the probability that a writer with this style is writing it."""
        return self._chances(self._whole_words(found, task), task)

    def continued(self, word: str, more: str) -> str:
        """Keeps what the model would write after `word`, as far as it suits the project and ends in a whole word."""
        for match in WORD.finditer(more):
            if self._is_other_address(match[0]):
                more = more[: match.start()]
                break
        phrase = elision.without_open_end((word + more).rstrip(" -"), self._language)
        return _APOSTROPHE.sub(self.apostrophe, phrase)[len(word) :]

    def _whole_words(self, found: Sequence[Candidate], task: Complete) -> list[Candidate]:
        return whole_words(found, task, self._language, self.apostrophe, lambda word: self._is_used(word, task))

    def _chances(self, found: Sequence[Candidate], task: Complete) -> dict[str, float]:
        chances: dict[str, float] = {}
        for word, _, chance in found:
            for form, change in self._addressed(word, task):
                own = chance * math.exp(change)
                if self._is_used(form, task):
                    own = own * _USED_ODDS / (own * _USED_ODDS + 1 - own)
                chances[form] = max(own, chances.get(form, 0.0))
        return chances

    def _is_other_address(self, word: str) -> bool:
        if self._formality < 0:
            return word in self._address or word.lower() in self._address
        return self._formality > 0 and word.lower() in self._informal

    def _is_used(self, word: str, task: Complete) -> bool:
        """Elsewhere than in this sentence, where a word seldom comes twice."""
        held = self._words.get(_key(word))
        return bool(held and held[word]) and word not in task.left and word not in task.right

    def _addressed(self, word: str, task: Complete) -> Scored:
        formal = word if word in self._address else word.lower()
        if self._formality < 0 and imperatives.awaits_command(task.source, task.left, self._language):
            form = imperatives.familiar(word, self._language)
            if form and task.fits(form):
                return [(word, _POLITE_COMMAND), (form, 0.0)]
        if self._formality < 0 and formal in self._address:
            if imperatives.is_needless_pronoun(word, task.source, task.left, self._language):
                return [(word, 2 * _OTHER_ADDRESS)]
            cased = str.capitalize if not task.left.strip() else str
            others = [(cased(other), -0.3 * i) for i, other in enumerate(self._address[formal])]
            return [(word, _OTHER_ADDRESS), *(each for each in others if task.fits(each[0]))]
        if self._formality > 0 and word.lower() in self._informal:
            return [(word, _OTHER_ADDRESS)]
        return [(word, 0.0)]


@lru_cache(maxsize=10_000)
def _key(word: str) -> str:
    if is_unspaced(word[0]):
        return word[0]
    return "".join(next((c for c in "aeiouycn" if untyped(c, letter) == ""), letter.lower()) for letter in word[:2])
