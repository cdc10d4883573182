"""Starts the searches that the popup and ghost text share, and waits for them."""

import asyncio
from typing import Any

from cat_lsp.inference.worker_client import Model, Priority
from cat_lsp.server.state.workbench import Workbench
from cat_models.tasks import Task

Work = asyncio.Task[list[Any]]


def started(ls: Workbench, model: Model, task: Task, purpose: str = "popup") -> Work:
    """Starts work that goes on until another key makes it stale, whether or not anything waits for it.

    A popup's work goes first. Where two purposes ask the same, they share one answer.
    """
    work = ls.spawn(ls.models.worker.answer(model, Priority.KEY if purpose == "popup" else Priority.ASKED, task))
    ls.latest.replace((purpose, type(task).__name__), [work], task)
    return work


async def within(work: Work, seconds: float | None) -> list[Any]:
    """Gives the answer, or nothing where it is late or stale."""
    await asyncio.wait([work], timeout=seconds)
    return work.result() if work.done() and not work.cancelled() else []
