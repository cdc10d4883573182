"""A gap is a run of links that a document lacks, which all have the same place in it."""

from itertools import groupby, takewhile

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.features.markup.localised_links import localised
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.text.positions import LINE_END
from cat_lsp.text.sentences import is_finished


def gap_from(pair: Pair, link: Link) -> list[Link]:
    """Gives this link and those right after it whose target was never written. There are none if its own was."""
    if isinstance(pair.documents[Side.TARGET], MessageFile) or not _is_unwritten(link):
        return []
    run = takewhile(lambda x: _is_unwritten(x) or x.kind == "frame", pair.following(link))
    return [link, *filter(_is_unwritten, run)]


def copies(pair: Pair, gap: list[Link]) -> list[tuple[Link, Fix]]:
    """Gives the fixes that fill a gap with the source's text.

    A block's sentences go in together, with its line breaks.
    """
    found = []
    for block, run in groupby(gap, lambda link: link.segments[Side.SOURCE][0].block):
        first, *others = run
        segments = [x for link in (first, *others) for x in link.segments[Side.SOURCE] if x.block is block]
        start, end = block.raw_offset(segments[0].start), block.raw_offset(segments[-1].end, end=True)
        text = "\n".join(block.raw[max(a, start) : min(b, end)] for a, b in block.content if a < end and start < b)
        if block.is_opaque:
            text = localised(block.text, pair, first, Side.TARGET)
        found.append((first, Fix(Action.COPY, Side.TARGET, text=text)))
    return found


def code_at(pair: Pair, cursor: int, *, on_new_line: bool) -> str:
    """Gives what to add at the end of a line of the target, where the source has code or markup next.

    Behind a block's finished text, that is only for a caller that allows it to go `on_new_line`.
    """
    source, target = pair.documents
    line_start, line_end = target.lines.span(target.lines.number(cursor))
    typed = target.text[line_start:cursor]
    is_blank = not typed.strip(" \t>")
    if isinstance(target, MessageFile) or cursor != line_end or cursor < target.body or not (is_blank or on_new_line):
        return ""
    block = target.block_before(cursor)
    if block and (cursor < target.end_of(block) or (cursor > target.end_of(block) and not is_blank)):
        return ""
    if block and block.kind == "paragraph" and not is_blank and not is_finished(block.text):
        return ""
    held = pair.in_block(Side.TARGET, block) if block else []
    links = _code_after(pair, held[-1][1] if held else None) if held or not block else []
    if not links:
        return ""
    blocks = [link.segments[Side.SOURCE][0].block for link in links]
    text = ""
    for link, own in zip(links, blocks, strict=True):
        before = source.block_before(source.start_of(own) - 1)
        text += source.text[source.end_of(before) if before else 0 : source.start_of(own)]
        text += localised(own.raw, pair, link, Side.TARGET)
    text = LINE_END.sub("\n", text.removeprefix("\ufeff"))
    # The line ends that are typed already count towards those in front of the first block.
    typed_ends = len(LINE_END.findall(target.text, target.end_of(block), cursor)) if block else text.count("\n")
    for _ in range(typed_ends):
        first, _, rest = text.partition("\n")
        text = text if first.strip(" \t>") else rest
    if is_blank and text.startswith("\n"):
        typed = ""
    if is_blank and not text.startswith(typed):
        return ""
    return text.removeprefix(typed if is_blank else "").replace("\n", target.line_end)


def _code_after(pair: Pair, link: Link | None) -> list[Link]:
    """The blocks of code or markup that the target lacks right after a link. A front matter is passed."""
    found = []
    for later in pair.following(link):
        if later.segments[Side.TARGET]:
            break
        if later.kind == "frame" or later.state is State.IN_STEP:
            continue
        if not _is_unwritten(later) or not _is_copied(later):
            if later.kind.startswith("field"):
                continue
            break
        found.append(later)
    return found


def _is_copied(link: Link) -> bool:
    """Whether it is a whole block with nothing to translate, such as code or a list item that is only an address."""
    block = link.segments[Side.SOURCE][0].block
    return (
        not link.has_prose and len(block.segments) == 1 and block.kind != "cell" and not block.kind.startswith("field")
    )


def _is_unwritten(link: Link) -> bool:
    return link.state in (State.MISSING, State.SOURCE_ADDED) and not link.segments[Side.TARGET]
