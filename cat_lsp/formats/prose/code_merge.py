"""A three-way merge of lines of code, whose common ancestor is known only as one line of words."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from rapidfuzz.distance import Indel

from cat_lsp.text.words import canonical
from cat_text.letters import WORD

_LONGEST_RUN = 200  # lines in a row that the translator changed, beside a change to the source
_ALIKE = 0.6  # the likeness from which a line is a changed form of another
Run = tuple[range, range]  # lines of the ancestor, and those that stand for them in a later version


class _Conflict(Exception):
    pass


@dataclass
class _Version:
    """The lines that are not blank, and the blank ones before each."""

    lines: list[str] = field(default_factory=list)
    blanks: list[list[str]] = field(default_factory=lambda: [[]])

    @staticmethod
    def of(lines: list[str]) -> "_Version":
        version = _Version()
        for line in lines:
            if line.strip():
                version.lines.append(line)
                version.blanks.append([])
            else:
                version.blanks[-1].append(line)
        return version


def merged_lines(old: str, new: list[str], theirs: list[str]) -> list[str] | None:
    """Makes the change from `old` to `new` in `theirs`.

    Gives None where both changed one line, or both added lines at one place.
    """
    ours, own = _Version.of(new), _Version.of(theirs)
    try:
        return list(_Merge(_ancestor(old, ours.lines, own.lines), ours, own).lines())
    except _Conflict:
        return None


def squeezed(text: str) -> str:
    return "".join(canonical(text).split())


class _Merge:
    def __init__(self, base: list[str], ours: _Version, own: _Version) -> None:
        self._base, self._ours, self._own = base, ours, own
        # Where each line of the ancestor is in the new source.
        self._places: dict[int, int] = {}
        for before, after in _runs(base, ours.lines):
            self._places |= _alike(base, before, ours.lines, after)
        self._added = sorted(set(range(len(ours.lines))) - set(self._places.values()))

    def lines(self) -> Iterator[str]:
        """Walks the translator's lines, and puts each new line of the source before the next one that it kept."""
        done = 0  # lines of the new source
        for before, after in self._own_runs():
            places = [self._places[i] for i in before if i in self._places]
            if len(before) != len(after):
                self._check_uneven(before, after, places)
            if before and not places:
                self._check_deleted(before, after)
                continue
            if places:
                yield from self._new_lines(done, places[0])
                done = places[-1] + 1
            if len(before) == len(after):
                yield from self._line(before[0], after[0])
                continue
            for at in after:
                yield from (*self._own.blanks[at], self._own.lines[at])
        yield from self._new_lines(done, len(self._ours.lines))

    def _own_runs(self) -> Iterator[Run]:
        """One line for one, wherever the translator kept their number."""
        for before, after in _runs(self._base, self._own.lines):
            if len(before) != len(after):
                yield before, after
                continue
            for i, j in zip(before, after, strict=True):
                yield range(i, i + 1), range(j, j + 1)

    def _line(self, index: int, at: int) -> list[str]:
        place = self._places[index]
        was, now, own = self._base[index], self._ours.lines[place], self._own.lines[at]
        follows = index == 0 or self._places.get(index - 1) == place - 1
        blanks = self._own.blanks[at] if follows else self._ours.blanks[place]
        if squeezed(now) in (squeezed(was), squeezed(own)):
            line = own.lstrip()
        elif squeezed(own) == squeezed(was):
            line = now.lstrip()
        else:
            raise _Conflict
        return [*blanks, f"{now[: len(now) - len(now.lstrip())]}{line}"]

    def _new_lines(self, start: int, end: int) -> Iterator[str]:
        for place in range(start, end):
            yield from (*self._ours.blanks[place], self._ours.lines[place])

    def _check_uneven(self, before: range, after: range, places: list[int]) -> None:
        """Lines that the translator added, dropped or broke elsewhere go on only where the source's are untouched."""
        if before and not places:
            return
        now = [squeezed(self._ours.lines[place]) for place in range(places[0], places[-1] + 1)] if places else []
        if now != [squeezed(self._base[i]) for i in before]:
            raise _Conflict
        if len(after) > len(before):  # they may be the source's new lines, translated already
            first = self._places.get(before.start - 1, -1 if not before.start else None)
            last = self._places.get(before.stop, len(self._ours.lines) if before.stop == len(self._base) else None)
            if first is None or last is None or last - first - 1 > len(before):
                raise _Conflict
            if {squeezed(self._own.lines[at]) for at in after} & {squeezed(self._ours.lines[x]) for x in self._added}:
                raise _Conflict

    def _check_deleted(self, before: range, after: range) -> None:
        """A translated line goes with its source, unless a new line may be that source moved or reworded."""
        was = " ".join(self._base[i] for i in before)
        if not after or squeezed(was) == squeezed("".join(self._own.lines[at] for at in after)):
            return
        words = _words(was)
        for line in (self._ours.lines[place] for place in self._added):
            if line.split()[0] == was.split()[0] or 2 * len(_words(line) & words) > len(words):
                raise _Conflict


def _words(line: str) -> set[str]:
    return set(WORD.findall(line))


def _runs(base: list[str], lines: list[str]) -> Iterator[Run]:
    """Each line that is the same in both, and the stretches between those."""
    i = j = 0
    for kept in Indel.opcodes([*map(squeezed, base)], [*map(squeezed, lines)]).as_matching_blocks():
        if max(kept.a - i, kept.b - j) > _LONGEST_RUN:
            raise _Conflict
        if i < kept.a or j < kept.b:
            yield range(i, kept.a), range(j, kept.b)
        for step in range(kept.size):
            yield range(kept.a + step, kept.a + step + 1), range(kept.b + step, kept.b + step + 1)
        i, j = kept.a + kept.size, kept.b + kept.size


def _alike(base: list[str], before: range, lines: list[str], after: range) -> dict[int, int]:
    """Which lines of a stretch became which, the likest first and none across another."""
    if len(before) == len(after) == 1:
        return {before[0]: after[0]}
    scored = [(Indel.normalized_similarity(base[i], lines[j].strip()), i, j) for i in before for j in after]
    found: dict[int, int] = {}
    for _, i, j in sorted((item for item in scored if item[0] >= _ALIKE), key=lambda item: -item[0]):
        if all((i - a) * (j - b) > 0 for a, b in found.items()):
            found[i] = j
    return found


def _ancestor(old: str, *versions: list[str]) -> list[str]:
    """`old` in lines. It is broken where a later version starts or ends a line, unless the other one reads on."""
    words = old.split()
    broken: set[int] = set()
    unbroken: set[int] = set()
    for lines in versions:
        own = [canonical(word) for line in lines for word in line.split()]
        starts = set(accumulate((len(line.split()) for line in lines), initial=0))
        for kept in Indel.opcodes([*map(canonical, words)], own).as_matching_blocks():
            for step in range(kept.size + 1 if kept.size else 0):
                if kept.b + step in starts:
                    broken.add(kept.a + step)
                elif 0 < step < kept.size:
                    unbroken.add(kept.a + step)
    cuts = sorted((broken - unbroken) | {0, len(words)})
    return [" ".join(words[start:end]) for start, end in pairwise(cuts)]
