"""Handlers that only show something: hover, definition and status."""

import asyncio
from collections import Counter
from contextlib import suppress
from typing import Any

from lsprotocol import types

from cat_lsp.assist.preview import preview
from cat_lsp.assist.translate import translation
from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.server.models import Model, Priority
from cat_lsp.server.project import Session
from cat_lsp.server.workbench import Workbench
from cat_models.tasks import CannotAnswer

_PATIENCE_S = 2.0  # for the model's translation; it goes on, and the next hover has it
_CODES = {
    State.IN_STEP: "in_step",
    State.COPY: "untranslated",
    State.MISSING: "untranslated",
    State.SOURCE_ADDED: "untranslated",
    State.EXTRA: "orphaned",
    State.SOURCE_DELETED: "orphaned",
}


async def hover(ls: Workbench, params: types.HoverParams) -> types.Hover | None:
    """The sentence's counterpart in each paired file, with the model's translation of the source."""
    found = [item for item in _links_at(ls, params) if item[2].kind not in OPAQUE_KINDS]
    if not found:
        return None
    wants = ls.client_capabilities.text_document and ls.client_capabilities.text_document.hover
    markdown = bool(wants and types.MarkupKind.Markdown in (wants.content_format or ()))
    shown = [(session, side, link, session.pair) for session, side, link in found]
    session, side, link = found[0]
    span = ls.location(session, side, session.pair.place(link, side)).range
    # Over a source with many targets, a hover is no reason to fetch a model for each.
    models = [ls.model(session, Side.TARGET, load=len(found) == 1) for session, _, _ in found]
    machine = await asyncio.gather(
        *(_translation(ls, model, item[2]) for model, item in zip(models, found, strict=True))
    )
    text = ("\n\n---\n\n" if markdown else "\n\n").join(
        preview(pair, link, side, session.name(side.other), translated, markdown=markdown)
        for (session, side, link, pair), translated in zip(shown, machine, strict=True)
    )
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, text), span)


def definition(ls: Workbench, params: types.DefinitionParams) -> list[types.Location]:
    """Jumps to the counterpart, or to where it is missing."""
    return [ls.location(s, side.other, s.pair.place(link, side.other)) for s, side, link in _links_at(ls, params)]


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


def _links_at(ls: Workbench, params: types.HoverParams | types.DefinitionParams) -> list[tuple[Session, Side, Link]]:
    found = []
    for session, side in ls.located(params.text_document.uri):
        ls.wake(session)
        if link := session.pair.at(side, ls.offset(session.pair.documents[side].lines, params.position)):
            found.append((session, side, link))
    return found


async def _translation(ls: Workbench, model: Model | None, link: Link) -> str | None:
    async def translated() -> str | None:
        with suppress(CannotAnswer):
            sentences = [segment.text for segment in link.segments[Side.SOURCE]]
            return await translation(sentences, ls.asker(model, Priority.ASKED), quick=True)
        return None

    if not model or not model.name or not model.translates:
        return None
    done, _ = await asyncio.wait([ls.spawn(translated())], timeout=_PATIENCE_S)
    return done.pop().result() if done else None
