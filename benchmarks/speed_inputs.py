"""The projects that the speed benchmark works on. Each has drift in its git history, and a part left to translate."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, cycle, islice
from pathlib import Path

Row = tuple[str, str]
SIZES = {"page": 8_000, "book": 1_000_000, "po": 10_000_000, "project": 10_000}  # bytes of a file, or files
_FILE = 2  # sentences of a project's further pages
_PARAGRAPH, _SECTION = 3, 30  # sentences
_DRIFTED = 10  # sentences of a pair that change after their translation
_DRIFTED_PAGES = 30  # one in so many
_UNTRANSLATED = 20  # one part in so many, at the end
# Every input starts with these, so that each command has something to do.
OPENING = [
    ("The valve opens when the tank holds 20 litres.", "Das Ventil öffnet, wenn der Tank 20 Liter enthält."),
    ("Wait 5 minutes before you start the pump.", "Warten Sie 6 Minuten, bevor Sie die Pumpe starten."),
    ("Close the lid after each use.", "Schließen Sie den Deckel nach jedem Gebrauch."),
    ("Close the lid after each use.", "Close the lid after each use."),
    ("See [the start](#part-0) for 7 more steps.", "Siehe [den Anfang](#part-0) für 7 weitere Schritte."),
]


@dataclass(frozen=True)
class Project:
    root: Path
    paths: tuple[Path, Path]  # of the pair that is opened
    rows: list[Row]  # its sentences that are translated and in step
    # A model's time depends on the sentence, so the keys are typed into the same two in every input.
    middle: Row
    waiting: Row  # its first that is not translated

    @property
    def env(self) -> dict[str, str]:
        own = {"XDG_STATE_HOME": str(self.root.parent / "state"), "GIT_CONFIG_GLOBAL": os.devnull}
        return os.environ | own | {"GIT_CONFIG_NOSYSTEM": "1"}


def restore(project: Project) -> None:
    """Its files, as they were made."""
    _git(project, ["checkout", "."], ["clean", "-d", "--force"])


def make(folder: Path, kind: str, size: int, sentences: Sequence[Row], settings: str = 'models = "off"') -> Project:
    root, stream = folder.resolve() / "site", _distinct(sentences)
    middle, waiting = islice(stream, 2)
    rows, left = [*OPENING], SIZES["page"] if kind == "project" else size
    while left > 0 or len(rows) < _SECTION:
        rows.append(row := next(stream))
        left -= len((_entry(len(rows), row[0], *row) if kind == "po" else row[0]).encode())
    done = len(rows) - max(len(rows) // _UNTRANSLATED, _PARAGRAPH)
    paths = (root / "de.po",) * 2 if kind == "po" else (root / "en/index.md", root / "de/index.md")
    step = len(rows) // _DRIFTED
    rows[step * _DRIFTED // 2 + 1], rows[done] = middle, waiting
    in_step = [row for i, row in enumerate(rows[:done]) if i % step and i >= len(OPENING)]
    project = Project(root, paths, in_step, middle, waiting)
    then = [(source, target * (i < done)) for i, (source, target) in enumerate(rows)]
    now = [source if i % step or 0 < i < len(OPENING) else _changed(source) for i, (source, _) in enumerate(rows)]
    files, changed = {root / "cat-lsp.toml": f"two_way = true\n{settings}\n"}, {}
    if kind == "po":
        header = 'msgid ""\nmsgstr "Language: de\\n"\n\n'
        files[paths[1]] = header + "".join(_entry(i, now[i], *row) for i, row in enumerate(then))
    else:
        files |= {path: _markdown([row[side] for row in then], side) for side, path in enumerate(paths)}
        changed[paths[0]] = _markdown(now, 0)
    for number in range(1, size // 2 if kind == "project" else 0):
        own, name = list(islice(stream, _FILE)), f"part{number // 50}/page{number}.md"
        files |= {root / x / name: _markdown([row[side] for row in own], side) for side, x in enumerate(("en", "de"))}
        if number % _DRIFTED_PAGES == 0:
            changed[root / "en" / name] = _markdown([_changed(own[0][0]), *(row[0] for row in own[1:])], 0)
    _commit(project, files)
    _commit(project, changed)
    return project


def _distinct(sentences: Sequence[Row]) -> Iterator[Row]:
    """Each with a number of its own, so that no cache knows it. None needs an escape in a PO file."""
    plain = [row for row in sentences if all(" " in text and not {*'"\\'} & {*text} for text in row)]
    for number, (source, target) in zip(count(100), cycle(plain)):
        yield source.replace(" ", f" {number} ", 1), target.replace(" ", f" {number} ", 1)


def _changed(source: str) -> str:
    """In a way that needs no model to follow."""
    at = next(i for i, letter in enumerate(source) if letter.isdigit())
    return f"{source[:at]}9{source[at:]}"


def _markdown(texts: Sequence[str], side: int) -> str:
    blocks = []
    for at in range(0, len(texts), _PARAGRAPH):
        if paragraph := " ".join(filter(None, texts[at : at + _PARAGRAPH])):
            blocks += [f"## {('Part', 'Teil')[side]} {at // _SECTION}"] * (at % _SECTION == 0) + [paragraph]
    return "\n\n".join(blocks) + "\n"


def _entry(number: int, now: str, source: str, target: str) -> str:
    fuzzy = f'#, fuzzy\n#| msgid "{source}"\n' if target and now != source else ""
    return f'#: news.c:{number}\n{fuzzy}msgctxt "{number}"\nmsgid "{now}"\nmsgstr "{target}"\n\n'


def _commit(project: Project, files: dict[Path, str]) -> None:
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    _git(project, ["init"], ["add", "-A"], ["commit", "--allow-empty", "-m", "Change"])


def _git(project: Project, *steps: list[str]) -> None:
    for step in steps:
        git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "gc.auto=0", *step]
        subprocess.run(git, cwd=project.root, env=project.env, check=True, capture_output=True)
