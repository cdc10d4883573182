"""The committed versions of a pair, as the steps that lead to its present texts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, islice

from cat_lsp.bitext.links import Side, Texts
from cat_lsp.project.git_history.git import FileCommit, Repository
from cat_lsp.project.git_history.replay import Rivals
from cat_lsp.project.pairing.partners import Pairing

_MOST_STEPS = 100  # that are followed one by one; a longer history is followed in longer strides
_MOST_RIVALS = 5  # versions of the source, before and after a commit
_DAY = 24 * 3600
_LAG, _LEAD = 90 * _DAY, 30 * _DAY  # by how long a translation may be behind its source's commits, and ahead of them


@dataclass(frozen=True)
class Step:
    """Holds a version of the target, with the source that time suggests for it."""

    texts: Texts
    rivals: Rivals = field(default_factory=Rivals)


class Versions:
    """Reads both files of a pair from git."""

    def __init__(self, pairing: Pairing, repository: Repository) -> None:
        self._repository = repository
        self.sources, self.targets = map(repository.revisions, pairing.paths)  # the newest first

    def source_at(self, commit: str) -> str | None:
        names = dict.fromkeys(revision.name for revision in self.sources)
        return next((text for name in names if (text := self._repository.text(commit, name)) is not None), None)

    def steps(self, revisions: Sequence[FileCommit]) -> list[Step]:
        """Makes a step of each of the target's revisions that has a source."""
        return list(filter(None, map(self._step, revisions)))

    def _step(self, revision: FileCommit) -> Step | None:
        source, target = self.source_at(revision.commit), self._repository.text(revision.commit, revision.name)
        if source is None or target is None:
            return None
        if len(self.sources) == 1 or source not in self._texts:
            return Step((source, target))
        places = [at for at, text in enumerate(self._texts) if text == source]
        at = own = next((at for at in places if self.sources[at].age >= revision.age), places[-1])
        written = self._repository.written(revision.commit)
        while at + 1 < len(self.sources) and self._time(at) > written:
            at += 1  # the commit was rebased onto a source that is younger than it
        newer = [
            k for k in reversed(range(max(at - _MOST_RIVALS, 0), at)) if k >= own or self._time(k) - written < _LEAD
        ]
        replaced = (k for k in range(at + 1, len(self.sources)) if written - self._time(k - 1) < _LAG)
        beside = [k for k in newer if k < own and self._was_at_hand(self.sources[k], revision)]
        rivals = Rivals(
            tuple(filter(None, (self._texts[k] for k in islice(replaced, _MOST_RIVALS)))),
            tuple(self._texts[k] for k in newer),
            newer.index(beside[-1]) + 1 if beside else 0,
        )
        return Step((self._texts[at] or source, target), rivals)

    def _time(self, version: int) -> int:
        return self._repository.written(self.sources[version].commit)

    def _was_at_hand(self, source: FileCommit, target: FileCommit) -> bool:
        """Whether that version of the source was on another branch when the target was written."""
        is_earlier = self._repository.written(source.commit) <= self._repository.written(target.commit)
        return is_earlier and not self._repository.descends(source.commit, target.commit)

    @cached_property
    def _texts(self) -> list[str]:
        return [self._repository.text(revision.commit, revision.name) or "" for revision in self.sources]


def in_sequence(steps: Sequence[Step]) -> list[Step]:
    """Reverses steps that come newest first, and keeps only the last target that each source had."""
    runs = groupby(steps, lambda step: (plain(step.texts[Side.SOURCE]), step.rivals.at_hand))
    found = []
    for _, run in runs:
        alike = list(run)
        found.append(Step(alike[0].texts, alike[-1].rivals))
    found.reverse()
    if len(found) <= _MOST_STEPS:
        return found
    early, recent = found[: -_MOST_STEPS // 2], found[-_MOST_STEPS // 2 :]
    return early[:: 2 * len(early) // _MOST_STEPS + 1] + recent


def plain(text: str) -> str:
    """Evens out the line ends, which git may change on the way to a file."""
    return text.replace("\r\n", "\n").removeprefix("\ufeff")
