"""`cat-lsp init`: writes the settings, and moves the baselines into the project."""

import os
from pathlib import Path

from cat_lsp.cli.console import TROUBLE, counted, show, warn
from cat_lsp.project import project_root
from cat_lsp.project.baselines import team_store
from cat_lsp.project.baselines.local_store import StoreError
from cat_lsp.project.files import atomic, disk
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.settings import FILE_NAME, VERSION
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services import find_pairs, load_pairs
from cat_lsp.services.load_pairs import Failed
from cat_lsp.text.locales import bare

_TOGETHER = 2000  # files that share one flush


def init(folder: Path | None) -> int:
    """Sets a project up for a team. Running it again brings the baselines up to date, and settles no drift."""
    here = Path.cwd()
    repository = project_root.root_of(here)
    nearest = next((x for x in (here, *here.parents) if (x / FILE_NAME).is_file() or x == repository), here)
    root = (folder or nearest).resolve()
    if not root.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    try:
        locales = {found.pairing.locales[0] for found in find_pairs.find([root])}
        languages = locales if len(locales) == 1 else set(map(bare, locales))
        team_store.create(root)
        if not os.path.lexists(root / FILE_NAME):
            source = f'source = "{min(languages)}"\n' if len(languages) == 1 else ""
            disk.write(root / FILE_NAME, f"version = {VERSION}\n{source}".encode())
        with atomic.deferred(lambda: atomic.commit(least=_TOGETHER)):
            count, status = _share(root)
    except (StoreError, OSError) as error:
        raise UsageError(str(error)) from error
    settings, baselines = name_of(root / FILE_NAME), name_of(root / team_store.FOLDER)
    show(f"The baselines of {counted(count, 'pair')} are in {baselines}/. Commit it with {settings}.\n")
    return status


def _share(root: Path) -> tuple[int, int]:
    count, status, problems = 0, 0, dict[str, None]()
    for item in load_pairs.opened([found for found in find_pairs.find([root]) if found.settings.root == root]):
        if isinstance(item, Failed):
            problems[item.reason], status = None, TROUBLE
        elif item.refusal:  # the present texts would pass for baselines
            problems[item.refusal], status = None, TROUBLE
        else:
            problems |= dict.fromkeys(item.history.problems)
            item.keep(item.pair)
            count += 1
    for problem in problems:
        warn(problem)
    return count, status
