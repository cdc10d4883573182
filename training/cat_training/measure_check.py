"""Times `cat-lsp check` on a repository that is made for the purpose."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cat_training.corpus import rows

_PAGE = 40  # sentences, under headings and in paragraphs of three
_ROUNDS = 10  # commits that change sources, each followed by one that fixes typos in translations


def measure_check(path: Path, count: int = 1000, drifted: float = 1.0) -> None:
    """`path` has JSON lines with the keys en and fr. The share `drifted` of the pairs changes after its translation."""
    sentences, chance = rows(path), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "site")
        env = os.environ | {"XDG_STATE_HOME": folder, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

        def commit(files: dict[Path, str]) -> None:
            for file, text in files.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text, encoding="utf-8")
            for step in (["init"], ["add", "-A"], ["commit", "--allow-empty", "-m", "Change"]):
                git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *step]
                subprocess.run(git, cwd=root, env=env, check=True, capture_output=True)

        pages: dict[Path, str] = {}
        names = [f"part{i % 20}/page{i}.md" for i in range(count)]
        for number, name in enumerate(names):
            own = chance.sample(sentences, _PAGE)
            for language in ("en", "fr"):
                texts = [row[language].replace(" ", f" {number} ", 1) for row in own]  # so that no cache knows them
                blocks = [" ".join(texts[i : i + 3]) for i in range(0, _PAGE, 3)]
                headed = (f"## {i}\n\n" * (i % 4 == 0) + f"{block}\n\n" for i, block in enumerate(blocks))
                pages[root / language / name] = "".join(headed)
        commit(pages)
        changing = names[: round(count * drifted)]
        for turn in range(_ROUNDS):
            for language, old, new in (("en", " the ", " the very same "), ("fr", " de ", " dee ")):
                files = [root / language / name for name in changing[turn::_ROUNDS]]
                commit({file: pages[file].replace(old, new, 1) for file in files})
        before, began = os.times(), time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "cat_lsp", "check"], cwd=root, env=env, capture_output=True)
        wall, after = time.perf_counter() - began, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print((done.stdout + done.stderr).decode().strip().rpartition("\n")[2])
    print(f"{count} pairs of {_PAGE} sentences, {len(changing)} changed: {wall:.1f} s, {cpu:.1f} s of CPU")
