"""Tells whether a pair with no history says the same, and repairs it (Xu et al. 2022, parallel corpus fixing)."""

from contextlib import suppress

from cat_lsp.checks import code_span, link, mismatch, number, placeholder, tag
from cat_lsp.checks.check import LONGEST, Fault, SegmentContext
from cat_lsp.features.resync.smallest_edit import post_edit
from cat_lsp.formats.document import Document
from cat_lsp.formats.prose.markdown import MARKDOWN
from cat_lsp.inference.ask import Ask
from cat_lsp.text.positions import replaced
from cat_models.tasks import CannotAnswer

_LITERAL_CHECKS = placeholder.CHECK, code_span.CHECK, link.CHECK, tag.CHECK, number.CHECK


def reasons(source: str, target: str) -> list[str]:
    """Lists the differences in numbers and markup, which need no model."""
    return [fault.message for fault in _faults(source, target)]


def is_judged(source: str, target: str) -> bool:
    """Tells whether both texts have a length that the model can judge."""
    return len(source) in mismatch.JUDGED and len(target) in mismatch.JUDGED


async def doubts(source: str, target: str, ask: Ask) -> list[str]:
    """Gives the model's doubt about a pair as a reason. A model that cannot judge pairs has none."""
    with suppress(CannotAnswer):
        if is_judged(source, target) and (await ask(mismatch.judgement((source, target))))[0] < mismatch.DOUBTFUL:
            return ["The model doubts that these say the same."]
    return []


async def repaired(source: str, target: str, language: str, ask: Ask) -> str:
    """Repairs a target by the certain fixes if they are enough, and else by the model. Raises `CannotAnswer`."""
    text = target
    for _ in _faults(source, target):
        if fix := next((fault.fix for fault in _faults(source, text) if fault.fix), None):
            text = replaced(text, [fix])
    if text == target or _faults(source, text):
        # A memory may come from any format, and Markdown's syntax has the markup of all.
        text = await post_edit(source, text, Document(MARKDOWN.name, language), ask)
    if _faults(source, text):
        raise CannotAnswer("The model's edit still differs from the source in its numbers or markup.")
    return text


def _faults(source: str, target: str) -> list[Fault]:
    """A difference that may be a project's habit is none."""
    if max(len(source), len(target)) > LONGEST:
        return []
    segment = SegmentContext(source, target)
    return [fault for check in _LITERAL_CHECKS for fault in check.find(segment) if not fault.habit]
