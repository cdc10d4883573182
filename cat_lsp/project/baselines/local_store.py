"""Keeps baselines between runs, in the user's state folder: for each pair, its last snapshot and its decisions."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from platformdirs import user_state_path

from cat_lsp.bitext.decisions import Decision, Ruling
from cat_lsp.bitext.links import Baseline, Basis, Link, Side, State, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.formats.blocks import Segment
from cat_lsp.project.baselines.renames import Abandoned
from cat_lsp.project.files import atomic

VERSION = 3
_ENCODED: WeakKeyDictionary[Link, bytes] = WeakKeyDictionary()
MALFORMED = (ValueError, LookupError, TypeError, RecursionError)  # what reading JSON of another shape raises
_PATHS = re.compile(rb'"source": ("(?:[^"\\]|\\.)*"), "target": ("(?:[^"\\]|\\.)*")')
_SAVES = re.compile(rb'\{"version": \d+, "saves": (\d{1,18}),')
_NO_FILE = (0, 0)


class StoreError(Exception):
    """The stored baselines cannot be used, and must not be overwritten."""


@dataclass(frozen=True)
class Stored:
    """Holds what the store had for a pair when it was read."""

    source: Path
    links: tuple[Link, ...]  # their segments are detached
    decisions: tuple[Decision, ...] = ()
    saves: int = 0  # how many of the user's saves and decisions it has followed

    def with_source(self, source: Path) -> tuple[Link, ...]:
        """Gives the links, turned round if the other file is the source now."""
        if source == self.source:
            return self.links
        return tuple(
            Link(link.segments[::-1], Baseline(link.baseline.texts[::-1], link.baseline.meant), link.kind)
            for link in self.links
        )


def location(a: Path, b: Path) -> Path:
    name = hashlib.sha256(b"\0".join(sorted(map(os.fsencode, (a, b))))).hexdigest()[:32]
    return _folder() / f"{name}.json"


def decisions_file(a: Path, b: Path) -> Path:
    return location(a, b).with_suffix(".jsonl")


def load(a: Path, b: Path) -> Stored | None:
    return _load(location(a, b))


def source_of(a: Path, b: Path) -> Path | None:
    """Tells which of the two files was the source when they were stored."""
    with suppress(OSError, ValueError):
        return next(map(Path, _paths(location(a, b))), None)
    return None


def saves(a: Path, b: Path) -> int:
    """Counts the saves that the stored snapshot has followed. An editor that has followed fewer must not replace it."""
    with suppress(OSError), atomic.opened(location(a, b)) as file:
        return _saves(file.read(100))
    return 0


def abandoned() -> Abandoned:
    """Gives the snapshots whose files are gone, among which a renamed pair may find its own."""
    return Abandoned(_abandoned(_folder()))


def recall(source: Path, target: Path, texts: Texts, others: Abandoned) -> Stored | None:
    """Loads what is stored for this pair, or else for one that had these texts and whose files are gone."""
    if stored := load(source, target):
        return stored if stored.source == source else Stored(source, stored.with_source(source), saves=stored.saves)
    former = others.like(texts)
    stored = _load(former) if former else None
    return stored and replace(stored, source=source)


def save(source: Path, target: Path, pair: Pair, saves: int = 0) -> None:
    """Replaces the stored snapshot atomically, with a file that only the user can read."""
    is_own_baseline = pair.documents[Side.TARGET].rules.is_own_baseline
    links = b", ".join(map(_encoded, pair.where(message_keys.is_fuzzy) if is_own_baseline else pair.links))
    head = json.dumps({"version": VERSION, "saves": saves, "source": str(source), "target": str(target)})[:-1].encode()
    atomic.keep(location(source, target), b'%s, "links": [%s]}' % (head, links), 0o600)


class DecisionLog:
    """Holds a pair's decisions in a file that is only ever appended to, so that no editor loses another's.

    The file is read again only when another process has changed it.
    """

    def __init__(self, source: Path, target: Path) -> None:
        self._path = decisions_file(source, target)
        self._known: tuple[Decision, ...] = ()
        self._seen = _NO_FILE  # the file's size and time when it held `_known`

    def merge(self, decisions: Sequence[Decision]) -> tuple[Decision, ...]:
        """Appends the decisions that the file lacks, and gives all that it holds."""
        if (now := self._size_and_time()) != self._seen:
            self._known, self._seen = tuple(_read_decisions(self._path)), now
        if decisions is not self._known:
            known = set(self._known)
            if new := [decision for decision in dict.fromkeys(decisions) if decision not in known]:
                self._append(new)
        return self._known

    def _append(self, decisions: list[Decision]) -> None:
        data = "".join("\n" + json.dumps({"version": VERSION, **vars(decision)}) for decision in decisions).encode()
        atomic.append(self._path, data, 0o600)
        self._known += tuple(decisions)
        now = self._size_and_time()
        if now[0] == self._seen[0] + len(data):  # or else another process has appended too
            self._seen = now

    def _size_and_time(self) -> tuple[int, int]:
        try:
            status = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return _NO_FILE
        return status.st_size, status.st_mtime_ns


def strings(*values: Any) -> tuple[str, ...]:
    """Gives values that were read from JSON, or raises `TypeError` if one is no string."""
    if not all(isinstance(value, str) for value in values):
        raise TypeError("a text is no string")
    return values


def _folder() -> Path:
    return user_state_path("cat-lsp") / "baselines"


def _load(path: Path) -> Stored | None:
    try:
        with atomic.opened(path) as file:
            data = json.loads(written := file.read())
        if data["version"] > VERSION:
            raise StoreError(f"{path} was written by a newer cat-lsp. Upgrade to use those baselines.")
        links = tuple(map(_read_link, data["links"]))
        # Version 1 kept decisions only in its links.
        ruled = [x for x in links if data["version"] == 1 and x.state is State.IN_STEP and x.baseline.is_witnessed]
        migrated = (Decision(Ruling.IN_STEP, link.texts) for link in ruled if any(link.texts))
        decisions = (*migrated, *_read_decisions(path.with_suffix(".jsonl")))
        return Stored(Path(data["source"]), links, decisions, _saves(written))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, *MALFORMED) as error:
        raise StoreError(f"The baselines in {path} cannot be read ({error}). Delete it to start anew.") from error


def _read_decisions(path: Path) -> list[Decision]:
    found = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for line in path.read_bytes().splitlines():
            with suppress(*MALFORMED):  # cut short by a crash
                data = json.loads(line)
                source, target, layout = strings(*data["texts"], data["layout"])
                found.append(Decision(Ruling(data["ruling"]), (source, target), layout))
    return found


def _saves(head: bytes) -> int:
    return int(match[1]) if (match := _SAVES.match(head)) else 0


def _paths(path: Path) -> list[str]:
    """Reads the paths of the source and the target from the head of a snapshot."""
    with atomic.opened(path) as file:
        match = _PATHS.search(file.read(4096))
    return [json.loads(name) for name in match.groups()] if match else []


def _abandoned(folder: Path) -> Iterator[tuple[Path, Sequence[Link]]]:
    for path in folder.glob("*.json"):
        with suppress(OSError, ValueError, StoreError):
            gone = not all(map(os.path.exists, _paths(path)))
            if gone and (stored := _load(path)):
                yield path, stored.links


def _encoded(link: Link) -> bytes:
    """Encodes each link once, so that storing a book after a key is little more than a copy."""
    if (found := _ENCODED.get(link)) is None:
        found = _ENCODED[link] = json.dumps(_write_link(link)).encode()
    return found


def _write_link(link: Link) -> dict[str, Any]:
    return {
        "kind": link.kind,
        "seen": [[segment.text for segment in side] for side in link.segments],
        "baselines": [[b.texts, b.meant, b.repaired, b.basis] for b in link.recorded.history()],
        "drafting": link.drafting,
        "unrepaired": link.unrepaired,
        "polished": link.polished,
        "shapes": link.agreed_shapes,
        "moved": link.moved,
        "passed_over": link.passed_over,
        "pen": link.pen,
    }


def _read_link(data: dict[str, Any]) -> Link:
    baseline = None
    for texts, meant, repaired, *basis in reversed(data["baselines"]):  # before version 3, none had a basis
        source, target = strings(*texts)
        repair = (Side(repaired[0]), strings(repaired[1])[0]) if repaired else None
        baseline = Baseline((source, target), bool(meant), baseline, repair, Basis(*basis or [Basis.SUPPOSED]))
    if baseline is None:
        raise ValueError("a link has no baseline")
    kind, *shapes = strings(data["kind"], *(data.get("shapes") or ()))
    sources, targets = (tuple(Segment.detached(text, kind) for text in strings(*side)) for side in data["seen"])
    return Link(
        (sources, targets),
        baseline,
        kind,
        drafting=None if data["drafting"] is None else Side(data["drafting"]),
        pen=(int(data["pen"][0]), int(data["pen"][1])) if data.get("pen") else None,
        unrepaired=None if data["unrepaired"] is None else strings(data["unrepaired"])[0],
        polished=data["polished"],
        shapes=(shapes[0], shapes[1]) if shapes else None,
        moved=data.get("moved", False),
        passed_over=int(data.get("passed_over", 0)),
    )
