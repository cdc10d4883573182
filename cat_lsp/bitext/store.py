"""Keeps baselines between runs, in the user's state folder: one JSON file for each pair."""

import hashlib
import json
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from cat_lsp.bitext.links import Baseline, Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.blocks import Segment

VERSION = 1


class StoreError(Exception):
    """The stored baselines cannot be used, and must not be overwritten."""


@dataclass(frozen=True)
class Stored:
    source: Path
    links: tuple[Link, ...]  # their segments are detached

    def with_source(self, source: Path) -> tuple[Link, ...]:
        """The links, turned round if the other file is the source now."""
        if source == self.source:
            return self.links
        return tuple(
            Link(link.segments[::-1], Baseline(link.baseline.texts[::-1], link.baseline.confirmed), link.kind)
            for link in self.links
        )


def location(a: Path, b: Path) -> Path:
    name = hashlib.sha256(b"\0".join(sorted(map(os.fsencode, (a, b))))).hexdigest()[:32]
    return user_state_path("cat-lsp") / "baselines" / f"{name}.json"


def load(a: Path, b: Path) -> Stored | None:
    path = location(a, b)
    try:
        data = json.loads(path.read_bytes())
        if data["version"] > VERSION:
            raise StoreError(f"{path} was written by a newer cat-lsp. Upgrade to use those baselines.")
        return Stored(Path(data["source"]), tuple(map(_read_link, data["links"])))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StoreError(f"The baselines in {path} cannot be read ({error}). Delete it to start anew.") from error


def save(source: Path, target: Path, pair: Pair) -> None:
    """Atomically, and readable by the user alone."""
    path = location(source, target)
    links = [_write_link(link) for link in pair.links]
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        handle, name = tempfile.mkstemp(dir=folder)
        with open(handle, "w", encoding="ascii") as file:
            file.write(json.dumps({"version": VERSION, "source": str(source), "target": str(target), "links": links}))
        os.replace(name, path)


def _write_link(link: Link) -> dict[str, Any]:
    return {
        "kind": link.kind,
        "seen": [[segment.text for segment in side] for side in link.segments],
        "baselines": [[b.texts, b.confirmed, b.repaired] for b in link.recorded.history()],
        "drafting": link.drafting,
        "unrepaired": link.unrepaired,
        "polished": link.polished,
    }


def _read_link(data: dict[str, Any]) -> Link:
    baseline = None
    for (source, target), confirmed, repaired in reversed(data["baselines"]):
        baseline = Baseline((source, target), confirmed, baseline, repaired and (Side(repaired[0]), repaired[1]))
    if baseline is None:
        raise ValueError("a link has no baseline")
    sources, targets = (tuple(Segment.detached(text, data["kind"]) for text in side) for side in data["seen"])
    link = Link((sources, targets), baseline, data["kind"], unrepaired=data["unrepaired"], polished=data["polished"])
    return link if data["drafting"] is None else replace(link, drafting=Side(data["drafting"]))
