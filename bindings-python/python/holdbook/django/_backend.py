"""A book on Django's connection: in the caller's transaction if there is one, or else by itself."""

from contextlib import suppress
from functools import lru_cache
from typing import cast

import msgspec
from django.db import Error, transaction

from holdbook import _native
from holdbook._book import Book, Handle, _in_milliseconds
from holdbook._deadline import Deadline
from holdbook._error import HoldbookError, core_errors, wrong_database
from holdbook._store import MIGRATION_TIMEOUT_MS, MIGRATION_WAIT_MS, _step
from holdbook._telemetry import note_run
from holdbook._wake import Wakers
from holdbook._wire import encode
from holdbook._within import WithinDrivers
from holdbook.django._connector import DjangoConnector, DjangoSession, in_transaction
from holdbook.django._settings import Settings, configured
from holdbook.django._sqlite_file import check_file

# Each has a cache of its own.
_MAX_IDLE = 8


class DjangoStore:
    """One book in one database. Threads can share it, and each uses its own connection."""

    def __init__(self, settings: Settings, **changes: object) -> None:
        self._settings, self._now = settings, _in_milliseconds(settings.clock)
        options = settings.options() | changes
        self.connector = DjangoConnector(settings, options)
        self.within = WithinDrivers(
            options, self._now, timeout=self.connector.timeout, number=self._number_on_commit
        )
        self._idle: list[_native.Driver] = []

    def call(self, operation: str, input: str, scan: bool) -> msgspec.Raw:
        connection = self._settings.connection
        deadline = Deadline(self.connector.timeout)
        if in_transaction(connection, deadline):
            return self._call_within(connection, operation, input)
        with core_errors():
            driver = self._take_driver(scan)
            result = DjangoSession(self.connector, connection, deadline).use(
                self._drive, driver, (operation, input)
            )
        note_run(driver)
        if not scan and len(self._idle) < _MAX_IDLE:
            self._idle.append(driver)
        return result

    def _drive(
        self, session: DjangoSession, driver: _native.Driver, request: tuple[str, str]
    ) -> msgspec.Raw:
        step = _step(driver.start([request], self._now()))
        while step.run is not None:
            step = _step(driver.resume(encode(session.run(step.run)), self._now()))
        return step.done[0]

    def call_within(self, connection: object, operation: str, input: str) -> msgspec.Raw:
        """The drivers take any book of the name for this one, even a copy in another database."""
        if getattr(connection, "alias", None) != self._settings.database:
            raise wrong_database(self._settings.name)
        return self._call_within(connection, operation, input)

    def _call_within(self, connection: object, operation: str, input: str) -> msgspec.Raw:
        check_file(connection)
        return self.within.call(connection, operation, input)

    def _take_driver(self, scan: bool) -> _native.Driver:
        """A scan would empty a driver's cache."""
        with suppress(IndexError):
            if not scan:
                return self._idle.pop()
        return _native.Driver(self.connector.options)

    def _number_on_commit(self) -> None:
        """Where Django cannot say when that is, the next reader of events will do it. A test never
        commits, and may be counting its callbacks."""
        blocks = self._settings.connection.atomic_blocks
        if blocks and not getattr(blocks[0], "_from_testcase", False):
            transaction.on_commit(self._number, self._settings.database)

    def _number(self) -> None:
        with suppress(HoldbookError, Error):
            self.call("about", "{}", False)

    def close(self) -> None:
        pass


@lru_cache(maxsize=4)
def _store(settings: Settings, *database: object) -> DjangoStore:
    return DjangoStore(settings)


class DjangoBook(Book):
    """Looks at the settings for each call, since the test runner switches the database."""

    def __init__(self) -> None:
        Handle.__init__(
            self,
            lambda *request: self._open_backend().call(*request),
            Wakers(),
            lambda: configured().name,
        )

    def _open_backend(self) -> DjangoStore:
        settings = configured()
        database = settings.connection.settings_dict
        return _store(settings, database["NAME"], database["HOST"], database["PORT"])

    def within(self, connection: object) -> Handle:
        """As the book itself, but refuses a call with no transaction open on `connection`.

        That must be Django's connection for the book's alias.
        """
        return Handle(
            lambda name, input, _: self._open_backend().call_within(connection, name, input),
            self._wakers,
            self._book_name,
        )

    def close(self) -> None:
        """Does nothing: the connections are Django's."""


def make_book(*, with_tables: bool) -> None:
    """`with_tables` also makes the tables if they are missing, and migrates those of format 1.
    That is the one time that a book is made under `MUST_EXIST`."""
    settings = configured()
    timeout = max(MIGRATION_TIMEOUT_MS, cast(int, settings.options().get("timeoutMs", 0)))
    store = DjangoStore(
        settings,
        create=with_tables,
        mustExist=settings.must_exist and not with_tables,
        lockTimeoutMs=MIGRATION_WAIT_MS,
        timeoutMs=timeout,
    )
    Book(store, settings.name).id_for("open")
