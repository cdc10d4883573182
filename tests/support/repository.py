"""A project in a real git repository, and the command line run in it."""

import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from cat_lsp.cli.main import main

EN = "# Pump 1\n\nThe valve opens when the tank is full. Wait 5 minutes.\n\nCall us if it leaks.\n"
DE = "# Pumpe 1\n\nDas Ventil öffnet, wenn der Tank voll ist. Warten Sie 5 Minuten.\n\nRufen Sie an, wenn es tropft.\n"
SOURCE, TARGET = "en/a.md", "de/a.md"


@dataclass
class Result:
    status: int
    out: str
    err: str


class Repo:
    def __init__(self, root):
        self.root = root

    def git(self, *arguments, given=None):
        names = ("-c", "user.name=T", "-c", "user.email=t@example.org")
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *names, *arguments]
        return (
            subprocess.run(command, cwd=self.root, env=env, input=given, check=True, capture_output=True)
            .stdout.decode()
            .strip()
        )

    def start(self, source=EN, target=DE):
        self.git("init", "-b", "main")
        return self.write(SOURCE, source).write(TARGET, target).write("cat-lsp.toml", 'models = "off"\n').commit()

    def clone(self, to, *options):
        self.git("clone", *options, self.root.as_uri(), str(to))
        return Repo(to)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())
        return self

    def replace(self, name, old, new):
        assert old in self.read(name)
        return self.write(name, self.read(name).replace(old, new))

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-m", "Change")
        return self

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments):
        out, err = io.TextIOWrapper(io.BytesIO()), io.StringIO()
        with (
            chdir(self.root),
            patch.object(sys, "argv", ["cat-lsp", *arguments]),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            status = main()
        return Result(status, out.buffer.getvalue().decode(), err.getvalue())

    def drift(self, *arguments):
        """The old and the new source of each finding."""
        result = self.run("check", "--format", "json", *arguments)
        found = [(x["old_source"], x["new_source"]) for p in json.loads(result.out)["pairs"] for x in p["findings"]]
        assert result.status == bool(found), result.err
        return found
