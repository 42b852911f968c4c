"""Each kind of connection that `within` takes, as something that runs the core's statements.

The statements go straight to the database's driver. A framework above it is told that a transaction
has begun, and its own exceptions are raised.
"""

import sqlite3
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NoReturn

import sqlalchemy

from holdbook._error import invalid
from holdbook._generated.errors import NoTransaction
from holdbook._scripts import PLACEHOLDERS, Statement, run_one_by_one
from holdbook._url import DIALECTS

Rows = list[list[Any]]
# The status of a connection that is idle in a transaction which has not failed.
_LIBPQ_IN_TRANSACTION = 2


class Adapter:
    """A DB-API connection, for the length of one call."""

    test = False
    """Whether its transaction only wraps a test."""
    pipelines = False
    """Whether it sends a script's statements as one request."""

    def __init__(
        self,
        connection: Any,
        dialect: str,
        placeholders: str,
        cursor: Callable[[], Any] | None = None,
    ) -> None:
        self.connection, self.dialect, self.placeholders = connection, dialect, placeholders
        self._cursor = cursor or connection.cursor
        # Anything else is not the database's doing, and may be from a signal's handler.
        self.errors: tuple[type[Exception], ...] = (getattr(connection, "Error", Exception),)

    def check(self) -> None:
        """Refuses a connection that is unfit, where the core cannot find that out."""
        if self.dialect == "sqlite" and _sqlite_autocommits(self.connection):
            raise NoTransaction(
                "the connection has no transaction open: begin one, or call the book itself"
            )

    def run(self, statements: Sequence[Statement], prepare: bool) -> list[Rows]:
        """The rows of each statement. It raises what the database's driver raises."""
        with closing(self._cursor()) as cursor:
            results = run_one_by_one(cursor, statements)
        return [[[_cell(cell) for cell in row] for row in rows] for rows in results]

    def undo(self, statements: Sequence[Statement]) -> None:
        """Runs them up to the first that fails: the savepoint is then gone already."""
        status = getattr(getattr(self.connection, "info", None), "transaction_status", None)
        if status != _LIBPQ_IN_TRANSACTION:
            self.run(statements, False)
            return
        # An interruption may have come just after the savepoint's release, and on PostgreSQL that
        # failure would take the caller's transaction with it.
        self.run([Statement("SAVEPOINT holdbook_undo")], False)
        try:
            self.run(statements, False)
        except self.errors:
            ends = ["ROLLBACK TO SAVEPOINT holdbook_undo", "RELEASE SAVEPOINT holdbook_undo"]
            self.run([Statement(sql) for sql in ends], False)

    def reraise(self, error: Exception) -> NoReturn:
        """Raises a failure of `run` as the caller's own statements would have raised it."""
        raise error


def _cell(cell: object) -> object:
    """A connection may have been set to give text as bytes."""
    return cell.decode() if isinstance(cell, bytes) else cell


def _sqlite_autocommits(connection: Any) -> bool:
    """In its legacy mode, `sqlite3` has no transaction yet, but begins one at the first write."""
    # SQLAlchemy wraps aiosqlite's connection, and that wraps the standard one.
    connection = getattr(getattr(connection, "driver_connection", None), "_conn", connection)
    if connection.in_transaction:
        return False
    is_legacy = not isinstance(getattr(connection, "autocommit", None), bool)
    return not is_legacy or connection.isolation_level is None


class Wrapper(Adapter):
    """An adapter that leaves to another whatever it does not do itself."""

    def __init__(self, inner: Adapter) -> None:
        self.inner, self.connection, self.test = inner, inner.connection, inner.test
        self.dialect, self.placeholders = inner.dialect, inner.placeholders
        self.errors, self.pipelines = inner.errors, inner.pipelines

    def check(self) -> None:
        self.inner.check()

    def run(self, statements: Sequence[Statement], prepare: bool) -> list[Rows]:
        return self.inner.run(statements, prepare)

    def undo(self, statements: Sequence[Statement]) -> None:
        self.inner.undo(statements)

    def reraise(self, error: Exception) -> NoReturn:
        self.inner.reraise(error)


class _SqlAlchemy(Wrapper):
    def __init__(self, connection: sqlalchemy.Connection) -> None:
        self._outer, dialect = connection, connection.dialect
        if dialect.name not in DIALECTS or dialect.paramstyle not in PLACEHOLDERS:
            raise invalid("connection", f"cannot use the driver {dialect.name}+{dialect.driver}")
        # As its own first statement would. Otherwise its `commit` would do nothing.
        if not connection.in_transaction():
            connection.begin()
        raw = connection.connection.dbapi_connection
        kind, placeholders = DIALECTS[dialect.name], PLACEHOLDERS[dialect.paramstyle]
        super().__init__(_adapt_driver(raw) or Adapter(raw, kind, placeholders))
        self.errors = (dialect.loaded_dbapi.Error, *([OSError] if dialect.is_async else []))

    def undo(self, statements: Sequence[Statement]) -> None:
        try:
            if not (self._outer.closed or self._outer.invalidated):
                self.inner.undo(statements)
        except self.errors as error:
            self._invalidate_if_lost(error)

    def reraise(self, error: Exception) -> NoReturn:
        dialect = self._outer.dialect
        if not isinstance(error, dialect.loaded_dbapi.Error):
            raise error
        lost = self._invalidate_if_lost(error)
        raise sqlalchemy.exc.DBAPIError.instance(
            None,
            None,
            error,
            dialect.loaded_dbapi.Error,
            connection_invalidated=lost,
            dialect=dialect,
        ) from error

    def _invalidate_if_lost(self, error: Any) -> bool:
        # SQLAlchemy does not know how aiomysql says that it closed itself, after a cancellation.
        closed = getattr(getattr(self.connection, "driver_connection", None), "closed", False)
        lost = closed or self._outer.dialect.is_disconnect(error, self.connection, None)
        if lost:
            self._outer.invalidate(error)
        return lost


class _Django(Wrapper):
    def __init__(self, connection: Any) -> None:
        self._outer = connection
        connection.validate_thread_sharing()
        connection.validate_no_broken_transaction()
        connection.close_if_health_check_failed()
        connection.ensure_connection()
        inner = _adapt_driver(connection.connection)
        if inner is None:
            raise invalid("connection", f"cannot use Django's backend for {connection.vendor}")
        super().__init__(inner)
        blocks = connection.atomic_blocks
        self.test = bool(blocks) and all(block._from_testcase for block in blocks)

    def reraise(self, error: Exception) -> NoReturn:
        # As after a failed `save`. MySQL ends the whole transaction at a deadlock.
        if self._outer.in_atomic_block:
            self._outer.set_rollback(True)
        with self._outer.wrap_database_errors:
            raise error
        raise AssertionError


def is_of(connection: object, module: str, *classes: str) -> bool:
    """Imports nothing: no connection can come from a module that has not been imported."""
    found = sys.modules.get(module)
    return any(isinstance(connection, getattr(found, name, ())) for name in classes)


def _adapt_driver(connection: Any) -> Adapter | None:
    """Each takes a plain cursor, since the connection's own kind may give rows as dictionaries."""
    if is_of(connection, "psycopg", "Connection"):
        from holdbook._psycopg import adapt_psycopg

        return adapt_psycopg(connection)
    if isinstance(connection, sqlite3.Connection):
        return Adapter(connection, "sqlite", "question", partial(sqlite3.Cursor, connection))
    if is_of(connection, "psycopg2.extensions", "connection"):
        plain = sys.modules["psycopg2.extensions"].cursor
        return Adapter(connection, "postgresql", "percent", partial(plain, connection))
    for driver in ("pymysql", "MySQLdb"):
        if is_of(connection, f"{driver}.connections", "Connection"):
            plain = sys.modules[f"{driver}.cursors"].Cursor
            return Adapter(connection, "mysql", "percent", partial(plain, connection))
    return None


def adapt(connection: Any) -> Adapter:
    """For one call only, since a session or a framework may have another connection by the next."""
    if is_of(connection, "sqlalchemy.orm", "Session", "scoped_session"):
        connection = connection.connection()
    if isinstance(connection, sqlalchemy.Connection):
        return _SqlAlchemy(connection)
    if adapter := _adapt_driver(connection):
        return adapter
    if is_of(connection, "django.utils.connection", "ConnectionProxy") or is_of(
        connection, "django.db.backends.base.base", "BaseDatabaseWrapper"
    ):
        return _Django(connection)
    if is_of(connection, "sqlalchemy.ext.asyncio", "AsyncConnection", "AsyncSession"):
        raise invalid("connection", "is async: open the book with holdbook.aio")
    raise invalid(
        "connection",
        "must be a SQLAlchemy Connection or Session, Django's connection, or a connection of "
        f"psycopg, psycopg2, sqlite3, PyMySQL or mysqlclient, not {type(connection).__name__}",
    )
