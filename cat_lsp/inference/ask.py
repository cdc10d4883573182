"""How a feature reaches a model, wherever that runs."""

from collections.abc import Awaitable
from typing import Protocol

from cat_models.tasks import CannotAnswer, Item, Task


class Ask(Protocol):
    """Answers tasks in one direction. It raises `CannotAnswer` where there is no model, or it cannot do the task."""

    def __call__(self, task: Task[Item], /) -> Awaitable[list[Item]]: ...


async def no_model(task: Task[Item]) -> list[Item]:
    raise CannotAnswer("This needs a model, and none is loaded.")
