"""Where a project keeps its memory and its glossaries."""

import hashlib
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path

from cat_lsp.memory.terms import glossary_files
from cat_lsp.memory.translations import exchange
from cat_lsp.project.baselines.team_store import FOLDER
from cat_lsp.project.project_root import root_of
from cat_lsp.project.settings import Settings, is_within

_GLOSSARIES = [suffix for suffix in glossary_files.SUFFIXES if suffix != ".txt"]  # which may as well be a note
SUFFIXES = (*exchange.SUFFIXES, *glossary_files.SUFFIXES)


@dataclass(frozen=True)
class ProjectResources:
    """Locates the memory and the glossaries of one project."""

    root: Path
    is_project: bool  # it has settings or is a repository. Any other folder is not searched for pairs.
    named_memories: tuple[Path, ...] = ()
    named_glossaries: tuple[Path, ...] = ()
    fence: Path | None = None  # an untrusted folder, outside which nothing is read

    @staticmethod
    def of(folders: Iterable[Path], settings: Settings) -> "ProjectResources":
        """Finds the resources that serve the files in these folders."""
        common = Path(os.path.commonpath(list(folders)))
        project = settings.root or root_of(common)
        root = project or next((x for x in (common, *common.parents) if os.path.isdir(x / FOLDER)), common)
        if settings.fence and not root.is_relative_to(settings.fence):
            root = settings.fence
        return ProjectResources(root, project is not None, settings.memory, settings.glossaries, settings.fence)

    @property
    def folder(self) -> Path:
        return self.root / FOLDER

    @property
    def database(self) -> Path:
        name = hashlib.sha256(os.fsencode(self.root)).hexdigest()[:32]
        return user_state_path("cat-lsp") / "memory" / f"{name}.sqlite"

    def memories(self) -> list[Path]:
        return list(filter(self.allows, self._files(self.named_memories, exchange.SUFFIXES)))

    def glossaries(self) -> list[Path]:
        return list(filter(self.allows, self._files(self.named_glossaries, _GLOSSARIES)))

    def allows(self, path: Path) -> bool:
        return is_within(path, self.fence)

    def refused(self) -> list[Path]:
        """Lists what would be read if the folder were trusted."""
        named = [self.folder, *self._files((*self.named_memories, *self.named_glossaries), SUFFIXES)]
        return [path for path in named if not self.allows(path)]

    def name(self, path: Path) -> str:
        """Names a path from the root if it is in there, and otherwise in full."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def _files(self, named: tuple[Path, ...], suffixes: Collection[str]) -> list[Path]:
        dropped: list[Path] = []
        with suppress(OSError):  # most projects have no such folder
            names = sorted(self.folder.iterdir()) if self.allows(self.folder) else []
            # Office programs keep a lock file beside one that is open.
            listed = (x for x in names if not x.name.startswith((".", "~$")))
            dropped = [path for path in listed if path.suffix.lower() in suffixes and path.is_file()]
        return list(dict.fromkeys([*named, *dropped]))


def file_signature(paths: Iterable[Path]) -> str:
    """Gives a text that changes when one of the files does, from their sizes and times."""
    found = (os.stat(path) if os.path.exists(path) else None for path in paths)
    return " ".join(f"{stat.st_mtime_ns}:{stat.st_size}" if stat else "-" for stat in found)
