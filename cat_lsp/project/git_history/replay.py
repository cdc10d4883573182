"""Follows a pair through its commits. Text decides which version of the source a translation was made from."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from cat_lsp.bitext.align.clues import clues
from cat_lsp.bitext.changes import manual_repair
from cat_lsp.bitext.changes.sentence_diff import literals
from cat_lsp.bitext.links import Baseline, Link, Side, State, Texts, is_in
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.squeezed_text import squeezed
from cat_lsp.bitext.track import tracker
from cat_lsp.formats.document import Document
from cat_lsp.text.words import similarity

TARGETS_OWN = (State.TARGET_CHANGED, State.TARGET_ADDED, State.TARGET_DELETED)


@dataclass(frozen=True)
class FitCosts:
    """Weighs what speaks against a version of the source. A literal or a negation that one side lacks costs 1."""

    missing: float = 1.0  # a source segment with no translation
    extra: float = 2.0  # a target segment with no source
    length: float = 3.0  # times the log ratio of a link's lengths, past `slack`
    slack: float = 0.25
    margin: float = 0.9  # by which another version must fit better than the one that time suggests
    several: int = 3  # new links that are no coincidence
    alike: float = 0.6  # the likeness at which an older sentence is a version of a newer one


COSTS = FitCosts()


@dataclass(frozen=True)
class Rivals:
    """Holds the other versions of the source that a commit of the target may have been made from, the nearest first.

    People translate from `main` and commit on an old branch, or are squashed onto a source that has moved on.
    """

    older: tuple[str, ...] = ()
    newer: tuple[str, ...] = ()
    at_hand: int = 0  # how many of the newer ones were on another branch by then


def first(documents: tuple[Document, Document], rivals: Rivals) -> Pair:
    """Gives the first version of a translation, with the source that it fits best."""
    best = usual = tracker.align_initial(documents)
    if not (rivals.older or rivals.newer):
        return usual
    costs = {link: cost for link in usual.links if (cost := _cost(link))}
    least = sum(costs.values()) - COSTS.margin
    for texts in (rivals.older, rivals.newer):
        for rank, text in enumerate(texts):
            is_unseen = texts is rivals.newer and rank >= rivals.at_hand
            if (is_unseen and not _may_show_more(list(costs), usual, text)) or _at_stake(costs, text) <= COSTS.margin:
                continue
            pair = tracker.align_initial((documents[Side.SOURCE].edited(text), documents[Side.TARGET]))
            cost = sum(map(_cost, pair.links))
            if cost < least and (not is_unseen or _shows_more(pair.links, usual.links)):
                best, least = pair, cost
            elif cost > least + 2 * COSTS.margin:  # the versions beyond it fit still worse
                break
    return best


def _at_stake(costs: Mapping[Link, float], other: str) -> float:
    """The most that another version of the source could fit better."""
    text = squeezed(other)
    return sum(cost for link, cost in costs.items() if not link.texts[0] or squeezed(link.texts[0]) not in text)


def _may_show_more(links: Sequence[Link], pair: Pair, other: str) -> bool:
    """A quick test for `_shows_more`, on the links that the pair's source does not explain."""
    if sum(not link.segments[Side.SOURCE] for link in links) >= COSTS.several:
        return True
    present = pair.documents[Side.SOURCE].text
    own = {x.lstrip("]") for link in links for x in literals(link.texts[1]) - literals(link.texts[0])}
    return any(other.count(literal) > present.count(literal) for literal in own)


def followed(pair: Pair, steps: Sequence[Texts], rivals: Mapping[Texts, Rivals]) -> Pair:
    """Follows the pair through these steps.

    Each step is a commit of the target, with the source that time suggests for it.
    """
    is_ahead = False  # the last commit was made from a source that it did not have yet
    for number, step in enumerate(steps, 1):
        others, reached = rivals.get(step, Rivals()), pair.documents[Side.SOURCE].text
        if is_ahead and reached in others.newer and number < len(steps):
            pair = _next(pair, (reached, step[Side.TARGET]), Rivals())
        else:
            pair = _next(pair, step, others)
        is_ahead = pair.documents[Side.SOURCE].text != step[Side.SOURCE]
        if number < len(steps):
            pair = settled(pair)
    if is_ahead:
        pair = _next(settled(pair), steps[-1], Rivals())
    return pair


def settled(pair: Pair) -> Pair:
    """Forgets the drift that came from the translator's own past edits."""
    own = (link for link in pair.links if link.state in TARGETS_OWN and link.drafting is None)
    return pair.with_links({link: link.settled(_with_own_change(link)) for link in own})


def _with_own_change(link: Link) -> Baseline:
    if link.state is State.TARGET_CHANGED:
        return replace(link.baseline, texts=link.texts)
    return Baseline(link.texts)


def _next(pair: Pair, step: Texts, rivals: Rivals) -> Pair:
    source, target = (document.edited(text) for document, text in zip(pair.documents, step, strict=True))
    known = {segment.key for link in pair.links for segment in link.segments[Side.TARGET]}
    best = tracker.resumed(pair, (source, target))
    for rank, text in enumerate(rivals.newer):
        written = _written(best, known)
        if not (unexplained := _count_open(written)):
            break
        if rank >= rivals.at_hand and not _may_show_more(
            [x for x in written if x.state is not State.IN_STEP], best, text
        ):
            continue
        other = tracker.resumed(pair, (source.edited(text), target))
        theirs = _written(other, known)
        gain = sum(map(_cost, written)) - sum(map(_cost, theirs))
        is_likely = (
            gain > -COSTS.margin if rank < rivals.at_hand else gain > COSTS.margin and _shows_more(theirs, written)
        )
        if _count_open(theirs) < unexplained and is_likely:
            best = other
    best = _with_code_passed_over(pair, best, _written(best, known))
    passed = rivals.older
    if (previous := pair.documents[Side.SOURCE].text) in passed:
        passed = passed[: passed.index(previous) + 1]
    return _with_older_sources(best, _written(best, known), passed) if previous != source.text else best


def _with_code_passed_over(before: Pair, pair: Pair, written: list[Link]) -> Pair:
    """Counts an update that brought all the page's prose in step, for each block of code that it left as it was."""
    stale = pair.where(is_in, State.SOURCE_CHANGED, State.BOTH_CHANGED, State.SOURCE_ADDED, State.SOURCE_DELETED)
    if not stale or any(link.kind != "code" and not link.is_minor for link in stale):
        return pair
    known = {link.texts[Side.SOURCE] for link in before.links if link.state is State.IN_STEP}
    if not any(link.state is State.IN_STEP and link.texts[Side.SOURCE] not in known for link in written):
        return pair
    return pair.with_links({x: replace(x, passed_over=x.passed_over + 1) for x in stale if x.kind == "code"})


def _shows_more(links: Sequence[Link], usual: Sequence[Link]) -> bool:
    """Whether a translation has what only a later source has. One added sentence may as well be a translator's note."""

    def shared(each: Sequence[Link]) -> int:
        return sum((literals(x.texts[0]) & literals(x.texts[1])).total() for x in each if x.state is State.IN_STEP)

    def linked(each: Sequence[Link]) -> int:
        return sum(all(link.segments) and link.state is State.IN_STEP for link in each)

    return shared(links) > shared(usual) or linked(links) >= linked(usual) + COSTS.several


def _written(pair: Pair, known: Collection[str]) -> list[Link]:
    """The links whose targets are not among the `known` segments, or were just deleted."""
    found = (x for x in pair.links if x.state is State.TARGET_DELETED or any(s.key not in known for s in x.segments[1]))
    return list(found)


def _count_open(links: Iterable[Link]) -> int:
    return sum(link.state not in (State.IN_STEP, State.COPY) for link in links)


def _with_older_sources(pair: Pair, written: list[Link], older: Sequence[str]) -> Pair:
    """A new translation is stale at once where it fits an earlier wording of its source better."""
    first = (link for link in written if not (link.baseline.earlier and all(link.baseline.earlier.texts)))
    doubtful = [link for link in first if link.state is State.IN_STEP and all(link.texts) and _misfit(link)]
    present = {segment.key for link in pair.links for segment in link.segments[Side.SOURCE]} if doubtful else set()
    changes = {}
    for text in older if doubtful else ():
        known = squeezed(text)
        if all(squeezed(link.texts[Side.SOURCE]) in known for link in doubtful):
            continue
        blocks = pair.documents[Side.SOURCE].edited(text).blocks
        former = [s.text for block in blocks for s in block.segments if s.key not in present]
        for link in doubtful if former else ():
            source, target = link.texts
            old = max(former, key=lambda sentence: similarity(sentence, source))
            if similarity(old, source) >= COSTS.alike and _misfit(link, old) < _misfit(link):
                changes[link] = link.settled(Baseline((old, target)))
    return pair.with_links(changes)


def _misfit(link: Link, source: str | None = None) -> int:
    languages = link.language(Side.SOURCE), link.language(Side.TARGET)
    return manual_repair.misfit(source or link.texts[Side.SOURCE], link.texts[Side.TARGET], languages)


def _cost(link: Link) -> float:
    sources, targets = link.segments
    if not all(link.texts):
        return COSTS.missing * len(sources) + COSTS.extra * len(targets) if any(link.texts) else 0.0
    if not link.has_prose:
        return 0.0 if link.texts[0] == link.texts[1] else 1 + 2 * (1 - similarity(*link.texts))
    source, target = (sum(clues(segment).length for segment in side) + 10 for side in link.segments)
    return _misfit(link) + COSTS.length * max(abs(math.log(target / source)) - COSTS.slack, 0)
