"""Tells what a link's state means for the work that is left: whether it is marked, has drifted, or is finished."""

from cat_lsp.bitext.links import Basis, Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.formats.messages.file_edits import messages_of

_DRIFTED = (State.SOURCE_CHANGED, State.BOTH_CHANGED, State.SOURCE_ADDED, State.SOURCE_DELETED, State.RESHAPED)


def is_marked(link: Link) -> bool:
    """Tells whether a link may get a finding for its state alone."""
    return link.state is not State.IN_STEP or link.needs_review or message_keys.is_fuzzy(link)


def has_drifted(pair: Pair, link: Link) -> bool:
    """Tells whether the source has changed since the baseline, in a way that the target has to follow."""
    if link.state is State.MISSING and link.changed(Side.SOURCE):
        # In a paragraph that is translated, its translation may be part of a neighbour's.
        beside = filter(None, (pair.neighbour(link, Side.SOURCE, step) for step in (-1, 1)))
        return any(x.was_translated and x.segments[0][0].block is link.segments[0][0].block for x in beside)
    outdated_copy = link.state is State.COPY and (link.changed(Side.SOURCE) or link.is_new_copy)
    return (link.state in _DRIFTED and not link.is_minor) or outdated_copy


def count_drift(pair: Pair) -> int:
    """Counts the drifted links and the moved runs, as `cat-lsp check` lists them."""
    return sum(has_drifted(pair, link) for link in pair.where(is_marked)) + len(pair.moves)


def is_finished(link: Link) -> bool:
    """Tells whether a link is a translation to rely on: what the checks read, and what goes into the memory."""
    if (
        link.state is not State.IN_STEP
        or link.drafting is not None
        or not all(link.texts)
        or message_keys.is_fuzzy(link)
    ):
        return False
    return not link.segments[0][0].block.is_opaque and not any(m.broken for m in messages_of(link.segments[1]))


def is_confirmed_copy(link: Link) -> bool:
    """Tells whether a person said that a link stays in the source's language, so that its wording is no fault."""
    return link.baseline.basis is Basis.CONFIRMED and same(*link.texts)
