"""Handlers that only show something: the counterpart, the next segment to work on, and the status."""

from collections.abc import Callable, Sequence
from typing import Any

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.features.completion.cursor import vacant_after
from cat_lsp.features.status import progress
from cat_lsp.server.state.feature_notes import Arrival
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench


def definition(ls: Workbench, params: types.DefinitionParams) -> list[types.Location]:
    """Jumps to the counterpart, or to where it is missing."""
    return [ls.location(s, side.other, s.pair.place(link, side.other)) for s, side, link in links_at(ls, params)]


def counterparts(ls: Workbench, place: types.TextDocumentPositionParams) -> list[types.Location]:
    """Finds the cursor's counterpart in each pair.

    Outside a block it is the sentence to translate there, or else the end of the one before.
    """
    found = []
    for open_pair, side in ls.located(place.text_document.uri):
        pair, document = open_pair.pair, open_pair.pair.documents[side]
        offset = ls.offset(document.lines, place.position)
        if link := pair.at(side, offset):
            span = pair.place(link, side.other)
        else:
            block = document.block_before(offset)
            before = pair.at(side, document.end_of(block)) if block else None
            end = pair.place(before, side.other)[1] if before else 0
            later = vacant_after(pair, side, before)
            span = pair.place(later, side.other) if later else (end, end)
        found.append(ls.location(open_pair, side.other, span))
    return found


def unfinished(ls: Workbench, place: types.TextDocumentPositionParams, step: int) -> dict[str, Any] | None:
    """Finds the next (1) or previous (-1) segment that has work left, going round at the document's end."""
    found = []
    for open_pair, side in ls.located(place.text_document.uri):
        ls.activate(open_pair)
        pair = open_pair.pair
        offset = ls.offset(pair.documents[side].lines, place.position)
        for link in progress.unfinished(pair, two_way=open_pair.settings.two_way):
            start, end = pair.place(link, side)
            # What is missing stands at the end of a line, where Vim's cursor cannot go.
            distance = 0 if start == end == offset + 1 else step * (start - offset)
            found.append(((distance <= 0, distance), open_pair, side, link))
    return arrival(ls, *min(found, key=lambda item: item[0])[1:]) if found else None


def arrival(ls: Workbench, open_pair: OpenPair, side: Side, link: Link) -> dict[str, Any]:
    """Sends the cursor to a link. A copy of the source is to be selected, so that typing replaces it."""
    open_pair.notes.arrival = Arrival(link.id, side, open_pair.pair.documents[side].text)
    location = ls.location(open_pair, side, open_pair.pair.place(link, side))
    return {"uri": location.uri, "range": location.range, "select": side is Side.TARGET and link.state is State.COPY}


def pairs_named(ls: Workbench, uris: Sequence[object]) -> list[OpenPair]:
    """Lists the pairs of the first document, or with none all that are open."""
    return [s for s, _ in ls.located(str(uris[0]))] if uris and uris[0] else list(ls.state.pairs.values())


def status(ls: Workbench, open_pairs: list[OpenPair], is_live: Callable[[OpenPair], bool]) -> dict[str, Any]:
    pairs = [_about(ls, open_pair) | {"live_sync": is_live(open_pair)} for open_pair in open_pairs]
    first = (
        pairs[0]
        if pairs
        else dict.fromkeys(("pair", "segments", "progress", "model", "device", "two_way", "live_sync"))
    )
    return {"idle": not ls.work, **first, "pairs": pairs}


def _about(ls: Workbench, open_pair: OpenPair) -> dict[str, Any]:
    two_way = open_pair.settings.two_way
    model = ls.model(open_pair, Side.TARGET, load=False)
    (source, target), languages = map(ls.uri, open_pair.pairing.paths), open_pair.pairing.languages
    return {
        "pair": {"source": source, "target": target, "languages": list(languages)},
        "two_way": two_way,
        "segments": progress.by_code(open_pair.pair, two_way=two_way),
        "progress": progress.by_work(open_pair.pair, two_way=two_way),
        "model": model and model.name,
        "device": model and model.device,
    }


def links_at(ls: Workbench, params: types.HoverParams | types.DefinitionParams) -> list[tuple[OpenPair, Side, Link]]:
    found = []
    for open_pair, side in ls.located(params.text_document.uri):
        ls.activate(open_pair)
        if link := open_pair.pair.at(side, ls.offset(open_pair.pair.documents[side].lines, params.position)):
            found.append((open_pair, side, link))
    return found
