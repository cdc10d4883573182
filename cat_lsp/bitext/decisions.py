"""What the user has ruled about segments. A decision names texts, so it holds on any branch and in any editor."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.links import Baseline, Basis, Link, Side, State, Texts, same
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.formats.blocks import Segment
from cat_lsp.text.words import canonical, joined, similarity

_LONGEST_RUN = 6  # segments on one side of a link that is made by hand
_RECOGNISED = 0.6  # the likeness at which a changed source is still the one that was linked
_STILL_DRAFT = 0.5  # the likeness at which an edited translation is still the one that awaits review


class Ruling(StrEnum):
    """Names the kinds of decision that a user can make."""

    IN_STEP = "in step"  # with one text empty: a translator's addition, or left out on purpose
    DRAFTED = "drafted"  # in step by an edit that no person has confirmed, as one that a model made
    CARRIED = "carried"  # in step by an edit that needed no model
    LINKED = "linked"
    LAYOUT = "layout"  # the target need not follow the source's place or heading
    DISMISSED = "dismissed"  # a check does not apply to these texts


# What each ruling makes of a baseline, the weightiest last.
_BASES = {
    Ruling.CARRIED: Basis.SUPPOSED,
    Ruling.DRAFTED: Basis.MACHINE,
    Ruling.LINKED: Basis.CONFIRMED,
    Ruling.IN_STEP: Basis.CONFIRMED,
}


@dataclass(frozen=True)
class Decision:
    """Records a ruling on a source and its target."""

    ruling: Ruling
    texts: Texts
    layout: str = ""  # or the code of a dismissed check

    @staticmethod
    def dismissing(code: str, texts: Texts) -> "Decision":
        return Decision(Ruling.DISMISSED, _key(texts), code)

    @staticmethod
    def recording(baseline: Baseline) -> "Decision":
        """Makes the decision that a baseline's texts are in step, and no surer than it says."""
        if baseline.basis.needs_review:
            return Decision(Ruling.DRAFTED, baseline.texts)
        return Decision(Ruling.IN_STEP if baseline.basis is Basis.CONFIRMED else Ruling.CARRIED, baseline.texts)

    @staticmethod
    def confirming(pair: Pair, link: Link) -> list["Decision"]:
        """Makes the decisions that say that what is marked on this link is right as it stands."""
        moving = pair.moving_with(link)
        if link.state is State.RESHAPED or (moving and link.state is State.IN_STEP):
            return [Decision(Ruling.LAYOUT, x.texts, _layout(pair, x)) for x in moving or [link]]
        return [Decision(Ruling.IN_STEP, link.texts)]


def applied(pair: Pair, decisions: Sequence[Decision]) -> Pair:
    """Applies the decisions to the links whose texts they name."""
    if not decisions:
        return pair
    for decision in {d.texts[1]: d for d in decisions if d.ruling is Ruling.LINKED}.values():
        pair = _with_link(pair, decision.texts)
    by_target: dict[str, list[Decision]] = defaultdict(list)
    for decision in decisions:
        if decision.ruling in _BASES:
            by_target[canonical(decision.texts[1])].append(decision)
    ruled = {link: _ruled(link, found) for link in pair.links if (found := by_target.get(canonical(link.texts[1])))}
    pair = pair.with_links({old: new for old, new in ruled.items() if new is not old})
    pair = _with_edited_drafts(pair, decisions)
    kept = {(d.texts[0], d.layout) for d in decisions if d.ruling is Ruling.LAYOUT}
    marked = [link for link in pair.links if kept and (link.moved or link.shapes)]
    return pair.with_links(
        {x: replace(x, moved=False, shapes=None) for x in marked if (x.texts[0], _layout(pair, x)) in kept}
    )


def confirmed(pair: Pair, link: Link, decisions: Sequence[Decision]) -> Pair:
    """Applies the decisions from `Decision.confirming`. Only this link is looked at, where that is enough."""
    if decisions[0].ruling is Ruling.IN_STEP:
        return baseline_rules.confirmed(pair, link)
    return applied(pair, decisions)


def relinked(pair: Pair, sources: Iterable[Segment], targets: Iterable[Segment], texts: Texts | None = None) -> Pair:
    """Gives the pair with one link for these segments, whose baseline is `texts`. Their former partners stand alone."""
    chosen = tuple(sources), tuple(targets)
    taken = {*chosen[0], *chosen[1]}
    made = Link(chosen, Baseline(("", "")), chosen[0][0].block.kind)
    links = [replace(made, recorded=made.recorded.then(texts or made.texts, basis=Basis.CONFIRMED))]
    for link in pair.links:
        if not any(segment in taken for side in link.segments for segment in side):
            links.append(link)
            continue
        for side in Side:
            for segment in (segment for segment in link.segments[side] if segment not in taken):
                alone = Baseline(side.put(segment.text, ("", "")))
                links.append(Link(side.put((segment,), ((), ())), alone, segment.block.kind))
    return Pair(pair.documents, in_order(links, pair.documents))


def _with_edited_drafts(pair: Pair, decisions: Sequence[Decision]) -> Pair:
    """Keeps the need for review on each draft that was edited, and so no longer reads as its decision says."""
    drafts = {_key(d.texts): d for d in decisions if d.ruling is Ruling.DRAFTED}
    if not drafts:
        return pair
    links: dict[str, list[Link]] = {source: [] for source, _ in drafts}
    for link in pair.links:
        if (source := canonical(link.baseline.texts[0])) in links and all(link.texts):
            links[source].append(link)
    about: dict[str, list[Decision]] = defaultdict(list)
    for decision in decisions:
        about[canonical(decision.texts[0])].append(decision)
    changed = {}
    for (source, target), draft in drafts.items():
        if not links[source] or any(same(link.texts[1], target) for link in links[source]):
            continue
        link = max(links[source], key=lambda x: similarity(x.texts[1], draft.texts[1]))
        if link.baseline.basis is Basis.SUPPOSED and _is_unconfirmed_edit(link.texts[1], draft, about[source]):
            changed[link] = replace(link, recorded=replace(link.baseline, basis=Basis.MACHINE))
    return pair.with_links(changed)


def _is_unconfirmed_edit(target: str, draft: Decision, decisions: list[Decision]) -> bool:
    """`decisions` are those about the draft's source. An earlier confirmation counts only if it fits as well."""
    likeness = similarity(target, draft.texts[1])
    confirmations = [(i, d) for i, d in enumerate(decisions) if _BASES.get(d.ruling) is Basis.CONFIRMED]
    return likeness >= _STILL_DRAFT and not any(
        i > decisions.index(draft) or similarity(target, d.texts[1]) >= likeness for i, d in confirmations
    )


def _key(texts: Texts) -> Texts:
    return canonical(texts[0]), canonical(texts[1])


def _ruled(link: Link, decisions: list[Decision]) -> Link:
    """`decisions` are those about its target."""
    source, target = link.texts
    if basis := _basis(decisions, source):
        if link.state not in (State.IN_STEP, State.RESHAPED):
            return baseline_rules.accepted(link, link.baseline.basis if _keeps_doubt(link, basis) else basis)
        was = link.baseline.basis
        is_news = basis is not was and basis is not Basis.SUPPOSED and was is not Basis.CONFIRMED
        return (
            baseline_rules.accepted(link, basis) if is_news and not (basis.needs_review and was.needs_review) else link
        )
    if link.state is State.SOURCE_DELETED and all(last := decisions[-1].texts) and not link.baseline.is_witnessed:
        return replace(link, recorded=link.baseline.then(last, basis=_basis(decisions, last[0])))
    if link.state not in (State.SOURCE_CHANGED, State.BOTH_CHANGED):
        return link
    sources = [link.baseline.texts[0], *(decision.texts[0] for decision in decisions)]
    nearest = max(sources, key=lambda known: similarity(known, source))
    is_known = any(baseline.texts == (nearest, target) for baseline in link.recorded.history())
    basis = _basis(decisions, nearest)
    if basis and (nearest, target) == link.baseline.texts and link.baseline.basis is Basis.SUPPOSED:
        return link if basis is Basis.SUPPOSED else replace(link, recorded=replace(link.baseline, basis=basis))
    if nearest == link.baseline.texts[0] or is_known:
        return link
    recorded = link.baseline.then((nearest, target), basis=basis)
    return replace(link, recorded=recorded, unrepaired=target)


def _basis(decisions: list[Decision], source: str) -> Basis | None:
    rulings = {decision.ruling for decision in decisions if same(decision.texts[0], source)}
    return next((basis for ruling, basis in reversed(_BASES.items()) if ruling in rulings), None)


def _keeps_doubt(link: Link, basis: Basis) -> bool:
    """Carrying a number into a model's sentence confirms nothing."""
    return basis is Basis.SUPPOSED and link.baseline.basis.needs_review


def _with_link(pair: Pair, texts: Texts) -> Pair:
    if any(baseline.texts == texts for link in pair.links for baseline in link.recorded.history()):
        return pair
    sources, targets = ([s for link in pair.links for s in link.segments[side]] for side in Side)
    targets.sort(key=pair.documents[1].order)
    found = _run(targets, texts[1])
    originals = _run(sources, texts[0]) if found else []
    if found and not originals and sources:
        nearest = max(sources, key=lambda segment: similarity(segment.text, texts[0]))
        originals = [nearest] if similarity(nearest.text, texts[0]) >= _RECOGNISED else []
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
