"""Handlers that only show something: definition and status."""

from collections import Counter
from typing import Any

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.server.project import Session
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


def status(ls: Workbench, *uris: Any) -> dict[str, Any]:
    """`cat.status`: for the document's pairs, or for all that are open."""
    sessions = (
        [session for session, _ in ls.located(str(uris[0]))] if uris and uris[0] else ls.project.sessions.values()
    )
    pairs = [_about(ls, session) for session in sessions]
    first = pairs[0] if pairs else dict.fromkeys(("pair", "segments", "model", "device"))
    return {"idle": not ls.work, **first, "pairs": pairs}


def _about(ls: Workbench, session: Session) -> dict[str, Any]:
    links = [link for link in session.pair.links if any(link.segments)]
    links = [link for link in links if link.kind not in OPAQUE_KINDS or link.state is not State.IN_STEP]
    counts = Counter(_CODES.get(link.state, "out_of_sync") for link in links)
    model = ls.model(session, Side.TARGET, load=False)
    (source, target), languages = map(ls.uri, session.pairing.paths), session.pairing.languages
    return {
        "pair": {"source": source, "target": target, "languages": list(languages)},
        "segments": {"total": len(links)}
        | {c: counts[c] for c in ("in_step", "out_of_sync", "untranslated", "orphaned")},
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
