"""Changes to blocks that are not prose, which are copied line by line and keep the translator's own lines."""

import re
from collections.abc import Callable

from rapidfuzz.distance import Indel

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.document import Document
from cat_lsp.formats.writing import UnsafeEdit, checked
from cat_lsp.text.positions import LINE_END, Replacement
from cat_lsp.text.words import canonical

_LONGEST_RUN = 200  # lines in a row that the translator changed, beside a change to the source
# From a line's old text, its new text and the translator's version to the merged line; None for a conflict.
Patch = Callable[[str, str, str], str | None]


def merged(old: str, new: Block, theirs: Block, patch: Patch) -> list[str] | None:
    """The lines of `theirs` with the change that made `new` of the text `old`. None where both changed one place."""
    ours, own, was = copied(new, theirs), LINE_END.split(theirs.raw), _flat([old])
    if _flat(own) == was:
        return ours
    if len(ours) == len(own) == 1:
        line = patch(old, new.text, theirs.text)
        return None if line is None else [own[0][: len(own[0]) - len(own[0].lstrip())] + line]
    lines: list[str] = []
    i = j = at = 0
    for kept in Indel.opcodes(*([_flat([line]) for line in side] for side in (own, ours))).as_matching_blocks():
        mine, source, ahead = own[i : kept.a], ours[j : kept.b], _flat(own[kept.a : kept.a + kept.size])
        chosen = _chosen(mine, source, was[at:], ahead)
        if chosen is None:
            return None
        lines += chosen[0] + own[kept.a : kept.a + kept.size]
        i, j, at = kept.a + kept.size, kept.b + kept.size, at + chosen[1] + len(ahead)
    return lines


def copied(new: Block, theirs: Block) -> list[str]:
    """The lines of `new`, indented as `theirs` is."""
    ours, own = (block.raw[: len(block.raw) - len(block.raw.lstrip(" \t"))] for block in (new, theirs))
    return [own + line[len(ours) :] if line and line.startswith(ours) else line for line in LINE_END.split(new.raw)]


def text_of(lines: list[str], like: Block) -> str:
    """As the block that these lines make would read."""
    raw = "\n".join(lines)
    return Block(like.kind, raw, tuple(line.span() for line in re.finditer("(?m)^.*$", raw)), like.language).text


def replacing(document: Document, block: Block, lines: list[str]) -> list[Replacement]:
    if not lines:
        raise UnsafeEdit
    edit = Replacement(document.start_of(block), document.end_of(block), document.line_end.join(lines))
    return checked(document, [edit], [block], text_of(lines, block), 1)


def _chosen(mine: list[str], source: list[str], was: str, ahead: str) -> tuple[list[str], int] | None:
    """Of two runs of lines that differ, the one that is not what `was` there, and the length of what was."""
    for old, new in sorted(((source, mine), (mine, source)), key=lambda option: -len(_flat(option[0]))):
        if was.startswith(_flat(old) + ahead) if ahead else was == _flat(old):
            return (new if _flat(mine) or _flat(source) else mine), len(_flat(old))
    # A translated comment beside a changed line: the two runs are parted at their first line.
    if not (mine and source) or len(mine) > _LONGEST_RUN:
        return None
    old, new = sorted((source[:1], mine[:1]), key=lambda line: -len(_flat(line)) * was.startswith(_flat(line)))
    size = len(_flat(old)) * was.startswith(_flat(old))
    rest = _chosen(mine[1:], source[1:], was[size:], ahead) if size else None
    return rest and (new + rest[0], size + rest[1])


def _flat(lines: list[str]) -> str:
    return "".join(canonical("".join(lines)).split())
