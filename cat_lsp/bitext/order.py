"""The order of a pair's links."""

from collections.abc import Iterable, Sequence

from cat_lsp.bitext.links import Link, Side, has_side
from cat_lsp.bitext.pair import Pair, in_order

_MOST_ADDED = 50  # links whose places are looked for one by one


def ordered(pair: Pair, changed: Iterable[Link], added: Sequence[Link] = ()) -> Pair:
    """Adds links, and orders all as `in_order` does. Only the stretch around the changes is sorted."""
    result = _sorted_nearby(pair, changed, added) if len(added) <= _MOST_ADDED else None
    if result and all(_follows_its_leader(result, link) for link in result.where(_has_only_target)):
        return result
    return Pair(pair.documents, in_order([*pair.links, *added], pair.documents))


def is_in_source_order(pair: Pair, changed: Iterable[Link]) -> bool:
    """Says whether the changed links stand in the source's order. The others are taken to."""
    for link in changed:
        if link.segments[0]:
            near = pair.neighbour(link, Side.SOURCE, -1), link, pair.neighbour(link, Side.SOURCE, 1)
            places = [pair.documents[0].order(each.segments[0][0]) for each in near if each]
            if places != sorted(places):
                return False
    return True


def _sorted_nearby(pair: Pair, changed: Iterable[Link], added: Sequence[Link]) -> Pair | None:
    """Between two links that have a source and did not change. None where a link belongs beyond them."""
    places = [pair.index[link] for link in changed if link in pair.index]
    for link in added:
        side = Side(not link.segments[0])
        leader = next(pair.preceding(side, link.segments[side][0]), None)
        places.append(pair.index[leader] if leader else 0)
    if not places:
        return pair
    sourced = pair.lookup.mask(has_side, Side.SOURCE)
    first, last = sourced.rfind(1, 0, min(places)), sourced.find(1, max(places) + 1)
    start, end = max(first, 0), last + 1 or len(pair.links)
    old = pair.links[start:end]
    new = in_order([*old, *added], pair.documents)
    if (first >= 0 and new[0] is not old[0]) or (last >= 0 and new[-1] is not old[-1]):
        return None
    return pair if new == old else pair.spliced([(start, end, new)])


def _has_only_target(link: Link) -> bool:
    return not link.segments[0] and bool(link.segments[1])


def _follows_its_leader(pair: Pair, link: Link) -> bool:
    earlier = (pair.links[at] for at in reversed(range(pair.index[link])))
    before = next((each for each in earlier if any(each.segments)), None)
    return before is next(pair.preceding(Side.TARGET, link.segments[1][0]), None)
