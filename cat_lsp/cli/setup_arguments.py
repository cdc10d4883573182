"""The commands that help with setting up."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path


def add_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    command("demo", "commands.demo:demo", "show a completion, a resync and a hover on an example pair")
    doctor = command("doctor", "commands.doctor:doctor", "explain the settings, the pairing, the models and the device")
    doctor.add_argument("path", nargs="?", type=Path, metavar="PATH", help="a file or folder (default: this folder)")
    models = command("models", "commands.models:listing", "list, download or remove models")
    actions = models.add_subparsers()
    actions.add_parser("list", help="list the models on this machine (the default)")
    for name, metavar, summary in (
        ("download", "DIRECTION", "download and check the model for each direction, such as en-de"),
        ("remove", "NAME", "delete downloaded models, by the names that `list` shows"),
    ):
        action = actions.add_parser(name, help=summary)
        action.add_argument("names", nargs="+", metavar=metavar)
        action.set_defaults(run=f"cat_lsp.cli.commands.models:{name}")
