"""A book in a database: the core's driver, and group commit across threads."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from queue import SimpleQueue

import msgspec
from sqlalchemy import URL, Engine

from holdbook import _native
from holdbook._calls import Fields
from holdbook._connector import Connector, Script
from holdbook._error import HoldbookError, core_errors
from holdbook._generated.errors import OutcomeUnknown
from holdbook._wire import encode


class _Step(msgspec.Struct):
    run: Script | None = None
    read: bool = False
    done: list[msgspec.Raw] = []


_step = msgspec.json.Decoder(_Step).decode


class _PendingCall:
    __slots__ = ("request", "result", "wake")

    def __init__(self, request: tuple[str, str]) -> None:
        self.request = request
        self.result: str | msgspec.Raw | None = None
        # One signal for each call: waking a thread needlessly costs as much as a transfer.
        self.wake: SimpleQueue[None] = SimpleQueue()


class _Dispatcher:
    """A driver, and the calls of one process that wait for it."""

    def __init__(self, options: str) -> None:
        with core_errors():
            self.driver = _native.Driver(options)
        self.lock = threading.Lock()
        self.waiting: list[_PendingCall] = []
        self.busy = False

    def join(self, call: _PendingCall) -> list[_PendingCall]:
        """Waits until another thread has run the call, or returns the calls for this one to run."""
        try:
            with self.lock:
                self.waiting.append(call)
            while call.result is None:
                with self.lock:
                    if not self.busy and call.result is None:
                        calls, self.waiting, self.busy = self.waiting, [], True
                        return calls
                if call.result is None:
                    call.wake.get()
        except BaseException:
            # A call left in the queue would move money whenever the next one came, however late.
            with self.lock:
                self.waiting = [each for each in self.waiting if each is not call]
                self._wake_first()
            raise
        return []

    def answer(self, calls: list[_PendingCall], results: Sequence[str | msgspec.Raw]) -> None:
        with self.lock:
            for call, result in zip(calls, results, strict=False):
                call.result = result
            self.busy = False
            self._wake_first()
        for call in calls:
            call.wake.put(None)

    def _wake_first(self) -> None:
        if self.waiting:
            self.waiting[0].wake.put(None)


class Store:
    """The backend of a book in a database."""

    def __init__(self, connector: Connector, now: Callable[[], int]) -> None:
        self.connector = connector
        self._now = now
        self._dispatchers: dict[int, _Dispatcher] = {}

    def _dispatcher(self) -> _Dispatcher:
        """A forked child gets a new one, since the threads that used its parent's are gone."""
        pid = os.getpid()
        return self._dispatchers.get(pid) or self._dispatchers.setdefault(
            pid, _Dispatcher(self.connector.options)
        )

    def call(self, operation: str, input: str, scan: bool) -> str | msgspec.Raw:
        """The first thread to find the driver free runs every call that is waiting."""
        dispatcher = _Dispatcher(self.connector.options) if scan else self._dispatcher()
        call = _PendingCall((operation, input))
        if calls := dispatcher.join(call):
            results: Sequence[str | msgspec.Raw] = []
            try:
                results = self._drive(dispatcher.driver, [each.request for each in calls])
            except BaseException as error:
                results = [_interrupted_result(error)] * len(calls)
                raise
            finally:
                dispatcher.answer(calls, results)
        assert call.result is not None
        return call.result

    def _drive(self, driver: _native.Driver, requests: list[tuple[str, str]]) -> list[msgspec.Raw]:
        with core_errors(), self.connector.session() as session:
            step = _step(driver.start(requests, self._now()))
            while step.run is not None:
                step = _step(driver.resume(encode(session.run(step.run)), self._now()))
            return step.done

    def close(self) -> None:
        self.connector.close()


def _interrupted_result(error: BaseException) -> str:
    """The result for the other threads' calls, when the thread that ran them raised."""
    if not isinstance(error, HoldbookError):
        detail = f"the thread that ran it raised {type(error).__name__}"
        error = OutcomeUnknown(f"the commit may or may not have happened: {detail}", detail=detail)
    return encode({"error": error.to_wire()})


def import_lines(url: str | URL | Engine, options: Fields, lines: Iterable[str]) -> None:
    connector, lines = Connector(url, options), iter(lines)
    try:
        with core_errors(), connector.session() as session:
            importer = _native.Import(connector.options)
            step = _Step(read=True)
            while step.read or step.run is not None:
                if step.run is None:
                    step = _step(importer.read(list(islice(lines, 200))))
                else:
                    step = _step(importer.resume(encode(session.run(step.run))))
    finally:
        connector.close()


class MigrationProgress(msgspec.Struct):
    stage: str = "connecting"
    # At the end, None if the database needed no migration.
    books: int | None = None
    records: int = 0
    damaged: int = 0


def migrate_database(
    url: str, options: Fields, report: Callable[[MigrationProgress], object]
) -> None:
    """Calls `report` before each of the migration's scripts."""
    connector = Connector(url, options)
    try:
        with core_errors(), connector.session() as session:
            migration, step = _native.Migration.start(connector.options)
            while (script := _step(step).run) is not None:
                report(msgspec.json.decode(migration.progress(), type=MigrationProgress))
                step = migration.resume(encode(session.run(script)))
    finally:
        connector.close()
