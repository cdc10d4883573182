"""Finds what is out of date in a target's front matter: the commit that it records, and fields that it lacks."""

from cat_lsp.bitext.links import State, is_in
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.finding import Finding, Severity
from cat_lsp.features.fixes.source_commit import stamp_edits
from cat_lsp.formats.prose.structure import missing_fields
from cat_lsp.project.git_history.baselines_from_git import History, stamp_in
from cat_lsp.project.settings import Settings
from cat_lsp.text.positions import difference, replaced
from cat_lsp.text.words import shortened


def stale_front_matter(pair: Pair, history: History | None, settings: Settings) -> list[Finding]:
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
