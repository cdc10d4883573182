"""Signs that a source is in a state that nobody meant to publish. Edits in bulk would copy the damage."""

import re
from collections.abc import Collection

from cat_lsp.bitext.links import Link, Side, State, is_in
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.document import Document
from cat_lsp.formats.messages.message_file import MessageFile

_CONFLICT = re.compile(r"(?m)^(?:<{7}|>{7}) \S")
_FENCE = re.compile(r"`{3,}|~{3,}")
_TELLING = 15  # characters from which a sentence is not in a block of code by chance
_FEW = 2  # segments that any page may lose


def damage(pair: Pair) -> str | None:
    """Says what is wrong with the pair's files, as a sentence."""
    source, target = pair.documents
    conflicts = [conflict(document) for document in pair.documents]
    is_shown = all(at is not None and is_code(x, at) for at, x in zip(conflicts, pair.documents, strict=True))
    for document, at, name in zip(pair.documents, conflicts, ("source", "translation"), strict=True):
        if at is not None and not is_shown:
            return f"The {name} has a merge conflict at line {_line(document, at)}."
    if isinstance(source, MessageFile):
        if source.problems and not pair.is_one_file:
            return f"The source is broken at line {_line(source, source.problems[0].start)}."
        return None
    if target.body and not source.body and source.text.startswith(target.text[:3]):
        return "The source's front matter is not closed."
    lost = [link.baseline.texts[Side.SOURCE] for link in _deleted(pair)]
    for link in pair.where(is_in, State.SOURCE_ADDED, State.SOURCE_CHANGED):
        block = link.segments[Side.SOURCE][0].block
        if block.is_opaque and (_is_open(block.text) or any(len(x) >= _TELLING and x in block.text for x in lost)):
            line = _line(source, source.start_of(block))
            return (
                f"The code or comment at line {line} of the source has taken in translated text, or may not be closed."
            )
    return None


def shrinkage(pair: Pair, moved: Collection[Link] = ()) -> str | None:
    """Says so if the source has lost most of its text, besides what has `moved` to other pages."""
    deleted = [link for link in _deleted(pair) if link not in moved]
    if not deleted:
        return None
    left = sum(len(link.texts[Side.SOURCE]) for link in pair.links if link.has_prose)
    if not left:
        return "The source is empty."
    if len(deleted) > _FEW and sum(len(link.baseline.texts[Side.SOURCE]) for link in deleted) > 1.5 * left:
        return "The source has lost most of its text."
    return None


def _deleted(pair: Pair) -> list[Link]:
    return [link for link in pair.where(is_in, State.SOURCE_DELETED) if link.has_prose]


def conflict(document: Document) -> int | None:
    """Finds the first marker of a merge conflict in a document."""
    match = _CONFLICT.search(document.text) if "<<<<<<<" in document.text or ">>>>>>>" in document.text else None
    return match.start() if match else None


def is_code(document: Document, offset: int) -> bool:
    """Says whether an offset is in a block of code. A page about git shows conflicts there in both languages."""
    block = document.block_before(offset)
    return block is not None and block.kind == "code"


def _is_open(text: str) -> bool:
    if fence := _FENCE.match(text):
        return fence[0] not in text[fence.end() :]
    return text.startswith("<!--") and "-->" not in text


def _line(document: Document, offset: int) -> int:
    return document.lines.number(offset) + 1
