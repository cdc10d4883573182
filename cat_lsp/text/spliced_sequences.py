"""Long sequences that change in one place at a time, and are never walked in Python for it."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

K = TypeVar("K")
V = TypeVar("V")
_STRIDES = (4096, 256, 16, 1)  # items that are compared at once
_MOST_RECENT = 256  # changes to an overlay, before they are merged into a copy of its base


def common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """Counts how many items the two start with alike, and how many of the others they end with alike."""
    head, tail, most, m, n = 0, 0, min(len(old), len(new)), len(old), len(new)
    for step in _STRIDES:
        while head + step <= most and old[head : head + step] == new[head : head + step]:
            head += step
    for step in _STRIDES:
        while head + tail + step <= most and old[m - tail - step : m - tail] == new[n - tail - step : n - tail]:
            tail += step
    return head, tail


def exchanged(old: Sequence[K], new: Sequence[K]) -> tuple[list[K], list[K]]:
    """Lists the items that went and those that came, each in order."""
    head, tail = (len(old), 0) if old is new else common_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    kept = set(old).intersection(new)
    return [item for item in old if item not in kept], [item for item in new if item not in kept]


def spliced(offsets: Sequence[int], first: int, last: int, new: Iterable[int], shift: int) -> Sequence[int]:
    """Puts `new` in the place of the offsets from `first` up to `last`, and shifts the later ones."""
    result = array("q", offsets)
    np.frombuffer(result, np.int64)[last:] += shift
    result[first:last] = array("q", new)
    return result


class Overlay(Mapping[K, V]):
    """An immutable mapping that shares most of its entries with the one that it was made from."""

    def __init__(self, base: dict[K, V], recent: dict[K, V | None] | None = None) -> None:
        self._base, self._recent = base, recent or {}

    def patched(self, changes: Mapping[K, V | None]) -> "Overlay[K, V]":
        """Makes a copy with some changes. None removes a key."""
        recent = {**self._recent, **changes}
        for key in [key for key, value in changes.items() if value is None and key not in self._base]:
            del recent[key]
        result = Overlay(self._base, recent)
        return result if len(recent) <= _MOST_RECENT else Overlay(result._merged())

    def get(self, key: Any, default: Any = None) -> Any:
        value = self._recent[key] if key in self._recent else self._base.get(key)
        return default if value is None else value

    def __getitem__(self, key: K) -> V:
        if (value := self._recent[key] if key in self._recent else self._base[key]) is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None

    def __iter__(self) -> Iterator[K]:
        return iter(self._merged())

    def __len__(self) -> int:
        return len(self._merged())

    def _merged(self) -> dict[K, V]:
        merged = self._base.copy()
        for key, value in self._recent.items():
            if value is None:
                del merged[key]
            else:
                merged[key] = value
        return merged


def numbered(items: Sequence[K]) -> Overlay[K, int]:
    return Overlay(dict(zip(items, range(len(items)), strict=True)))


def renumbered(numbers: Overlay[K, int], old: Iterable[K], new: Iterable[tuple[int, K]]) -> Overlay[K, int]:
    """Updates the numbers after the `new` items took the places of the `old` ones."""
    return numbers.patched(dict.fromkeys(old) | {item: at for at, item in new})
