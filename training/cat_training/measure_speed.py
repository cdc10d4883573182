"""Times each feature over LSP, on a page and on a book, in one run."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from cat_lsp.cli.client import Client
from cat_training.corpus import rows

_PAGE = 60  # sentences
_TRIALS = 12
_KEY_INTERVAL_S = 0.15


def measure_speed(path: Path) -> None:
    sentences = rows(path)
    page, book = (_timings(sentences, size) for size in (_PAGE, len(sentences)))
    print(f"{'median, ms':28}{_PAGE:>8}{len(sentences):>8} sentences")
    for name in page:
        small, large = 1000 * median(page[name]), 1000 * median(book[name])
        print(f"{name:28}{small:8.1f}{large:8.1f}{large / small:7.1f}x")


def _timings(sentences: list[dict[str, str]], size: int) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        found.setdefault(name, []).append(time.perf_counter() - began)

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        source, target = root / "a.en.md", root / "a.fr.md"
        for file, language in ((source, "en"), (target, "fr")):
            paragraphs = (" ".join(row[language] for row in sentences[i : i + 3]) for i in range(0, size, 3))
            file.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
        with Client(root, env=os.environ | {"XDG_STATE_HOME": str(root / "state")}) as editor:
            with timed("open and align"):
                editor.open(source)
                editor.open(target)
                editor.status()
            with timed("load the model"):
                editor.at("hover", target, 0)
                editor.settle()
            for row in [row for row in sentences[:_PAGE] if " the " in row["en"] and " " in row["fr"]][:_TRIALS]:
                old_source, old_target = editor.texts[source], editor.texts[target]
                at = old_target.index(row["fr"]) + row["fr"].index(" ")
                for method in ("definition", "hover"):
                    with timed(method):
                        editor.at(method, target, at)
                for typed in (" ", " p", " pe", " peu"):
                    time.sleep(_KEY_INTERVAL_S)
                    with timed("key and completion"):
                        editor.change(target, old_target[:at] + typed + old_target[at:])
                        editor.at("completion", target, at + len(typed))
                editor.change(target, old_target)
                editor.settle()
                with timed("change and resync menu"):
                    editor.change(source, old_source.replace(row["en"], row["en"].replace(" the ", " the new ", 1)))
                    editor.actions(source, only=["quickfix"])
                editor.change(source, old_source)
                editor.settle()
    return found
