"""From an editor's URI to a path."""

import os
from pathlib import Path

from pygls.uris import to_fs_path


def path_of(uri: str) -> Path | None:
    """Gives one path for a file, however an editor spells its URI and through whichever links it was reached."""
    path = to_fs_path(uri)
    return Path(os.path.realpath(path)) if path else None
