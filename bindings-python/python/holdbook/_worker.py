"""A thread that settles deadlines on time and delivers a book's events."""

import inspect
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from datetime import timedelta

from holdbook._book import Book
from holdbook._error import invalid
from holdbook._generated.values import Event

_MILLISECOND = timedelta(milliseconds=1)
_MAX_POLL_MS = 2**31 - 1


def _log(error: BaseException) -> None:
    logging.getLogger("holdbook").error("the worker will try again", exc_info=error)


def _check_arguments(consumer: str | None, handle: object, poll: timedelta) -> None:
    if (consumer is None) != (handle is None):
        raise invalid("consumer", "must be given together with a handle")
    if not isinstance(poll, timedelta) or not 1 <= poll / _MILLISECOND <= _MAX_POLL_MS:
        raise invalid("poll", f"must be a timedelta of 1 to {_MAX_POLL_MS} milliseconds")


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


class Worker:
    """Wakes for a book's deadlines, and hands its events to `handle` at least once, in order.

    A page is acknowledged when `handle` returns. If it raises, the same page comes again at the
    next deadline, or after `poll` if that is sooner, so make it idempotent by the events' `uid`.
    Use the worker as a context manager, or call `start` and `stop`.

    Args:
        book: The book.
        consumer: The name under which the book remembers how far this reader has come.
        handle: Takes each page of up to 500 events. Without it the worker only settles deadlines.
            It cannot be async or a generator. A `concurrent.futures.Future` that it returns is
            waited for, and a coroutine or a lazy iterator counts as a failure.
        poll: The longest sleep between looks at the book, from a millisecond to 24 days.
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
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        _check_arguments(consumer, handle, poll)
        for field, callback in [("handle", handle), ("on_error", on_error)]:
            if callback is not None:
                _check_callback(field, callback)
        self._book, self._consumer, self._handle = book, consumer, handle
        self._poll, self._on_error = poll, on_error or _log
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="holdbook-worker", daemon=True)

    def start(self) -> "Worker":
        """Starts the thread. Under a server that forks, do this in the child."""
        self._thread.start()
        return self

    def stop(self) -> None:
        """Lets the current page be finished and acknowledged, then ends the thread."""
        self._stopping.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join()

    def __enter__(self) -> "Worker":
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _run(self) -> None:
        while not self._stopping.is_set():
            sleep = self._poll
            try:
                sleep = self._work()
            except BaseException as error:
                self._report(error)
            self._stopping.wait(sleep.total_seconds())

    def _work(self) -> timedelta:
        """Delivers at most one page. Returns how long to sleep."""
        try:
            work = self._book.next_work(self._poll, consumer=self._consumer)
            self._deliver_page(work.events)
        except BaseException as error:
            self._report(error)
            work = self._book.next_work(self._poll)
        return work.sleep_ms * _MILLISECOND

    def _deliver_page(self, events: list[Event]) -> None:
        if events and self._consumer is not None and self._handle is not None:
            position, uid = events[-1].position, events[-1].uid
            _finish("handle", self._handle(events))
            self._book.acknowledge(consumer=self._consumer, position=position, uid=uid)

    def _report(self, error: BaseException) -> None:
        """`SystemExit` and asyncio's `CancelledError` would end only this thread, so log them."""
        try:
            if isinstance(error, Exception):
                _finish("on_error", self._on_error(error))
            else:
                _log(error)
        except BaseException as failure:
            _log(failure)
