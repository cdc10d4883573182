"""Where in a document a link's text goes when it is added, removed, moved or reshaped."""

from dataclasses import replace

from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.features.markup.localised_links import localised
from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.inline import line_breaks
from cat_lsp.formats.prose import sentence_edits, structure, tables, verbatim
from cat_lsp.text.positions import LINE_END, Replacement
from cat_lsp.text.words import gap_between, joined


def insertion(pair: Pair, link: Link, side: Side, text: str) -> list[Replacement]:
    """Gives the edits that put a link's text on the side that lacks it."""
    document, original, block = pair.documents[side], pair.documents[side.other], link.segments[side.other][0].block
    if side is Side.TARGET and (edit := _at_its_pen(pair, link, text)):
        return [edit]
    starts = [original.span(segment)[0] for segment in block.segments[1:]]
    own_line = bool(starts) and all(LINE_END.search(original.text[:at][-12:].rstrip(" \t>")[-1:]) for at in starts)
    for step in (-1, 1):
        beside = _beside(pair, link, side, step)
        if beside and any(segment.block is block for segment in beside.segments[side.other]):
            segment = beside.segments[side][-1 if step < 0 else 0]
            first, second = (beside, link) if step < 0 else (link, beside)
            line_break = "\n" if own_line else ""
            if line_breaks.is_broken_between(first.segments[side.other][-1], second.segments[side.other][0]):
                line_break = line_breaks.hard_break_after(segment.text if step < 0 else text)
            return sentence_edits.inserting(document, segment, text, after=step < 0, line_break=line_break)
        if beside and original.start_of(beside.segments[side.other][0].block) == original.start_of(block):
            return tables.filling(document, beside.segments[side][0].block, block, text)
    before = pair.neighbour(link, side, -1)
    if block.is_opaque:
        text = block.raw if text == block.text else localised(block.raw, pair, link, side)
    return structure.inserting(document, before.segments[side][-1].block if before else None, original, block, text)


def removal(pair: Pair, link: Link, side: Side) -> list[Replacement]:
    """Gives the edits that remove one side of a link.

    A block goes whole where nothing else is in it, and a row or a column where all its cells are orphans.
    """
    document, segments = pair.documents[side], link.segments[side]
    block = segments[0].block
    if segments[-1].block is not block or not _fills_blocks(segments):
        return sentence_edits.removing(document, segments)
    row = structure.row(document, block) if block.kind == "cell" else ()
    kept = [x for cell in row if cell.kind == "cell" for _, x in pair.in_block(side, cell) if x.state is not link.state]
    if not kept:
        return structure.removing(document, block)
    theirs = next((x.segments[side.other][0].block for x in kept if x.segments[side.other]), None)
    return (theirs and tables.dropping(document, block, theirs)) or sentence_edits.removing(document, segments)


def move(pair: Pair, link: Link) -> list[Replacement]:
    """Takes the target of the move that starts with `link` to where its source is now."""
    run, document = pair.moving_with(link), pair.documents[Side.TARGET]
    if not run:
        raise sentence_edits.UnsafeEdit
    waiting = {x for moving in pair.moves for x in moving}
    placed = pair.with_links({x: replace(x, segments=(x.segments[0], ())) for x in waiting})
    link = placed.links[pair.links.index(link)]
    sources, targets = (tuple(segment for x in run for segment in x.segments[side]) for side in Side)
    beside = filter(None, (_beside(placed, link, Side.TARGET, step) for step in (-1, 1)))
    joins = any(segment.block in (sources[0].block, sources[-1].block) for x in beside for segment in x.segments[0])
    if _fills_blocks(targets) and not joins:
        before = placed.neighbour(link, Side.TARGET, -1)
        after = before.segments[Side.TARGET][-1].block if before else None
        return structure.moving(document, targets[0].block, targets[-1].block, after)
    # Sentences go one block at a time. What is left of the move is another.
    count = next((i for i, x in enumerate(run) if _blocks(x) != _blocks(run[0])), len(run))
    targets = tuple(segment for x in run[:count] for segment in x.segments[Side.TARGET])
    block = targets[0].block
    if block.kind == "cell" or targets != tuple(
        s for s in block.segments if targets[0].start <= s.start < targets[-1].end
    ):
        raise sentence_edits.UnsafeEdit
    gone = structure.removing(document, block) if _fills_blocks(targets) else sentence_edits.removing(document, targets)
    come = insertion(placed, link, Side.TARGET, joined(segment.text for segment in targets))
    if any(a.start < b.end and b.start < a.end for a in gone for b in come):
        raise sentence_edits.UnsafeEdit
    return gone + come


def reshape(pair: Pair, link: Link) -> list[Replacement]:
    """Repeats in the target what changed about the source's block."""
    if not link.shapes or not link.is_reshaped:
        raise sentence_edits.UnsafeEdit
    (source, target), (model, block) = pair.documents, (side[0].block for side in link.segments)
    if block.kind == "code":
        return verbatim.replacing(target, block, verbatim.indented_like(model, block))
    if block.kind == "title" and model.trail.strip() == block.trail.strip():
        return [Replacement(target.start_of(block), target.start_of(block) + len(block.lead), model.lead)]
    if not block.kind.startswith("heading"):
        return structure.quoting(target, block, source, model)
    (old_level, _, old_anchor), (level, _, anchor) = (
        x.partition(" ") for x in (link.shapes[0], link.shape(Side.SOURCE))
    )
    kind = model.kind if level != old_level else block.kind
    return structure.reshaping(target, block, int(kind[-1]), model.anchor if anchor != old_anchor else block.anchor)


def _at_its_pen(pair: Pair, link: Link, text: str) -> Replacement | None:
    """Fills the place of a deleted text, such as an emptied list item, if that is still a place of its kind."""
    if not link.pen or "\n" in text:
        return None
    document, at = pair.documents[Side.TARGET], link.pen[1]
    edit = Replacement(at, at, text + gap_between(text, document.text[at : at + 1].strip()))
    edited = document.with_edits([edit])
    block = edited.block_before(at)
    if block is None or block.kind != link.kind:
        return None
    is_right = block.text == text if _fills_blocks(link.segments[Side.SOURCE]) else text in block.text
    return edit if is_right and len(edited.blocks) - len(document.blocks) in (0, 1) else None


def _blocks(link: Link) -> list[object]:
    return [side[0].block for side in link.segments]


def _fills_blocks(segments: tuple[Segment, ...]) -> bool:
    return (segments[0].start, segments[-1].end) == (0, len(segments[-1].block.text))


def _beside(pair: Pair, link: Link, side: Side, step: int) -> Link | None:
    """The nearest link that has both sides."""
    found = pair.neighbour(link, side, step)
    while found and not found.segments[side.other]:
        found = pair.neighbour(found, side, step)
    return found
