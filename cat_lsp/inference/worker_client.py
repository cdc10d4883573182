"""The client's end of the worker process: starts it, shares and caches its answers, and outlives it."""

import asyncio
import json
import logging
import sys
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from functools import partial
from itertools import count
from typing import Any, Protocol, runtime_checkable

from cat_models.tasks import CannotAnswer, Direction, Task

WORKER = [sys.executable, "-P", "-m", "cat_models.worker"]  # -P: no module is imported from the user's project
_CACHED = 2000
_MOST_CRASHES = 3  # in a row
STEADY_S = 300.0  # after its start, from which a worker that still answers makes up for earlier crashes
HUNG_S = 120.0  # of silence from a worker that has a task
HUNG_LOADING_S = 900.0  # a first load is checked against `transformers`, and a download may be slow
UNUSED_S = 1800.0  # with no task for this long the worker ends, and the next task loads its model again
_log = logging.getLogger(__name__)


class Priority(IntEnum):
    """Says how urgent a task is. The worker interrupts a task for one with a lower number."""

    KEY = 0
    ASKED = 1
    BACKGROUND = 2
    IDLE = 3


class Listener(Protocol):
    """Passes what the worker has to say to the user, and runs the client's background work."""

    def may_download(self, name: str, size: int, direction: Direction) -> Awaitable[bool]: ...
    def show_progress(self, token: str, text: str | None, percent: int | None = None) -> None: ...
    def tell(self, message: str, *, warning: bool = False) -> None: ...
    def spawn(self, work: Awaitable[object]) -> asyncio.Task[Any]: ...


@runtime_checkable
class Retrier(Protocol):
    """Lets the user try a model again, as only a listener that stays can."""

    def tell_no_model(self, problem: str, retry: Callable[[], None]) -> None: ...


@dataclass(eq=False)
class Model:
    """Stands for the model of one direction in the worker, from when it is first asked for."""

    id: int
    direction: Direction
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    name: str | None = None  # once it is ready
    device: str | None = None
    translates: bool = True  # as far as is known
    judges: bool = False
    problem: str | None = None


@dataclass
class _Job:
    id: int
    priority: Priority
    answer: asyncio.Future[Any]
    waiters: int = 0
    so_far: list[Any] | None = None
    sure: asyncio.Event = field(default_factory=asyncio.Event)  # of the first item so far, or of the end


class Models:
    """Loads models in one worker process and puts tasks to them. It starts another worker if that one dies."""

    def __init__(self, listener: Listener) -> None:
        self.known: dict[tuple[Direction, str | None], Model] = {}
        self._listener, self._ids, self._crashes = listener, count(1), 0
        self._process: asyncio.subprocess.Process | None = None
        self._reader: asyncio.Task[None] | None = None
        self._unsent: list[bytes] = []
        self._replies: dict[int, asyncio.Future[Any]] = {}
        self._jobs: dict[tuple[Model, Task], _Job] = {}
        self._answers: OrderedDict[tuple[Model, Task], list[Any]] = OrderedDict()
        self._heard = time.monotonic()  # from the worker, or from the user on its behalf
        self._started = self._heard  # of the present worker
        self._questions = 0  # that the user has yet to answer
        self._unloading: asyncio.TimerHandle | None = None

    def load(self, direction: Direction, chosen: str | None) -> Model:
        """Starts loading a model unless that was done before, and returns at once."""
        if (direction, chosen) not in self.known:
            model = self.known[direction, chosen] = Model(next(self._ids), direction)
            reply = self._request(model.id, do="load", direction=[direction.source, direction.target], chosen=chosen)
            self._listener.spawn(self._loaded(model, chosen, reply))
        return self.known[direction, chosen]

    async def ask(self, model: Model, priority: Priority, task: Task) -> list[Any]:
        """Gives the answer to a task, after waiting for the model to load. Work that nobody waits for is cancelled."""
        await model.settled.wait()
        if model.problem:
            raise CannotAnswer(model.problem)
        key = model, task
        if key in self._answers:
            self._answers.move_to_end(key)
            return self._answers[key]
        if (job := self._jobs.get(key)) is None:
            number = next(self._ids)
            what = {"task": type(task).__name__, "fields": asdict(task)}
            reply = self._request(number, do="run", engine=model.id, priority=priority, **what)
            job = self._jobs[key] = _Job(number, priority, reply)
        elif priority < job.priority:
            job.priority = priority
            self._send(do="hurry", id=job.id, priority=priority)
        job.waiters += 1
        try:
            answer: list[Any] = await self._unless_hung(job.answer, HUNG_S)
        finally:
            job.waiters -= 1
            if not job.waiters:
                del self._jobs[key]
                job.sure.set()
                if self._replies.pop(job.id, None):
                    job.answer.cancel()
                    self._send(do="cancel", id=job.id)
        if time.monotonic() - self._started >= STEADY_S:
            self._crashes = 0
        self._answers[key] = answer
        if len(self._answers) > _CACHED:
            self._answers.popitem(last=False)
        return answer

    async def answer(self, model: Model, priority: Priority, task: Task) -> list[Any]:
        """Asks as `ask` does, but gives nothing where the model cannot answer."""
        try:
            return await self.ask(model, priority, task)
        except CannotAnswer as error:
            _log.info("A %s task got no answer. %s", type(task).__name__, error)
            return []

    async def so_far(self, model: Model, task: Task, patience_s: float) -> list[Any] | None:
        """Gives a rough answer to a task that is being worked out, once its first item is sure or the time is up."""
        if job := self._jobs.get((model, task)):
            with suppress(TimeoutError):
                await asyncio.wait_for(job.sure.wait(), patience_s)
        return job.so_far if job and not job.answer.done() else None

    def kill(self) -> None:
        """Ends the worker, since one that hangs may not notice that its input has ended."""
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _loaded(self, model: Model, chosen: str | None, reply: asyncio.Future[Any]) -> None:
        self._listener.show_progress(f"cat-{model.id}", f"Preparing the {model.direction} model")
        try:
            about = await self._unless_hung(reply, HUNG_LOADING_S)
            model.name, model.device, model.translates = about["name"], about["device"], about["translates"]
            model.judges = about["judges"]
            if about["news"]:
                self._listener.tell(about["news"])
        except CannotAnswer as error:
            model.problem, model.translates = str(error), False
            if isinstance(self._listener, Retrier):
                self._listener.tell_no_model(model.problem, partial(self._retry, model, chosen))
            else:
                self._listener.tell(f"{model.problem} You can name one under [models] in cat-lsp.toml.", warning=True)
        finally:
            model.settled.set()
            self._listener.show_progress(f"cat-{model.id}", None)

    def _retry(self, failed: Model, chosen: str | None) -> None:
        if self.known.get((failed.direction, chosen)) is failed:
            del self.known[failed.direction, chosen]
        self.load(failed.direction, chosen)

    async def _unless_hung(self, reply: asyncio.Future[Any], patience_s: float) -> Any:
        """Waits for a reply, and kills a silent worker, which fails it. Cancelling the wait leaves the reply."""
        while not (await asyncio.wait([reply], timeout=patience_s))[0]:
            if not self._questions and time.monotonic() - self._heard >= patience_s:
                self.kill()
        return reply.result()

    def _unload_later(self) -> None:
        if self._unloading:
            self._unloading.cancel()
        self._unloading = asyncio.get_running_loop().call_later(UNUSED_S, self._unload)

    def _unload(self) -> None:
        """Ends an unused worker, since only the end of its process gives all of a model's memory back."""
        if self._replies:
            self._unload_later()
        elif self._reader:
            self._reader.cancel()
            self._crashes = 0
            self._let_go("The model was unloaded. Ask again.", for_good=False)

    def _request(self, number: int, **message: object) -> asyncio.Future[Any]:
        self._reader = self._reader or asyncio.create_task(self._run())
        reply = self._replies[number] = asyncio.get_running_loop().create_future()
        self._send(id=number, **message)
        self._unload_later()
        return reply

    def _send(self, **message: object) -> None:
        line = json.dumps(message).encode() + b"\n"
        if self._process and self._process.stdin:
            self._process.stdin.write(line)
        else:
            self._unsent.append(line)

    async def _run(self) -> None:
        pipe, self._started = asyncio.subprocess.PIPE, time.monotonic()
        try:
            self._process = process = await asyncio.create_subprocess_exec(
                *WORKER, stdin=pipe, stdout=pipe, limit=2**24
            )
            assert process.stdin and process.stdout
            process.stdin.writelines(self._unsent)
            async for line in process.stdout:
                self._receive(json.loads(line))
        except (OSError, ValueError) as error:
            _log.error("The model process failed: %r", error)
        self._crashed()

    def _receive(self, message: dict[str, Any]) -> None:
        self._heard = time.monotonic()
        if "ask" in message:
            self._listener.spawn(self._consent(message["ask"], message["name"], message["size"]))
        elif "progress" in message:
            self._listener.show_progress(f"cat-{message['progress']}", message["text"], message["percent"])
        elif "so_far" in message:
            for job in [job for job in self._jobs.values() if job.id == message["id"]]:
                job.so_far = message["so_far"]
                if message["sure"]:
                    job.sure.set()
        elif reply := self._replies.pop(message["id"], None):
            if "error" in message:
                reply.set_exception(CannotAnswer(message["error"]))
            else:
                reply.set_result(message["result"])

    async def _consent(self, number: int, name: str, size: int) -> None:
        for model in [model for model in self.known.values() if model.id == number]:
            self._questions += 1
            try:
                granted = await self._listener.may_download(name, size, model.direction)
            finally:
                self._questions, self._heard = self._questions - 1, time.monotonic()
            if number in self._replies:
                self._send(do="consent", id=number, granted=granted)

    def _crashed(self) -> None:
        """Lets the next request start a new worker, unless they keep crashing."""
        self._crashes += 1
        problem = "The model process stopped."
        if self._crashes >= _MOST_CRASHES:
            problem = "The model process keeps stopping, perhaps for lack of memory. Restart the server to try again."
            self._listener.tell(problem, warning=True)
        self._let_go(problem, for_good=self._crashes >= _MOST_CRASHES)

    def _let_go(self, problem: str, *, for_good: bool) -> None:
        """Forgets the worker. A model that could not be had stays known, so that the user is not asked again."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
        self._process, self._reader, self._unsent = None, None, []
        for model in self.known.values():
            model.problem, model.name, model.translates = model.problem or problem, None, False
        if not for_good:
            self.known = {key: model for key, model in self.known.items() if model.problem != problem}
        for reply in self._replies.values():
            reply.set_exception(CannotAnswer(problem))
        self._replies.clear()
