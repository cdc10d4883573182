"""Takes a command's edits to the editor. Both documents are checked again just before an edit is sent."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import wraps
from typing import Any, TypeVar

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.source_commit import stamp_edits
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.server.actions.arguments import LinkReference, digest
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_models.tasks import CannotAnswer

T = TypeVar("T")
_Handler = Callable[[Workbench, T], Coroutine[Any, Any, None]]


class Outdated(Exception):
    """The texts are no longer those that a command was offered for."""

    def __init__(self) -> None:
        super().__init__("The text changed after this fix was offered, so nothing was edited. Ask for it again.")


def command(handler: _Handler[T]) -> _Handler[T]:
    """Makes a function the handler of a command, which runs as `attempt` runs it."""

    @wraps(handler)
    async def handle(ls: Workbench, arguments: T) -> None:
        await attempt(ls, handler(ls, arguments))

    return handle


async def attempt(ls: Workbench, work: Awaitable[None]) -> None:
    """Runs work that may edit a document, and tells the user why if it could not."""

    async def telling_failure() -> None:
        try:
            await work
        except (CannotAnswer, UnsafeEdit, Outdated) as error:
            ls.tell(str(error), warning=True, once=False)

    await ls.spawn(telling_failure())


def current_pair(ls: Workbench, target: str) -> OpenPair:
    """Finds the pair of a target's URI, and takes in what is on disk. Raises `Outdated`."""
    for open_pair, side in ls.located(target):
        if side is Side.TARGET:
            ls.state.reread(open_pair)
            return open_pair
    raise Outdated


def current_link(ls: Workbench, reference: LinkReference) -> tuple[OpenPair, Link]:
    """Finds a link, or raises `Outdated` if its texts have changed."""
    open_pair = current_pair(ls, reference.target)
    link = open_pair.pair.link(reference.id)
    if link is None or digest(*link.texts) != reference.digest:
        raise Outdated
    return open_pair, link


async def send(ls: Workbench, open_pair: OpenPair, batch: Batch) -> None:
    """Has the editor make the batch's edits, and records the source's commit if they bring the page in step.

    The editor's answer proves nothing. A link settles when the change that it expects comes back.
    """
    batch.amend(stamp_edits(batch.pair, open_pair.past.history, open_pair.settings))
    if not (edits := batch.edits()):
        return
    changes = []
    for side, own in edits.items():
        path, lines = open_pair.pairing.paths[side], open_pair.pair.documents[side].lines
        buffer = ls.state.buffers.get(path)
        document = types.OptionalVersionedTextDocumentIdentifier(ls.uri(path), buffer.version if buffer else None)
        ls.input_method.offered(edit.text for edit in own)
        ordered = sorted(own, key=lambda r: (r.start, r.end))
        changes.append(
            types.TextDocumentEdit(document, [types.TextEdit(ls.range(lines, r.start, r.end), r.text) for r in ordered])
        )
    waiting = ls.state.expect_edit(open_pair, batch)
    params = types.ApplyWorkspaceEditParams(types.WorkspaceEdit(document_changes=changes), "cat-lsp")
    if not (await ls.workspace_apply_edit_async(params)).applied:
        ls.state.edit_refused(open_pair, waiting)
        raise Outdated
