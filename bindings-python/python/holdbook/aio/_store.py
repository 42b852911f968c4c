"""A book in a database: group commit across tasks.

A run belongs to a task of the store's own, so cancelling a caller never cuts a commit short.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from sqlalchemy.util import greenlet_spawn

from holdbook._connector import Connector
from holdbook._store import BLOCKED, Database, Request, Result, interrupted_result

T = TypeVar("T")
_PendingCall = tuple[Request, asyncio.Future[Result]]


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

    def add(self, call: _PendingCall) -> None:
        self._waiting.append(call)
        if self._task is None or self._task.done():
            self._task = self._store.spawn(self._serve())

    async def _serve(self) -> None:
        database = self._store.database
        # A call that was cancelled while it waited is never run.
        while calls := [call for call in self._waiting if not call[1].done()]:
            self._waiting, requests = [], [request for request, _ in calls]
            try:
                results = await run_on(database.connector, database.drive, self._driver, requests)
            except BaseException as error:
                # A thread may still be using the old one.
                self._driver = database.new_driver(shared=self._patient is not None)
                results = [interrupted_result(error)] * len(calls)
                if not isinstance(error, Exception):
                    for _, answer in self._waiting:
                        answer.cancel()
                    self._answer(calls, results)
                    raise
                if not calls[0][1].done():
                    calls[0][1].set_exception(error)
            self._answer(calls, results)
        self._waiting = []

    def _answer(self, calls: list[_PendingCall], results: list[Result]) -> None:
        for (request, answer), result in zip(calls, results, strict=True):
            if answer.done():
                continue
            if result is BLOCKED and self._patient is not None:
                self._patient.add((request, answer))
            else:
                answer.set_result(result)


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
        (_Dispatcher(self) if scan else self._shared).add(((operation, input), answer))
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
