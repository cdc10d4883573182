"""Aligns anew the passages that were rewritten on both sides while nobody watched."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import groupby

from cat_lsp.bitext.align.sentences import Match, align
from cat_lsp.bitext.changes import manual_repair
from cat_lsp.bitext.changes.manual_repair import Answer, Edit
from cat_lsp.bitext.links import Baseline, Link, Side, State, Texts, merged
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.bitext.track.drafts import first_link
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.text.words import joined

_LONGEST_PASSAGE = 200  # links


def realigned(pair: Pair, written: Collection[Link]) -> Pair:
    """Aligns the rewritten passages anew.

    `written` are the links whose targets are new. Each side was followed alone, which may have parted partners.
    """
    pair = _realigned(pair, written, lambda link: not all(link.segments))
    return _realigned(pair, written, lambda link: link in written or link.state is not State.IN_STEP)


def _realigned(pair: Pair, written: Collection[Link], is_open: Callable[[Link], bool]) -> Pair:
    changes: dict[Link, list[Link]] = {}
    for passage in _passages(pair, written, is_open):
        sources = [segment for link in passage for segment in link.segments[Side.SOURCE]]
        targets = [segment for link in passage for segment in link.segments[Side.TARGET]]
        targets.sort(key=pair.documents[Side.TARGET].order)
        for old, matches in _tangles(passage, align(sources, targets)[0]):
            if len(old) > 1 and any(link in written for link in old) and (new := _relinked(old, matches, pair)):
                changes |= {link: [] for link in old} | {old[0]: new}
    if not changes:
        return pair
    return Pair(pair.documents, in_order(list(pair.with_parts(changes).links), pair.documents))


def _passages(pair: Pair, written: Collection[Link], is_open: Callable[[Link], bool]) -> Iterator[list[Link]]:
    """The runs of open links in which something is written and something has no partner."""
    present = (link for link in pair.links if any(link.segments))
    for are_open, run in groupby(present, is_open):
        links = list(run)
        has_both = any(link in written for link in links) and not all(all(link.segments) for link in links)
        if are_open and has_both and len(links) <= _LONGEST_PASSAGE:
            yield links


def _tangles(links: list[Link], matches: list[Match]) -> Iterator[tuple[list[Link], list[Match]]]:
    """The smallest groups of links and of matches that hold the same segments."""
    owners = {segment: link for link in links for side in link.segments for segment in side}
    groups = {link: {link} for link in links}
    for sources, targets in matches:
        together = {link for segment in (*sources, *targets) for link in groups[owners[segment]]}
        groups |= dict.fromkeys(together, together)
    for group in {id(group): group for group in groups.values()}.values():
        yield [link for link in links if link in group], [match for match in matches if owners[match[0][0]] in group]


def _relinked(old: list[Link], matches: list[Match], pair: Pair) -> list[Link]:
    """The links of these matches; none where the old ones say better what happened."""
    matched = {segment for match in matches for side in match for segment in side}
    if all(link.state is State.IN_STEP for link in old):
        return []
    new = [first_link(match) for match in matches]
    if any(segment not in matched for link in old for side in link.segments for segment in side):
        return _beside_the_old(old, new)
    if sum(_misfit(link, link.texts) for link in new) > sum(_misfit(link, link.baseline.texts) for link in old) + len(
        new
    ):
        return []
    whole = merged(old)
    source, target = (
        Edit(whole.recorded.texts[side], joined(link.texts[side] for link in new), pair.documents[side].language)
        for side in Side
    )
    judge = manual_repair.answer_in_code if whole.kind in OPAQUE_KINDS else manual_repair.answer
    if not (source.old and target.old) or judge(source, target) is not Answer.NONE:
        return [Link(link.segments, Baseline(link.texts, basis=whole.recorded.basis), link.kind) for link in new]
    return [Link(matches[0], whole.recorded, new[0].kind)] if len(matches) == 1 else []


def _beside_the_old(old: list[Link], new: list[Link]) -> list[Link]:
    """A rewritten source got a new translation, and the one of its old wording still stands."""
    stale = [link for link in old if link.state is State.SOURCE_CHANGED]
    added = [link for link in old if link.state is State.TARGET_ADDED]
    if len(stale) != 1 or len(added) != len(old) - 1 or len(new) != 1:
        return []
    wanted = stale[0].segments[Side.SOURCE], tuple(segment for link in added for segment in link.segments[Side.TARGET])
    if new[0].segments != wanted or _misfit(new[0], new[0].texts) >= _misfit(stale[0], stale[0].texts):
        return []
    return [*new, replace(stale[0], segments=((), stale[0].segments[Side.TARGET]))]


def _misfit(link: Link, texts: Texts) -> int:
    languages = link.language(Side.SOURCE), link.language(Side.TARGET)
    return manual_repair.misfit(*texts, languages) if all(texts) and link.has_prose else 0
