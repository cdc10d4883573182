"""The other links that a sentence could have, for the user to choose where the aligner went wrong."""

from dataclasses import dataclass

from cat_lsp.bitext import joined_sentences
from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.blocks import OPAQUE_KINDS, Segment
from cat_lsp.text.words import joined, shortened

Span = tuple[int, int]
_AROUND = 2  # links before and after


@dataclass(frozen=True)
class Relinking:
    """Describes another link that the user can choose for a sentence."""

    title: str
    spans: tuple[Span, Span]  # in the source and in the target


def relinkings(pair: Pair, link: Link, side: Side, offset: int) -> list[Relinking]:
    """Offers to link the sentence at `offset` with each sentence near its counterpart, or together with a neighbour."""
    document, other = pair.documents[side], pair.documents[side.other]
    own = [s for s in link.segments[side] if document.span(s)[0] <= offset][-1:] or link.segments[side][:1]
    if not own or link.kind in OPAQUE_KINDS:
        return []
    prose = [x for x in pair.links if x.kind not in OPAQUE_KINDS and any(x.segments)]
    at, span = prose.index(link), document.span(own[0])
    found = [
        Relinking(f"Link to “{shortened(segment.text, 60)}”", side.other.put(other.span(segment), (span, span)))
        for near in prose[max(at - _AROUND, 0) : at + _AROUND + 1]
        for segment in near.segments[side.other]
        if near is not link or max(map(len, link.segments)) > 1
    ]
    for name, neighbours in (("previous", prose[max(at - 1, 0) : at]), ("next", prose[at + 1 : at + 2])):
        source, target = (_joint_span(pair, [link, *neighbours], side) for side in Side)
        if neighbours and source and target:
            found.append(Relinking(f"Join this link with the {name}", (source, target)))
    return found


def joinings(pair: Pair, link: Link) -> list[Relinking]:
    """Offers to link a translation with the untranslated sentences beside it too.

    `link` is the translation or one of those.
    """
    beside = [] if link.segments[Side.TARGET] else [pair.neighbour(link, Side.TARGET, step) for step in (-1, 1)]
    found = []
    for translated in filter(None, beside or [link]):
        for run in joined_sentences.possible(pair, translated):
            if link in run:
                others = joined(x.texts[Side.SOURCE] for x in run if x is not translated)
                source = pair.place(run[0], Side.SOURCE)[0], pair.place(run[-1], Side.SOURCE)[1]
                title = f"Confirm “{shortened(translated.texts[Side.TARGET], 30)}” also for “{shortened(others, 60)}”"
                found.append(Relinking(title, (source, pair.place(translated, Side.TARGET))))
    return found


def segments_in(pair: Pair, side: Side, span: Span) -> list[Segment]:
    document = pair.documents[side]
    held = (segment for link in pair.links for segment in link.segments[side])
    return sorted((s for s in held if span[0] <= document.span(s)[0] < span[1]), key=document.order)


def _joint_span(pair: Pair, links: list[Link], side: Side) -> Span | None:
    """None unless they are in one block, with nothing between them."""
    segments = [segment for link in links for segment in link.segments[side]]
    spans = sorted(map(pair.documents[side].span, segments))
    if len({segment.block for segment in segments}) != 1:
        return None
    span = spans[0][0], spans[-1][1]
    return span if len(segments_in(pair, side, span)) == len(segments) else None
