"""`cat-lsp`. Each command imports its own code, so that the others start quickly."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path

from cat_lsp.cli.console import TROUBLE, warn
from cat_lsp.project.usage_error import UsageError


def main() -> int:
    """Runs the command that the arguments name, and gives its exit status."""
    parser = _parser()
    arguments = vars(parser.parse_args())
    if arguments.pop("version"):
        from importlib.metadata import version

        print(f"cat-lsp {version('cat-lsp')}")
        return 0
    if "run" not in arguments:
        parser.error("choose a command")
    try:
        return int(pkgutil.resolve_name(arguments.pop("run"))(**arguments))
    except UsageError as error:
        warn(str(error))
        return TROUBLE
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # as with `| head`
            warn(str(error))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return TROUBLE


def serve(stdio: bool) -> int:
    protocol_out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print would break the protocol
    from cat_lsp.server.main import serve as run_server

    run_server(protocol_out)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("cat-lsp", description="Keeps a document and its translation in step.")
    parser.add_argument("--version", action="store_true", help="print the version")
    command = _adder(parser)

    server = command("serve", "main:serve", "run the language server on stdio")
    server.add_argument("--stdio", action="store_true", help="the default, and the only transport")
    check = command(
        "check", "commands.check:check", "list the translations that have drifted, and exit with 1 if any has"
    )
    check.add_argument("--format", choices=("text", "json", "github"), default="text", dest="style")
    check.add_argument("--strict", action="store_true", help="also fail on faults, and on text with no counterpart")
    check.add_argument("--drift-only", action="store_true", help="run no quality checks, which is quicker")
    sync = command("sync", "commands.sync:sync", "print the edits that repair drift, as a diff")
    sync.add_argument("--write", action="store_true", help="make the edits")
    for each in (check, sync):
        each.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders (default: this folder)")
    confirm = command("confirm", "commands.confirm:confirm", "say that translations are right as they stand")
    confirm.add_argument("places", nargs="+", metavar="PATH", help="files, folders, or FILE:LINE")
    init = command("init", "commands.init:init", "write cat-lsp.toml, and keep baselines in .cat/ for the team")
    init.add_argument("folder", nargs="?", type=Path, help="the project's root (default: that of this folder)")
    _add_memory_commands(command("memory", "", "import, export, search or fix the translation memory"))
    command("demo", "commands.demo:demo", "show a completion, a resync and a hover on an example pair")
    doctor = command("doctor", "commands.doctor:doctor", "explain the settings, the pairing, the models and the device")
    doctor.add_argument("path", nargs="?", type=Path, metavar="PATH", help="a file or folder (default: this folder)")
    _add_model_commands(command("models", "commands.models:listing", "list, download or remove models"))
    return parser


def _add_memory_commands(parser: argparse.ArgumentParser) -> None:
    command = _adder(parser)
    importing = command("import", "commands.memory:import_files", "add the translations of TMX or PO files")
    forget = command("forget", "commands.memory:forget", "take imported files out again")
    for each in (importing, forget):
        each.add_argument("files", nargs="+", type=Path, metavar="FILE")
    export = command("export", "commands.memory:export", "write the memory as TMX")
    export.add_argument("output", type=Path, metavar="FILE.tmx")
    search = command("search", "commands.memory:search", "list the segments that are like a text, or that contain it")
    search.add_argument("text")
    fix = command("fix", "commands.memory_fix:fix", "list the pairs that do not say the same, with their repairs")
    fix.add_argument("file", nargs="?", type=Path, help="a TMX or PO file (default: the memory)")
    fix.add_argument("--output", type=Path, metavar="FILE.tmx", help="write all pairs there, repaired")
    for each in (importing, export, search, fix):
        each.add_argument("--languages", metavar="en-de", help="default: those of the project")


def _add_model_commands(parser: argparse.ArgumentParser) -> None:
    command = _adder(parser)
    command("list", "", "list the models on this machine (the default)")
    download = command(
        "download", "commands.models:download", "download and check the model for each direction, such as en-de"
    )
    download.add_argument("names", nargs="+", metavar="DIRECTION")
    remove = command("remove", "commands.models:remove", "delete downloaded models, by the names that `list` shows")
    remove.add_argument("names", nargs="+", metavar="NAME")


def _adder(parser: argparse.ArgumentParser) -> Callable[[str, str, str], argparse.ArgumentParser]:
    commands = parser.add_subparsers()

    def command(name: str, run: str, summary: str) -> argparse.ArgumentParser:
        """Adds a command. `run` names a function that takes its arguments by name and gives the exit status."""
        added = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if run:
            added.set_defaults(run=f"cat_lsp.cli.{run}")
        return added

    return command
