"""How far a translation is. The counts follow the marks in the target, and so agree with `cat-lsp check`."""

from cat_lsp.bitext.link_status import count_drift, has_drifted
from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.formats.blocks import OPAQUE_KINDS

_CODES = {
    State.IN_STEP: "in_step",
    State.COPY: "untranslated",
    State.MISSING: "untranslated",
    State.SOURCE_ADDED: "untranslated",
    State.TARGET_DELETED: "untranslated",
    State.EXTRA: "orphaned",
    State.TARGET_ADDED: "orphaned",
    State.SOURCE_DELETED: "orphaned",
}


def by_code(pair: Pair, *, two_way: bool) -> dict[str, int]:
    """Counts the segments under each code of a mark. The total is that of the source's segments and the orphans."""
    codes = "in_step", "needs_review", "out_of_sync", "untranslated", "orphaned"
    counts = {code: pair.lookup.mask(_counts_as, code, two_way).count(1) for code in codes}
    for link in pair.where(_has_several_sources):
        counts[_code(link, two_way)] += _size(link) - 1
    return {"total": sum(counts.values())} | counts


def by_work(pair: Pair, *, two_way: bool) -> dict[str, int]:
    """Counts the segments by what is left to do. `stale` is the number of findings that `check` has."""
    counts = by_code(pair, two_way=two_way)
    untranslated = pair.where(_counts_as, "untranslated", two_way)
    return {
        "confirmed": counts["in_step"],
        "to_review": counts["needs_review"],
        "stale": count_drift(pair),
        "untranslated": sum(_size(link) for link in untranslated if not has_drifted(pair, link)),
    }


def unfinished(pair: Pair, *, two_way: bool) -> list[Link]:
    """Lists the links that have work left, in order."""
    return pair.lookup.sorted([*pair.where(_is_unfinished, two_way), *(run[0] for run in pair.moves)])


def _code(link: Link, two_way: bool) -> str:
    """A polished translation leaves work only where its source is to follow."""
    if link.needs_review or (link.state is State.IN_STEP and message_keys.is_fuzzy(link)):
        return "needs_review"
    if link.is_minor or (link.state is State.TARGET_CHANGED and not two_way):
        return "in_step"
    return _CODES.get(link.state, "out_of_sync")


def _is_unfinished(link: Link, two_way: bool) -> bool:
    return _code(link, two_way) != "in_step"


def _counts_as(link: Link, code: str, two_way: bool) -> bool:
    return _size(link) > 0 and _code(link, two_way) == code


def _has_several_sources(link: Link) -> bool:
    return _size(link) > 1


def _size(link: Link) -> int:
    """How many segments it counts as. A frame is never work, and nor is code that only the target ever had."""
    if link.kind == "frame":
        return 0
    if link.segments[Side.SOURCE]:
        return len(link.segments[Side.SOURCE])
    is_own_code = link.kind in OPAQUE_KINDS and link.state is State.IN_STEP
    return 1 if link.segments[Side.TARGET] and not is_own_code else 0
