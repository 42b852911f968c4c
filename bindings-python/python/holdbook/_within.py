"""Running a call inside a transaction that the caller began, and will end."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec

from holdbook import _native
from holdbook._adapters import Adapter, adapt
from holdbook._calls import Fields
from holdbook._deadline import Deadline
from holdbook._dispatcher import Request
from holdbook._error import HoldbookError, core_errors, invalid, wrong_database
from holdbook._scripts import Statement, error_code, raise_any_interruption
from holdbook._sqlite_file import SqliteFile
from holdbook._store import Database, _step
from holdbook._telemetry import note_run
from holdbook._wire import encode

_MAX_IDLE = 8

# By the id of each connection that is in a call, its thread and a lock held until the call ends.
_in_use: dict[int, tuple[int, threading.Lock]] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_use.clear)


def _alone_on(connection: object, work: Callable[[], msgspec.Raw]) -> msgspec.Raw:
    """Two calls on one connection would end each other's savepoints, whatever their books."""
    key, lock = id(connection), threading.Lock()
    own = threading.get_ident(), lock
    with lock:
        try:
            while (other := _in_use.setdefault(key, own)) is not own:
                thread, held = other
                if not held.locked():
                    # It has ended, but a signal's exception may have kept it from tidying up.
                    with held:
                        if _in_use.get(key) is other:
                            del _in_use[key]
                    continue
                # Waiting would stop the thread that has to finish that call, such as a loop's.
                if thread == threading.get_ident():
                    raise invalid(
                        "connection",
                        "is in another call of this thread: sessions that share one connection, "
                        "as on a StaticPool, cannot be used at the same time",
                    )
                with held:
                    pass
            return work()
        finally:
            if _in_use.get(key) is own:
                del _in_use[key]


def _timed_out() -> msgspec.Raw:
    return msgspec.Raw(_native.timed_out("callersReply"))


class WithinDrivers:
    """One book's drivers for its callers' transactions. Threads can share it.

    It has no connection of its own, so it also serves where no book has been opened.

    Args:
        options: The core's options: `name`, `fieldCase` and any others. With a `dialect`, a
            connection to another kind of database is refused.
        now: Gives the host's time in milliseconds.
        timeout: In seconds. A call that takes longer cuts the caller's connection.
        location: Where the book's own driver found it. Without this, a book of that name in the
            connection's database will do.
        file: The SQLite file that the book has open.
        prepare: Whether statements may be prepared on a psycopg connection.
        number: Is called when the log should be numbered. It has `about` run outside the
            transaction, and must neither wait for that nor raise.
    """

    def __init__(
        self,
        options: Fields,
        now: Callable[[], int],
        *,
        timeout: float,
        location: str | None = None,
        file: SqliteFile | None = None,
        prepare: bool = True,
        number: Callable[[], object],
    ) -> None:
        self._options, self._now, self.location = options, now, location
        self._timeout, self._prepare, self._number = timeout, prepare, number
        self._file = file
        # The last to be used comes first, since its cache is the freshest.
        self._idle: dict[tuple[str, str, bool], list[_native.Driver]] = defaultdict(list)

    @classmethod
    def beside(
        cls, database: Database, prepare: bool, number: Callable[[], object]
    ) -> "WithinDrivers":
        """For a book that has been opened."""
        options, location = database.connector.fields, database.location
        assert location is not None
        timeout = database.connector.timeout
        return cls(
            options,
            database.now,
            timeout=timeout,
            location=location,
            file=database.connector.file,
            prepare=prepare,
            number=number,
        )

    def call(self, connection: object, operation: str, input: str) -> msgspec.Raw:
        """Runs an operation in the connection's transaction, and gives its result."""
        return self.run(adapt(connection), operation, input)

    def run(self, adapter: Adapter, operation: str, input: str) -> msgspec.Raw:
        if self._options.get("dialect", adapter.dialect) != adapter.dialect:
            raise wrong_database(self._options["name"])
        if self._file is not None:
            self._file.check_for_caller()
        with core_errors():
            return _alone_on(
                adapter.connection, partial(self._run_alone, adapter, (operation, input))
            )

    def _run_alone(self, adapter: Adapter, request: Request) -> msgspec.Raw:
        idle = self._idle[adapter.dialect, adapter.placeholders, adapter.test]
        adapter.check()
        try:
            driver = idle.pop()
        except IndexError:
            driver = self._new_driver(adapter)
        deadline = Deadline(self._timeout)
        work = partial(self._drive_or_undo, driver, adapter, request, deadline)
        try:
            if adapter.dialect == "sqlite":
                return work()
            result = deadline.watch(lambda: adapter.connection, work)
            return _timed_out() if deadline.is_cut() else result
        finally:
            note_run(driver, adapter.pipelines)
            if len(idle) < _MAX_IDLE:
                idle.append(driver)

    def _drive_or_undo(
        self, driver: _native.Driver, adapter: Adapter, request: Request, deadline: Deadline
    ) -> msgspec.Raw:
        try:
            return self._drive(driver, adapter, request, deadline)
        except BaseException:
            if statements := [Statement(sql) for sql in driver.undo()]:
                with suppress(*adapter.errors, HoldbookError):
                    adapter.undo(statements)
            raise

    def _new_driver(self, adapter: Adapter) -> _native.Driver:
        options = self._options | {
            "dialect": adapter.dialect,
            "placeholders": adapter.placeholders,
            "within": {"location": self.location, "test": adapter.test},
        }
        return _native.Driver(encode(options))

    def _drive(
        self, driver: _native.Driver, adapter: Adapter, request: Request, deadline: Deadline
    ) -> msgspec.Raw:
        step = _step(driver.start([request], self._now()))
        while step.run is not None:
            try:
                rows = adapter.run(step.run.statements, self._prepare)
            except adapter.errors as caught:
                error = caught
            else:
                step = _step(driver.resume(encode({"rows": rows}), self._now()))
                continue
            raise_any_interruption(error)
            if deadline.is_cut():
                # This tells a framework that its transaction is lost.
                with suppress(Exception):
                    adapter.reraise(error)
                return _timed_out()
            failure = {"code": error_code(error), "message": str(error)}
            step = _step(driver.resume(encode({"failure": failure}), self._now()))
            if step.failed:
                adapter.reraise(error)
        if step.number:
            self._number()
        return step.done[0]
