"""Brings a project's memory up to date. The server runs this as a process of its own, so that no key waits for it."""

import json
import os
import sys
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from cat_lsp.bitext.align.confidence import is_uncertain
from cat_lsp.bitext.links import State, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.runner import is_finished
from cat_lsp.cli import pairs
from cat_lsp.cli.commands import memory_refile
from cat_lsp.cli.console import UsageError
from cat_lsp.memory.translations import exchange
from cat_lsp.memory.translations.database import Memory, MemoryUnusable
from cat_lsp.memory.translations.origins import Kind, MemorySource
from cat_lsp.project.baselines import local_store
from cat_lsp.project.resources import ProjectResources, stamp
from cat_lsp.project.settings import SettingsError, settings_for
from cat_lsp.text.saved_text import BrokenFile
from cat_models.tasks import Direction

Directions = Mapping[Direction, Collection[str]]  # between locales, each with its target's rivals
_NICE = 5


def direction_of(found: pairs.Found) -> Direction:
    return found.pairing.direction()


def take_in_files(memory: Memory, holdings: ProjectResources, directions: Directions) -> list[BrokenFile]:
    """Those that are named in the settings or lie in `.cat/`, if they changed. Forgets the files that are gone."""
    known, files, faults = memory.origins(), holdings.memories(), []
    for origin in map(MemorySource.of, known):
        path = holdings.root / origin.name
        if origin.kind is not Kind.IMPORT and not (path.exists() and (origin.kind is Kind.PAIR or path in files)):
            memory.forget(origin.key)
    for path in files:
        for direction, rivals in directions.items():
            origin = MemorySource(Kind.FILE, direction, holdings.name(path))
            now = " ".join([stamp([path]), direction.target, *sorted(rivals)])  # these decide what the file gives
            if known.get(origin.key) != now:
                faults += take_in(memory, path, origin, rivals, now)[1]
    return faults


def take_in(
    memory: Memory, path: Path, origin: MemorySource, rivals: Collection[str], now: str
) -> tuple[int, list[BrokenFile]]:
    """Gives the number of its pairs, and its faults. A file that cannot be read at all changes nothing."""
    faults: list[BrokenFile] = []

    def read() -> Iterator[tuple[str, str]]:
        for found in exchange.pairs_and_faults(path, origin.direction.source, origin.direction.target, rivals):
            if isinstance(found, BrokenFile):
                faults.append(found)
            else:
                yield found

    try:
        return memory.replace(origin.key, origin.direction, read(), now), faults
    except BrokenFile as fault:
        return 0, [fault]


def take_in_pairs(memory: Memory, holdings: ProjectResources, found: Sequence[pairs.Found]) -> None:
    """The finished translations of those that changed. `check` is what names a pair that cannot be read."""
    known, files, changed = memory.origins(), holdings.memories(), {}
    for each in found:
        paths = each.pairing.paths
        origin = MemorySource(Kind.PAIR, direction_of(each), holdings.name(paths[1]))
        if paths[1] not in files and known.get(origin.key) != (
            now := stamp([*paths, local_store.decisions_file(*paths)])
        ):
            changed[paths] = origin, now
    for item in pairs.opened([each for each in found if each.pairing.paths in changed]):
        if isinstance(item, pairs.Opened):
            origin, now = changed[item.found.pairing.paths]
            memory.replace(origin.key, origin.direction, _trusted(item.pair), now)


def _trusted(pair: Pair) -> Iterator[Texts]:
    """The translations that a person wrote or confirmed. An orphan is among them, since its source may have moved."""
    for link in pair.links:
        is_orphan = link.state is State.SOURCE_DELETED and link.was_translated and not link.is_conflict
        is_sure = link.has_prose and not link.baseline.basis.needs_review and not is_uncertain(pair, link)
        if is_sure and (is_finished(link) or is_orphan):
            yield link.baseline.texts if is_orphan else link.texts


def refile(memory: Memory, holdings: ProjectResources, found: Sequence[pairs.Found]) -> None:
    """Moves the pairs and imports that are held under another locale than theirs. `found` are all the pairs."""
    by_name = {holdings.name(each.pairing.paths[1]): each for each in found}
    held = [x for x in map(MemorySource.of, memory.origins()) if x.kind is Kind.PAIR and x.name in by_name]
    misfiled = [origin for origin in held if origin.direction != direction_of(by_name[origin.name])]
    take_in_pairs(memory, holdings, [by_name[origin.name] for origin in misfiled])
    for origin in misfiled:
        memory.forget(origin.key)
    memory_refile.refile_imports(memory, holdings, {direction_of(each) for each in found})


def update(
    memory: Memory, holdings: ProjectResources, directions: Directions, targets: Sequence[Path], *, whole: bool
) -> list[BrokenFile]:
    """Takes in the pairs of the `targets` first, and then the `whole` project if that is asked for.

    In a folder that is no project, only the pairs that were taken in before are the whole.
    """

    def taken_in(paths: Sequence[Path]) -> list[pairs.Found]:
        present = [path for path in paths if path.exists()]
        found = pairs.find(present, holdings.fence) if present else []
        take_in_pairs(memory, holdings, [each for each in found if direction_of(each) in directions])
        return found

    faults = take_in_files(memory, holdings, directions)
    taken_in(targets)
    if whole:
        held = [holdings.root / x.name for x in map(MemorySource.of, memory.origins()) if x.kind is Kind.PAIR]
        refile(memory, holdings, taken_in([holdings.root] if holdings.is_project else held))
    return faults


def _serve() -> None:
    """Reads one job and prints its faults. It ends when the server does."""
    if not (line := sys.stdin.buffer.readline()).endswith(b"\n"):
        return
    job = json.loads(line)
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICE)
    root, fence = Path(job["root"]), Path(job["fence"]) if job["fence"] else None
    directions = {Direction(*job["direction"]): job["rivals"]}
    try:
        holdings = ProjectResources.of([root], settings_for(root / "any", fence))
        with closing(Memory(holdings.database)) as memory:
            faults = update(memory, holdings, directions, [Path(job["target"])], whole=job["whole"])
        print(json.dumps({"faults": [[str(fault.path), fault.line, fault.cause] for fault in faults]}))
    except (MemoryUnusable, SettingsError, UsageError) as error:
        print(json.dumps({"error": str(error)}))


if __name__ == "__main__":
    _serve()
