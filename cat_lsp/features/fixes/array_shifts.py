"""The elements of a JSON array have no key but their place. When the source's shift, the target's go along whole."""

from collections import defaultdict
from dataclasses import dataclass

from cat_lsp.bitext.links import Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.messages import json_arrays
from cat_lsp.formats.messages.entries import Key
from cat_lsp.formats.messages.file_edits import messages_of
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import similarity

_ALIKE = 0.6  # the likeness at which an element that moved and changed is still the same one
_MOST_COMPARED = 10_000  # old elements times new ones


@dataclass(frozen=True)
class Shift:
    """Describes an array whose elements came, went or changed places in the source."""

    key: Key
    origins: tuple[int | None, ...]  # for each element of the source, the target's that translates it
    links: tuple[Link, ...]  # those of its messages that are out of step


def shifts(pair: Pair) -> list[Shift]:
    """Finds the arrays whose elements have shifted, the outer ones first."""
    if not pair.documents[Side.TARGET].rules.has_json_arrays:
        return []
    drifted = pair.where(_has_new_source)
    keys = {key[:depth] for key in map(_key, drifted) for depth, step in enumerate(key) if step.isdigit()}
    found = []
    for key in sorted(keys, key=lambda key: (len(key), key)):
        ours, theirs = (json_arrays.elements(document.text, key) for document in pair.documents)
        if ours and theirs and (origins := _origins(pair, key, len(ours), len(theirs))):
            found.append(Shift(key, origins, tuple(link for link in drifted if _is_under(link, key))))
    return found


def shift_of(pair: Pair, link: Link) -> Shift | None:
    return next((shift for shift in shifts(pair) if link in shift.links), None)


def edit(pair: Pair, shift: Shift) -> list[Replacement]:
    """Rearranges the target's array as the source's was. A new element arrives as a copy of the source's."""
    source, target = (document.text for document in pair.documents)
    ours, theirs = json_arrays.elements(source, shift.key), json_arrays.elements(target, shift.key)
    dropped = (link for link in shift.links if int(_key(link)[len(shift.key)]) not in shift.origins)
    if not ours or not theirs or any(link.changed(Side.TARGET) for link in dropped):
        raise UnsafeEdit
    line_end = pair.documents[Side.TARGET].line_end
    new = [
        line_end.join(source[slice(*span)].splitlines()) if origin is None else target[slice(*theirs[origin])]
        for span, origin in zip(ours, shift.origins, strict=True)
    ]
    return [json_arrays.rearranging(target, theirs, new)]


def _origins(pair: Pair, key: Key, count: int, translated: int) -> tuple[int | None, ...] | None:
    """None where every element is in its place."""
    sources, baselines = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    for link in pair.links:
        if _is_under(link, key):
            index = int(_key(link)[len(key)])
            sources[index].append(link.texts[Side.SOURCE])
            baselines[index].append(link.baseline.texts[Side.SOURCE] if link.segments[Side.TARGET] else "")
    # Sorted, since an element's own arrays may have shifted too.
    new = [" ".join(sorted(sources[at])).strip() for at in range(count)]
    old = [" ".join(sorted(baselines[at])).strip() for at in range(translated)]
    origins = {at: at for at in range(min(count, translated)) if same(old[at], new[at])}
    ours, theirs = ([at for at in range(size) if at not in origins] for size in (count, translated))
    if len(ours) * len(theirs) > _MOST_COMPARED:
        candidates = [(-1.0, abs(a - b), a, b) for a in ours for b in theirs if new[a] == old[b]]
    else:
        candidates = [(-similarity(new[a], old[b]), abs(a - b), a, b) for a in ours for b in theirs]
    taken = set(origins.values())
    for unlikeness, _, at, origin in sorted(candidates):
        if -unlikeness >= _ALIKE and at not in origins and origin not in taken:
            origins[at] = origin
            taken.add(origin)
    # What was reworded stands between the same neighbours as before.
    for at in ours:
        origin = origins[at - 1] + 1 if at - 1 in origins else at
        if at not in origins and origin in theirs and origin not in taken:
            origins[at] = origin
            taken.add(origin)
    if any(not old[at] for at in range(translated) if at not in taken):
        return None  # an element that never had a source is the translator's own
    found = tuple(origins.get(at) for at in range(count))
    return None if found == tuple(range(translated)) else found


def _has_new_source(link: Link) -> bool:
    return link.state in (State.SOURCE_CHANGED, State.BOTH_CHANGED, State.SOURCE_ADDED, State.SOURCE_DELETED)


def _key(link: Link) -> Key:
    return next((message.key for message in messages_of((*link.segments[0][:1], *link.segments[1][:1]))), ())


def _is_under(link: Link, key: Key) -> bool:
    own = _key(link)
    return len(own) > len(key) and own[: len(key)] == key
