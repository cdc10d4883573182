"""How a command reaches the models."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from cat_lsp.cli.console import warn
from cat_lsp.inference.ask import Ask, no_model
from cat_lsp.inference.worker_client import Models, Priority
from cat_lsp.project.settings import Settings
from cat_models.tasks import Direction, Task


class _Console:
    """Hears what the model worker has to say. The command line downloads without asking."""

    def __init__(self) -> None:
        self._work: list[asyncio.Task[Any]] = []

    async def may_download(self, name: str, size: int, direction: Direction) -> bool:
        warn(f"Downloading {name} ({size / 1e6:.0f} MB) for {direction}.")
        return True

    def show_progress(self, token: str, text: str | None, percent: int | None = None) -> None:
        if text and not (percent or 0) % 20:
            warn(text if percent is None else f"{text}: {percent}%")

    def tell(self, message: str, *, warning: bool = False) -> None:
        warn(message)

    def spawn(self, work: Awaitable[object]) -> asyncio.Task[Any]:
        self._work.append(asyncio.ensure_future(work))
        return self._work[-1]


class Asker:
    def __init__(self) -> None:
        self._models = Models(_Console())

    def of(self, settings: Settings, direction: Direction) -> Ask:
        """Loads a model only once one is needed."""

        async def ask(task: Task) -> list[Any]:
            model = self._models.load(direction, settings.models.get(direction))
            return await self._models.ask(model, Priority.ASKED, task)

        return ask if settings.models_on and direction.source != direction.target else no_model

    def judges(self, settings: Settings, direction: Direction) -> bool:
        """Once it is loaded."""
        model = self._models.known.get((direction, settings.models.get(direction)))
        return model is not None and model.judges
