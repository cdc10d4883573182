"""What the user has ruled about segments. A decision names texts, so it holds on any branch and in any editor."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from cat_lsp.bitext import settling
from cat_lsp.bitext.links import Baseline, Link, Side, State, Texts, same
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.formats.blocks import Segment
from cat_lsp.text.words import canonical, joined, similarity

_LONGEST_RUN = 6  # segments on one side of a link that is made by hand
_RECOGNISED = 0.6  # the likeness at which a changed source is still the one that was linked


class Ruling(StrEnum):
    IN_STEP = "in step"  # with one text empty: a translator's addition, or left out on purpose
    LINKED = "linked"
    LAYOUT = "layout"  # the target need not follow the source's place or heading
    DISMISSED = "dismissed"  # a check does not apply to these texts


@dataclass(frozen=True)
class Decision:
    ruling: Ruling
    texts: Texts
    layout: str = ""  # or the code of a dismissed check

    @staticmethod
    def dismissing(code: str, texts: Texts) -> "Decision":
        return Decision(Ruling.DISMISSED, (canonical(texts[0]), canonical(texts[1])), code)

    @staticmethod
    def confirming(pair: Pair, link: Link) -> list["Decision"]:
        """The user says that what is marked on this link is right as it stands."""
        if link.state in (State.IN_STEP, State.RESHAPED):
            return [Decision(Ruling.LAYOUT, x.texts, _layout(pair, x)) for x in pair.moving_with(link) or [link]]
        return [Decision(Ruling.IN_STEP, link.texts)]


def applied(pair: Pair, decisions: Sequence[Decision]) -> Pair:
    if not decisions:
        return pair
    for decision in {d.texts[1]: d for d in decisions if d.ruling is Ruling.LINKED}.values():
        pair = _with_link(pair, decision.texts)
    sources: dict[str, list[str]] = defaultdict(list)
    for decision in decisions:
        if decision.ruling in (Ruling.IN_STEP, Ruling.LINKED):
            sources[canonical(decision.texts[1])].append(decision.texts[0])
    drifted = (link for link in pair.links if link.state not in (State.IN_STEP, State.RESHAPED))
    ruled = {link: _ruled(link, sources.get(canonical(link.texts[1]), [])) for link in drifted}
    pair = pair.with_links({old: new for old, new in ruled.items() if new is not old})
    kept = {(d.texts[0], d.layout) for d in decisions if d.ruling is Ruling.LAYOUT}
    marked = [link for link in pair.links if kept and (link.moved or link.shapes)]
    return pair.with_links(
        {x: replace(x, moved=False, shapes=None) for x in marked if (x.texts[0], _layout(pair, x)) in kept}
    )


def relinked(pair: Pair, sources: Iterable[Segment], targets: Iterable[Segment], texts: Texts | None = None) -> Pair:
    """With one link for these segments, whose baseline is `texts`. Their former partners stand alone."""
    chosen = tuple(sources), tuple(targets)
    taken = {*chosen[0], *chosen[1]}
    made = Link(chosen, Baseline(("", "")), chosen[0][0].block.kind)
    links = [replace(made, recorded=made.recorded.then(texts or made.texts))]
    for link in pair.links:
        if not any(segment in taken for side in link.segments for segment in side):
            links.append(link)
            continue
        for side in Side:
            for segment in (segment for segment in link.segments[side] if segment not in taken):
                alone = Baseline(side.put(segment.text, ("", "")))
                links.append(Link(side.put((segment,), ((), ())), alone, segment.block.kind))
    return Pair(pair.documents, in_order(links, pair.documents))


def _ruled(link: Link, sources: list[str]) -> Link:
    """`sources` are those that its target was found to translate."""
    source, target = link.texts
    if any(same(source, known) for known in sources):
        return settling.accepted(link)
    if link.state not in (State.SOURCE_CHANGED, State.BOTH_CHANGED):
        return link
    nearest = max([link.baseline.texts[0], *sources], key=lambda known: similarity(known, source))
    is_known = any(baseline.texts == (nearest, target) for baseline in link.recorded.history())
    if nearest == link.baseline.texts[0] or is_known:
        return link
    return replace(link, recorded=link.baseline.then((nearest, target)), unrepaired=target)


def _with_link(pair: Pair, texts: Texts) -> Pair:
    if any(baseline.texts == texts for link in pair.links for baseline in link.recorded.history()):
        return pair
    sources, targets = ([s for link in pair.links for s in link.segments[side]] for side in Side)
    targets.sort(key=pair.documents[1].order)
    found = _run(targets, texts[1])
    originals = _run(sources, texts[0]) if found else []
    if found and not originals and sources:
        nearest = max(sources, key=lambda segment: similarity(segment.text, texts[0]))
        originals = [nearest] * (similarity(nearest.text, texts[0]) >= _RECOGNISED)
    return relinked(pair, originals, found, texts) if originals else pair


def _run(segments: list[Segment], text: str) -> list[Segment]:
    """The only run that reads `text`."""
    starts = [i for i, segment in enumerate(segments) if text.startswith(segment.text)]
    runs = [segments[i:j] for i in starts for j in range(i + 1, min(i + _LONGEST_RUN, len(segments)) + 1)]
    found = [run for run in runs if joined(segment.text for segment in run) == text]
    return found[0] if len(found) == 1 else []


def _layout(pair: Pair, link: Link) -> str:
    before = pair.neighbour(link, Side.SOURCE, -1)
    return f"{link.shape(Side.SOURCE)} after {before.texts[0][:60] if before else ''}"
