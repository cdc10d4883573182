"""What is marked in a document: drift, and faults of its Markdown."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import shortened, summary


class Severity(IntEnum):
    WARNING = 2
    INFORMATION = 3
    HINT = 4


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    message: str
    span: tuple[int, int]
    related: tuple[int, int] | None = None  # in the other document
    remedy: tuple[str, Replacement] | None = None  # its title and its edit


def drift(pair: Pair, side: Side, other_name: str) -> list[Finding]:
    """The marks in the document on `side`. A source only ever gets hints."""
    findings = []
    for state, run in groupby(pair.links, lambda link: link.state):
        links = list(run) if state is not State.IN_STEP else []
        if state is State.MISSING and side is Side.TARGET:
            count = "A sentence" if len(links) == 1 else f"A run of {len(links)} sentences"
            message = f"{count} of {other_name} has no translation here: {shortened(links[0].texts[0])}"
            place, related = pair.place(links[0], side), pair.place(links[0], Side.SOURCE)
            findings.append(Finding("untranslated", Severity.INFORMATION, message, place, related))
            continue
        for link in links:
            for code, severity, message in _marks(link, side, other_name):
                severity = Severity.HINT if side is Side.SOURCE else severity
                findings.append(Finding(code, severity, message, pair.place(link, side), pair.place(link, side.other)))
    return findings


def _marks(link: Link, side: Side, name: str) -> list[tuple[str, Severity, str]]:
    now, then = link.texts[side.other], link.baseline.texts[side.other]
    match link.state, side:
        case (State.SOURCE_CHANGED, Side.TARGET) | (State.TARGET_CHANGED, Side.SOURCE):
            return [("out-of-sync", Severity.WARNING, f"{summary(then, now)} in {name}")]
        case State.BOTH_CHANGED, Side.TARGET:
            message = f"{summary(then, now)} in {name}. This sentence changed too."
            return [("out-of-sync", Severity.WARNING, message)]
        case State.COPY, Side.TARGET:
            changed = f" It changed since: {summary(then, now)}" if link.changed(Side.SOURCE) else ""
            return [("untranslated", Severity.INFORMATION, f"Still a copy of {name}.{changed}")]
        case State.MISSING | State.SOURCE_ADDED, Side.SOURCE:
            return [("untranslated", Severity.HINT, f"No translation in {name}.")]
        case State.SOURCE_ADDED, Side.TARGET:
            return [("untranslated", Severity.WARNING, f"{name} has new text here: {shortened(now)}")]
        case State.TARGET_DELETED, Side.TARGET:
            return [("untranslated", Severity.INFORMATION, f"The translation was deleted of: {shortened(now)}")]
        case State.TARGET_DELETED, Side.SOURCE:
            return [("out-of-sync", Severity.HINT, f"Its translation was deleted from {name}.")]
        case State.TARGET_ADDED, Side.SOURCE:
            return [("out-of-sync", Severity.HINT, f"{name} has new text here: {shortened(now)}")]
        case State.SOURCE_DELETED, Side.TARGET:
            return [("orphaned", Severity.WARNING, f"Its source was deleted from {name}: {shortened(then)}")]
        case State.EXTRA | State.TARGET_ADDED, Side.TARGET if link.drafting is None:
            return [("orphaned", Severity.HINT, f"No counterpart in {name}.")]
    return []
