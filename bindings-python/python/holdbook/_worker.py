"""A thread that settles deadlines on time and delivers a book's events."""

import inspect
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import timedelta
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from holdbook._book import Book
from holdbook._error import HoldbookError, invalid
from holdbook._generated.values import Event, WorkerRound
from holdbook._wake import Waker

_MILLISECOND = timedelta(milliseconds=1)
_MAX_POLL_MS = 2**31 - 1


def _log(error: BaseException) -> None:
    logging.getLogger("holdbook").error("the worker will try again", exc_info=error)


def _check_arguments(
    consumer: str | None, handle: object, poll: timedelta, lease: timedelta | None
) -> None:
    if (consumer is None) != (handle is None):
        raise invalid("consumer", "must be given together with a handle")
    if not isinstance(poll, timedelta) or not 1 <= poll / _MILLISECOND <= _MAX_POLL_MS:
        raise invalid("poll", f"must be a timedelta of 1 to {_MAX_POLL_MS} milliseconds")
    if not isinstance(lease, timedelta | None):
        raise invalid("lease", "must be a timedelta")


def _check_callback(field: str, callback: object) -> None:
    deferring = (
        inspect.iscoroutinefunction,
        inspect.isgeneratorfunction,
        inspect.isasyncgenfunction,
    )
    if not callable(callback) or any(test(callback) for test in deferring):
        raise invalid(field, "must be a plain function, not an async one or a generator")


def _is_deferred(result: object) -> bool:
    # A database's cursor is an iterator too, but its statement has run.
    is_lazy = isinstance(result, Iterator) and type(result).__module__ in ("builtins", "itertools")
    return is_lazy or inspect.isawaitable(result) or inspect.isasyncgen(result)


def _futures_in(field: str, result: object) -> list[Future[object]]:
    """The futures that a callback returned. It refuses work that nothing would run."""
    if isinstance(result, dict):
        result = [*result, *result.values()]
    parts = list(result) if isinstance(result, list | tuple | set) else [result]
    for coroutine in filter(inspect.iscoroutine, parts):
        coroutine.close()
    if any(map(_is_deferred, parts)):
        raise invalid(field, "must do its work before it returns, not return it undone")
    return [part for part in parts if isinstance(part, Future)]


def _finish(field: str, result: object) -> None:
    for future in _futures_in(field, result):
        _finish(field, future.result())


class _Requests:
    """The fields of the calls that one running worker makes."""

    def __init__(self, consumer: str | None, notify: Callable[[], object]) -> None:
        self.waker = Waker(notify)
        self.has_claimed = False
        self._started_at = time.monotonic()
        self._own = {"consumer": consumer, "worker": f"{os.getpid()}-{uuid4().hex[:12]}"}

    def next_work(self) -> dict[str, Any]:
        self.waker.woken = False
        written_at, now = self.waker.written_at, time.monotonic()
        written_ms = None if written_at is None else int((now - written_at) * 1000)
        running_ms = int((now - self._started_at) * 1000)
        return self._own | {"running_ms": running_ms, "written_ms": written_ms}

    def claim(self, lease: timedelta | None) -> dict[str, Any]:
        self.has_claimed = True
        return self._own | {"lease": lease}

    def release(self) -> dict[str, Any]:
        return self._own

    def acknowledge(self, work: WorkerRound) -> dict[str, Any]:
        last = work.events[-1]
        return self._own | {"position": last.position, "uid": last.uid, "after": work.after}

    def report(self, work: WorkerRound, error: BaseException) -> dict[str, Any]:
        message = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
        first, last = work.events[0].position, work.events[-1].position
        page = {"first_position": first, "last_position": last, "attempt": work.attempt}
        return self._own | page | {"message": message}


class Worker:
    """Wakes for a book's deadlines, and hands its events to `handle` at least once, in order.

    A page is acknowledged when `handle` returns. If it raises, the same page comes again at the
    next deadline, or after `poll` if that is sooner, so make it idempotent by the events' `uid`.
    Use the worker as a context manager, or call `start` and `stop`.

    Of the workers under one name, in any process or language, one delivers at a time. A commit in
    this process wakes it at once, and one in another within half a second.

    Args:
        book: The book.
        consumer: The name under which the book remembers how far this reader has come.
        handle: Takes each page of up to 500 events. Without it the worker only settles deadlines.
            It cannot be async or a generator. A `concurrent.futures.Future` that it returns is
            waited for, and a coroutine or a lazy iterator counts as a failure.
        poll: The longest sleep, and so the wait after a failure, from a millisecond to 24 days.
        lease: How long the other workers wait if this one dies, from a second to an hour. 10
            seconds unless given. It is renewed for as long as `handle` runs.
        on_error: Takes what `handle` or the database raised. Unless given, that is logged.
            If it raises in turn, both are logged and the worker goes on.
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
            if callback is not None:
                _check_callback(field, callback)
        self._book, self._consumer, self._handle = book, consumer, handle
        self._poll, self._lease, self._on_error = poll, lease, on_error or _log
        self._stopping = threading.Event()
        self._wakes: SimpleQueue[None] = SimpleQueue()
        self._requests = self._new_requests()
        self._thread = self._new_thread(self._run, "holdbook-worker")

    def start(self) -> "Worker":
        """Starts the thread. Under a server that forks, do this in the child."""
        self._thread.start()
        return self

    def stop(self) -> None:
        """Lets the current page be finished and acknowledged, gives up the lease, and ends."""
        self._stopping.set()
        self._wakes.put(None)
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join()

    def __enter__(self) -> "Worker":
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _new_requests(self) -> _Requests:
        return _Requests(self._consumer, lambda: self._wakes.put(None))

    def _new_thread(self, work: Callable[[], None], name: str) -> threading.Thread:
        return threading.Thread(target=self._in_thread, args=[work], name=name, daemon=True)

    def _in_thread(self, work: Callable[[], None]) -> None:
        work()

    def _run(self) -> None:
        # Each child of a fork needs a name of its own.
        self._requests = self._new_requests()
        with self._book._wakers.including(self._requests.waker):
            while not self._stopping.is_set():
                pause_ms = sleep_ms = self._poll // _MILLISECOND
                try:
                    pause_ms, sleep_ms = self._work()
                except BaseException as error:
                    self._report(error)
                if not self._stopping.wait(pause_ms / 1000):
                    with suppress(Empty):
                        self._wakes.get(timeout=(sleep_ms - pause_ms) / 1000)
        if self._requests.has_claimed:
            # Failing that, the lease lapses.
            with suppress(HoldbookError):
                self._book.release_consumer(**self._requests.release())

    def _work(self) -> tuple[int, int]:
        """Delivers at most one page. Returns the pause and the whole sleep, in milliseconds."""
        try:
            work = self._next_work()
            if work.claim:
                self._claim()
                work = self._next_work()
            self._deliver_page(work)
        except BaseException as error:
            self._report(error)
            work = self._book.next_work(self._poll)
            return work.sleep_ms, work.sleep_ms
        return work.pause_ms, work.sleep_ms

    def _next_work(self) -> WorkerRound:
        while not self._wakes.empty():
            self._wakes.get()
        return self._book.next_work(self._poll, **self._requests.next_work())

    def _claim(self) -> None:
        self._book.claim_consumer(**self._requests.claim(self._lease))

    def _deliver_page(self, work: WorkerRound) -> None:
        if not work.events or self._handle is None:
            return
        self._requests.waker.written_at = None
        try:
            with self._renewing(work.renew_ms):
                _finish("handle", self._handle(list(work.events)))
        except BaseException as error:
            with suppress(HoldbookError):
                self._book.report_consumer_error(**self._requests.report(work, error))
            raise
        self._book.acknowledge(**self._requests.acknowledge(work))

    @contextmanager
    def _renewing(self, every_ms: int) -> Iterator[None]:
        handled = threading.Event()

        def renew() -> None:
            while not handled.wait(every_ms / 1000):
                # A fault that lasts is reported when the page is acknowledged.
                with suppress(HoldbookError):
                    self._claim()

        thread = self._new_thread(renew, "holdbook-lease")
        thread.start()
        try:
            yield
        finally:
            handled.set()
            thread.join()

    def _report(self, error: BaseException) -> None:
        """`SystemExit` and asyncio's `CancelledError` would end only this thread, so log them."""
        try:
            if isinstance(error, Exception):
                _finish("on_error", self._on_error(error))
            else:
                _log(error)
        except BaseException as failure:
            _log(failure)
