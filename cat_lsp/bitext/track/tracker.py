"""Follows a pair through its edits. Only the links that an edit touches are worked out again."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from cat_lsp.bitext import baseline_rules, short_copies
from cat_lsp.bitext.align.documents import align_documents
from cat_lsp.bitext.changes import hyperlink_style
from cat_lsp.bitext.links import Link, Side, Texts, has_pen, merged, same, unmerged
from cat_lsp.bitext.order import is_in_source_order, ordered
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.bitext.squeezed_text import squeezed
from cat_lsp.bitext.track import message_keys, pens, rewrites
from cat_lsp.bitext.track.drafts import Drafts, first_link
from cat_lsp.bitext.track.match_segments import SegmentMatcher
from cat_lsp.bitext.track.moves import with_moves_noted
from cat_lsp.formats.blocks import Block, Segment
from cat_lsp.formats.document import Document
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.text.spliced_sequences import exchanged

_KEPT_DELETIONS = 200  # links that are gone from both sides, and that undo may bring back


def align_initial(documents: tuple[Document, Document]) -> Pair:
    """Links two documents of which nothing is known, and takes them to be in step."""
    if isinstance(documents[0], MessageFile) and isinstance(documents[1], MessageFile):
        return message_keys.align_initial((documents[0], documents[1]))
    sources, originals = [s for x in documents[0].blocks for s in x.segments], {x.text: x for x in documents[0].blocks}
    targets = [s for block in documents[1].blocks for s in _cut_like(block, originals.get(block.text))]
    matches = align_documents(sources, targets)
    linked = {segment for match in matches for side in match for segment in side}
    matches += [((s,), ()) for s in sources if s not in linked] + [((), (t,)) for t in targets if t not in linked]
    return short_copies.taken_as_meant(Pair(documents, in_order([first_link(match) for match in matches], documents)))


def _cut_like(block: Block, original: Block | None) -> Sequence[Segment]:
    """A copy's segments. It is in the source's language, whose sentences may end where the target's would not."""
    if original is None or len(original.segments) <= len(block.segments):
        return block.segments
    parts = (segment.part(theirs.start, theirs.end) for segment in block.segments for theirs in original.segments)
    return [part for part in parts if part]


def reopened(stored: Pair, documents: tuple[Document, Document]) -> Pair:
    """Does what `resumed` does, for an editor's own links.

    A draft that reads as it did stays where the editor placed it.
    """
    placed = {link.texts for link in stored.links if link.drafting is not None}
    return resumed(stored, documents, placed=placed)


def resumed(
    stored: Pair, documents: tuple[Document, Document], *, two_way: bool = False, placed: Collection[Texts] = ()
) -> Pair:
    """Puts stored links on the files as they are now. What is in the files has been saved."""
    fresh = replace(documents[0]), replace(documents[1])  # an empty file, too, differs from what was stored
    return edited_elsewhere(stored, fresh, two_way=two_way, placed=placed)


def edited_elsewhere(
    old: Pair, documents: tuple[Document, Document], *, two_way: bool = False, placed: Collection[Texts] = ()
) -> Pair:
    """Gives the pair after changes that nobody was seen to make, and that nobody can be asked about."""
    if not _is_as_stored(old, documents[Side.TARGET]):
        old = pens.lifted(old)
    pair = edited(old, documents, two_way=two_way, typing=False, placed=placed)
    seen = {link.id: link.texts[Side.TARGET] for link in old.links}
    written = {link for link in pair.links if not same(link.texts[Side.TARGET], seen.get(link.id, ""))}
    pair = pair.with_links({link: baseline_rules.supposed(link) for link in written})
    if written and not isinstance(documents[0], MessageFile):
        ids = {link.id for link in written}
        pair = rewrites.realigned(pair, {link for link in pair.links if link.id in ids})
    pair = pair.with_links({link: baseline_rules.draft_ended(link) for link in pair.links})
    return baseline_rules.saved(short_copies.taken_as_meant(pair), Side.TARGET)


def edited(
    pair: Pair,
    documents: tuple[Document, Document],
    *,
    two_way: bool = False,
    typing: bool = True,
    placed: Collection[Texts] = (),
) -> Pair:
    """Gives the pair after a change to one of its documents or both.

    Drafts with the `placed` texts keep their sources.
    """
    if isinstance(documents[0], MessageFile) and isinstance(documents[1], MessageFile):
        return message_keys.edited(pair, (documents[0], documents[1]), two_way=two_way)
    sides = [side for side in Side if documents[side] is not pair.documents[side]]
    if not sides:
        return pair
    if typing and sides == [Side.TARGET]:
        pair = pens.after_edit(pair, documents[1].lines.since(pair.documents[1].lines))
    elif Side.TARGET in sides and pair.documents[Side.TARGET].blocks:
        pair = pens.lifted(pair)
    result = pair.spliced([], documents)
    new: tuple[list[Segment], list[Segment]] = [], []
    strict = len(sides) == 2 and all(_gained_text(pair, side, documents[side]) for side in sides)
    for side in sides:
        result, new[side][:] = _follow(result, side, pair.documents[side], two_way, strict)
    if reordered := Side.SOURCE in sides and not is_in_source_order(result, result.since(pair)):
        result = Pair(documents, tuple(with_moves_noted(list(result.links), documents[0])))
    if len(result.links) != len(pair.links) or any(map(any, new)) or reordered:
        added = [first_link(side.put((segment,), ((), ())), added=True) for side in Side for segment in new[side]]
        result = result.with_parts(dict.fromkeys(result.where(_is_gone)[:-_KEPT_DELETIONS], ()))
        result = ordered(result, result.since(pair), added)
    for side in reversed(sides):
        touched = [link for link in result.since(pair) if link.texts not in placed]
        result = Drafts(result, touched, side, typing=typing, two_way=two_way).placed()
    return hyperlink_style.followed(result) if Side.SOURCE in sides else result


def _follow(pair: Pair, side: Side, old: Document, two_way: bool, strict: bool) -> tuple[Pair, list[Segment]]:
    """Moves the links of one side from the `old` document to the pair's, and gives the segments that no link claims."""
    new = pair.documents[side]
    gone, come = exchanged(old.blocks, new.blocks)

    def touched() -> list[Link]:
        held = pair.lookup.holding(gone) if old.blocks else pair.links  # stored links are in no document
        return [link for link in held if any(segment.block not in new.index for segment in link.segments[side])]

    pair = pair.with_parts({link: unmerged(link, side) for link in touched() if link.parts})
    empty_pens = [link for link in pair.where(has_pen) if side is Side.TARGET and not link.segments[side]]
    released = pair.lookup.sorted([*touched(), *pair.where(_may_return, side), *empty_pens])
    pool = [segment for block in come for segment in block.segments]
    pool += [segment for link in released for segment in link.segments[side] if segment.block in new.index]
    # A sentence may be pasted first and deleted from its old place afterwards.
    wanted, known = {link.baseline.texts[side] for link in released if link.segments[side.other]}, set(released)
    pasted = [link for link in pair.where(_is_added, side) if link.texts[side] in wanted and link not in known]
    released += pasted
    pool += [segment for link in pasted for segment in link.segments[side]]
    pool.sort(key=new.order)
    under_pens = {x: pens.written(new, x, pool) for x in released if x.pen and side is Side.TARGET}
    typed = [((link,), tuple(segments)) for link, segments in under_pens.items() if segments]
    pooled = set(pool)

    def owner_before(segment: Segment) -> Link | Segment | None:
        at, blocks = new.index[segment.block], new.blocks
        earlier = [s for s in segment.block.segments if s.start < segment.start]
        while not earlier and at:
            at -= 1
            earlier = list(blocks[at].segments)
        if not earlier or earlier[-1] in pooled:
            return earlier[-1] if earlier else None
        block = earlier[-1].block
        ending = {x.segments[side][-1]: x for x in pair.lookup.holding([block]) if x.segments[side]}
        return ending.get(earlier[-1]) or next((x for s, x in reversed(ending.items()) if s.block is block), None)

    before = [pair.links[at - 1] for link in released if (at := pair.index[link])]
    links = pair.lookup.sorted([*released, *before, *filter(None, (pair.neighbour(x, side, -1) for x in released))])
    claims, unclaimed = SegmentMatcher(side, links, released, pool, owner_before, strict).claims(typed)
    claimed = {link for found, _ in claims for link in found}
    changes = {x: [_moved(x, side, (), two_way)] for x in released if x.segments[side] and x not in claimed}
    for found, segments in claims:
        changes |= {link: [] for link in found}
        link = merged(found) if len(found) > 1 else found[0]
        if side is Side.TARGET and link.pen and not under_pens.get(link):  # its text is elsewhere, or is no prose
            link = replace(link, pen=None)
        changes[found[0]] = [_moved(link, side, segments, two_way)]
    return pair.with_parts(changes), unclaimed


def _may_return(link: Link, side: Side) -> bool:
    """Whether it lacks a side that it had or expects."""
    return not link.segments[side] and bool(link.expected or any(b.texts[side] for b in link.recorded.history()))


def _is_added(link: Link, side: Side) -> bool:
    return not link.segments[side.other] and not any(link.recorded.texts)


def _is_gone(link: Link) -> bool:
    return not any(link.segments)


def _moved(link: Link, side: Side, segments: tuple[Segment, ...], two_way: bool) -> Link:
    kind = segments[0].block.kind if segments and not (side and link.segments[0]) else link.kind
    if side is Side.TARGET and (link.kind, kind) == ("markup", "frame"):
        # The rule turned out to open front matter, so it has a source to find.
        return replace(first_link(((), segments), added=True), id=link.id)
    now = replace(link, segments=side.put(segments, link.segments), kind=kind, shapes=link.agreed_shapes)
    if kind == "code" and now.texts != link.texts:  # its lines are others, and are compared as text
        now = replace(now, shapes=None)
    if now.shapes and all(map(now.shape, Side)) and not now.is_reshaped and side is Side.SOURCE:
        now = replace(now, shapes=None)
    return baseline_rules.after_edit(link, now, side, two_way)


def _is_as_stored(pair: Pair, target: Document) -> bool:
    """Whether each pen still has its link's text under it, in a target of the same length."""
    if not pair.where(has_pen):
        return True
    was, now = ("".join(x.texts[Side.TARGET] for x in pair.links)), "".join(block.text for block in target.blocks)
    under = (squeezed(target.text[slice(*x.pen)]).endswith(squeezed(x.texts[1])) for x in pair.links if x.pen)
    return len(squeezed(was)) == len(squeezed(now)) and all(under)


def _gained_text(pair: Pair, side: Side, document: Document) -> bool:
    known = {segment.key for link in pair.links for segment in link.segments[side]}
    return any(segment.key not in known for block in document.blocks for segment in block.segments)
