"""Tells whether a pair with no history says the same, and repairs it (Xu et al. 2022, parallel corpus fixing)."""

from contextlib import suppress

from cat_lsp.checks import hints, markup_faults, number_faults
from cat_lsp.checks.fault import Fault
from cat_lsp.checks.runner import LONGEST
from cat_lsp.features.resync.smallest_edit import post_edit
from cat_lsp.formats.document import Document
from cat_lsp.inference.ask import Ask
from cat_lsp.text.positions import replaced
from cat_models.tasks import CannotAnswer


def reasons(source: str, target: str) -> list[str]:
    """Those that need no model."""
    return [fault.message for fault in _faults(source, target)]


def is_judged(source: str, target: str) -> bool:
    return len(source) in hints.JUDGED and len(target) in hints.JUDGED


async def doubts(source: str, target: str, ask: Ask) -> list[str]:
    with suppress(CannotAnswer):
        if is_judged(source, target) and (await ask(hints.judgement((source, target))))[0] < hints.DOUBTFUL:
            return ["The model doubts that these say the same."]
    return []


async def repaired(source: str, target: str, language: str, ask: Ask) -> str:
    """By the certain fixes if they are enough, and else by the model. Raises `CannotAnswer`."""
    text = target
    for _ in _faults(source, target):
        if fix := next((fault.fix for fault in _faults(source, text) if fault.fix), None):
            text = replaced(text, [fix])
    if text == target or _faults(source, text):
        text = await post_edit(source, text, Document("plain", language), ask)
    if _faults(source, text):
        raise CannotAnswer("The model's edit still differs from the source in its numbers or markup.")
    return text


def _faults(source: str, target: str) -> list[Fault]:
    """A difference that may be a project's habit is none."""
    if max(len(source), len(target)) > LONGEST:
        return []
    return [
        x for x in (*markup_faults.faults(source, target, ""), *number_faults.faults(source, target)) if not x.habit
    ]
