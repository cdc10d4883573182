"""Lists what the server answers, and runs it on stdio."""

import asyncio
import os
import signal
import traceback
from typing import BinaryIO

from lsprotocol import types

from cat_lsp.project.files import atomic
from cat_lsp.server.actions import arguments, faults, fix_commands, fix_menu, reuse, rewrite, terms
from cat_lsp.server.handlers import (
    completion,
    confirm,
    documents,
    editor_commands,
    ghost_text,
    hover,
    navigation,
    references,
)
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import prefetch


async def _code_actions(ls: Workbench, params: types.CodeActionParams) -> list[types.CodeAction]:
    prefetch.on_code_actions(ls, params)
    menus = [await part.code_actions(ls, params) for part in (fix_menu, faults, reuse, rewrite)]
    return [action for menu in menus for action in menu] + terms.code_actions(ls, params)


async def _commit(ls: Workbench) -> None:
    """Flushes the stored baselines in a thread, so that no key waits for the disk."""
    try:
        await asyncio.to_thread(atomic.commit)
    except OSError as error:
        ls.tell(f"Baselines cannot be saved in {error.filename}: {error.strerror}.", warning=True)


def serve(protocol_out: BinaryIO) -> None:
    """Runs the server until its editor ends it."""
    ls = Workbench()

    def leave(*_: object) -> None:
        """Ends the process at once, since a thread that reads stdin or watches files would keep it alive."""
        try:
            ls.models.worker.kill()
            documents.shutdown(ls, None)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)

    async def stay() -> None:
        """Leaves when stdin ends and cancels this, as the loop may wait for ever for a task that starts a process."""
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
    ls.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())(ghost_text.ghost_text)
    ls.feature(types.TEXT_DOCUMENT_HOVER)(hover.hover)
    ls.feature(types.TEXT_DOCUMENT_DEFINITION)(navigation.definition)
    ls.feature(
        types.TEXT_DOCUMENT_CODE_ACTION,
        types.CodeActionOptions([*fix_menu.KINDS, *rewrite.KINDS, reuse.KIND, terms.KIND]),
    )(_code_actions)
    ls.feature(types.TEXT_DOCUMENT_REFERENCES)(references.references)
    ls.command(confirm.COMMAND)(confirm.confirm)
    ls.command(fix_menu.RESYNC_ALL)(fix_commands.resync_all)
    ls.command(arguments.FixArguments.COMMAND)(fix_commands.fix)
    ls.command(arguments.FillGapArguments.COMMAND)(fix_commands.fill_gap)
    ls.command(arguments.RelinkArguments.COMMAND)(fix_commands.relink)
    ls.command(arguments.RemedyArguments.COMMAND)(faults.remedy)
    ls.command(arguments.DismissArguments.COMMAND)(faults.dismiss)
    ls.command(arguments.CopyArguments.COMMAND)(reuse.copy_to_identical)
    ls.command(arguments.AddTermArguments.COMMAND)(terms.add)
    ls.command(arguments.RewriteArguments.COMMAND)(rewrite.rewrite)
    ls.command(arguments.RewordArguments.COMMAND)(rewrite.reword)
    ls.command(arguments.PostEditArguments.COMMAND)(rewrite.post_edit)
    editor_commands.register(ls)
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], leave)
    with atomic.deferred(lambda: ls.spawn(_commit(ls))):
        ls.start_io(stdout=protocol_out)
    leave()
