"""Reads training text and benchmark rows."""

import json
import lzma
import random
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from cat_lsp.features.markup.masked_text import StandIns
from cat_lsp.memory.translations.exchange import read_pairs


class DataError(ValueError):
    """The training text or an argument cannot be used. The message tells the user why."""


class Row(NamedTuple):
    """One sentence in two or three languages."""

    texts: tuple[str, ...]
    languages: tuple[str, ...]
    weight: float = 1.0  # how often it is seen in one pass over the text

    def masked(self) -> "Row":
        """Gives the row as the server would show it to a model: with stand-ins for code, and without markup."""
        standins = StandIns(*self.texts)
        return self._replace(texts=tuple(standins.mask(text).plain.strip() for text in self.texts))

    def reversed(self) -> "Row":
        return Row(self.texts[::-1], self.languages[::-1], self.weight)


def read_rows(names: Sequence[str], languages: Sequence[str] | None) -> list[Row]:
    """Reads the named files. A name may end in a weight, as in `news.en-de.tsv@2`.

    Without `languages`, each name must hold its own.
    """
    found = []
    for name in names:
        weighted = re.fullmatch(r"(.*)@(\d*\.?\d+)", name)
        path, weight = (Path(weighted[1]), float(weighted[2])) if weighted else (Path(name), 1.0)
        tags = tuple(languages or languages_in(path))
        found += [Row(texts, tags, weight) for texts in parallel(path, tags) if all(map(str.strip, texts))]
    if not any(row.weight for row in found):
        raise DataError(f"{', '.join(names)}: there are no translated sentences")
    return found


def languages_in(path: Path) -> list[str]:
    if not (match := re.search(r"\.([a-z]{2}(?:-[a-z]{2})+)\.", path.name)):
        raise DataError(f"{path}: its name does not hold its languages, as news.en-de.tsv does; give --languages")
    return match[1].split("-")


def parallel(path: Path, languages: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Reads sentences from TMX, PO, JSON lines, line-aligned files, or else tab-separated columns."""
    if path.suffix.lower() in (".tmx", ".po"):
        yield from read_pairs(path, languages[0], languages[1])
    elif path.suffix == ".jsonl":
        for number, row in enumerate(rows(path), 1):
            if missing := set(languages) - set(row):
                raise DataError(f"{path}:{number}: it has no {min(missing)}")
            yield tuple(row[language] for language in languages)
    elif path.suffix == f".{languages[0]}":
        paths = [path.with_suffix(f".{language}") for language in languages]
        for number, lines in enumerate(zip_longest(*map(_lines, paths)), 1):
            if None not in lines:
                yield lines
            elif any(lines):
                raise DataError(f"{paths[lines.index(None)]}:{number}: it ends here, before its partner does")
    else:
        for number, line in enumerate(_lines(path), 1):
            if len(fields := line.split("\t")) == len(languages):
                yield tuple(fields)
            elif line.strip():
                raise DataError(f"{path}:{number}: expected {len(languages)} sentences with a tab between them")


def rows(path: Path, count: int | None = None) -> list[dict[str, str]]:
    """Reads JSON lines: all of them in order, or a seeded sample of `count`."""
    found = []
    for number, line in enumerate(_lines(path), 1):
        try:
            found += [json.loads(line)] if line.strip() else []
        except ValueError as error:
            raise DataError(f"{path}:{number}: {error}") from error
    if count is not None:
        random.Random(0).shuffle(found)
    return found[:count]


def _lines(path: Path) -> Iterator[str]:
    """The file may be compressed with xz."""
    opener = lzma.open if path.suffix == ".xz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            if re.search("[\0\udc80-\udcff]", line):
                raise DataError(f"{path}:{number}: this is not UTF-8 text")
            yield line.rstrip("\n")
