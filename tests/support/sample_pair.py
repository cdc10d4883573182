"""A sample pair, and short ways to drive a client."""

import subprocess
import time

EN = "👩‍🔧 𠮷\u2028x\n\nThe valve opens when the tank is full. Wait 5 minutes.\n"
DE = "👩‍🔧 𠮷\u2028y\n\nDas Ventil öffnet, wenn der Tank voll ist. Warten Sie 5 Minuten.\n"


def opened(editor, *paths):
    for path in paths:
        editor.open(path)
    editor.settle()
    return editor


def edit(editor, path, old, new):
    editor.change(path, editor.texts[path].replace(old, new))
    editor.settle()


def marks(editor, path):
    return [(d["code"], d["severity"]) for d in editor.diagnostics.get(path, [])]


def messages(editor, method="window/showMessage"):
    return [params["message"] for name, params in editor.received if name == method]


def preferred(editor, path):
    (action,) = [action for action in editor.actions(path) if action.get("isPreferred")]
    return action


def titled(editor, path, title):
    return next(action for action in editor.actions(path) if action["title"].startswith(title))


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def workers(editor):
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
    rows = [line.split() for line in listing.splitlines()]
    return [int(pid) for pid, parent, state in rows if int(parent) == editor.process.pid and state[0] != "Z"]
