"""Paths, and the text of files that no editor has open."""

import os
from pathlib import Path

from pygls.uris import to_fs_path

LARGEST_FILE = 10_000_000  # bytes, or characters in a buffer


class Unreadable(Exception):
    pass


def path_of(uri: str) -> Path | None:
    """One path for a file, however an editor spells its URI and through whichever links it was reached."""
    path = to_fs_path(uri)
    return Path(os.path.realpath(path)) if path else None


def read(path: Path) -> str:
    """As an editor would show it: without a byte order mark, with its own line ends."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise too_large(path)
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unreadable(f"{path} is not UTF-8. Save it as UTF-8, or keep it open in the editor.") from error
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}.") from error


def too_large(path: Path) -> Unreadable:
    return Unreadable(f"{path} is larger than {LARGEST_FILE // 10**6} MB, so it is not paired.")
