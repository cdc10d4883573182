"""What a model can be asked. Plain data, so that it crosses to the worker process; nothing here imports torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Direction:
    """Languages as lower-case tags: `de`, `zh`, `zh-hant`."""

    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


@dataclass(frozen=True)
class Complete:
    """The word that starts with `typed`, somewhere between `left` and `right`. Answer: words, the best first."""

    source: str
    left: str
    right: str
    typed: str
    adjacent: bool  # the word directly follows `left`; otherwise words may be missing on both sides of it
    pinyin: bool = True  # Latin letters may stand for Chinese characters


@dataclass(frozen=True)
class Translate:
    """Answer: whole translations, the best first."""

    source: str
    beam: int = 5


@dataclass(frozen=True)
class Resync:
    """Answer: versions of `target` that translate `new_source`, the best first. One may be `target` itself."""

    old_source: str
    new_source: str
    target: str


@dataclass(frozen=True)
class Locate:
    """Answer: for each span of `source`, the span of `target` that translates it."""

    source: str
    target: str
    spans: tuple[tuple[int, int], ...]


Task = Complete | Translate | Resync | Locate


class CannotAnswer(Exception):
    """The model cannot do this task. The message tells the user why."""
