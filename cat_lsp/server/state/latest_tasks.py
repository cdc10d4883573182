"""Work that newer work makes stale."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any

from cat_models.tasks import CannotAnswer


class LatestTasks:
    """Cancels background work once newer work under the same key has made it stale."""

    def __init__(self, spawn: Callable[[Awaitable[None]], asyncio.Task[None]]) -> None:
        self._spawn = spawn
        self._replaceable: dict[Hashable, tuple[object, list[asyncio.Task[Any]]]] = {}
        self._latest: dict[Hashable, asyncio.Task[None]] = {}

    def replace(self, key: Hashable, work: Sequence[asyncio.Task[Any]], about: object = None) -> None:
        """Cancels the earlier work under this key, once the new work has taken over what the two have in common.

        Work `about` the same thing stays: the popup and ghost text both wait for one answer.
        """
        was_about, earlier = self._replaceable.get(key, (None, []))
        if about is None or about != was_about:
            for task in earlier:
                asyncio.get_running_loop().call_soon(task.cancel)
            earlier = []
        self._replaceable[key] = about, [*(task for task in earlier if not task.done()), *work]

    def restart(self, key: Hashable, work: Callable[[], Awaitable[object]]) -> None:
        """Starts work, and cancels what was running under its key."""

        async def run() -> None:
            try:
                await work()
            except CannotAnswer as error:  # nobody waits for this work, and a request that needs it will say why
                logging.getLogger(__name__).info("Work in the background was given up. %s", error)
            finally:
                if self._latest.get(key) is asyncio.current_task():
                    del self._latest[key]

        if old := self._latest.get(key):
            old.cancel()
        self._latest[key] = self._spawn(run())

    def running(self, key: Hashable) -> asyncio.Task[None] | None:
        """Gives what was last restarted under a key, until it ends."""
        return self._latest.get(key)
