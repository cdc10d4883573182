"""Ways to make the machine fail under a real server or command."""

import os
import subprocess
import sys

FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))"


def command(prelude, *words):
    """`cat-lsp`, in a process that runs `prelude` first."""
    return [sys.executable, "-BP", "-c", f"{prelude}\nfrom cat_lsp.cli.main import main\nexit(main())", *words]


def finished(words, folder, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 120} | options
    return subprocess.run(words, cwd=folder, env=os.environ | (env or {}), **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
