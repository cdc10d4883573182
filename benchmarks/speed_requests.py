"""Times what an editor asks of the server, and reads how much memory the server holds."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.speed_inputs import Project
from cat_lsp.cli.lsp_client import Client
from cat_lsp.text.positions import Replacement

Figures = dict[str, float]
KEYS = "key in a translation", "key in a new sentence", "key in the source"
_TRIALS = 5
_KEYS = 24  # of each kind
_KEY_INTERVAL_S = 0.06
_PAUSES_S = (0.31, 0.33, 0.36, 1.01, 1.03)  # after which a key meets the work on marks, and then on the store


class Typist:
    """Has a project's pair open, and keeps the seconds that each thing took."""

    def __init__(self, editor: Client, project: Project) -> None:
        self.editor, self.project = editor, project
        self.source, self.target = project.paths
        self.times: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.times[name].append(time.perf_counter() - began)

    def run(self, command: str, *arguments: object) -> Any:
        """From idle, since only on a large input is the last command's work still going on."""
        self.editor.settle()
        with self.timed(command):
            answer = self.editor.execute(command, *arguments)
        self.editor.status()
        return answer

    def medians(self) -> Figures:
        return {name: median(times) for name, times in self.times.items()}

    def open(self) -> None:
        for path in dict.fromkeys(self.project.paths):
            self.editor.open(path)

    def within(self, side: int, trial: int | None = None) -> int:
        """After the first word of a sentence: the middle one, or one of those that are spread over the file."""
        rows = self.project.rows
        sentence = (self.project.middle if trial is None else rows[len(rows) * (trial + 1) // (_TRIALS + 1)])[side]
        return self.editor.texts[self.project.paths[side]].index(sentence) + sentence.index(" ")

    def type(self, name: str, path: Path, at: int, text: str, pause_s: Callable[[], float]) -> None:
        """A key lasts from its change to its completion. What was typed is then taken back."""
        for i, key in enumerate(text):
            time.sleep(pause_s())
            self.editor.edit(path, Replacement(at + i, at + i, key))
            began = self.editor.sent
            self.editor.at("completion", path, at + i + 1)
            self.times[name].append(time.perf_counter() - began)
        self.editor.edit(path, Replacement(at, at + len(text), ""))
        self.editor.settle()

    def keys(self, side: int) -> None:
        (original, translation), text = self.project.waiting, self.editor.texts[self.target]
        typing = partial(self.type, pause_s=lambda: _KEY_INTERVAL_S)
        if not side:
            return typing(KEYS[2], self.source, self.within(0), " and quite particularly so"[:_KEYS])
        typing(KEYS[0], self.target, self.within(1), " und zwar ganz besonders"[:_KEYS])
        if self.source == self.target:
            typing(KEYS[1], self.target, text.index('msgstr "', text.index(original)) + 8, translation[:_KEYS])
        else:
            typing(KEYS[1], self.target, len(text) - 1, f" {translation}"[:_KEYS])


def time_requests(project: Project) -> tuple[Figures, float]:
    """In seconds, with the server's peak memory in bytes."""
    with Client(project.root, env=project.env) as editor:
        typist = Typist(editor, project)
        _open(typist)
        for side in (1, 0)[: len(set(project.paths))]:
            typist.keys(side)
        name, pauses = "slowest key after a pause", iter(_PAUSES_S)
        typist.type(name, typist.target, typist.within(1, 3), " also", partial(next, pauses))
        typist.times[name] = [max(typist.times[name])]
        _read(typist)
        _command(typist)
        _leave(typist)
        return typist.medians(), resident(editor.process.pid, peak=True)


def memory_over_edits(project: Project, edits: int) -> dict[int, float]:
    """The server's resident bytes after each quarter. Words are typed into each sentence in turn, and undone."""
    found = {}
    with Client(project.root, env=project.env) as editor:
        typist = Typist(editor, project)
        typist.open()
        editor.settle()
        path = typist.target
        for done, (at, edit) in enumerate(islice(_retyping(typist), edits), 1):
            editor.edit(path, edit)
            if done % 3 == 0:
                editor.at("completion", path, at)
            if done % max(edits // 8, 1) == 0:
                editor.save(path)
                editor.settle()
                editor.received.clear()
            if done % max(edits // 4, 1) == 0:
                found[done] = resident(editor.process.pid)
    return found


def resident(pid: int, *, peak: bool = False, children: bool = False) -> float:
    """In bytes, as Linux tells them."""
    found = re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    listed = (path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/children") if children)
    return (1024 * int(found[1]) if found else 0) + sum(resident(int(child)) for each in listed for child in each)


def _retyping(typist: Typist) -> Iterator[tuple[int, Replacement]]:
    for turn, (_, sentence) in enumerate(cycle(typist.project.rows)):
        at, text = typist.editor.texts[typist.target].index(sentence) + sentence.index(" "), f" so {turn}. Und dann"
        yield from ((at + i + 1, Replacement(at + i, at + i, key)) for i, key in enumerate(text))
        yield at, Replacement(at, at + len(text), "")


def _open(typist: Typist) -> None:
    editor, waits = typist.editor, []
    with typist.timed("open, until marks and memory are ready"):
        with typist.timed("open, until paired"):
            typist.open()
            while True:
                began, pairs = time.perf_counter(), editor.status()["pairs"]
                waits.append(time.perf_counter() - began)
                if pairs:
                    break
                time.sleep(0.02)
        editor.settle()
    typist.times["slowest request while opening"] = [max(waits)]


def _read(typist: Typist) -> None:
    editor, path = typist.editor, typist.target
    for trial in range(_TRIALS):
        at = typist.within(1, trial)
        requests: dict[str, Callable[[], object]] = {
            "inline completion": partial(editor.at, "inlineCompletion", path, at + 1, context={"triggerKind": 1}),
            "hover": partial(editor.at, "hover", path, at),
            "definition": partial(editor.at, "definition", path, at),
            "references": partial(editor.at, "references", path, at, context={"includeDeclaration": True}),
            "code action": partial(editor.actions, path, (at, at), triggerKind=2),
            "cat.status": editor.status,
        }
        for command in ("cat.cursor", "cat.next", "cat.previous"):
            requests[command] = partial(editor.execute, command, editor.place(path, at))
        for name, request in requests.items():
            with typist.timed(name):
                request()


def _command(typist: Typist) -> None:
    """Each command that the first sentences are offered, and those that an editor has keys for."""
    editor, run, path, uri = typist.editor, typist.run, typist.target, typist.target.as_uri()
    for words, command in (
        ("Warten", "cat.dismiss"),
        ("Schließen", "cat.copyToIdentical"),
        ("part-0", "cat.remedy"),
        ("Ventil", "cat.addTerm"),
        ("Ventil", "cat.fix"),
    ):
        at = editor.texts[path].index(words)
        offered = [action["command"] for action in editor.actions(path, (at, at + len(words)))]
        for each in [each for each in offered if each["command"] == command][:1]:
            run(command, *each["arguments"])
    before, proposal = editor.texts[path], run("cat.proposeResync", uri)
    run("cat.acceptResync", proposal["id"])
    editor.change(path, before)
    editor.status()
    run("cat.resync", uri)
    if typist.source != path:
        run("cat.liveSync", uri)


def _leave(typist: Typist) -> None:
    editor, path = typist.editor, typist.target
    editor.save(path)
    began = editor.sent
    editor.status()
    typist.times["save"].append(time.perf_counter() - began)
    with typist.timed("close"):
        for each in dict.fromkeys(typist.project.paths):
            editor.close(each)
        editor.status()
    for command, language in (("cat.newTranslation", "fr"), ("cat.newPair", "ro")) if typist.source != path else ():
        typist.run(command, {"uri": path.as_uri(), "languages": language})
