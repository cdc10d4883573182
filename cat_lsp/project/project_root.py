"""Where a project ends."""

import os
from pathlib import Path

from cat_lsp.project.git_history import git

_SUBMODULE = "160000 "  # its mode in the index


def root_of(folder: Path) -> Path | None:
    """Gives the repository that holds the folder. One that holds the home folder keeps dotfiles, and is no project."""
    root = git.root_of(folder)
    if root and Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(root):
        return None
    return root


def outermost_root_of(folder: Path) -> Path | None:
    """Finds the root as `root_of` does, but past submodules: a project may keep each language in one."""
    root = root_of(folder)
    while root and (root / ".git").is_file():
        outer = root_of(root.parent)
        if not outer or not (outer / ".gitmodules").is_file():
            break
        root = outer
    return root


def submodules(root: Path) -> list[Path]:
    """Lists the submodules of the repository at `root`, checked out or not. Raises `GitError`."""
    if not (root / ".gitmodules").is_file():
        return []
    entries = git.Repository(root).run("ls-files", "-z", "--stage").split("\0")
    return [root / entry.partition("\t")[2] for entry in entries if entry.startswith(_SUBMODULE)]
