"""How a message names a file."""

from pathlib import Path


def name_of(path: Path) -> str:
    """Names a path from the current folder if it is in there, and otherwise in full."""
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()
