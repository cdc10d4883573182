"""Keeps a target's front matter up to date: the commit that it records, and the fields that are not translated."""

from cat_lsp.bitext.link_status import count_drift
from cat_lsp.bitext.links import State, is_in
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.finding import Finding, Severity
from cat_lsp.formats.prose.structure import missing_fields
from cat_lsp.project.git_history.baselines_from_git import History, same_text, stamp_in
from cat_lsp.project.settings import Settings
from cat_lsp.text.positions import Replacement, difference, replaced
from cat_lsp.text.words import shortened


def stamp_edits(pair: Pair, history: History | None, settings: Settings, text: str | None = None) -> list[Replacement]:
    """Gives the edits that update the commit recorded in the target, or in another `text` of it.

    There are none while the source has changes that are not committed.
    """
    source, target = pair.documents
    if not history or not history.commit or not same_text(history.steps[-1][0], source.text) or count_drift(pair):
        return []
    stamp = stamp_in(target.text if text is None else text, settings)
    return stamp.updating(history.commit) if stamp else []


def stale_stamp(pair: Pair, history: History | None, settings: Settings) -> list[Finding]:
    """Finds what is out of date in the front matter.

    A finished page that has its own may well lack a field on purpose.
    """
    is_begun = not pair.documents[1].body or (pair.documents[0].body and 1 in pair.lookup.mask(is_in, State.MISSING))
    return _stale_commit(pair, history, settings) + (lacking_fields(pair) if is_begun else [])


def lacking_fields(pair: Pair) -> list[Finding]:
    """Finds the untranslated fields of the source's front matter that the target lacks."""
    source, target = pair.documents
    if not source.body or not (found := missing_fields(target, source)):
        return []
    keys = shortened(", ".join(dict.fromkeys(found[0])))
    message, remedy = f"The source's front matter also has: {keys}", (f"Copy from the front matter: {keys}", found[1])
    return [Finding("front-matter", Severity.INFORMATION, message, (0, 0), remedy=remedy)]


def _stale_commit(pair: Pair, history: History | None, settings: Settings) -> list[Finding]:
    text = pair.documents[1].text
    if not (edits := stamp_edits(pair, history, settings)) or not (stamp := stamp_in(text, settings)):
        return []
    remedy = "Record that this page is in step", difference(text, replaced(text, edits))
    message = "This page is in step, but its front matter does not say so yet."
    return [Finding("stale-commit", Severity.INFORMATION, message, stamp.span, remedy=remedy)]
