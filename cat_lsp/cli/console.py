"""How commands speak to the user and end."""

import os
import re
import sys
from pathlib import Path

DRIFT, TROUBLE = 1, 2  # exit statuses
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class UsageError(Exception):
    """Ends a command with this message."""


def show(text: str) -> None:
    """In UTF-8 and with its own line ends, whatever the locale."""
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
    sys.stdout.buffer.flush()


def warn(message: str) -> None:
    print(f"cat-lsp: {printable(message)}", file=sys.stderr)


def printable(text: str) -> str:
    """One line, in which a document's text cannot command the terminal."""
    return _CONTROL.sub(" ", text)


def name_of(path: Path) -> str:
    """From the current folder, if it is in there."""
    here = Path(os.getcwd())
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
