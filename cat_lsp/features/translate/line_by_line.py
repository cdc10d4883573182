"""Translates and resyncs a segment line by line, so that each label stays on its own line."""

import re
from collections.abc import Sequence
from itertools import groupby

from rapidfuzz.distance import Indel

from cat_lsp.features.markup.masked_text import masked_offset
from cat_lsp.features.resync.smallest_edit import resync
from cat_lsp.features.translate.fresh_translation import translation
from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.document import Document
from cat_lsp.formats.inline import line_breaks
from cat_lsp.formats.inline.line_breaks import Line
from cat_lsp.formats.prose.sentence_edits import with_gaps
from cat_lsp.inference.ask import Ask
from cat_lsp.text.words import joined
from cat_models.tasks import CannotAnswer
from cat_text.letters import UNIT

_WORD_OR_BREAK = re.compile(rf"(?P<mark>(?i:<br\s*/?>)|\\(?= ))|{UNIT.pattern}")


async def translated(sources: Sequence[Segment], ask: Ask, document: Document) -> str:
    """Translates segments, and keeps their line breaks."""
    return "".join([await _translated(line, ask, document) + line.end for line in line_breaks.lines(sources)])


async def resynced(
    old_source: str, sources: Sequence[Segment], targets: Sequence[Segment], document: Document, ask: Ask
) -> list[str]:
    """Lists versions of the target that follow the source's change, the best first.

    Where the lines of the two sides answer each other, there is one version, with its line breaks.
    """
    new, theirs = line_breaks.lines(sources), line_breaks.lines(targets)
    target = joined(segment.text for segment in targets)
    old = _old_lines(old_source, new) if len(new) > 1 or len(theirs) > 1 else []
    if len(old) != len(theirs) or not _are_whole(theirs, targets, document):
        if old and len(new) > max(len(old), len(theirs)) and any("\n" in line.end for line in new):
            raise CannotAnswer("The source has a new line, and the translation's lines are not those of the source.")
        return await resync(old_source, [segment.text for segment in sources], target, document, ask)
    known = {number: (was, own) for (number, was), own in zip(old, theirs, strict=True)}
    text = ""
    for number, line in enumerate(new):
        if number not in known:
            text += await _translated(line, ask, document) + line.end
            continue
        was, own = known[number]
        version = (await resync(was, list(line.sentences), own.text, document, ask))[0]
        wraps = [(masked_offset(own.text, version, at), gap) for at, gap in own.wraps]
        text += with_gaps(version, wraps, len(version) + 1) + (line.end and (own.end or line.end))
    return [text]


async def _translated(line: Line, ask: Ask, document: Document) -> str:
    sentences = list(line.sentences)
    if any(gap.startswith("\\") for _, gap in line.wraps):
        sentences = [sentence.replace("\\ ", " ") for sentence in sentences]
    text = await translation(sentences, ask, document.text, syntax=document.rules.inline)
    return with_gaps(text, list(line.wraps), len(line.text))


def _are_whole(lines: list[Line], segments: Sequence[Segment], document: Document) -> bool:
    """Whether the lines have every line end of the segments, so that writing them again loses none."""
    if segments[0].block is not segments[-1].block:
        return False
    if segments[0].block.kind == "message":
        return True
    written = document.text[document.span(segments[0])[0] : document.span(segments[-1])[1]]
    return written.count("\n") == sum(line.end.count("\n") for line in lines)


def _old_lines(old_source: str, new: list[Line]) -> list[tuple[int | None, str]]:
    """The lines of a baseline, which has no line breaks, each with the number of the new line that it became."""
    before = [match for match in _WORD_OR_BREAK.finditer(old_source) if not match["mark"]]
    after = [
        (number, match[0])
        for number, line in enumerate(new)
        for match in _WORD_OR_BREAK.finditer(line.text)
        if not match["mark"]
    ]
    owners: list[int | None] = []
    at = 0
    for kept in Indel.opcodes([match[0] for match in before], [word for _, word in after]).as_matching_blocks():
        end = kept.b + kept.size
        neighbours = [number for number, _ in after[max(at - 1, 0) : at] + after[kept.b : kept.b + 1]]
        if at < kept.b:  # words took the place of those that went
            owner: int | None = after[at][0]
        elif len(neighbours) == 2 and neighbours[0] == neighbours[1]:
            owner = neighbours[0]
        else:
            owner = None
        owners += [owner for _ in range(len(owners), kept.a)] + [number for number, _ in after[kept.b : end]]
        at = end
    runs = [(owner, [*run]) for owner, run in groupby(zip(owners, before, strict=True), key=lambda item: item[0])]
    return [(owner, old_source[run[0][1].start() : run[-1][1].end()]) for owner, run in runs]
