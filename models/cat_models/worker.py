"""The process in which models run. It speaks JSON lines on stdio, and ends when its input does.

In: `load` a direction, `consent` to a download, `run` a task, `hurry` or `cancel` one.
Out: `ask` for consent, `progress`, and an `id` with its answer `so_far` (maybe `sure`), its `result` or its `error`.
"""

import ctypes
import json
import os
import platform
import sys
import threading
import traceback
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from cat_models import tasks
from cat_models.tasks import CannotAnswer, Direction, Task

if TYPE_CHECKING:
    from cat_models.engine import Engine

_MOST_THREADS = 4
_IDLE_S = 10.0


class _Cancelled(Exception):
    pass


@dataclass
class _Job:
    id: int
    engine: "Engine"
    task: Task[Any]
    priority: int
    cancelled: bool = False


class Worker:
    """Runs tasks by priority on one thread. An urgent task interrupts another between two decoder passes."""

    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "w", encoding="ascii")
        os.dup2(2, 1)  # whatever a library prints stays out of the protocol
        self._writing = threading.Lock()
        self._changed = threading.Condition()
        self._engines: dict[int, Engine] = {}
        self._consents: dict[int, SimpleQueue[bool]] = {}
        self._waiting: dict[int, _Job] = {}
        self._running: list[_Job] = []  # each was interrupted by the next

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            with self._changed:
                is_idle = not self._changed.wait_for(lambda: self._waiting, _IDLE_S)
            if is_idle:
                _give_back_memory()
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            self._run_urgent()

    def _listen(self) -> None:
        try:
            for line in sys.stdin.buffer:
                self._receive(json.loads(line))
        except Exception:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    def _receive(self, message: dict[str, Any]) -> None:
        number = message["id"]
        if message["do"] == "load":
            self._consents[number] = SimpleQueue()
            threading.Thread(target=self._load, args=(number, message), daemon=True).start()
        elif message["do"] == "consent":
            self._consents[number].put(message["granted"])
        with self._changed:
            if message["do"] == "run":
                task = getattr(tasks, message["task"])(
                    **{k: tuple(v) if isinstance(v, list) else v for k, v in message["fields"].items()}
                )
                self._waiting[number] = _Job(number, self._engines[message["engine"]], task, message["priority"])
                self._changed.notify()
            for job in [*self._waiting.values(), *self._running]:
                if job.id == number:
                    job.cancelled |= message["do"] == "cancel"
                    job.priority = message.get("priority", job.priority)

    def _load(self, number: int, message: dict[str, Any]) -> None:
        def may_download(name: str, size: int) -> bool:
            self._send(ask=number, name=name, size=size)
            return self._consents[number].get()

        def report(text: str, percent: int | None) -> None:
            self._send(progress=number, text=text, percent=percent)

        try:
            import torch

            from cat_models.catalogue.prepare import prepare

            torch.set_num_threads(min(torch.get_num_threads(), _MOST_THREADS))
            engine = prepare(Direction(*message["direction"]), message["chosen"], may_download, report, self._pause)
        except Exception as error:
            self._fail(number, error)
        else:
            self._engines[number] = engine
            about = {"name": engine.name, "device": engine.device, "news": engine.news}
            self._send(id=number, result={**about, "abilities": [kind.__name__ for kind in engine.abilities]})

    def _pause(self) -> None:
        """Between two passes of a search: a key goes ahead of it, and stale work stops."""
        self._run_urgent()
        if self._running[-1].cancelled:
            raise _Cancelled

    def _run_urgent(self) -> None:
        while True:
            with self._changed:
                job = min(self._waiting.values(), key=lambda job: job.priority, default=None)
                if job is None or (self._running and job.priority >= self._running[-1].priority):
                    return
                self._running.append(self._waiting.pop(job.id))
            try:
                if not job.cancelled:
                    self._send(id=job.id, result=job.engine.answer(job.task, partial(self._send_so_far, job.id)))
            except _Cancelled:
                pass
            except Exception as error:
                self._fail(job.id, error)
            with self._changed:
                self._running.pop()

    def _send_so_far(self, number: int, answer: object, sure: bool) -> None:
        self._send(id=number, so_far=answer, sure=sure)

    def _fail(self, number: int, error: Exception) -> None:
        if not isinstance(error, CannotAnswer):
            traceback.print_exception(error)
        self._send(id=number, error=str(error) if isinstance(error, CannotAnswer) else f"The model failed: {error!r}")

    def _send(self, **message: object) -> None:
        with self._writing:
            print(json.dumps(message), file=self._out, flush=True)


def _give_back_memory() -> None:
    """glibc keeps what the largest search needed, up to 300 MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


if __name__ == "__main__":
    # Threads that spin for long while they wait make every key several times slower whenever another program is busy.
    # With no spinning at all, waking them costs half as much again as the work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    Worker().serve()
