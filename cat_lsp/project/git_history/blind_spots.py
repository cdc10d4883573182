"""Tells when a pair's drift cannot be seen, because its repository does not show its past."""

import shutil

from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.git_history.git import GitError, Repository


def refusal(repository: Repository) -> str | None:
    """Says why git will not read the repository at all. A git that is not installed refuses nothing."""
    if not shutil.which("git"):
        return None
    try:
        repository.run("rev-parse", "--git-dir")
        repository.run("rev-list", "-1", "--ignore-missing", "HEAD", "--")
    except GitError as error:
        if "dubious ownership" in str(error):
            return f"{error}. If you trust it, run: git config --global --add safe.directory {repository.root}"
        return str(error)
    return None


def blind_spot(history: History, repository: Repository) -> str | None:
    """Says why the pair may have drift that nothing shows.

    Baselines in `.cat/` and a recorded commit need no history.
    """
    if history.vouched or history.pairing.rules.is_own_baseline:
        return None
    if not all(path.is_relative_to(repository.root) for path in history.pairing.paths):
        return "its source is in another repository; commit baselines with cat-lsp init"
    try:
        revisions = repository.revisions(history.pairing.paths[1])
        if revisions and revisions[-1].commit in repository.cut_off:
            return "this clone's history is cut off"
    except GitError:  # `past.problems` has the cause
        return "its history cannot be read"
    if history.problems and not history.is_known and revisions:
        return "this clone lacks its old versions"
    return None
