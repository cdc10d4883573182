"""Turns a change to messages into changes to their file. Each is parsed again before it is offered."""

import re
from collections.abc import Sequence
from itertools import accumulate

from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.document import Document
from cat_lsp.formats.messages import charsets
from cat_lsp.formats.messages.entries import Message, value_block
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose import sentence_edits
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.text.positions import Lines, Replacement, difference, replaced
from cat_lsp.text.spliced_sequences import common_ends
from cat_lsp.text.words import word_hunks


class _Values(Document):
    """Decoded strings with a NUL between them, so that they can be reworded as any document's sentences are."""

    def following(self, lines: Lines) -> "_Values":
        text = lines.text
        blocks = tuple(value_block(value, self.language) for value in text.split("\0"))
        starts = tuple(accumulate((len(block.raw) + 1 for block in blocks[:-1]), initial=0))
        return _Values(self.format, self.language, text, blocks, starts)


def messages_of(segments: Sequence[Segment]) -> list[Message]:
    return [block for block in dict.fromkeys(segment.block for segment in segments) if isinstance(block, Message)]


def rewriting(
    file: MessageFile, segments: Sequence[Segment], text: str, original: Message | None, *, fuzzy: bool | None = None
) -> list[Replacement]:
    """Replaces only the words that differ. A first translation in one line takes the breaks of its `original`.

    `fuzzy` sets or clears the file's mark of an unfinished translation, and None leaves it.
    """
    return _edits(file, _rewritten(file, segments, text, original, fuzzy))


def marking(file: MessageFile, message: Message, *, fuzzy: bool) -> list[Replacement]:
    """Gives the edits that mark a message as unfinished or as finished.

    Clearing a PO entry's flag clears it for all its plural forms, and takes its `#|` lines away.
    """
    return _edits(file, _applied(file, message, message.marking(fuzzy=fuzzy, line_end=file.line_end)))


def inserting(file: MessageFile, after: Message | None, original: Message, text: str) -> list[Replacement]:
    """Gives the edits that add a message which the file lacks.

    `after` translates the nearest message before the `original`.
    """
    add = file.rules.adding
    base = file
    if file.rules.empty_file and not file.text.strip():
        base = file.edited(file.rules.empty_file)
    if not add or not (edit := add(base.text, original, after, file.line_end)):
        raise UnsafeEdit
    grown = base.with_edits([edit])
    added = [message for message in grown.blocks if message.key == original.key]
    if len(added) != 1 or _reading(grown, added) != _reading(file, []):
        raise UnsafeEdit
    return [difference(file.text, _rewritten(grown, added[0].segments, text, original, None).text)]


def removing(file: MessageFile, message: Message) -> list[Replacement]:
    """Gives the edit that removes a message, or raises `UnsafeEdit`."""
    remove = file.rules.removing
    if not remove or not (edit := remove(file.text, message)):
        raise UnsafeEdit
    if _reading(file.with_edits([edit]), []) != _reading(file, [message]):
        raise UnsafeEdit
    return [edit]


def _rewritten(
    file: MessageFile, segments: Sequence[Segment], text: str, original: Message | None, fuzzy: bool | None
) -> MessageFile:
    messages = messages_of(segments)
    if file.of_sources or "\0" in text:
        raise UnsafeEdit
    has_lines = "\n" in text.strip() and len(messages) == 1
    text = text.strip() if has_lines else value_block(text, file.language).text
    values = _reworded(messages, segments, text, original)
    if original and original.KEEPS_OUTER_BREAKS:
        values = [with_outer_breaks(value, original.value) for value in values]
    result = file
    for index, value in zip((file.index[message] for message in messages), values, strict=True):
        message = result.blocks[index]
        changes = _changes(message.value, value, 0)
        if changes:
            edits = message.writing(changes, result.blocks, result.line_end)
            result = _applied(result, message, charsets.spelt(file, message, edits))
        message = result.blocks[index]
        if message.broken or message.value.replace("\r", "") != value.replace("\r", ""):
            raise UnsafeEdit
        if fuzzy is not None:
            result = _applied(result, message, message.marking(fuzzy=fuzzy, line_end=result.line_end))
    return result


def with_outer_breaks(value: str, original: str) -> str:
    """Makes a translation start and end with a line break where its source does, as gettext demands."""
    if value and value.startswith("\n") != original.startswith("\n"):
        value = "\n" + value if original.startswith("\n") else value.lstrip("\n")
    if value and value.endswith("\n") != original.endswith("\n"):
        value = value + "\n" if original.endswith("\n") else value.rstrip("\n")
    return value


def _reworded(messages: list[Message], segments: Sequence[Segment], text: str, original: Message | None) -> list[str]:
    values = [message.value for message in messages]
    start, end = segments[0].start, segments[-1].end
    if len(messages) == 1 and not messages[0].text:
        values, end = [re.sub(r"(?<=\S)  +(?=\S)", " ", original.value) if original else ""], -1
        if not text or not values[0].strip():
            return [text]
    document = _Values("plain", messages[0].language).edited("\0".join(values))
    blocks = document.blocks
    if len(blocks) != len(messages) or not all(block.text for block in blocks):
        raise UnsafeEdit
    whole = [
        Segment(block, start if block is blocks[0] else 0, end if block is blocks[-1] and end > 0 else len(block.text))
        for block in blocks
    ]
    return replaced(document.text, sentence_edits.rewriting(document, whole, text)).split("\0")


def _applied(file: MessageFile, message: Message, edits: list[Replacement]) -> MessageFile:
    """The file after edits of one entry, if no other message reads differently."""
    origin, index = file.start_of(message), file.index[message]
    result = file.with_edits([Replacement(origin + e.start, origin + e.end, e.text) for e in edits])
    if len(result.blocks) != len(file.blocks):
        raise UnsafeEdit
    head, tail = common_ends(file.blocks, result.blocks)
    for at in range(head, len(result.blocks) - tail):
        old, new = file.blocks[at], result.blocks[at]
        if old is not new and (old.key != new.key or (at != index and old.value != new.value)):
            raise UnsafeEdit
    return result


def _reading(file: MessageFile, without: list[Message]) -> tuple[list[tuple[tuple[str, ...], str]], int]:
    return [(m.key, m.value) for m in file.blocks if m not in without], len(file.problems)


def _changes(old: str, new: str, origin: int) -> list[Replacement]:
    return [Replacement(origin + h.start, origin + h.end, new[h.new_start : h.new_end]) for h in word_hunks(old, new)]


def _edits(old: MessageFile, new: MessageFile) -> list[Replacement]:
    """By word, within the lines that differ."""
    if old.text == new.text:
        return []
    change = difference(old.text, new.text)
    start = old.text.rfind("\n", 0, change.start) + 1
    end = old.text.find("\n", change.end) + 1 or len(old.text)
    return _changes(old.text[start:end], new.text[start : end + len(new.text) - len(old.text)], start)
