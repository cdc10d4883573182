"""Watches the folders of the files that matter, since not every editor does."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from cat_lsp.formats.registry import FORMATS
from cat_lsp.project import resources
from cat_lsp.project.baselines import team_store
from cat_lsp.project.settings import FILE_NAME

_RETRY_S = 1.0


def _is_record(path: Path) -> bool:
    """Tells whether a file is the settings, the team's baselines, or git's log of where its head has been."""
    return path.name in (FILE_NAME, "HEAD") or path.suffix == team_store.SUFFIX


class Watcher:
    """Calls back with the paths that changed, or with none where changes may have been missed."""

    def __init__(self, changed: Callable[[set[Path]], None]) -> None:
        self._changed = changed
        self._folders: set[Path] = set()
        self._stop = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def watch(self, folders: set[Path]) -> None:
        if folders != self._folders:
            self._folders = folders
            self._stop.set()
            self._task = self._task or asyncio.create_task(self._run())

    async def _run(self) -> None:
        from watchfiles import awatch  # not before `initialize` is answered

        while self._folders:
            self._stop = asyncio.Event()
            # A folder that git removed is awaited in its parent.
            folders = {next(f for f in (folder, *folder.parents) if f.is_dir()) for folder in self._folders}
            started = False
            try:
                async for changes in awatch(
                    *folders,
                    watch_filter=None,
                    stop_event=self._stop,
                    recursive=False,
                    rust_timeout=500,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                ):
                    paths = {Path(name) for _, name in changes}
                    moved = any(folder.is_relative_to(path) for folder in self._folders for path in paths)
                    relevant = {
                        p for p in paths if p.suffix.lower() in (*FORMATS, *resources.SUFFIXES) or _is_record(p)
                    }
                    if relevant or not started:
                        self._changed(relevant if started else set())
                    started = True
                    if moved:
                        self._stop.set()
            except OSError as error:  # a folder went away before it was watched, or the system has no watches left
                logging.getLogger(__name__).info("Folders cannot be watched, so they are polled: %s", error)
                await asyncio.sleep(_RETRY_S)
                self._changed(set())
        self._task = None
