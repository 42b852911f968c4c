"""A book in a database: the core's driver, and group commit across threads."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue

import msgspec

from holdbook import _native
from holdbook._connector import Connector, Script, Session, Sessions
from holdbook._error import HoldbookError, core_errors
from holdbook._generated.errors import OutcomeUnknown
from holdbook._wire import encode

Request = tuple[str, str]
Result = str | msgspec.Raw
# In place of the result of a call that took no effect, and needs a longer wait for a lock.
BLOCKED = "blocked"


class _Step(msgspec.Struct):
    run: Script | None = None
    read: bool = False
    failed: bool = False
    done: list[msgspec.Raw] = []
    blocked: list[int] = []
    number: bool = False

    def results(self) -> list["Result"]:
        return [BLOCKED if at in self.blocked else each for at, each in enumerate(self.done)]


_step = msgspec.json.Decoder(_Step).decode


class _PendingCall:
    __slots__ = ("request", "result", "wake")

    def __init__(self, request: Request) -> None:
        self.request = request
        self.result: Result | None = None
        # One signal for each call: waking a thread needlessly costs as much as a transfer.
        self.wake: SimpleQueue[None] = SimpleQueue()


class _Dispatcher:
    """A driver, and the calls of one process that wait for it."""

    def __init__(self, driver: _native.Driver) -> None:
        self.driver = driver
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

    def answer(self, calls: list[_PendingCall], results: Sequence[Result]) -> None:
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


class Database:
    """A book's database, on which drivers are run."""

    def __init__(self, connector: Connector, now: Callable[[], int]) -> None:
        self.connector, self.now = connector, now
        self.location: str | None = None
        self._closed = False

    def new_driver(self, *, shared: bool = False) -> _native.Driver:
        with core_errors():
            return _native.Driver(encode(self.connector.fields | {"shared": shared}))

    def drive(self, driver: _native.Driver, requests: list[Request]) -> list[Result]:
        with core_errors(), self.connector.session() as session:
            results = self._drive(session, driver, requests)
        self.location = self.location or driver.location()
        return results

    def _drive(
        self, session: Session, driver: _native.Driver, requests: list[Request]
    ) -> list[Result]:
        step = _step(driver.start(requests, self.now()))
        while step.run is not None:
            step = _step(driver.resume(encode(session.run(step.run)), self.now()))
        return step.results()

    def number_log(self) -> None:
        """Whatever comes of this, the next reader of events will do it.

        Neither calls nor `close` wait for its session, since the pool's last connection may be
        their own.
        """
        session, ended = Session(self.connector), False
        with suppress(Exception):
            try:
                self._drive(session, self.new_driver(), [("about", "{}")])
                ended = True
            finally:
                reusable = ended and (self.connector.borrowed or not self._closed)
                session.release() if reusable else session.discard()

    def close(self) -> None:
        self._closed = True
        self.connector.close()


class Store(Database):
    """The backend of a book in a database."""

    def __init__(self, connector: Connector, now: Callable[[], int]) -> None:
        super().__init__(connector, now)
        self._dispatchers: dict[tuple[int, bool], _Dispatcher] = {}
        self._numbering: dict[int, threading.Lock] = {}

    def _dispatcher(self, *, shared: bool = True) -> _Dispatcher:
        """A forked child gets new ones, since the threads that used its parent's are gone."""
        key = os.getpid(), shared
        return self._dispatchers.get(key) or self._dispatchers.setdefault(
            key, _Dispatcher(self.new_driver(shared=shared))
        )

    def call(self, operation: str, input: str, scan: bool) -> Result:
        """A call that must wait for a lock does so on another connection, while others go on."""
        request = operation, input
        if scan:
            return self.drive(self.new_driver(), [request])[0]
        result = self._call(self._dispatcher(), request)
        return self._call(self._dispatcher(shared=False), request) if result is BLOCKED else result

    def _call(self, dispatcher: _Dispatcher, request: Request) -> Result:
        """The first thread to find the driver free runs every call that is waiting."""
        call = _PendingCall(request)
        if calls := dispatcher.join(call):
            results: Sequence[Result] = []
            try:
                results = self.drive(dispatcher.driver, [each.request for each in calls])
            except BaseException as error:
                results = [interrupted_result(error)] * len(calls)
                raise
            finally:
                dispatcher.answer(calls, results)
        assert call.result is not None
        return call.result

    def number_in_background(self) -> None:
        running = self._numbering.setdefault(os.getpid(), threading.Lock())

        def number() -> None:
            try:
                self.number_log()
            finally:
                running.release()

        if running.acquire(blocking=False):
            try:
                threading.Thread(target=number, name="holdbook-numbering", daemon=True).start()
            except RuntimeError:  # The interpreter is shutting down, or has no thread to spare.
                running.release()


def interrupted_result(error: BaseException) -> str:
    """The result for calls that shared a commit, when whatever ran them raised."""
    if not isinstance(error, HoldbookError):
        detail = f"the thread or task that ran it raised {type(error).__name__}"
        error = OutcomeUnknown(f"the commit may or may not have happened: {detail}", detail=detail)
    return encode({"error": error.to_wire()})


def import_lines(connector: Sessions, lines: Iterable[str]) -> None:
    """Closes the connector at the end."""
    lines = iter(lines)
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


# For another migration, or for a transaction that uses the tables.
MIGRATION_WAIT_MS = 60_000


class MigrationProgress(msgspec.Struct):
    stage: str = "connecting"
    # At the end, None if the database needed no migration.
    books: int | None = None
    records: int = 0
    damaged: int = 0


def migrate_database(connector: Sessions, report: Callable[[MigrationProgress], object]) -> None:
    """Calls `report` before each of the migration's scripts, and closes the connector."""
    try:
        with core_errors(), connector.session() as session:
            migration, step = _native.Migration.start(connector.options)
            while (script := _step(step).run) is not None:
                report(msgspec.json.decode(migration.progress(), type=MigrationProgress))
                step = migration.resume(encode(session.run(script)))
    finally:
        connector.close()
