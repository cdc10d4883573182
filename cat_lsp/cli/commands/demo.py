"""`cat-lsp demo`: the real server, driven over LSP on a copy of the example pair."""

import difflib
import os
import re
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from cat_lsp.cli.lsp_client import Client, Json

_DRAFT = "Trennen Sie immer den Strom, bevor Sie das Ge"
_CHANGES = (("is full", "is empty"), ("three weeks", "two months"))


def demo() -> int:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        source, target = root / "pump.en.md", root / "pump.de.md"
        for path in (source, target):
            path.write_bytes((files("cat_lsp.examples") / path.name).read_bytes())
        with Client(root, env=os.environ | {"XDG_STATE_HOME": str(root / "state")}, listener=_show) as editor:
            editor.open(source)
            editor.open(target)
            editor.change(target, editor.texts[target] + _DRAFT[:-2])
            editor.settle()
            if not editor.status()["model"]:
                return 1
            _completion(editor, target)
            _resync(editor, source, target)
            _hover(editor, source)
    return 0


def _completion(editor: Client, target: Path) -> None:
    editor.change(target, editor.texts[target] + _DRAFT[-2:])
    editor.at("completion", target, len(editor.texts[target]))  # on a slow machine, the first answer is a rough one
    editor.settle()
    items = editor.at("completion", target, len(editor.texts[target]))["items"]
    print(f"\nCompletion, in {target.name}\n  typed:   {_DRAFT}")
    print("  offered:", ", ".join(item["label"] for item in items[:5]))


def _resync(editor: Client, source: Path, target: Path) -> None:
    for old, new in _CHANGES:
        before = editor.texts[target]
        editor.change(source, editor.texts[source].replace(old, new))
        editor.settle()
        mark = next(d for d in editor.diagnostics[target] if d["code"] == "out-of-sync")
        action = next(action for action in editor.actions(target) if action.get("isPreferred"))
        editor.run(action)
        print(f"\nResync, in {target.name}\n  marked:  {mark['message']}\n  fix:     {action['title']}")
        for line in difflib.ndiff(before.splitlines(), editor.texts[target].splitlines()):
            if line[0] in "-+":
                print("   ", line)


def _hover(editor: Client, source: Path) -> None:
    """Not over the target, whose back-translation would download a second model."""
    at = editor.texts[source].index("The pump") + len("The ")
    editor.at("hover", source, at)
    editor.settle()
    text = editor.at("hover", source, at)["contents"]["value"]
    print(f"\nHover, on the first sentence of {source.name}")
    for paragraph in text.split("\n\n"):
        print(" ", re.sub(r"\\(.)|\*\*", r"\1", paragraph))


def _show(method: str, params: Json) -> None:
    step = params.get("value", {}) if method == "$/progress" else {}
    if method == "window/showMessage":
        print(params["message"], file=sys.stderr)
    elif "percentage" in step:
        if step["percentage"] % 20 == 0:
            print(f"{step['message']}: {step['percentage']}%", file=sys.stderr)
    elif "message" in step:
        print(step["message"], file=sys.stderr)
