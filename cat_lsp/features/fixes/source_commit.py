"""Updates the commit of the source that a target's front matter records."""

from cat_lsp.bitext.link_status import count_drift
from cat_lsp.bitext.pair import Pair
from cat_lsp.project.git_history.baselines_from_git import History, same_text, stamp_in
from cat_lsp.project.settings import Settings
from cat_lsp.text.positions import Replacement


def stamp_edits(pair: Pair, history: History | None, settings: Settings, text: str | None = None) -> list[Replacement]:
    """Gives the edits that update the commit recorded in the target, or in another `text` of it.

    There are none while the source has changes that are not committed.
    """
    source, target = pair.documents
    if not history or not history.commit or not same_text(history.steps[-1][0], source.text) or count_drift(pair):
        return []
    stamp = stamp_in(target.text if text is None else text, settings)
    return stamp.updating(history.commit) if stamp else []
