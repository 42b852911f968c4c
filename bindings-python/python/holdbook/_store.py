"""A book in a database: the core's driver, run on its connections."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

import msgspec

from holdbook import _native
from holdbook._connector import Connector, Session, Sessions
from holdbook._dispatcher import Dispatcher, Request, Result
from holdbook._error import core_errors
from holdbook._scripts import Script
from holdbook._telemetry import note_run
from holdbook._wire import encode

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


class Database:
    """A book's database, on which drivers are run."""

    def __init__(self, connector: Connector, now: Callable[[], int]) -> None:
        self.connector, self.now = connector, now
        self.location: str | None = None

    def new_driver(self, *, shared: bool = False) -> _native.Driver:
        with core_errors():
            return _native.Driver(encode(self.connector.fields | {"shared": shared}))

    def drive(
        self, driver: _native.Driver, requests: list[Request], deadline: float | None = None
    ) -> list[Result]:
        with core_errors():
            results = Session(self.connector, deadline).use(self._drive, driver, requests)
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

        `close` does not wait for its session, since the pool's last connection may be the closer's.
        """
        with suppress(Exception):
            session = Session(self.connector, background=True)
            session.use(self._drive, self.new_driver(), [("about", "{}")])

    def close(self) -> None:
        self.connector.close()


class Store(Database):
    """The backend of a book in a database."""

    def __init__(self, connector: Connector, now: Callable[[], int]) -> None:
        super().__init__(connector, now)
        self._dispatchers: dict[tuple[int, bool], Dispatcher] = {}
        self._numbering: dict[int, threading.Lock] = {}

    def _dispatcher(self, *, shared: bool = True) -> Dispatcher:
        """A forked child gets new ones, since the threads that used its parent's are gone."""
        key = os.getpid(), shared
        return self._dispatchers.get(key) or self._dispatchers.setdefault(
            key, Dispatcher(self.connector, self.new_driver(shared=shared))
        )

    def call(self, operation: str, input: str, scan: bool) -> Result:
        """A call that must wait for a lock does so on another connection, while others go on."""
        request = operation, input
        if scan:
            driver = self.new_driver()
            [result] = self.drive(driver, [request])
            note_run(driver, self.connector.pipelines)
            return result
        deadline = time.monotonic() + self.connector.timeout
        result = self._dispatcher().call(request, deadline, self.drive)
        if result is BLOCKED:
            return self._dispatcher(shared=False).call(request, deadline, self.drive)
        return result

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
# For one of its steps, which may rewrite a whole table.
MIGRATION_TIMEOUT_MS = 3_600_000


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
