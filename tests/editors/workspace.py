"""The sample project that both editors open, and how the tests wait for them."""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import pytest

T = TypeVar("T")

CLIENTS = Path(__file__).resolve().parents[2] / "editor-clients"
SERVER = Path(sys.executable).with_name("cat-lsp")
PATIENCE_S = 90

# The memory has both sentences, so their ghost text does not depend on a model.
WASH, WASCHEN = "Wash the apples in cold water.", "Die Äpfel (alle) kalt waschen."
CUT, SCHNEIDEN = "Cut the pears into small pieces.", "Die Birnen klein schneiden."
UNIT = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
SALAD = "# Fruit salad for all\n\nWash the apples in\ncold water. Cut the pears into small pieces.\n"
SIGNS = "".join(f"Wait {n} minutes.\n\n" for n in range(10, 20))

FILES = {
    "kitchen.tmx": f"<tmx><body>{UNIT.format(WASH, WASCHEN)}{UNIT.format(CUT, SCHNEIDEN)}</body></tmx>",
    "salad.md": SALAD,
    "salad.de.md": "",
    "late.en.md": SALAD,
    "late.de.md": SALAD,
    "signs.en.md": SIGNS,
    "signs.de.md": SIGNS,
    "fresh.en.md": "Wait 5 minutes.\n\n- Run it:\n\n  ```sh\n  make\n    all\n  ```\n",
    "fresh.de.md": "Warte 5 Minuten.\n\n- Starte es:",
    "kitchen.po": 'msgid ""\nmsgstr "Language: de\\n"\n\n#, fuzzy\nmsgid "Serve it."\nmsgstr "Servieren."\n\n'
    f'msgid "{CUT}"\nmsgstr ""\n',
    "plain/cat-lsp.toml": 'models = "off"\n',
    "plain/quiet.en.md": "Drums are big.\n\nThe xylophones are loud.\n",
    "plain/quiet.de.md": "Trommeln sind groß.\n\n",
    "alone.txt": "The house is very old.\n",
    "pump.en.md": "Check the filter every three weeks.\n\nThe house is very old.\n",
    "pump.de.md": "Prüfen Sie den Filter alle drei Wochen.\n\nDas\n",
    "expert.en.md": "We need an expert.\n",
    "expert.zh.md": "我们\n",
    "page.en.mdx": "The house is very old.\n",
    "page.de.mdx": "Das\n",
    "page.en.txt": "The house is very old.\n",
    "page.de.txt": "Das\n",
    "notes.md": "The house is very old.\n",
    "package.json": '{"name": "pump"}\n',
    "ghost.en.md": "The house is very old.\n",
    "ghost.de.md": "Das\n",
    "fix.en.md": "Check the filter every three weeks.\n",
    "fix.de.md": "Prüfen Sie den Filter alle drei Wochen.\n",
    "mixed.en.md": "",
    "mixed.fr.md": "",
    "long.en.md": "".join(f"Wait {n} minutes.\n\n" for n in range(100, 160)),
    "long.de.md": "".join(f"Warten Sie {n} Minuten.\n\n" for n in range(100, 160)),
    "manual.md": "---\nweight: 3\n---\n\nThe house is very old.\n\n```sh\npump start\n```\n",
    "guide.md": "Wait 5 minutes.\n",
    "de.po": 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "The house is very old."\nmsgstr ""\n',
    "app.de.xlf": '<xliff version="1.2"><file source-language="en" target-language="de"><body><trans-unit id="a">'
    "<source>Open the door</source><target>Tür öffnen</target></trans-unit></body></file></xliff>\n",
    "app.en.json": '{"a": "Open the door"}\n',
    "app.de.json": '{"a": "Tür öffnen"}\n',
    "film.en.srt": "1\n00:00:01,000 --> 00:00:02,000\nOpen the door.\n",
    "film.de.srt": "1\n00:00:01,000 --> 00:00:02,000\nÖffne die Tür.\n",
}
CATALOGS = ("de.po", "app.de.xlf", "app.de.json", "film.de.srt")
SETTINGS = """memory = ["kitchen.tmx"]
[models]
de-en = "google/flan-t5-small"
fr-en = "google/flan-t5-small"
en-zh = "table-en-zh.npz"
"""
MIXED = "Nous devons find a solution avant la fin de la semaine."


def lay_out(home: Path, patch: pytest.MonkeyPatch) -> Path:
    patch.setenv("XDG_STATE_HOME", str(home / "state"))
    patch.setenv("HF_HUB_OFFLINE", "1")  # so that no download is asked about
    folder = home / "project"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def program(name: str) -> str:
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH; `source .ci/editors` installs it")


def until(read: Callable[[], T], good: Callable[[T], object] = bool) -> T:
    """Polls, and fails with the last thing that it saw."""
    deadline = time.monotonic() + PATIENCE_S
    while not good(seen := read()):
        assert time.monotonic() < deadline, f"Gave up waiting, and last saw {seen!r}"
        time.sleep(0.05)
    return seen
