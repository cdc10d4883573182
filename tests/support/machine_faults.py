"""Ways to make the machine fail under a real server or command."""

import inspect
import os
import shutil
import subprocess
import sys

import pytest

from cat_lsp.inference import worker_client
from cat_lsp.server.handlers import editor_commands

FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))"

# Each runs a command for which the folder "$0" fails with that error. Its mounts are its own, and end with it.
_SPOILERS = {
    "EACCES": 'chmod -R a-w "$0"; unshare --user "$@"; status=$?; chmod -R u+w "$0"; exit $status',
    "EROFS": 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"',
    "ENOSPC": """exec 3< "$0"; mount -t tmpfs -o size=1m full "$0" && cp -a /dev/fd/3/. "$0" || exit
        cat /dev/zero > "$0/filler" 2> /dev/null; "$@"; status=$?
        rm "$0/filler"; find /dev/fd/3/ -mindepth 1 -delete; cp -a "$0/." /dev/fd/3/; exit $status""",
}


def spoilt(error, folder, *words):
    """`cat-lsp` on a disk that really is read-only or full. Skips the test where there are no user namespaces."""
    apart = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or finished([*apart, "mount", "-t", "tmpfs", "probe", folder], "/").returncode:
        pytest.skip("needs user namespaces")
    return [*apart, "sh", "-c", _SPOILERS[error], str(folder), *command("", *words)]


def command(prelude, *words):
    """`cat-lsp`, in a process that runs `prelude` first."""
    return [sys.executable, "-BP", "-c", f"{prelude}\nfrom cat_lsp.cli.main import main\nexit(main())", *words]


def setting(owner, **values):
    """A prelude that sets attributes of a module or a class to source code. A name that it lacks fails here."""
    for name in values:
        getattr(owner, name)
    module = owner.__name__ if inspect.ismodule(owner) else owner.__module__
    path = module if inspect.ismodule(owner) else f"{module}.{owner.__qualname__}"
    return "".join([f"import {module}\n", *(f"{path}.{name} = {code}\n" for name, code in values.items())])


def as_worker(code):
    """A prelude that makes `code` the model worker."""
    return setting(worker_client, WORKER=repr([sys.executable, "-c", code]))


def with_command(name, code):
    """A prelude that adds a command to the server. It answers with the expression `code`, which may use `ls`."""
    register = f"{editor_commands.__name__}.{editor_commands.register.__name__}"
    added = f"lambda ls, register={register}: (register(ls), ls.command({name!r})(lambda: {code}))"
    return setting(editor_commands, register=added)


def finished(words, folder, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 120} | options
    return subprocess.run(words, cwd=folder, env=os.environ | (env or {}), **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
