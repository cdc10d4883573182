"""Brings the commit that a target records up to date, once the target is in step."""

from cat_lsp.assist.findings import Finding, Severity, count_drift
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.recovery import Past, same_text, stamp_in
from cat_lsp.settings import Settings
from cat_lsp.text.positions import Replacement, difference, replaced


def stamp_edits(pair: Pair, past: Past | None, settings: Settings, text: str | None = None) -> list[Replacement]:
    """For the target, or for another `text` of it. None while the source has changes that are not committed."""
    source, target = pair.documents
    if not past or not past.commit or not same_text(past.steps[-1][0], source.text) or count_drift(pair):
        return []
    stamp = stamp_in(target.text if text is None else text, settings)
    return stamp.updating(past.commit) if stamp else []


def stale_stamp(pair: Pair, past: Past | None, settings: Settings) -> list[Finding]:
    text = pair.documents[1].text
    if not (edits := stamp_edits(pair, past, settings)) or not (stamp := stamp_in(text, settings)):
        return []
    remedy = "Record that this page is in step", difference(text, replaced(text, edits))
    message = "This page is in step, but its front matter does not say so yet."
    return [Finding("stale-commit", Severity.INFORMATION, message, stamp.span, remedy=remedy)]
