"""Handlers that only show something: the counterpart, the next segment to work on, and the status."""

from collections.abc import Callable, Sequence
from typing import Any

from lsprotocol import types

from cat_lsp.bitext import keyed
from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.server.session import Session
from cat_lsp.server.workbench import Workbench

_CODES = {
    State.IN_STEP: "in_step",
    State.COPY: "untranslated",
    State.MISSING: "untranslated",
    State.SOURCE_ADDED: "untranslated",
    State.EXTRA: "orphaned",
    State.SOURCE_DELETED: "orphaned",
}


def definition(ls: Workbench, params: types.DefinitionParams) -> list[types.Location]:
    """Jumps to the counterpart, or to where it is missing."""
    return [ls.location(s, side.other, s.pair.place(link, side.other)) for s, side, link in links_at(ls, params)]


def counterparts(ls: Workbench, place: types.TextDocumentPositionParams) -> list[types.Location]:
    """One for each pair. Outside a block it is the sentence to translate there, or else the end of the one before."""
    found = []
    for session, side in ls.located(place.text_document.uri):
        pair, document = session.pair, session.pair.documents[side]
        offset = ls.offset(document.lines, place.position)
        if link := pair.at(side, offset):
            span = pair.place(link, side.other)
        else:
            block = document.block_before(offset)
            before = pair.at(side, document.end_of(block)) if block else None
            end = pair.place(before, side.other)[1] if before else 0
            later = next((x for x in pair.following(before) if x.has_prose), None)
            span = pair.place(later, side.other) if later and not later.segments[side] else (end, end)
        found.append(ls.location(session, side.other, span))
    return found


def unfinished(ls: Workbench, place: types.TextDocumentPositionParams, step: int) -> types.Location | None:
    """The next (1) or previous (-1) segment that is not in step, going round at the document's end."""
    found = []
    for session, side in ls.located(place.text_document.uri):
        ls.wake(session)
        pair = session.pair
        offset = ls.offset(pair.documents[side].lines, place.position)
        for link in pair.lookup.sorted([*pair.where(_is_unfinished), *(run[0] for run in pair.moves)]):
            start, end = span = pair.place(link, side)
            # What is missing stands at the end of a line, where Vim's cursor cannot go.
            distance = 0 if start == end == offset + 1 else step * (start - offset)
            found.append(((distance <= 0, distance), session, side, span))
    return ls.location(*min(found, key=lambda item: item[0])[1:]) if found else None


def sessions_named(ls: Workbench, uris: Sequence[object]) -> list[Session]:
    """Those of the first document, or with none all that are open."""
    return [s for s, _ in ls.located(str(uris[0]))] if uris and uris[0] else list(ls.project.sessions.values())


def status(ls: Workbench, sessions: list[Session], is_live: Callable[[Session], bool]) -> dict[str, Any]:
    pairs = [_about(ls, session) | {"live_sync": is_live(session)} for session in sessions]
    first = pairs[0] if pairs else dict.fromkeys(("pair", "segments", "model", "device", "two_way", "live_sync"))
    return {"idle": not ls.work, **first, "pairs": pairs}


def _code(link: Link) -> str:
    """A message that its file marks as unfinished is not done."""
    if link.needs_review:
        return "needs_review"
    is_unfinished = link.kind == "message" and link.state is State.IN_STEP and keyed.is_fuzzy(link)
    return "out_of_sync" if is_unfinished else _CODES.get(link.state, "out_of_sync")


def _is_unfinished(link: Link) -> bool:
    return _code(link) != "in_step"


def _counts_as(link: Link, code: str) -> bool:
    return (
        any(link.segments)
        and (link.kind not in OPAQUE_KINDS or link.state is not State.IN_STEP)
        and _code(link) == code
    )


def _about(ls: Workbench, session: Session) -> dict[str, Any]:
    codes = "in_step", "needs_review", "out_of_sync", "untranslated", "orphaned"
    counts = {code: session.pair.lookup.mask(_counts_as, code).count(1) for code in codes}
    model = ls.model(session, Side.TARGET, load=False)
    (source, target), languages = map(ls.uri, session.pairing.paths), session.pairing.languages
    return {
        "pair": {"source": source, "target": target, "languages": list(languages)},
        "two_way": session.settings.two_way,
        "segments": {"total": sum(counts.values())} | counts,
        "model": model and model.name,
        "device": model and model.device,
    }


def links_at(ls: Workbench, params: types.HoverParams | types.DefinitionParams) -> list[tuple[Session, Side, Link]]:
    found = []
    for session, side in ls.located(params.text_document.uri):
        ls.wake(session)
        if link := session.pair.at(side, ls.offset(session.pair.documents[side].lines, params.position)):
            found.append((session, side, link))
    return found
