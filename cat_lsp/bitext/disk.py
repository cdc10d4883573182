"""The text of files that no editor has open."""

import os
import shutil
import tempfile
from pathlib import Path

LARGEST_FILE = 10_000_000  # bytes, or characters in a buffer


class Unreadable(Exception):
    pass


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


def write(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Atomically. A file that exists keeps its permissions, and a symbolic link is replaced, not followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".cat-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode)
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)


def is_inside(path: Path, root: Path) -> bool:
    """Wherever its symbolic links lead."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and ".git" not in real.relative_to(root).parts
