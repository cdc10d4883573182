"""Ghost text in front matter: a whole field on a new line, its value behind a key, and all of it in an empty file."""

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.ghost_text import front_matter_fields
from cat_lsp.formats.blocks import Block
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import ghost_sentence
from cat_lsp.text.words import joined


async def whole(ls: Workbench, open_pair: OpenPair, side: Side) -> str:
    """Translates the other side's front matter with its fences, if it has any."""
    pair = open_pair.pair
    if not (fence := front_matter_fields.fence(pair, side)):
        return ""
    lines = [await _line(ls, open_pair, side, field) for field in front_matter_fields.lacking(pair, side, [])]
    lines += front_matter_fields.copied(pair, side, [])
    return "\n".join([fence, *lines, fence]) if lines else ""


async def at_cursor(ls: Workbench, open_pair: OpenPair, side: Side, draft: front_matter_fields.Draft) -> str:
    """Gives what comes next in front matter, but nothing within a value, where ghost text is as in any sentence."""
    pair, typed, after = open_pair.pair, draft.line[: draft.column], draft.line[draft.column :]
    if value := front_matter_fields.value_at(pair, side, draft):
        if value.before or value.after or not (text := await _translation(ls, open_pair, side, value.links)):
            return ""
        field = value.links[0].segments[side.other][0].block
        unclosed_quote = value.lead[-1] if value.lead[-1] in "\"'" and not after.strip() else ""
        return front_matter_fields.after_lead(value.lead, field, text) + unclosed_quote
    if after.strip():
        return ""
    others = draft.lines[: draft.row] + draft.lines[draft.row + 1 :]
    for field in front_matter_fields.lacking(pair, side, others):
        if field.lead.startswith(typed):
            return (await _line(ls, open_pair, side, field)).removeprefix(typed)
    closing = [] if draft.is_closed else [front_matter_fields.fence(pair, side)]
    rest = "\n".join(front_matter_fields.copied(pair, side, others) + closing)
    return rest.removeprefix(typed) if rest.startswith(typed) else ""


async def _line(ls: Workbench, open_pair: OpenPair, side: Side, field: Block) -> str:
    """Writes a field's line, with an empty value where there is no translation."""
    if field not in open_pair.pair.documents[side.other].index:  # it changed while another field was translated
        return ""
    return front_matter_fields.line_for(
        field, await _translation(ls, open_pair, side, front_matter_fields.links_of(open_pair.pair, side, field))
    )


async def _translation(ls: Workbench, open_pair: OpenPair, side: Side, links: list[Link]) -> str:
    sentences = [await ghost_sentence.offer(ls, open_pair, link, side) for link in links]
    return joined(sentences) if all(sentences) else ""
