"""A task that settles deadlines on time and delivers a book's events."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from holdbook._error import HoldbookError, invalid
from holdbook._generated.values import Event, WorkerRound
from holdbook._worker import _MILLISECOND, _check_arguments, _futures_in, _log, _Requests
from holdbook.aio._book import Book


async def _finish(field: str, result: object) -> None:
    while inspect.isawaitable(result):
        result = await result
    for future in _futures_in(field, result):
        await _finish(field, asyncio.wrap_future(future))


async def _wait(event: asyncio.Event, milliseconds: int) -> None:
    with suppress(asyncio.TimeoutError):
        await asyncio.wait_for(event.wait(), milliseconds / 1000)


class Worker:
    """Wakes for a book's deadlines, and hands its events to `handle` at least once, in order.

    A page is acknowledged when `handle` has finished. If it raises, the same page comes again at
    the next deadline, or after `poll` if that is sooner, so make it idempotent by the events'
    `uid`. Use the worker in `async with`, or call `start` and `stop`.

    Of the workers under one name, in any process or language, one delivers at a time. A commit in
    this process wakes it at once, and one in another within half a second.

    Args:
        book: The book.
        consumer: The name under which the book remembers how far this reader has come.
        handle: Takes each page of up to 500 events. Without it the worker only settles deadlines.
            What it returns is awaited, if it can be. It cannot be a generator.
        poll: The longest sleep, and so the wait after a failure, from a millisecond to 24 days.
        lease: How long the other workers wait if this one dies, from a second to an hour. 10
            seconds unless given. It is renewed for as long as `handle` runs.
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
        lease: timedelta | None = None,
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        _check_arguments(consumer, handle, poll, lease)
        for field, callback in [("handle", handle), ("on_error", on_error)]:
            is_generator = inspect.isgeneratorfunction, inspect.isasyncgenfunction
            if callback is not None and (
                not callable(callback) or any(test(callback) for test in is_generator)
            ):
                raise invalid(field, "must be a plain or an async function, not a generator")
        self._book, self._consumer, self._handle = book, consumer, handle
        self._poll, self._lease, self._on_error = poll, lease, on_error or _log
        self._stopping, self._woken = asyncio.Event(), asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._callback: asyncio.Task[None] | None = None

    def start(self) -> "Worker":
        """Starts the task, on the running loop."""
        if self._task is not None:
            raise RuntimeError("a worker can only be started once")
        self._task = asyncio.create_task(self._run(), name="holdbook-worker")
        return self

    async def stop(self) -> None:
        """Lets the current page be finished and acknowledged, gives up the lease, and ends."""
        self._stopping.set()
        self._woken.set()
        if self._task is not None and self._callback is not asyncio.current_task():
            await asyncio.wait([self._task])

    async def __aenter__(self) -> "Worker":
        return self.start()

    async def __aexit__(self, *exception: object) -> None:
        await self.stop()

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()

        def notify() -> None:
            # The writer may be in another thread, and may outlive the loop.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(self._woken.set)

        requests = _Requests(self._consumer, notify)
        with self._book._wakers.including(requests.waker):
            while not self._stopping.is_set():
                pause_ms = sleep_ms = self._poll // _MILLISECOND
                try:
                    pause_ms, sleep_ms = await self._work(requests)
                except Exception as error:
                    await self._report(error)
                await _wait(self._stopping, pause_ms)
                if not self._stopping.is_set():
                    await _wait(self._woken, sleep_ms - pause_ms)
        if requests.has_claimed:
            # Failing that, the lease lapses.
            with suppress(HoldbookError):
                await self._book.release_consumer(**requests.release())

    async def _work(self, requests: _Requests) -> tuple[int, int]:
        """Delivers at most one page. Returns the pause and the whole sleep, in milliseconds."""
        try:
            work = await self._next_work(requests)
            if work.claim:
                await self._book.claim_consumer(**requests.claim(self._lease))
                work = await self._next_work(requests)
            await self._deliver_page(requests, work)
        except Exception as error:
            await self._report(error)
            work = await self._book.next_work(self._poll)
            return work.sleep_ms, work.sleep_ms
        return work.pause_ms, work.sleep_ms

    async def _next_work(self, requests: _Requests) -> WorkerRound:
        self._woken.clear()
        return await self._book.next_work(self._poll, **requests.next_work())

    async def _deliver_page(self, requests: _Requests, work: WorkerRound) -> None:
        if not work.events or self._handle is None:
            return
        requests.waker.written_at = None
        renewing = asyncio.create_task(self._renew(requests, work.renew_ms), name="holdbook-lease")
        try:
            await self._call("handle", self._handle, list(work.events))
        except Exception as error:
            with suppress(HoldbookError):
                await self._book.report_consumer_error(**requests.report(work, error))
            raise
        finally:
            renewing.cancel()
        await self._book.acknowledge(**requests.acknowledge(work))

    async def _renew(self, requests: _Requests, every_ms: int) -> None:
        while True:
            await asyncio.sleep(every_ms / 1000)
            # A fault that lasts is reported when the page is acknowledged.
            with suppress(HoldbookError):
                await self._book.claim_consumer(**requests.claim(self._lease))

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
