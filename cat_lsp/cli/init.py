"""`cat-lsp init`: writes the settings, and moves the baselines into the project."""

import os
from pathlib import Path

from cat_lsp.bitext import disk, durable, projects, shared
from cat_lsp.bitext.store import StoreError
from cat_lsp.cli import pairs
from cat_lsp.cli.console import TROUBLE, UsageError, counted, name_of, show, warn
from cat_lsp.settings import FILE_NAME, VERSION
from cat_lsp.text.locales import bare

_TOGETHER = 2000  # files that share one flush


def init(folder: Path | None) -> int:
    """Running it again brings the baselines up to date, and settles no drift."""
    here = Path.cwd()
    repository = projects.root_of(here)
    nearest = next((x for x in (here, *here.parents) if (x / FILE_NAME).is_file() or x == repository), here)
    root = (folder or nearest).resolve()
    if not root.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    try:
        locales = {found.pairing.locales[0] for found in pairs.find([root])}
        languages = locales if len(locales) == 1 else set(map(bare, locales))
        shared.create(root)
        if not os.path.lexists(root / FILE_NAME):
            source = f'source = "{min(languages)}"\n' if len(languages) == 1 else ""
            disk.write(root / FILE_NAME, f"version = {VERSION}\n{source}".encode())
        with durable.deferred(lambda: durable.commit(least=_TOGETHER)):
            count, status = _share(root)
    except (StoreError, OSError) as error:
        raise UsageError(str(error)) from error
    settings, baselines = name_of(root / FILE_NAME), name_of(root / shared.FOLDER)
    show(f"The baselines of {counted(count, 'pair')} are in {baselines}/. Commit it with {settings}.\n")
    return status


def _share(root: Path) -> tuple[int, int]:
    count, status, problems = 0, 0, dict[str, None]()
    for item in pairs.opened([found for found in pairs.find([root]) if found.settings.root == root]):
        if isinstance(item, pairs.Failed):
            problems[item.reason], status = None, TROUBLE
        elif item.refusal:  # the present texts would pass for baselines
            problems[item.refusal], status = None, TROUBLE
        else:
            problems |= dict.fromkeys(item.past.problems)
            item.keep(item.pair)
            count += 1
    for problem in problems:
        warn(problem)
    return count, status
