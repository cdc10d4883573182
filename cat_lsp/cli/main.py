"""`cat-lsp`. Each command imports its own code, so that the others start quickly."""

import argparse
import os


def main() -> int:
    parser = argparse.ArgumentParser("cat-lsp", description="Keeps a document and its translation in step.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command")
    serve = commands.add_parser("serve", help="run the language server on stdio")
    serve.add_argument("--stdio", action="store_true", help="the default, and the only transport")
    commands.add_parser("demo", help="show a completion, a resync and a hover on an example pair")
    arguments = parser.parse_args()
    if arguments.version:
        from importlib.metadata import version

        print(f"cat-lsp {version('cat-lsp')}")
    elif arguments.command == "serve":
        protocol_out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # a stray print would break the protocol
        from cat_lsp.server.main import serve as run_server

        run_server(protocol_out)
    elif arguments.command == "demo":
        from cat_lsp.cli.demo import demo

        return demo()
    else:
        parser.error("choose a command")
    return 0
