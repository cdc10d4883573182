"""The text of files that no editor has open, and the limits on any paired text."""

import os
import re
import shutil
import stat
import tempfile
from pathlib import Path

from cat_lsp.text.positions import Lines

LARGEST_FILE = 30_000_000  # bytes, or characters in a buffer
LONGEST_SENTENCE = 100_000  # characters
# Up to whatever may end a sentence, a string, an element, a cell or a block. It reads the same backwards.
_UNBROKEN = re.compile(r"""(?:[^.!?…。！？।؟"<|\r\n]++|(?<=[^\W\d])(?:\r\n|\n\r|\n)(?=[^\W\d]))*+""")


class Unreadable(Exception):
    pass


class PastLimit(Unreadable):
    pass


def read(path: Path) -> str:
    """As an editor would show it: without a byte order mark, with its own line ends."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # a device or a pipe may never end
            raise Unreadable(f"{path} is not a file.")
        if status.st_size > LARGEST_FILE:
            raise too_large(path)
        return within_limits(path, path.read_bytes().decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Unreadable(f"{path} is not UTF-8. Save it as UTF-8, or keep it open in the editor.") from error
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}.") from error


def within_limits(path: Path, text: str) -> str:
    """Or raises `PastLimit`. It looks only at a few places, of which a sentence that is too long covers two."""
    if len(text) > LARGEST_FILE:
        raise too_large(path)
    end, half = 0, LONGEST_SENTENCE // 2
    for at in range(0, len(text), half):
        if at >= end and (end := _reach(text, at)) >= at + half:
            start = at - _reach(text[max(at - half, 0) : at][::-1], 0)
            if end - start > LONGEST_SENTENCE and text.find(";base64,", start, end) < 0:
                cause = f"This sentence is longer than {LONGEST_SENTENCE:,} characters, so the file is not paired."
                raise PastLimit(f"{path}:{Lines(text).number(start) + 1}: {cause}")
    return text


def too_large(path: Path) -> PastLimit:
    return PastLimit(f"{path} is larger than {LARGEST_FILE // 10**6} MB, so it is not paired.")


def write(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Atomically. A file that exists keeps its permissions, and a symbolic link is replaced, not followed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".cat-") as folder:
            Path(folder, ".gitignore").write_bytes(b"*")  # what a killed process leaves is never committed
            draft = Path(folder, "draft")
            draft.touch(mode)
            draft.write_bytes(data)
            if path.exists():
                shutil.copymode(path, draft)
            os.replace(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def is_inside(path: Path, root: Path) -> bool:
    """Wherever its symbolic links lead."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)


def _reach(text: str, start: int) -> int:
    return found.end() if (found := _UNBROKEN.match(text, start)) else start
