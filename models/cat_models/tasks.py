"""What a model can be asked. Plain data, so that it crosses to the worker process; nothing here imports torch."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from cat_text.letters import is_unspaced, untyped


@dataclass(frozen=True)
class Direction:
    """Languages as lower-case tags: `de`, `zh`, `zh-hant`."""

    source: str
    target: str

    @property
    def reversed(self) -> "Direction":
        return Direction(self.target, self.source)

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


# A word, its score, and the probability that it is the one being written. The scores are log-probabilities that add
# up to one and favour the words that save keys; the probabilities leave room for the words that were not found.
Candidate = tuple[str, float, float]


Item = TypeVar("Item")


class Task(Generic[Item]):
    """A question for a model. Its answer is a list of `Item`."""


@dataclass(frozen=True)
class Complete(Task[Candidate]):
    """Asks for the word that starts with `typed`, somewhere between `left` and `right`.

    Answer: a `Candidate` for each word, the best to offer first. One may be `typed` itself.
    """

    source: str
    left: str
    right: str
    typed: str
    adjacent: bool  # the word directly follows `left`; otherwise words may be missing on both sides of it
    pinyin: bool = True  # Latin letters may stand for Chinese characters

    def fits(self, word: str) -> bool:
        """Whether `word` may be offered."""
        latin_means_latin = not self.pinyin and self.typed.isascii() and self.typed and is_unspaced(word[0])
        return word != self.typed and not latin_means_latin and untyped(self.typed, word) == ""


@dataclass(frozen=True)
class Continue(Task[str]):
    """Asks for the text that follows `left`, up to `right` and as far as the model is confident; or nothing."""

    source: str
    left: str
    right: str


@dataclass(frozen=True)
class Translate(Task[str]):
    """Asks for whole translations, the best first."""

    source: str
    beam: int = 5


@dataclass(frozen=True)
class Resync(Task[str]):
    """Asks for versions of `target` that translate `new_source`, the best first. One may be `target` itself."""

    old_source: str | None  # without it, this is a post-edit
    new_source: str
    target: str


@dataclass(frozen=True)
class Locate(Task[tuple[int, int]]):
    """Asks which span of `target` translates each span of `source`."""

    source: str
    target: str
    spans: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Judge(Task[float]):
    """Asks for one score, like a log-probability, that `target` needs no edit to say what `source` does."""

    source: str
    target: str


@dataclass(frozen=True)
class Infill(Task[tuple[str, ...]]):
    """Asks for texts for the gaps between `parts`, which make a translation of `source`. The best set first."""

    source: str
    parts: tuple[str, ...]
    longest: int  # tokens in a gap


@dataclass(frozen=True)
class Unmix(Task[str]):
    """Asks for both versions of a sentence whose every second part is in the source language.

    Answer: the sentence in the target language, and in the source language.
    """

    parts: tuple[str, ...]
    known: str = ""  # the sentence in the other language, where that is there already


class CannotAnswer(Exception):
    """The model cannot do this task. The message tells the user why."""
