"""Finds a sentence that is too long to work with. It runs with every key, so it parses only where there may be one."""

import re
from functools import lru_cache

from cat_lsp.formats.document import Document
from cat_lsp.formats.format import Format, MessageFormat, ProseFormat
from cat_lsp.formats.messages.message_file import bilingual
from cat_lsp.text.sentences import has_sentence_end

LONGEST = 100_000  # characters
_WINDOW = LONGEST // 2  # a sentence that is too long covers a whole one
_BLANK_LINE = re.compile(r"\n[ \t]*+\r?\n|\r\r")
_NEW_BLOCK = re.compile(r"[\r\n][ \t>]*+(?:\||(?:[-*]|#{1,6}|\d{1,3}\.) )")


def first(format: Format, text: str) -> int | None:
    """Gives the offset of the first sentence that is too long, or None."""
    border, lead = _BLANK_LINE, ""
    if isinstance(format, MessageFormat):
        border, lead = format.entry_border, format.border_lead
    end = 0
    for at in range(0, len(text) - _WINDOW + 1, _WINDOW):
        if at < end or border.search(text, at, at + _WINDOW) or _is_divided(text[at : at + _WINDOW], format):
            continue
        before = re.compile(f"(?s:.*)(?={border.pattern})").match(text, 0, at + _WINDOW)
        start, end = before.end() if before else 0, after.start() if (after := border.search(text, at)) else len(text)
        head = lead if before else ""
        if format.is_markdown and text.count("```", 0, start) % 2:
            head = "```"
        if text.find(";base64,", text.rfind("\n", 0, at) + 1, at + _WINDOW) >= 0:
            end = text.find("\n", at) % (len(text) + 1)  # an embedded image
            continue
        for stop in (min(at + 3 * _WINDOW, end), end):  # its start mostly tells, and is parsed quickly
            if (found := _parsed(format, head + text[start:stop])) is not None:
                return start + max(found - len(head), 0)
    return None


def _is_divided(window: str, format: Format) -> bool:
    return has_sentence_end(window) or (isinstance(format, ProseFormat) and bool(_NEW_BLOCK.search(window)))


@lru_cache(maxsize=16)
def _parsed(format: Format, text: str) -> int | None:
    sides = bilingual(format.name, "en", "en") if isinstance(format, MessageFormat) else (Document(format.name, "en"),)
    for document in (empty.edited(text) for empty in sides):
        for block in document.blocks:
            for segment in block.segments if len(block.raw) > LONGEST and not block.is_opaque else ():
                start, end = document.span(segment)
                if end - start > LONGEST:
                    return start
    return None
