"""The text of files that no editor has open, and the limits on any paired text."""

import os
import stat
from pathlib import Path

from cat_lsp.formats import long_sentences
from cat_lsp.formats.prose.plain import PLAIN
from cat_lsp.formats.registry import format_of
from cat_lsp.project.files.atomic import write as write
from cat_lsp.text.positions import Lines

LARGEST_FILE = 30_000_000  # bytes, or characters in a buffer


class Unreadable(Exception):
    """Says why a file's text cannot be used."""


class PastLimit(Unreadable):
    """Says that a file, or a sentence in it, is too long to work with."""


def read(path: Path) -> str:
    """Reads a file as an editor would show it: without a byte order mark, with its own line ends."""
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
    """Gives the text back, or raises `PastLimit`."""
    if len(text) > LARGEST_FILE:
        raise too_large(path)
    if (start := long_sentences.first(format_of(path) or PLAIN, text)) is not None:
        cause = f"This sentence is longer than {long_sentences.LONGEST:,} characters, so the file is not paired."
        raise PastLimit(f"{path}:{Lines(text).number(start) + 1}: {cause}")
    return text


def too_large(path: Path) -> PastLimit:
    return PastLimit(f"{path} is larger than {LARGEST_FILE // 10**6} MB, so it is not paired.")


def is_inside(path: Path, root: Path) -> bool:
    """Says whether a path is under `root` and outside `.git`, wherever its symbolic links lead."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)
