"""Chooses the model for a direction, and gives features a way to ask it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from cat_lsp.inference.ask import Ask, no_model
from cat_lsp.inference.worker_client import Listener, Model, Models, Priority
from cat_lsp.project.settings import Settings
from cat_models.tasks import Direction, Task

_PROGRESS_STEP = 20  # percent


class ModelChoice:
    """Decides from a project's settings which model serves a direction, if any does."""

    def __init__(self, listener: Listener, is_trusted: Callable[[], bool] = lambda: True) -> None:
        """A project that is not trusted does not choose its own models."""
        self.worker = Models(listener)
        self._is_trusted = is_trusted

    def model(self, direction: Direction, settings: Settings, *, load: bool = True) -> Model | None:
        """Gives the model, which may still be loading. Without `load`, it gives only one that was asked for before."""
        if not settings.models_on or direction.source == direction.target:
            return None
        chosen = settings.models.get(direction) if self._is_trusted() else None
        return self.worker.load(direction, chosen) if load else self.worker.known.get((direction, chosen))

    def asker(self, model: Model | None, priority: Priority) -> Ask:
        """Gives a way to ask this very model."""
        return partial(self.worker.ask, model, priority) if model else no_model

    def lazy_asker(self, direction: Direction, settings: Settings, priority: Priority = Priority.ASKED) -> Ask:
        """Gives a way to ask that loads the model only once a task needs it."""

        async def ask(task: Task) -> list[Any]:
            return await self.asker(self.model(direction, settings), priority)(task)

        return ask


class Unattended:
    """Listens to the model worker where nobody can be asked, and so allows every download."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._work: list[asyncio.Task[Any]] = []

    async def may_download(self, name: str, size: int, direction: Direction) -> bool:
        self._say(f"Downloading {name} ({size / 1e6:.0f} MB) for {direction}.")
        return True

    def show_progress(self, token: str, text: str | None, percent: int | None = None) -> None:
        if text and percent is None:
            self._say(text)
        elif text and percent is not None and percent % _PROGRESS_STEP == 0:
            self._say(f"{text}: {percent}%")

    def tell(self, message: str, *, warning: bool = False) -> None:
        self._say(message)

    def spawn(self, work: Awaitable[object]) -> asyncio.Task[Any]:
        self._work.append(asyncio.ensure_future(work))
        return self._work[-1]
