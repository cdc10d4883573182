"""The commands that help with setting up."""

from argparse import ArgumentParser
from collections.abc import Callable


def add_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    command("demo", "demo:demo", "show a completion, a resync and a hover on an example pair")
