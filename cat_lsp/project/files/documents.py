"""The documents under the paths that a command is given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cat_lsp.formats.registry import FORMATS
from cat_lsp.project import project_root
from cat_lsp.project.baselines import team_store
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.git_history import blind_spots, git
from cat_lsp.project.usage_error import UsageError

_NOT_DOCUMENTS = ("node_modules", "__pycache__", "site-packages")


@dataclass(frozen=True)
class Listing:
    """Holds the files that can be paired, and what could not be looked into."""

    files: list[Path] = field(default_factory=list)
    starts: list[Path] = field(default_factory=list)  # the given paths, resolved
    warnings: list[str] = field(default_factory=list)  # about what could not be looked into
    refusals: list[str] = field(default_factory=list)  # by git, of a whole repository


def listed(paths: Sequence[Path]) -> Listing:
    """Lists the documents under some paths, but none that git ignores, and without git none in a hidden folder."""
    listing = Listing()
    for given in paths or [Path.cwd()]:
        if not given.exists():
            raise UsageError(f"{given} does not exist.")
        start = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
        listing.starts.append(start)
        files = _under(start, listing) if start.is_dir() else [start]
        listing.files.extend(filter(_is_document, sorted(files)))
    return listing


def documents_under(folder: Path) -> list[Path]:
    return listed([folder]).files


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in FORMATS and team_store.FOLDER not in path.parts and path.is_file()


def _under(folder: Path, listing: Listing) -> list[Path]:
    if not (root := git.root_of(folder)):
        return _walked(folder)
    try:
        files, submodules = git.Repository(root).files(folder), project_root.submodules(root)
    except git.GitError:
        if refusal := blind_spots.refusal(git.Repository(root)):
            listing.refusals.append(refusal)
        return _walked(folder)
    for submodule in submodules:
        if not submodule.is_relative_to(folder) or submodule.is_symlink():
            continue
        if (submodule / ".git").exists():
            files += _under(submodule, listing)
        else:
            listing.warnings.append(
                f"The submodule {name_of(submodule)} is not checked out, so no pair in it is seen. "
                "Run: git submodule update --init"
            )
    return files or _walked(folder)


def _walked(start: Path) -> list[Path]:
    files = []
    for folder, inner, names in os.walk(start):
        inner[:] = [name for name in inner if not name.startswith(".") and name not in _NOT_DOCUMENTS]
        files += [Path(folder, name) for name in names]
    return files
