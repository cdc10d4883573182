"""Reports drift, and what keeps a file from being read. These findings cannot be turned off, so they are no checks."""

import math
from collections import Counter
from itertools import groupby

from cat_lsp.bitext import hazards
from cat_lsp.bitext.link_status import has_drifted, is_marked
from cat_lsp.bitext.links import Basis, Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.finding import Finding, Severity
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.formats.document import Document
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose.markdown import DEEPEST
from cat_lsp.project.git_history import former_sources
from cat_lsp.text.words import shortened, summary

NEEDS_REVIEW, MINOR = "needs-review", "minor"


def drift(pair: Pair, side: Side, other_name: str, most: float = math.inf) -> list[Finding]:
    """Lists the drift on `side`: at least the first `most` findings of each severity. A source only gets hints."""
    findings, counts = [], Counter[Severity]()
    marked = [(at - rank, pair.links[at]) for rank, at in enumerate(pair.lookup.places(is_marked))]
    for (_, state, drifted), run in groupby(marked, lambda x: (x[0], x[1].state, has_drifted(pair, x[1]))):
        links = [link for _, link in run]
        if state is State.MISSING and side is Side.TARGET and not drifted and not links[0].segments[side]:
            one = "Code or markup" if links[0].kind in OPAQUE_KINDS else "A sentence"
            count = one if len(links) == 1 else f"A run of {len(links)} sentences"
            message = f"{count} of {other_name} has no translation here: {shortened(links[0].texts[0])}"
            place, related = pair.place(links[0], side), pair.place(links[0], Side.SOURCE)
            findings.append(Finding("untranslated", Severity.INFORMATION, message, place, related, link=links[0]))
            continue
        if state is State.RESHAPED and links[0].kind == "message" and len(links) > 1 and side is Side.TARGET:
            message = f"This cue and the {len(links) - 1} after it have other times in {other_name}"
            places = _places(pair, links[0], side)
            findings.append(Finding("out-of-sync", Severity.WARNING, message, *places, None, links[0], True))
            continue
        for link in links:
            for code, severity, message in _marks(link, side, other_name):
                severity = Severity.HINT if side is Side.SOURCE else severity
                counts[severity] += 1
                if counts[severity] <= most:
                    findings.append(Finding(code, severity, message, *_places(pair, link, side), None, link, drifted))
    return findings + [_move(pair, run, other_name) for run in pair.moves if side is Side.TARGET]


def pending(pair: Pair, source_name: str, most: float) -> list[Finding]:
    """Lists the target's drift, and what needs review."""
    return [x for x in drift(pair, Side.TARGET, source_name, most) if x.is_drift or x.code == NEEDS_REVIEW]


def syntax(document: Document) -> list[Finding]:
    """Lists the places that cannot be read: broken messages, text that is nested too deep, and merge conflicts."""
    if isinstance(document, MessageFile):
        return [Finding("syntax", Severity.ERROR, x.message, (x.start, x.end)) for x in document.problems]
    message = f"This is in more than {DEEPEST} quotes or {DEEPEST // 2} lists, so it is not read as text."
    spans = [(document.start_of(x), document.end_of(x)) for x in document.blocks if x.kind == "deep"]
    found = [Finding("syntax", Severity.ERROR, message, span) for span in spans]
    if (at := hazards.conflict(document)) is not None and not hazards.is_code(document, at):
        found.append(Finding("syntax", Severity.ERROR, "This is a merge conflict.", (at, at + 7)))
    return found


def _places(pair: Pair, link: Link, side: Side) -> tuple[tuple[int, int], tuple[int, int]]:
    return pair.place(link, side), pair.place(link, side.other)


def _move(pair: Pair, run: list[Link], name: str) -> Finding:
    """The order of numbered steps is part of what they say."""
    first, before = run[0], pair.neighbour(run[0], Side.SOURCE, -1)
    where = f"after: {shortened(before.texts[Side.SOURCE], 60)}" if before and before.kind != "frame" else "first."
    what = "This" if len(run) == 1 else f"This, with the {len(run) - 1} after it,"
    is_step = first.kind == "item" and any(map(str.isdigit, first.segments[Side.SOURCE][0].block.lead))
    code, severity = ("out-of-sync", Severity.WARNING) if is_step else ("out-of-order", Severity.INFORMATION)
    message = f"{what} was moved in {name}, and now comes {where}"
    return Finding(code, severity, message, *_places(pair, first, Side.TARGET), None, first, True)


def _own_change(link: Link) -> str:
    return summary(link.baseline.texts[Side.TARGET], link.texts[Side.TARGET])


def _why_to_review(link: Link, name: str) -> str:
    """With the source's change, for as long as nobody has confirmed its answer."""
    if link.baseline.repaired and link.baseline.repaired[0] is Side.SOURCE and link.baseline.basis is Basis.MACHINE:
        return f"A model wrote the counterpart of this in {name}. Confirm it if it is right."
    what = "A model wrote this."
    if link.baseline.basis is Basis.REPAIRED:
        what = "This was edited after its source changed."
    trusted = next((x for x in link.baseline.history() if not x.basis.needs_review), None)
    old, new = trusted.texts[Side.SOURCE] if trusted else "", link.texts[Side.SOURCE]
    change = f" {summary(old, new)} in {name}." if old and old != new else ""
    return f"{what}{change} Confirm it if it is right."


def _marks(link: Link, side: Side, name: str) -> list[tuple[str, Severity, str]]:
    now, then = link.texts[side.other], link.baseline.texts[side.other]
    if link.needs_review and side is Side.TARGET:
        return [(NEEDS_REVIEW, Severity.INFORMATION, _why_to_review(link, name))]
    if link.is_minor and side is Side.TARGET:
        why = ", which earlier updates of this page left out" if link.kind == "code" else ""
        return [(MINOR, Severity.HINT, f"{summary(then, now, 200)} in {name}{why}")]
    match link.state, side:
        case State.IN_STEP, Side.TARGET if now and link.texts[side]:
            return [("fuzzy", Severity.INFORMATION, "This is still marked as unfinished. Confirm it if it is right.")]
        case _, Side.TARGET if former_sources.is_unknown(link):
            return [("out-of-sync", Severity.WARNING, "This is marked as unfinished, and its old source is not known.")]
        case State.MISSING, Side.TARGET if link.segments[side]:
            return [("untranslated", Severity.INFORMATION, f"Not translated yet: {shortened(now)}")]
        case (State.SOURCE_CHANGED, Side.TARGET) | (State.TARGET_CHANGED, Side.SOURCE):
            return [("out-of-sync", Severity.WARNING, f"{summary(then, now)} in {name}")]
        case State.BOTH_CHANGED, Side.TARGET:
            message = f"{summary(then, now)} in {name}. This sentence changed too: {_own_change(link)}"
            return [("out-of-sync", Severity.WARNING, message)]
        case State.RESHAPED, Side.TARGET if link.shapes:
            was, shape = link.shapes[0], link.shape(Side.SOURCE)
            message = f"The heading went from “{was}” to “{shape}” in {name}"
            if link.kind == "message":
                message = f"This cue has other times in {name}"
            elif link.kind == "code":
                message = f"This code is indented differently in {name}"
            elif link.kind == "title":
                message = f"“{was.strip('[|')}” → “{shape.strip('[|')}” in {name}"
            elif not link.kind.startswith("heading"):
                message = f"This went {'into' if len(shape) > len(was) else 'out of'} a quote in {name}"
            return [("out-of-sync", Severity.WARNING, message)]
        case State.COPY, Side.TARGET:
            changed = f" It changed since: {summary(then, now)}" if link.changed(Side.SOURCE) else ""
            return [("untranslated", Severity.INFORMATION, f"Still a copy of {name}.{changed}")]
        case State.MISSING | State.SOURCE_ADDED, Side.SOURCE:
            return [("untranslated", Severity.HINT, f"No translation in {name}.")]
        case State.MISSING, Side.TARGET:
            message = f"{summary(then, now)} in {name}, in a sentence that has no translation here: {shortened(now)}"
            return [("untranslated", Severity.INFORMATION, message)]
        case State.SOURCE_ADDED, Side.TARGET:
            return [("untranslated", Severity.WARNING, f"{name} has new text here: {shortened(now)}")]
        case State.TARGET_DELETED, Side.TARGET:
            return [("untranslated", Severity.INFORMATION, f"The translation was deleted of: {shortened(now)}")]
        case State.TARGET_DELETED, Side.SOURCE:
            return [("out-of-sync", Severity.HINT, f"Its translation was deleted from {name}.")]
        case State.TARGET_ADDED, Side.SOURCE:
            return [("out-of-sync", Severity.HINT, f"{name} has new text here: {shortened(now)}")]
        case State.SOURCE_DELETED, Side.TARGET:
            too = f" This sentence changed too: {_own_change(link)}" if link.is_conflict else ""
            return [("orphaned", Severity.WARNING, f"Its source was deleted from {name}: {shortened(then)}{too}")]
        case State.EXTRA | State.TARGET_ADDED, Side.TARGET if link.drafting is None:
            return [("orphaned", Severity.HINT, f"No counterpart in {name}.")]
    return []
