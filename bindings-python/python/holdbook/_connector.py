"""Connections, through SQLAlchemy, and running the core's scripts on them."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol
from uuid import uuid4

import msgspec
import sqlalchemy
from sqlalchemy import URL, Connection, Engine

from holdbook import _native
from holdbook._calls import Fields
from holdbook._error import core_errors, invalid
from holdbook._url import KINDS, Tls, checked_url, parse_url, with_tls
from holdbook._wire import encode

# One idle session each is kept for ordinary calls, for those that wait for a lock, and for scans.
_MAX_IDLE = 3
PLACEHOLDERS = {
    "qmark": "question",
    "format": "percent",
    "pyformat": "percent",
    "numeric_dollar": "dollar",
}


class Statement(msgspec.Struct):
    sql: str
    params: tuple[int | str, ...] = ()


class Script(msgspec.Struct, rename="camel"):
    statements: list[Statement]
    delay_ms: int = 0


class ScriptRunner(Protocol):
    def run(self, script: Script) -> dict[str, Any]: ...


class Sessions(Protocol):
    """A `Connector`, or what stands in for one on a framework's own connection."""

    dialect: str
    options: str
    rows_read: int

    def session(self) -> AbstractContextManager[ScriptRunner]: ...

    def close(self) -> None: ...


def _sqlite_engine(url: URL, options: Fields) -> Engine:
    if url.database in (None, "", ":memory:") or url.query:
        raise invalid("url", "must name a file, as in sqlite:///bank.db. For memory, give no URL")
    mode = "ro" if options.get("readOnly") else "rwc" if options.get("create") else "rw"
    uri = f"{Path(url.database).absolute().as_uri()}?mode={mode}"
    return _engine(
        url.set(drivername="sqlite"),
        creator=lambda: sqlite3.connect(uri, uri=True, check_same_thread=False),
    )


def _server_engine(url: URL, tls: Tls | None, prepare: bool, allow_async: bool) -> Engine:
    dialect, default_driver = KINDS[url.get_backend_name()]
    url = url if "+" in url.drivername else url.set(drivername=default_driver)
    psycopg = url.drivername == "postgresql+psycopg"
    try:
        url, settings = with_tls(url, tls)
        settings |= {"prepare_threshold": None} if psycopg and not prepare else {}
        create: Callable[..., Engine] = sqlalchemy.create_engine
        if allow_async and url.get_dialect().is_async:
            if dialect == "postgresql" and not prepare:
                raise invalid("prepare", "can be turned off only for postgresql:// or psycopg")
            create = _create_async_engine
        engine = _engine(url, create, connect_args=settings)
    except ModuleNotFoundError as error:
        problem = f"needs {error.name}. The usual driver is: pip install 'holdbook[{dialect}]'"
        raise invalid("url", problem) from None
    except sqlalchemy.exc.NoSuchModuleError:
        raise invalid("url", f"names an unknown driver, {url.drivername}") from None
    if psycopg:
        sqlalchemy.event.listen(engine, "connect", _randomize_statement_names)
    return engine


def _randomize_statement_names(connection: Any, _: object) -> None:
    """psycopg numbers each connection's statements from 0, and has no public way to change that.
    Behind a pooler that does not track them, one client could then run another's statement."""
    connection._prepared._prepared_idx = uuid4().int


def _create_async_engine(url: URL, **settings: Any) -> Engine:
    from sqlalchemy.ext.asyncio import create_async_engine

    return create_async_engine(url, **settings).sync_engine


def _engine(
    url: URL, create: Callable[..., Engine] = sqlalchemy.create_engine, **settings: Any
) -> Engine:
    return create(
        url, isolation_level="AUTOCOMMIT", pool_reset_on_return=None, max_overflow=-1, **settings
    )


class Connector:
    """One book's connection pool. It adds the dialect and placeholder style to `options`.

    With an async driver, whatever touches a connection must run in SQLAlchemy's greenlet.
    """

    def __init__(
        self,
        target: str | URL | Engine,
        options: Fields,
        prepare: bool = False,
        *,
        allow_async: bool = False,
    ) -> None:
        # An application's engine connects as the application has set it up.
        url, tls = (
            (checked_url(target.url), None) if isinstance(target, Engine) else parse_url(target)
        )
        self.dialect, _ = KINDS[url.get_backend_name()]
        self.safe_url = url.set(query={}).render_as_string(hide_password=True)
        if self.dialect == "sqlite":
            # The book changes a connection's settings, so it never uses the application's own.
            self.engine = _sqlite_engine(url, options)
        elif isinstance(target, Engine):
            self.engine = target
        else:
            self.engine = _server_engine(url, tls, prepare, allow_async)
        self.borrowed = self.engine is target
        self.is_async = self.engine.dialect.is_async
        if self.is_async and not allow_async:
            raise invalid("url", f"has the async driver {self.engine.driver}: use holdbook.aio")
        if self.engine.dialect.paramstyle not in PLACEHOLDERS:
            raise invalid("url", f"cannot use the driver {self.engine.driver}")

        is_psycopg = self.engine.driver == "psycopg" and not self.is_async
        self.pipelines = is_psycopg and self.engine.dialect.loaded_dbapi.Pipeline.is_supported()
        placeholders = "dollar" if self.pipelines else PLACEHOLDERS[self.engine.dialect.paramstyle]
        self.fields = options | {"dialect": self.dialect, "placeholders": placeholders}
        self.options = encode(self.fields)
        with core_errors():
            self.setup = msgspec.json.decode(_native.connection_setup(self.options), type=list[str])
        self.rows_read = 0
        self._sessions = 0
        self._idle: list[Session] = []
        self._forking = False
        self._changed = threading.Condition()
        with _connectors_lock:
            _connectors.add(self)

    def session(self) -> "Session":
        """Checks out a session, which must be used in a `with` block."""
        with self._changed:
            # Busy threads would otherwise keep a fork waiting for as long as they have work.
            while self._forking:
                self._changed.wait()
            self._sessions += 1
            return self._idle.pop() if self._idle else Session(self)

    def end_session(self, session: "Session") -> None:
        with self._changed:
            self._sessions -= 1
            self._changed.notify_all()
            # Keeping the session saves a checkout from SQLAlchemy's pool on each call.
            if not self.borrowed and len(self._idle) < _MAX_IDLE:
                self._idle.append(session)
            else:
                session.release()

    def drop_idle_connections(self) -> None:
        with self._changed:
            while self._idle:
                self._idle.pop().release()
        self.engine.dispose()

    def close(self) -> None:
        """Waits for the sessions under way, then closes the connections that are its own."""
        with self._changed:
            self._changed.wait_for(lambda: self._sessions == 0)
            if not self.borrowed:
                self.drop_idle_connections()


_Execute = Callable[[list[Statement]], list[Any]]
"""Runs a script's statements, and gives the rows of each."""


def run_one_by_one(cursor: Any, statements: Sequence[Statement]) -> list[Any]:
    results = []
    for statement in statements:
        cursor.execute(statement.sql, statement.params)
        # asyncpg's rows are no sequences.
        results.append(list(map(tuple, cursor.fetchall())) if cursor.description else [])
    return results


class Session:
    """One connection, from a run's first script to its last. After a failure it reconnects."""

    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        self._connection: Connection | None = None
        self._execute: _Execute | None = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        try:
            if raised:
                self.discard()
        finally:
            self._connector.end_session(self)

    def _connect(self) -> _Execute:
        if self._connection is None:
            self._connection = self._connector.engine.connect()
            if self._connector.borrowed:
                self._connection.execution_options(isolation_level="AUTOCOMMIT")
        pooled: Any = self._connection.connection
        if self._connector.pipelines:
            from holdbook._psycopg import Psycopg

            return partial(Psycopg(pooled.dbapi_connection).pipeline, prepare=True)
        execute = partial(run_one_by_one, pooled.cursor())
        execute([Statement(sql) for sql in self._connector.setup])
        return execute

    def run(self, script: Script) -> dict[str, Any]:
        """The outcome of a script, as the core takes it."""
        if script.delay_ms:
            time.sleep(script.delay_ms / 1000)
        connector = self._connector
        try:
            self._execute = self._execute or self._connect()
            results = self._execute(script.statements)
        except Exception as error:
            cause = getattr(error, "orig", None) or error
            self._abandon_transaction(cause)
            return {"failure": {"code": _code(cause), "message": f"{connector.safe_url}: {cause}"}}
        connector.rows_read += sum(map(len, results))
        return {"rows": results}

    def _abandon_transaction(self, cause: Any) -> None:
        if self._connector.dialect == "sqlite" and self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.connection.rollback()
                return
        engine, pooled = self._connector.engine, self._connection and self._connection.connection
        lost = pooled and engine.dialect.is_disconnect(cause, pooled, None)
        self.discard()
        if lost:
            # After a server's restart the idle connections are as dead as this one.
            self._connector.drop_idle_connections()

    def discard(self) -> None:
        if self._connection is not None:
            self._connection.invalidate()
        self.release()

    def release(self) -> None:
        connection, self._connection, self._execute = self._connection, None, None
        if connection is not None:
            connection.close()


def _code(error: BaseException) -> str:
    # Before Python 3.11, SQLite's errors have only their text.
    if isinstance(error, sqlite3.OperationalError) and str(error) == "database is locked":
        return "SQLITE_BUSY"
    for name in ("sqlite_errorname", "sqlstate", "pgcode"):
        if (code := getattr(error, name, None)) and not isinstance(error.args[0], int):
            return str(code)
    # MySQL's drivers put its error number first.
    return str(error.args[0]) if error.args and isinstance(error.args[0], int) else ""


# No connection may cross a fork. A child can simply forget a server's, but SQLite keeps a table of
# locks for the whole process, which a child would inherit without the locks. So those are closed
# first, and nothing reopens them until the fork is over.
_connectors: weakref.WeakSet[Connector] = weakref.WeakSet()
_connectors_lock = threading.Lock()
_paused: list[Connector] = []


def _before_fork() -> None:
    _connectors_lock.acquire()
    for connector in [each for each in _connectors if each.dialect == "sqlite"]:
        connector._changed.acquire()
        connector._forking = True
        _paused.append(connector)
        connector.close()


def _after_fork_in_parent() -> None:
    while _paused:
        connector = _paused.pop()
        connector._forking = False
        connector._changed.notify_all()
        connector._changed.release()
    _connectors_lock.release()


def _after_fork_in_child() -> None:
    _after_fork_in_parent()
    for connector in _connectors:
        connector.engine.dispose(close=False)
        connector._sessions, connector._idle, connector._changed = 0, [], threading.Condition()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_after_fork_in_parent,
        after_in_child=_after_fork_in_child,
    )
