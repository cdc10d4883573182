"""Lines of `key = value`, with one file for each language."""

import re
from collections.abc import Iterator

from cat_lsp.formats.format import MessageFormat
from cat_lsp.formats.messages.entries import Entry, Key, Message, SyntaxProblem
from cat_lsp.text.positions import Replacement

_LINE = re.compile(r"(?:(?P<key>[\w.-]+) *= *(?P<value>[^\r\n]*)|#[^\r\n]*|(?P<junk>[^\r\n]*))(?:\r\n?|\n|\Z)")


def scan(text: str, start: int, context: Key, language: str) -> Iterator[Entry]:
    """Reads each line from `start` on as an entry. Offsets count from the start of their entry."""
    for line in _LINE.finditer(text, start):
        raw, at = line[0], line.start()
        if line["key"]:
            value = line.start("value") - at, line.end("value") - at
            messages = (Message("message", raw, (value,), language, key=(line["key"],)),)
            yield Entry(len(raw), context, sides=(messages, messages))
        elif line["junk"] and raw.strip():
            problem = SyntaxProblem(0, len(line["junk"]), "Expected key = value here.")
            yield Entry(len(raw), context, problems=(problem,))
        elif raw:
            yield Entry(len(raw), context)


def adding(text: str, original: Message, after: Message | None, line_end: str) -> Replacement:
    """Adds a line with the key of `original` and no value, below `after` or else at the top."""
    new = f"{original.key[0]} = "
    if after is None:
        return Replacement(0, 0, new + line_end)
    at = _line_of(text, after).end("value")
    return Replacement(at, at, line_end + new)


def removing(text: str, message: Message) -> Replacement:
    """Removes the line of a message."""
    return Replacement(*_line_of(text, message).span(), "")


def _line_of(text: str, message: Message) -> re.Match[str]:
    return next(line for line in _LINE.finditer(text) if line["key"] == message.key[0])


KEY_VALUE = MessageFormat(name="key-value", suffixes=(".kv",), scan=scan, adding=adding, removing=removing)
FORMATS = (KEY_VALUE,)
