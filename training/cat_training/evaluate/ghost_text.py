"""How often ghost text is shown and how often its first word is right, at each threshold of confidence."""

from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from cat_lsp.features.translate.project_style import ProjectStyle
from cat_lsp.formats.document import Document
from cat_models.catalogue.prepare import prepare
from cat_models.completion.table import words
from cat_models.tasks import Complete, Direction
from cat_text.letters import UNIT, is_unspaced
from cat_training.data.corpus import rows

_THRESHOLDS = (0.0, 0.2, 0.3, 0.35, 0.4, 0.45, 0.5, 0.53, 0.6, 0.7, 0.8)


def measure_ghost(file: Path, direction: Direction, count: int) -> str:
    """Makes a table of how often ghost text is shown and right, before a word and after its first letter.

    Rows of one `document` share their style.
    """
    engine = prepare(direction)
    guesses: dict[str, list[tuple[float, bool]]] = {"before a word": [], "after a letter": []}
    pages: dict[str, str] = {}
    for row in tqdm(rows(file)[:count]):
        page, target, habits = row.get("document", ""), row[direction.target], ProjectStyle(direction.target)
        habits.follow(Document("plain", direction.target).edited(pages.get(page, "")).blocks)
        pages[page] = f"{pages.get(page, '')}{target}\n\n"
        for start, typed in _places(target):
            task = Complete(row[direction.source], target[:start], "", typed, adjacent=True)
            chances = habits.chances(engine.answer(task), task)
            word = max(chances, key=chances.__getitem__, default=typed)
            chance = -1.0 if word == typed else chances[word]
            guesses["after a letter" if typed else "before a word"].append((chance, _starts(target[start:], word)))
    lines = ["| Place | Threshold | Shown | Right |", "|---|---:|---:|---:|"]
    for place, found in guesses.items():
        for threshold in _THRESHOLDS:
            if shown := [right for chance, right in found if chance >= threshold]:
                lines.append(
                    f"| {place} | {threshold} | {len(shown) / len(found):.1%} | {sum(shown) / len(shown):.1%} |"
                )
    return "\n".join(lines)


def _places(target: str) -> Iterator[tuple[int, str]]:
    """Where each word but the first starts, and what is typed of it."""
    at = 0
    for word in words(target):
        start = target.find(word, at)
        at = max(start + len(word), at)
        if start > 0 and is_unspaced(word[0]):
            yield start, ""
        elif start > 0 and target[start - 1] == " ":
            yield from ((start, ""), (start, word[0]))


def _starts(text: str, word: str) -> bool:
    if is_unspaced(text[0]):
        return text.startswith(word)
    return UNIT.findall(text)[:1] == UNIT.findall(word)[:1]
