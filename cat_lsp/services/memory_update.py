"""Brings a project's memory up to date."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from cat_lsp.bitext.align.confidence import is_uncertain
from cat_lsp.bitext.link_status import is_finished
from cat_lsp.bitext.links import State, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.memory.translations import exchange
from cat_lsp.memory.translations.database import Memory
from cat_lsp.memory.translations.origins import Kind, MemorySource
from cat_lsp.project.baselines import local_store
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.resources import ProjectResources, file_signature
from cat_lsp.services import find_pairs, load_pairs, memory_refile
from cat_lsp.services.find_pairs import Found
from cat_lsp.services.load_pairs import Opened
from cat_lsp.text.saved_text import BrokenFile
from cat_models.tasks import Direction

Directions = Mapping[Direction, Collection[str]]  # between locales, each with its target's rivals


def signature_of(pairing: Pairing) -> str:
    """Gives a text that changes when a pair's files or the user's decisions about it do."""
    return file_signature([*pairing.paths, local_store.decisions_file(*pairing.paths)])


def origin_of(pairing: Pairing, resources: ProjectResources) -> MemorySource:
    """Gives the name under which the memory holds a pair's segments."""
    return MemorySource(Kind.PAIR, pairing.direction(), resources.name(pairing.paths[1]))


def take_in_files(memory: Memory, resources: ProjectResources, directions: Directions) -> list[BrokenFile]:
    """Takes in the changed files that the settings name or that lie in `.cat/`, and forgets those that are gone."""
    known, files, faults = memory.origins(), resources.memories(), []
    for origin in map(MemorySource.of, known):
        path = resources.root / origin.name
        if origin.kind is not Kind.IMPORT and not (path.exists() and (origin.kind is Kind.PAIR or path in files)):
            memory.forget(origin.key)
    for path in files:
        for direction, rivals in directions.items():
            origin = MemorySource(Kind.FILE, direction, resources.name(path))
            now = " ".join(
                [file_signature([path]), direction.target, *sorted(rivals)]
            )  # these decide what the file gives
            if known.get(origin.key) != now:
                faults += take_in(memory, path, origin, rivals, now)[1]
    return faults


def take_in(
    memory: Memory, path: Path, origin: MemorySource, rivals: Collection[str], now: str
) -> tuple[int, list[BrokenFile]]:
    """Takes in one file, and gives the number of its pairs and its faults. An unreadable file changes nothing."""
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


def take_in_pairs(memory: Memory, resources: ProjectResources, found: Sequence[Found]) -> None:
    """Takes in the finished translations of the pairs that changed. `check` names a pair that cannot be read."""
    known, files, changed = memory.origins(), resources.memories(), {}
    for each in found:
        paths = each.pairing.paths
        origin, now = origin_of(each.pairing, resources), signature_of(each.pairing)
        if paths[1] not in files and known.get(origin.key) != now:
            changed[paths] = origin, now
    for item in load_pairs.opened([each for each in found if each.pairing.paths in changed]):
        if isinstance(item, Opened):
            origin, now = changed[item.pairing.paths]
            memory.replace(origin.key, origin.direction, _trusted(item.pair), now)


def _trusted(pair: Pair) -> Iterator[Texts]:
    """Gives the translations that a person wrote or confirmed, with orphans, whose sources may have moved."""
    for link in pair.links:
        is_orphan = link.state is State.SOURCE_DELETED and link.was_translated and not link.is_conflict
        is_sure = link.has_prose and not link.baseline.basis.needs_review and not is_uncertain(pair, link)
        if is_sure and (is_finished(link) or is_orphan):
            yield link.baseline.texts if is_orphan else link.texts


def refile(memory: Memory, resources: ProjectResources, found: Sequence[Found]) -> list[str]:
    """Moves the pairs and imports that are held under another locale than theirs. `found` are all the pairs.

    Gives a warning for each import that has to stay where it is.
    """
    by_name = {resources.name(each.pairing.paths[1]): each for each in found}
    held = [x for x in map(MemorySource.of, memory.origins()) if x.kind is Kind.PAIR and x.name in by_name]
    misfiled = [origin for origin in held if origin.direction != by_name[origin.name].pairing.direction()]
    take_in_pairs(memory, resources, [by_name[origin.name] for origin in misfiled])
    for origin in misfiled:
        memory.forget(origin.key)
    return memory_refile.refile_imports(memory, resources, {each.pairing.direction() for each in found})


def update(
    resources: ProjectResources, directions: Directions, targets: Sequence[Path], *, whole: bool
) -> list[BrokenFile | str]:
    """Takes in the pairs of the `targets` first, and then the `whole` project if that is asked for.

    In a folder that is no project, only the pairs that were taken in before are the whole.
    Gives the faults of the files that were read, and any other warnings. Raises `MemoryUnusable`.
    """

    def taken_in(paths: Sequence[Path]) -> list[Found]:
        present = [path for path in paths if path.exists()]
        found = find_pairs.find(present, resources.fence) if present else []
        take_in_pairs(memory, resources, [each for each in found if each.pairing.direction() in directions])
        return found

    with closing(Memory(resources.database)) as memory:
        problems: list[BrokenFile | str] = [*take_in_files(memory, resources, directions)]
        taken_in(targets)
        if whole:
            held = [resources.root / x.name for x in map(MemorySource.of, memory.origins()) if x.kind is Kind.PAIR]
            problems += refile(memory, resources, taken_in([resources.root] if resources.is_project else held))
    return problems
