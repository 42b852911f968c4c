"""Ending a wait on any database driver at a deadline.

Few drivers can time a statement, so one thread watches the deadlines of the whole process, and
shuts down the socket of a connection that is late. A call pays for an entry in a dictionary.
"""

import _thread
import asyncio
import contextvars
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from math import inf
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, TypeVar

import msgspec

from holdbook import _native
from holdbook._error import core_errors

T = TypeVar("T")
_HELPER_IDLE_SECONDS = 10


class TimedOut(Exception):
    """A deadline has passed. `wait` says what was being waited for, in the core's words."""

    def __init__(self, wait: str) -> None:
        self.wait = wait


def timeouts(options: str) -> tuple[float, float]:
    """A call's timeout and the core's `Options::timeout_margin`, in seconds."""
    with core_errors():
        timeout, margin = msgspec.json.decode(_native.timeouts(options))
    return timeout / 1000, margin / 1000


class Deadline:
    """When a call times out, by `time.monotonic`."""

    __slots__ = ("_is_cut", "_noted", "_timeout", "at")

    def __init__(self, timeout: float, at: float | None = None) -> None:
        self._timeout, self._is_cut = timeout, False
        self._noted: tuple[Any, int] = None, -1
        self.at = monotonic() + timeout if at is None else at

    def renew(self) -> None:
        self.at = monotonic() + self._timeout

    def left(self) -> float:
        return max(0.0, self.at - monotonic())

    def watch(self, connection: Callable[[], Any], work: Callable[..., T], *args: object) -> T:
        """Runs `work`, and cuts the driver's connection that it is using if that takes too long."""
        watchdog, self._is_cut = _watchdog, False
        self.note_socket(connection())
        try:
            watchdog.watched[self] = connection
            if self.at < watchdog.wake_at:
                watchdog.wake(self.at)
            return work(*args)
        finally:
            # First, since a signal's exception can come after any call.
            if watchdog.watched.pop(self, None) is None:
                self.is_cut()

    def note_socket(self, connection: T) -> T:
        """mysqlclient tells another thread nothing of a connection that is in a statement."""
        raw: Any = connection
        if hasattr(raw, "read_query_result"):
            with suppress(raw.Error):
                self._noted = raw, raw.fileno()
        return connection

    def is_cut(self) -> bool:
        """Whether the last `watch` has cut its connection. It waits for a cut that is under way."""
        if monotonic() < self.at:
            return False
        with _watchdog.cutting:
            return self._is_cut

    def in_thread(self, wait: str, connect: Callable[[], T], discard: Callable[[T], object]) -> T:
        """Runs `connect`, which has no socket to cut yet. What it gives too late is discarded."""
        outcomes: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()
        context, is_wanted = contextvars.copy_context(), True

        def run() -> None:
            try:
                outcomes.put((context.run(connect), None))
            except BaseException as error:
                outcomes.put((None, error))
            if not is_wanted:
                tidy()

        def tidy() -> None:
            with suppress(Empty):
                made, error = outcomes.get_nowait()
                if error is None:
                    discard(made)

        try:
            _watchdog.hand_to_helper(run)
            made, error = outcomes.get(timeout=self.left())
        except BaseException as interruption:
            is_wanted = False
            tidy()
            if isinstance(interruption, Empty):
                raise TimedOut(wait) from None
            raise
        if error is not None:
            raise error
        result: T = made
        return result

    def in_task(self, wait: str, connect: Callable[[], T]) -> T:
        """The same for an async driver, from SQLAlchemy's greenlet."""
        from sqlalchemy.util import await_only, greenlet_spawn

        try:
            return await_only(asyncio.wait_for(greenlet_spawn(connect), self.left()))
        except asyncio.TimeoutError:
            raise TimedOut(wait) from None


class _Watchdog:
    """Its threads are started without `threading`, whose `start` a signal can leave half done."""

    def __init__(self) -> None:
        self.watched: dict[Deadline, Callable[[], Any]] = {}
        self.wake_at = inf
        self.cutting = threading.Lock()
        self._signals: SimpleQueue[float] = SimpleQueue()
        self._running = threading.Lock()
        self._helpers: list[SimpleQueue[Callable[[], None]]] = []

    def wake(self, at: float) -> None:
        self._signals.put(at)
        if not self._running.locked():
            # No thread can be started while the interpreter shuts down.
            with suppress(RuntimeError):
                _thread.start_new_thread(self._run, ())

    def _run(self) -> None:
        """It sleeps until a deadline even if that call has ended, so others need not wake it."""
        if not self._running.acquire(blocking=False):
            return
        signalled = inf
        while True:
            self.wake_at, now = inf, monotonic()
            deadlines = list(self.watched)
            for deadline in deadlines:
                self._cut_if_late(deadline)
            times = [signalled, *(deadline.at for deadline in deadlines)]
            self.wake_at = signalled = min((at for at in times if at > now), default=inf)
            with suppress(Empty):
                sleep = None if signalled == inf else max(0.0, signalled - monotonic())
                signalled = min(signalled, self._signals.get(timeout=sleep))

    def _cut_if_late(self, deadline: Deadline) -> None:
        with self.cutting:
            if deadline.at <= monotonic() and (connection := self.watched.pop(deadline, None)):
                deadline._is_cut = _shut_down(connection(), deadline._noted)

    def hand_to_helper(self, work: Callable[[], None]) -> None:
        try:
            self._helpers.pop().put(work)
        except IndexError:
            try:
                _thread.start_new_thread(self._help, (work,))
            except RuntimeError:
                work()

    def _help(self, work: Callable[[], None]) -> None:
        inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        while True:
            work()
            del work
            self._helpers.append(inbox)
            try:
                work = inbox.get(timeout=_HELPER_IDLE_SECONDS)
            except Empty:
                with suppress(ValueError):
                    return self._helpers.remove(inbox)
                work = inbox.get()


def _shut_down(connection: Any, noted: tuple[Any, int]) -> bool:
    """False if it has no socket that can be found, or is closed already."""

    def current() -> int:
        try:
            return _socket_of(connection)
        except Exception as error:
            if connection is noted[0] and "in use" in str(error):
                return noted[1]
            raise

    with suppress(Exception):
        number = current()
        with socket.socket(fileno=socket.dup(number)) as copy:
            # Once the connection is closed, its number may be another's.
            if current() == number:
                copy.shutdown(socket.SHUT_RDWR)
                return True
    return False


def _socket_of(connection: Any) -> int:
    connection = getattr(connection, "driver_connection", connection)
    # That of asyncpg, or of aiomysql's stream.
    if transport := getattr(getattr(connection, "_writer", connection), "_transport", None):
        return int(transport.get_extra_info("socket").fileno())
    # PyMySQL has no `fileno` of its own.
    return int(getattr(connection, "_sock", connection).fileno())


_watchdog = _Watchdog()


def _forget_threads() -> None:
    global _watchdog
    _watchdog = _Watchdog()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
