"""How often an edit of a translation is taken for the answer to its source's change, on real revisions."""

import argparse
import random
import re
from pathlib import Path

from cat_lsp.bitext.changes.manual_repair import Edit, answer
from cat_lsp.bitext.changes.minor import is_minor, meaningful_changes
from cat_lsp.project.settings import direction_named
from cat_lsp.text.words import word_hunks
from cat_models.tasks import Direction
from cat_training.data import corpus

_KEYS = ("old_source", "new_source", "old_target", "new_target")
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d]{4,}")


def measure_answers(file: Path, direction: Direction, count: int) -> str:
    """A table's row: the share of real repairs that pass, of random polishes, and of half-done repairs."""
    chance = random.Random(0)
    passed: dict[str, list[bool]] = {"repair": [], "polish": [], "half": []}
    for row in corpus.rows(file, count):
        old, new, stale, repaired = (" ".join(row[key].split()) for key in _KEYS)
        if stale == repaired or is_minor(old, new, direction.source, direction.target):
            continue
        edits = {"repair": repaired}
        if len(words := list(_WORD.finditer(stale))) > 1:
            word, other = chance.sample(words, 2)
            edits["polish"] = stale[: word.start()] + other[0] + stale[word.end() :]
        if len(meaningful_changes(old, new, direction.source)) > 1 and len(hunks := word_hunks(stale, repaired)) > 1:
            first = hunks[0]
            edits["half"] = stale[: first.start] + repaired[first.new_start : first.new_end] + stale[first.end :]
        for kind, text in edits.items():
            passed[kind].append(bool(answer(Edit(old, new, direction.source), Edit(stale, text, direction.target))))
    cells = (f"{sum(own) / max(len(own), 1):.0%} of {len(own)}" for own in passed.values())
    return f"| {direction} | {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("direction", type=direction_named)
    parser.add_argument("--count", type=int, default=1000)
    print(measure_answers(**vars(parser.parse_args())))
