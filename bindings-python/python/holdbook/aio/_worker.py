"""A task that settles deadlines on time and delivers a book's events."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from holdbook._error import invalid
from holdbook._generated.values import Event
from holdbook._worker import _MILLISECOND, _check_arguments, _futures_in, _log
from holdbook.aio._book import Book


async def _finish(field: str, result: object) -> None:
    while inspect.isawaitable(result):
        result = await result
    for future in _futures_in(field, result):
        await _finish(field, asyncio.wrap_future(future))


class Worker:
    """Wakes for a book's deadlines, and hands its events to `handle` at least once, in order.

    A page is acknowledged when `handle` has finished. If it raises, the same page comes again at
    the next deadline, or after `poll` if that is sooner, so make it idempotent by the events'
    `uid`. Use the worker in `async with`, or call `start` and `stop`.

    Args:
        book: The book.
        consumer: The name under which the book remembers how far this reader has come.
        handle: Takes each page of up to 500 events. Without it the worker only settles deadlines.
            What it returns is awaited, if it can be. It cannot be a generator.
        poll: The longest sleep between looks at the book, from a millisecond to 24 days.
        on_error: Takes what `handle` or the database raised, and may be async. Unless given, that
            is logged. If it raises in turn, both are logged and the worker goes on.
    """

    def __init__(
        self,
        book: Book,
        consumer: str | None = None,
        handle: Callable[[list[Event]], object] | None = None,
        *,
        poll: timedelta = timedelta(seconds=5),
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        _check_arguments(consumer, handle, poll)
        for field, callback in [("handle", handle), ("on_error", on_error)]:
            is_generator = inspect.isgeneratorfunction, inspect.isasyncgenfunction
            if callback is not None and (
                not callable(callback) or any(test(callback) for test in is_generator)
            ):
                raise invalid(field, "must be a plain or an async function, not a generator")
        self._book, self._consumer, self._handle = book, consumer, handle
        self._poll, self._on_error = poll, on_error or _log
        self._stopping = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._callback: asyncio.Task[None] | None = None

    def start(self) -> "Worker":
        """Starts the task, on the running loop."""
        if self._task is not None:
            raise RuntimeError("a worker can only be started once")
        self._task = asyncio.create_task(self._run(), name="holdbook-worker")
        return self

    async def stop(self) -> None:
        """Lets the current page be finished and acknowledged, then ends the task."""
        self._stopping.set()
        if self._task is not None and self._callback is not asyncio.current_task():
            await asyncio.wait([self._task])

    async def __aenter__(self) -> "Worker":
        return self.start()

    async def __aexit__(self, *exception: object) -> None:
        await self.stop()

    async def _run(self) -> None:
        while not self._stopping.is_set():
            sleep = self._poll
            try:
                sleep = await self._work()
            except Exception as error:
                await self._report(error)
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), sleep.total_seconds())

    async def _work(self) -> timedelta:
        """Delivers at most one page. Returns how long to sleep."""
        try:
            work = await self._book.next_work(self._poll, consumer=self._consumer)
            await self._deliver_page(work.events)
        except Exception as error:
            await self._report(error)
            work = await self._book.next_work(self._poll)
        return work.sleep_ms * _MILLISECOND

    async def _deliver_page(self, events: list[Event]) -> None:
        if events and self._consumer is not None and self._handle is not None:
            position, uid = events[-1].position, events[-1].uid
            await self._call("handle", self._handle, events)
            await self._book.acknowledge(consumer=self._consumer, position=position, uid=uid)

    async def _report(self, error: Exception) -> None:
        try:
            await self._call("on_error", self._on_error, error)
        except Exception as failure:
            _log(error)
            _log(failure)

    async def _call(self, field: str, callback: Callable[[Any], object], argument: object) -> None:
        """In a task of its own, so that a `CancelledError` of the callback's ends only that."""

        async def call() -> None:
            await _finish(field, callback(argument))

        task = self._callback = asyncio.create_task(call())
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        try:
            task.result()
        except asyncio.CancelledError as error:
            raise RuntimeError(f"{field} was cancelled") from error
