"""Lists what the server answers, and runs it on stdio."""

import asyncio
import os
import signal
import traceback
from typing import BinaryIO

from lsprotocol import types

from cat_lsp.bitext import durable
from cat_lsp.server import (
    actions,
    anticipation,
    commands,
    completion,
    confirmation,
    documents,
    faults,
    ghost,
    hover,
    reading,
    recall,
    reuse,
    terms,
    workflow,
    writing,
)
from cat_lsp.server.workbench import Workbench


async def _code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    anticipation.on_code_actions(ls, params)
    menus = [await part.code_actions(ls, params) for part in (actions, faults, reuse, writing)]
    return [action for menu in menus for action in menu] + terms.code_actions(ls, params)


async def _commit(ls: Workbench) -> None:
    """In a thread, so that no key waits for the disk."""
    try:
        await asyncio.to_thread(durable.commit)
    except OSError as error:
        ls.tell(f"Baselines cannot be saved in {error.filename}: {error.strerror}.", warning=True)


def serve(protocol_out: BinaryIO) -> None:
    ls = Workbench()

    def leave(*_: object) -> None:
        """At once: a thread that reads stdin or watches files must not keep the process alive."""
        try:
            ls.models.kill()
            documents.shutdown(ls, None)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)

    async def stay() -> None:
        """The loop cancels its tasks when stdin ends, and may wait for ever for one that is starting a process."""
        try:
            await asyncio.Event().wait()
        finally:
            leave()

    staying: list[asyncio.Task[None]] = []

    def initialize(params: types.InitializeParams) -> None:
        staying.append(asyncio.create_task(stay()))
        documents.initialize(ls, params)

    ls.feature(types.INITIALIZE)(initialize)
    ls.feature(types.TEXT_DOCUMENT_DID_OPEN)(documents.did_open)
    ls.feature(types.TEXT_DOCUMENT_DID_CHANGE)(documents.did_change)
    ls.feature(types.TEXT_DOCUMENT_DID_SAVE)(documents.did_save)
    ls.feature(types.TEXT_DOCUMENT_DID_CLOSE)(documents.did_close)
    ls.feature(types.SHUTDOWN)(documents.shutdown)
    ls.feature(types.EXIT)(leave)
    ls.feature(types.TEXT_DOCUMENT_COMPLETION, completion.OPTIONS)(completion.complete)
    ls.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())(ghost.ghost_text)
    ls.feature(types.TEXT_DOCUMENT_HOVER)(hover.hover)
    ls.feature(types.TEXT_DOCUMENT_DEFINITION)(reading.definition)
    ls.feature(
        types.TEXT_DOCUMENT_CODE_ACTION,
        types.CodeActionOptions([*actions.KINDS, *writing.KINDS, reuse.KIND, terms.KIND]),
    )(_code_actions)
    ls.feature(types.TEXT_DOCUMENT_REFERENCES)(recall.references)
    ls.command(faults.DISMISS)(faults.dismiss)
    ls.command(confirmation.COMMAND)(confirmation.confirm)
    ls.command(reuse.COPY)(reuse.copy_to_identical)
    ls.command(terms.ADD)(terms.add)
    ls.command(actions.FIX)(commands.fix)
    ls.command(actions.REMEDY)(commands.remedy)
    ls.command(actions.RESYNC_ALL)(commands.resync_all)
    ls.command(writing.COMMAND)(writing.rewrite)
    workflow.register(ls)
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], leave)
    with durable.deferred(lambda: ls.spawn(_commit(ls))):
        ls.start_io(stdout=protocol_out)
    leave()
