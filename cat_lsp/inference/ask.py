"""How a feature reaches a model, wherever that runs."""

from collections.abc import Awaitable, Callable
from typing import Any

from cat_models.tasks import CannotAnswer, Task

# Bound to one direction. Raises `CannotAnswer` where there is no model, or the model cannot do the task.
Ask = Callable[[Task], Awaitable[list[Any]]]


async def no_model(task: Task) -> list[Any]:
    raise CannotAnswer("This needs a model, and none is loaded.")
