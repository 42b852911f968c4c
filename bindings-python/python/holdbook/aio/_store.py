"""A book in a database: group commit across tasks.

A run belongs to a task of the store's own, so cancelling a caller never cuts a commit short.
"""

import asyncio
from collections.abc import Callable, Coroutine
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from sqlalchemy.util import greenlet_spawn

from holdbook import _native
from holdbook._connector import Connector
from holdbook._dispatcher import Request, Result, interrupted_result
from holdbook._store import BLOCKED, Database
from holdbook._telemetry import current_runs

T = TypeVar("T")


class _PendingCall(NamedTuple):
    request: Request
    answer: asyncio.Future[Result]
    deadline: float
    runs: list[str] | None


async def run_on(connector: Connector, work: Callable[..., T], *args: object) -> T:
    """Runs code that uses the connector's connections, without blocking the loop."""
    if connector.is_async:
        return await greenlet_spawn(work, *args)
    return await asyncio.to_thread(work, *args)


class _Dispatcher:
    """A driver, and the calls that wait for it. Those that it finds blocked go to `patient`."""

    def __init__(self, store: "Store", patient: "_Dispatcher | None" = None) -> None:
        self._store, self._patient = store, patient
        self._driver = store.database.new_driver(shared=patient is not None)
        self._waiting: list[_PendingCall] = []
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def add(self, call: _PendingCall) -> None:
        self._waiting.append(call)
        if self._task is None or self._task.done():
            self._task = self._store.spawn(self._serve())
        elif self._timer is None:
            self._expire_later()

    def _expire(self) -> None:
        """Answers the waiting calls that have too little time left to be begun."""
        connector = self._store.database.connector
        soon = monotonic() + connector.margin
        for call in self._waiting:
            if call.deadline <= soon and not call.answer.done():
                call.answer.set_result(_native.timed_out(connector.exhausted or "turn"))
        # A call that was cancelled while it waited is never run.
        self._waiting = [call for call in self._waiting if not call.answer.done()]

    def _expire_later(self) -> None:
        """The run ahead may be a long one. One timer serves for as long as there are calls."""
        self._expire()
        self._timer = None
        if self._waiting:
            left = min(call.deadline for call in self._waiting) - monotonic()
            self._timer = asyncio.get_running_loop().call_later(left, self._expire_later)

    def _take(self) -> tuple[list[_PendingCall], float]:
        self._expire()
        deadline = min((call.deadline for call in self._waiting), default=0)
        last = deadline + self._store.database.connector.margin
        calls = [call for call in self._waiting if call.deadline <= last]
        self._waiting = [call for call in self._waiting if call.deadline > last]
        return calls, deadline

    async def _serve(self) -> None:
        try:
            while (taken := self._take())[0]:
                await self._run(*taken)
        finally:
            if self._timer is not None:
                self._timer.cancel()
            self._timer = None

    async def _run(self, calls: list[_PendingCall], deadline: float) -> None:
        database, requests = self._store.database, [call.request for call in calls]
        try:
            results = await run_on(
                database.connector, database.drive, self._driver, requests, deadline
            )
        except BaseException as error:
            # A thread may still be using the old one.
            self._driver = database.new_driver(shared=self._patient is not None)
            results = [interrupted_result(error)] * len(calls)
            if not isinstance(error, Exception):
                for call in self._waiting:
                    call.answer.cancel()
                self._answer(calls, results)
                raise
            if not calls[0].answer.done():
                calls[0].answer.set_exception(error)
        self._answer(calls, results)

    def _answer(self, calls: list[_PendingCall], results: list[Result]) -> None:
        for call, result in zip(calls, results, strict=True):
            if call.answer.done():
                continue
            if call.runs is not None:
                call.runs.append(self._driver.cost(self._store.database.connector.pipelines))
            if result is BLOCKED and self._patient is not None:
                self._patient.add(call)
            else:
                call.answer.set_result(result)


class Store:
    """The backend of a book in a database."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._tasks: set[asyncio.Task[None]] = set()
        self._numbering: asyncio.Task[None] | None = None
        self._shared = _Dispatcher(self, patient=_Dispatcher(self))

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """A task that `close` waits for."""
        task = asyncio.create_task(work, name="holdbook")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def call(self, operation: str, input: str, scan: bool) -> Result:
        answer: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        deadline = monotonic() + self.database.connector.timeout
        call = _PendingCall((operation, input), answer, deadline, current_runs.get())
        (_Dispatcher(self) if scan else self._shared).add(call)
        return await answer

    def number_in_background(self) -> None:
        if self._numbering is None or self._numbering.done():
            number = run_on(self.database.connector, self.database.number_log)
            self._numbering = asyncio.create_task(number, name="holdbook-numbering")

    async def close(self) -> None:
        if self._numbering is not None and self._numbering.cancel():
            await asyncio.wait([self._numbering])
        while self._tasks:
            await asyncio.wait(self._tasks)
        await run_on(self.database.connector, self.database.close)
