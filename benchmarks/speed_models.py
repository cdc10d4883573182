"""Times the first suggestion and the keys of a server that has its models, and reads the memory of both processes."""

import time

from benchmarks.speed_inputs import Project
from benchmarks.speed_requests import Figures, Typist, resident
from cat_lsp.cli.lsp_client import Client

SETTINGS = 'models = { en-de = "google-t5/t5-small" }'
FIRST, ONE_WAY, BOTH_WAYS = "open, until the first suggestion", "en-de", "en-de and de-en"
_MODELS_WORD = 1  # the kind of such a completion
_PATIENCE_S = 600


def fetch_models(project: Project) -> None:
    """The first start downloads and checks them."""
    with Client(project.root, env=project.env) as editor:
        typist = Typist(editor, project)
        typist.open()
        for side in (1, 0):
            _await_suggestion(typist, side)


def time_models(project: Project) -> tuple[Figures, Figures]:
    """Seconds, and the resident bytes of server and worker."""
    with Client(project.root, env=project.env) as editor:
        typist, memory = Typist(editor, project), {}
        with typist.timed(FIRST):
            typist.open()
            _await_suggestion(typist, 1)
        for side, name in ((1, ONE_WAY), (0, BOTH_WAYS)):
            _await_suggestion(typist, side)
            editor.settle()
            typist.keys(side)
            memory[name] = resident(editor.process.pid, children=True)
        memory["of that, the server"] = resident(editor.process.pid)
        at = typist.within(1, 1)
        with typist.timed("inline completion"):
            editor.at("inlineCompletion", typist.target, at + 1, context={"triggerKind": 1})
        with typist.timed("hover"):
            editor.at("hover", typist.target, at)
        editor.settle()
        with typist.timed("code action on a stale sentence"):
            editor.actions(typist.target, (at := editor.texts[typist.target].index("Ventil"), at))
        (action,) = editor.actions(typist.target, (at, at + len("Ventil")), only=["refactor.rewrite.bilingual"])
        typist.run(action["command"]["command"], *action["command"]["arguments"])
        return typist.medians(), memory


def _await_suggestion(typist: Typist, side: int) -> None:
    """Before a letter is typed, only a model has words to offer."""
    path, at, deadline = typist.project.paths[side], typist.within(side, 0) + 1, time.monotonic() + _PATIENCE_S
    while not any(item["kind"] == _MODELS_WORD for item in typist.editor.at("completion", path, at)["items"]):
        if time.monotonic() > deadline:
            raise ValueError(f"no model writes {path.parent.name}")
        time.sleep(0.02)
