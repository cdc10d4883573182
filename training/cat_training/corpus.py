"""Reads training text and benchmark rows."""

import json
import lzma
import random
from collections.abc import Iterator
from pathlib import Path


class DataError(Exception):
    pass


def parallel(path: Path) -> Iterator[tuple[str, str]]:
    """Two sentences on each line, with a tab between them. The file may be compressed with xz."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            fields = line.rstrip("\n").split("\t")
            if len(fields) == 2:
                yield fields[0], fields[1]
            elif line.strip():
                raise DataError(f"{path}:{number}: expected two sentences with one tab between them")


def rows(path: Path, count: int | None = None) -> list[dict[str, str]]:
    """JSON lines, in order; or a seeded sample of `count`."""
    found = []
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            try:
                found += [json.loads(line)] if line.strip() else []
            except ValueError as error:
                raise DataError(f"{path}:{number}: {error}") from error
    if count is not None:
        random.Random(0).shuffle(found)
    return found[:count]
