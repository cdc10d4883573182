"""The encoding that a file of messages declares. Files are written as UTF-8, so only ASCII is right in any other."""

from dataclasses import replace

from cat_lsp.formats.messages.entries import Message
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.text.positions import Replacement

_UNICODE = ("utf-8", "utf8", "charset")  # a template has the last until someone fills it in


class UnwritableCharacter(UnsafeEdit):
    """Says that an edit needs a character which the file's declared encoding rules out."""

    def __init__(self, character: str, charset: str) -> None:
        super().__init__(f"This edit needs “{character}”, and the file declares {charset} and not UTF-8")


def spelt(file: MessageFile, message: Message, edits: list[Replacement]) -> list[Replacement]:
    """Gives the edits of a message in ASCII if the file is not UTF-8, or raises `UnwritableCharacter`."""
    foreign = next((character for edit in edits for character in edit.text if not character.isascii()), None)
    if foreign is None or not file.rules.declared_charset:
        return edits
    charset = file.rules.declared_charset(file.text, file.entries)
    if charset is None or charset.lower() in _UNICODE:
        return edits
    written = []
    for edit in edits:
        if (text := message.in_ascii(edit.text)) is None:
            raise UnwritableCharacter(foreign, charset)
        written.append(replace(edit, text=text))
    return written
