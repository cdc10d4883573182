"""Changes to blocks that are not prose, which are copied line by line and keep the translator's own lines."""

import re
from collections.abc import Callable

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.document import Document
from cat_lsp.formats.prose.code_merge import merged_lines, squeezed
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit, checked
from cat_lsp.text.positions import LINE_END, Replacement

_INDENTED = re.compile(r"(?i)\s*(?:`{3,}|~{3,}) ?\{?(?:py(?:thon3?)?|ya?ml|make(?:file)?|haskell|sass|pug|nim)\b")
# From a line's old text, its new text and the translator's version to the merged line; None for a conflict.
Patch = Callable[[str, str, str], str | None]


def merged(old: str, new: Block, theirs: Block, patch: Patch) -> list[str] | None:
    """Gives the lines of `theirs` with the change that made `new` of the text `old`.

    Gives None where both changed one place.
    """
    ours, own = copied(new, theirs), LINE_END.split(theirs.raw)
    if squeezed(theirs.raw) == squeezed(old):
        return ours
    if len(ours) == len(own) == 1:
        line = patch(old, new.text, theirs.text)
        return None if line is None else [own[0][: len(own[0]) - len(own[0].lstrip())] + line]
    return merged_lines(old, ours, own)


def copied(new: Block, theirs: Block) -> list[str]:
    """Gives the lines of `new`, indented as `theirs` is."""
    ours, own = (block.raw[: len(block.raw) - len(block.raw.lstrip(" \t"))] for block in (new, theirs))
    return [own + line[len(ours) :] if line and line.startswith(ours) else line for line in LINE_END.split(new.raw)]


def indentation(block: Block) -> str:
    """Gives the level of each line, for code in a language that gives indenting a meaning. Else nothing."""
    if not _INDENTED.match(block.raw):
        return ""
    widths = [len(_indent(line).expandtabs()) for line in LINE_END.split(block.raw) if line.strip()]
    levels = sorted(set(widths))
    return ",".join(str(levels.index(width)) for width in widths)


def indented_like(new: Block, theirs: Block) -> list[str]:
    """Indents each line of `theirs` as that line of `new` is. Gives none if they have other lines."""
    ours, own = copied(new, theirs), LINE_END.split(theirs.raw)
    if len(ours) != len(own):
        return []
    return [
        _indent(model) + line.lstrip(" \t") if line.strip() else line for model, line in zip(ours, own, strict=True)
    ]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def text_of(lines: list[str], like: Block) -> str:
    """Gives the text of the block that these lines would make."""
    raw = "\n".join(lines)
    return Block(like.kind, raw, tuple(line.span() for line in re.finditer("(?m)^.*$", raw)), like.language).text


def replacing(document: Document, block: Block, lines: list[str]) -> list[Replacement]:
    """Gives the edits that make a block have these lines."""
    if not lines:
        raise UnsafeEdit
    edit = Replacement(document.start_of(block), document.end_of(block), document.line_end.join(lines))
    return checked(document, [edit], [block], text_of(lines, block), 1)
