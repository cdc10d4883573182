"""Follows a pair through its edits. Only the links that an edit touches are worked out again."""

from dataclasses import replace

from cat_lsp.bitext import keyed, settling
from cat_lsp.bitext.drafts import Drafts, first_link
from cat_lsp.bitext.identity import Recognition
from cat_lsp.bitext.links import Link, Side, merged, unmerged
from cat_lsp.bitext.moves import with_moves_noted
from cat_lsp.bitext.outline import align_documents
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.catalog import Catalog
from cat_lsp.formats.document import Document

_KEPT_DELETIONS = 200  # links that are gone from both sides, and that undo may bring back


def first_sight(documents: tuple[Document, Document]) -> Pair:
    """With nothing known about them, two documents are taken to be in step."""
    if isinstance(documents[0], Catalog) and isinstance(documents[1], Catalog):
        return keyed.first_sight((documents[0], documents[1]))
    sources, targets = ([s for block in document.blocks for s in block.segments] for document in documents)
    matches = align_documents(sources, targets)
    linked = {segment for match in matches for side in match for segment in side}
    matches += [((s,), ()) for s in sources if s not in linked] + [((), (t,)) for t in targets if t not in linked]
    return Pair(documents, in_order([first_link(match) for match in matches], documents))


def resumed(stored: Pair, documents: tuple[Document, Document], *, two_way: bool = False) -> Pair:
    """Stored links, on the files as they are now. What is in the files has been saved."""
    fresh = replace(documents[0]), replace(documents[1])  # an empty file, too, differs from what was stored
    pair = edited(stored, fresh, two_way=two_way, typing=False)
    pair = pair.with_links({link: settling.draft_ended(link) for link in pair.links})
    return settling.saved(pair, Side.TARGET, two_way=two_way)


def edited(pair: Pair, documents: tuple[Document, Document], *, two_way: bool = False, typing: bool = True) -> Pair:
    """The pair after a change to one of its documents or both."""
    if isinstance(documents[0], Catalog) and isinstance(documents[1], Catalog):
        return keyed.edited(pair, (documents[0], documents[1]), two_way=two_way)
    sides = [side for side in Side if documents[side] is not pair.documents[side]]
    if not sides:
        return pair
    links = list(pair.links)
    new: tuple[list[Segment], list[Segment]] = [], []
    strict = len(sides) == 2 and all(_gained_text(pair, side, documents[side]) for side in sides)
    for side in sides:
        links, new[side][:] = _follow(links, side, pair.documents[side], documents[side], two_way, strict)
    if reordered := _reordered(pair, links, documents[0]):
        links = with_moves_noted(links, documents[0])
    if len(links) != len(pair.links) or any(map(any, new)) or reordered:
        links += [first_link(((segment,), ()), added=True) for segment in new[0]]
        links += [first_link(((), (segment,)), added=True) for segment in new[1]]
        gone = set([link for link in links if not any(link.segments)][:-_KEPT_DELETIONS])
        links = list(in_order([link for link in links if link not in gone], documents))
    result = Pair(documents, tuple(links))
    for side in reversed(sides):
        result = Drafts(result, set(result.links).difference(pair.links), side, typing=typing).placed()
    return result


def _follow(
    links: list[Link], side: Side, old: Document, new: Document, two_way: bool, strict: bool
) -> tuple[list[Link], list[Segment]]:
    """Moves the links of one side to its new segments, and gives the segments that no link claims."""
    if any(link.parts for link in links):
        edited_merges = {x for x in links if x.parts and any(s.block not in new.index for s in x.segments[side])}
        links = [part for link in links for part in (unmerged(link, side) if link in edited_merges else [link])]
    released, pool = [], [s for block in new.blocks if block not in old.index for s in block.segments]
    for link in links:
        if segments := link.segments[side]:
            if segments[0].block in new.index and all(s.block in new.index for s in segments[1:]):
                continue
            pool += [segment for segment in segments if segment.block in new.index]
        elif not link.expected and not any(baseline.texts[side] for baseline in link.recorded.history()):
            continue
        released.append(link)
    # A sentence may be pasted first and deleted from its old place afterwards.
    wanted = {link.baseline.texts[side] for link in released if link.segments[side.other]}
    for link in links:
        if not link.segments[side.other] and not any(link.recorded.texts) and link.texts[side] in wanted:
            pool += [segment for segment in link.segments[side] if link not in released]
            released += [link] * (link not in released)
    pool.sort(key=new.order)
    pooled = set(pool)
    last_owners = {link.segments[side][-1]: link for link in links if link.segments[side]}

    def owner_before(segment: Segment) -> Link | Segment | None:
        at, blocks = new.index[segment.block], new.blocks
        earlier = [s for s in segment.block.segments if s.start < segment.start]
        while not earlier and at:
            at -= 1
            earlier = list(blocks[at].segments)
        if not earlier or earlier[-1] in pooled:
            return earlier[-1] if earlier else None
        owner = last_owners.get(earlier[-1])
        return owner or next((link for s, link in reversed(last_owners.items()) if s.block is earlier[-1].block), None)

    claims, unclaimed = Recognition(side, links, released, pool, owner_before, strict).claims()
    changes: dict[Link, Link | None] = (
        {link: _moved(link, side, (), two_way) for link in released if link.segments[side]}
        if len(claims) < len(released)
        else {}
    )
    for found, segments in claims:
        changes |= dict.fromkeys(found)
        changes[found[0]] = _moved(merged(found) if len(found) > 1 else found[0], side, segments, two_way)
    if not changes and not pool:
        return links, []
    return [kept for link in links if (kept := changes.get(link, link))], unclaimed


def _moved(link: Link, side: Side, segments: tuple[Segment, ...], two_way: bool) -> Link:
    kind = segments[0].block.kind if segments and not (side and link.segments[0]) else link.kind
    now = replace(link, segments=side.put(segments, link.segments), kind=kind, shapes=link.agreed_shapes)
    if now.shapes and all(map(now.shape, Side)) and not now.is_reshaped and side is Side.SOURCE:
        now = replace(now, shapes=None)
    return settling.after_edit(link, now, side, two_way)


def _gained_text(pair: Pair, side: Side, document: Document) -> bool:
    known = {segment.key for link in pair.links for segment in link.segments[side]}
    return any(segment.key not in known for block in document.blocks for segment in block.segments)


def _reordered(pair: Pair, links: list[Link], source: Document) -> bool:
    if source is pair.documents[0]:
        return False
    places = [source.order(link.segments[0][0]) for link in links if link.segments[0]]
    return places != sorted(places)
