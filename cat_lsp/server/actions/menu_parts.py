"""What all code actions read from a request, and how their titles name a file."""

from lsprotocol import types

from cat_lsp.bitext.link_status import is_marked
from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.server.state.open_pair import OpenPair


def is_automatic(params: types.CodeActionParams) -> bool:
    """Tells whether the editor asks by itself, as it does to show a light bulb."""
    return params.context.trigger_kind == types.CodeActionTriggerKind.Automatic


def is_wanted(params: types.CodeActionParams, kind: str) -> bool:
    """Tells whether the request is for actions of this kind."""
    return not params.context.only or any(f"{kind}.".startswith(f"{only}.") for only in params.context.only)


def in_target(open_pair: OpenPair, side: Side) -> str:
    """Gives the words that name the target in a title, which only a menu in the source needs."""
    return f" in {open_pair.name(Side.TARGET)}" if side is Side.SOURCE else ""


def marked_in(pair: Pair, side: Side, start: int, end: int) -> list[Link]:
    """Lists the marked links in a range, or for a cursor that is in none, those on its line."""
    marked = pair.lookup.sorted([*pair.where(is_marked), *(run[0] for run in pair.moves)])
    if pair.is_one_file and start == end:  # anywhere in its entry
        return [link for link in [pair.at(side, start)] if link and link in marked]
    places = [(x, pair.place(x, side)) for x in marked]
    lines = pair.documents[side].lines
    line = lines.span(lines.number(start))
    found = [link for link, (first, last) in places if first <= end and start <= last]
    found = found or [link for link, (first, last) in places if start == end and first <= line[1] and line[0] <= last]
    # A run that was never translated has one place and one mark. Its first sentence stands for it.
    gaps = {link: pair.place(link, side) for link in found if link.state is State.MISSING and not link.segments[side]}
    firsts = {place: link for link, place in reversed(gaps.items())}
    return [link for link in found if link not in gaps or firsts[gaps[link]] is link]
