"""Links the cues of two subtitle files: by time, and by their earlier links where either file was retimed."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Levenshtein

from cat_lsp.bitext.align.sentences import Match
from cat_lsp.bitext.links import Link, Side
from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.messages.entries import Message, value_block
from cat_lsp.formats.messages.file_edits import messages_of
from cat_lsp.text.words import similarity
from cat_text.letters import is_unspaced

Pools = tuple[list[Message], list[Message]]
_IN_UNISON = 0.6  # the share of cues that must be shifted alike before the whole file counts as shifted


def matches(pools: Pools, known: Sequence[Link] = ()) -> list[Match]:
    """Finds which cues translate each other. `known` are the links that these cues had before an edit."""
    groups = _by_time(pools, _usual_lag(pools))
    pinned = _found_again(pools, known)
    group_of = {cue: number for number, group in enumerate(groups) for side in group for cue in side}
    places = [{group_of[cue] for side in pin for cue in side} for pin in pinned]
    if any(len(place) > 1 for place in places) or len(set().union(*places)) < len(places):
        taken = {cue for pin in pinned for side in pin for cue in side}
        sources, targets = ([cue for cue in pool if cue not in taken] for pool in pools)
        groups = pinned + _by_time((sources, targets), _lag_nearby(pinned))
    return [match for group in groups for match in _without_echo(group)]


def times(cue: Message) -> tuple[int, int]:
    """Gives its start and its end, in milliseconds."""
    return int(cue.key[0]), int(cue.key[1])


def _usual_lag(pools: Pools) -> Callable[[int], int]:
    """By how much the target is late, where it has the source's cues at other times."""
    lags = Counter[int]()
    if len(pools[0]) == len(pools[1]) > 1:
        lags.update(times(theirs)[0] - times(ours)[0] for ours, theirs in zip(*pools, strict=True))
    lag = next((lag for lag, count in lags.items() if count > _IN_UNISON * len(pools[0])), 0)
    return lambda start: lag


def _lag_nearby(pinned: list[Pools]) -> Callable[[int], int]:
    """By how much the target is late at a time of its own."""
    starts = sorted((times(targets[0])[0], times(sources[0])[0]) for sources, targets in pinned)

    def lag(start: int) -> int:
        theirs, ours = starts[max(bisect_left(starts, (start, 0)) - 1, 0)]
        return theirs - ours

    return lag


def _found_again(pools: Pools, known: Sequence[Link]) -> list[Pools]:
    """The cues of each known link that still has both sides."""
    now: dict[Segment, Segment] = {}
    for side in Side:
        old = [segment for link in known for segment in link.segments[side]]
        new = [segment for cue in pools[side] for segment in cue.segments]
        for step in Levenshtein.opcodes([x.key for x in old], [x.key for x in new]):
            both = zip(old[step.src_start : step.src_end], new[step.dest_start : step.dest_end], strict=False)
            now |= {was: segment for was, segment in both if step.tag == "equal" or _is_same_cue(was, segment)}
        lost = {x.key for x in old} - {x.key for x in old if x in now and now[x].key == x.key}
        if side is Side.SOURCE and any(x.key in lost for x in new):  # texts traded places, and the times stayed
            return []
    found: list[Pools] = []
    taken: set[Message] = set()
    for link in known:
        sources, targets = (messages_of([now[x] for x in side if x in now]) for side in link.segments)
        if sources and targets and taken.isdisjoint([*sources, *targets]):
            taken.update(sources, targets)
            found.append((sources, targets))
    return found


def _is_same_cue(old: Segment, new: Segment) -> bool:
    if isinstance(old.block, Message) and isinstance(new.block, Message) and old.block.key == new.block.key:
        return True
    return similarity(old.text, new.text) > 0.5


def _by_time(pools: Pools, lag: Callable[[int], int]) -> list[Pools]:
    """Each cue goes with the cue of the other file that it overlaps longest."""
    spans = {cue: times(cue) for cue in pools[0]}
    for cue in pools[1]:
        start, end = times(cue)
        spans[cue] = start - lag(start), end - lag(start)
    groups = {cue: [cue] for cue in spans}
    for ours, theirs in (pools, pools[::-1]):
        ordered = sorted(theirs, key=spans.__getitem__)
        for cue in ours:
            start, end = spans[cue]
            first = bisect_left(ordered, (start, end), key=spans.__getitem__)
            near = ordered[max(first - 2, 0) : bisect_left(ordered, (end + 1, 0), key=spans.__getitem__)][:50]
            overlaps = {
                other: min(end, spans[other][1]) - max(start, spans[other][0]) + (spans[other] == (start, end))
                for other in near
            }
            best = max(overlaps, key=overlaps.__getitem__, default=None)
            if best and 3 * overlaps[best] > end - start and groups[best] is not groups[cue]:
                groups[best] += groups[cue]
                groups |= dict.fromkeys(groups[cue], groups[best])
    found: dict[int, Pools] = {}
    for side in Side:
        for cue in pools[side]:
            found.setdefault(id(groups[cue]), ([], []))[side].append(cue)
    return list(found.values())


def _without_echo(cues: Pools) -> list[Match]:
    """A cue may repeat the original below its translation. Those lines get a link of their own."""
    sources, targets = (tuple(segment for cue in side for segment in cue.segments) for side in cues)
    if len(cues[0]) == len(cues[1]) == 1:
        (original,), (cue,) = cues
        lines = cue.value.splitlines()[:8]
        tails = [value_block("\n".join(lines[at:]), "").text for at in range(len(lines))]
        echo = max(tails, key=lambda tail: similarity(tail, original.text), default="")
        own = cue.text.removesuffix(echo).rstrip()
        in_other_script = any(map(is_unspaced, own)) and not any(map(is_unspaced, echo))
        if echo and own not in ("", cue.text) and similarity(echo, original.text) > (0.5 if in_other_script else 0.9):
            rest = Segment(cue, len(cue.text) - len(echo), len(cue.text))
            return [(sources, (Segment(cue, 0, len(own)),)), ((), (rest,))]
    return [(sources, targets)]
