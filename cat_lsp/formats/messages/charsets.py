"""The encoding that a PO or XML file declares. Files are written as UTF-8, so only ASCII is right in any other."""

import re
from dataclasses import replace

from cat_lsp.formats.messages.entries import Message
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.text.positions import Replacement

_XML = re.compile(r"""\ufeff?\s*+<\?xml\s[^>]{0,200}?encoding\s*+=\s*+["']([\w.:-]+)""")
_PO = re.compile(r"(?i)content-type:[^\n]{0,100}?charset *= *([\w.:-]+)")
_UNICODE = ("utf-8", "utf8", "charset")  # a template has the last until someone fills it in


class UnwritableCharacter(UnsafeEdit):
    def __init__(self, character: str, charset: str) -> None:
        super().__init__(f"This edit needs “{character}”, and the file declares {charset} and not UTF-8")


def spelt(catalog: MessageFile, message: Message, edits: list[Replacement]) -> list[Replacement]:
    """The edits of a message, with what is not ASCII as XML's character references where the file needs that."""
    foreign = next((character for edit in edits for character in edit.text if not character.isascii()), None)
    if foreign is None or (charset := _declared(catalog)).lower() in _UNICODE:
        return edits
    if catalog.format == "po" or message.raw.endswith("<![CDATA[", 0, message.content[0][0]):
        raise UnwritableCharacter(foreign, charset)
    return [replace(edit, text=edit.text.encode("ascii", "xmlcharrefreplace").decode()) for edit in edits]


def _declared(catalog: MessageFile) -> str:
    found = None
    if catalog.format == "po":
        headers = (
            catalog.text[start : start + entry.length]
            for entry, start in zip(catalog.entries, catalog.entry_starts, strict=True)
            if not entry.sides[0]
        )
        # A string may go on in the next line at any letter.
        found = next(filter(None, (_PO.search(re.sub(r'"\s++"', "", header)) for header in headers)), None)
    elif catalog.format.startswith("xliff"):
        found = _XML.match(catalog.text)
    return found[1] if found else "utf-8"
