"""How commands speak to the user and end."""

import re
import sys

DRIFT, TROUBLE = 1, 2  # exit statuses
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def show(text: str) -> None:
    """Prints text in UTF-8 and with its own line ends, whatever the locale."""
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
    sys.stdout.buffer.flush()


def warn(message: str) -> None:
    print(f"cat-lsp: {printable(message)}", file=sys.stderr)


def printable(text: str) -> str:
    """Makes one line of a text, so that a document cannot command the terminal."""
    return _CONTROL.sub(" ", text)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"
