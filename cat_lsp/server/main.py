"""Lists what the server answers, and runs it on stdio."""

import os
import signal
import sys
from typing import BinaryIO

from lsprotocol import types

from cat_lsp.server import actions, commands, completion, documents, reading
from cat_lsp.server.workbench import Workbench


def serve(protocol_out: BinaryIO) -> None:
    ls = Workbench()

    def leave(*_: object) -> None:
        """At once: a thread that reads stdin or watches files must not keep the process alive."""
        ls.store()
        sys.stderr.flush()
        os._exit(0)

    ls.feature(types.INITIALIZE)(documents.initialize)
    ls.feature(types.TEXT_DOCUMENT_DID_OPEN)(documents.did_open)
    ls.feature(types.TEXT_DOCUMENT_DID_CHANGE)(documents.did_change)
    ls.feature(types.TEXT_DOCUMENT_DID_SAVE)(documents.did_save)
    ls.feature(types.TEXT_DOCUMENT_DID_CLOSE)(documents.did_close)
    ls.feature(types.SHUTDOWN)(documents.shutdown)
    ls.feature(types.EXIT)(leave)
    ls.feature(types.TEXT_DOCUMENT_COMPLETION, completion.OPTIONS)(completion.complete)
    ls.feature(types.TEXT_DOCUMENT_HOVER)(reading.hover)
    ls.feature(types.TEXT_DOCUMENT_DEFINITION)(reading.definition)
    ls.feature(types.TEXT_DOCUMENT_CODE_ACTION, actions.OPTIONS)(actions.code_actions)
    ls.command("cat.status")(reading.status)
    ls.command(actions.FIX)(commands.fix)
    ls.command(actions.REMEDY)(commands.remedy)
    ls.command(actions.RESYNC_ALL)(commands.resync_all)
    signal.signal(signal.SIGTERM, leave)
    ls.start_io(stdout=protocol_out)
    leave()
