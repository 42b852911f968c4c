"""A book's way to its database, and running the core's scripts on one connection."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any, Protocol, TypeVar

import msgspec
import sqlalchemy
from sqlalchemy import URL, Engine

from holdbook import _native
from holdbook._calls import Fields
from holdbook._deadline import Deadline, TimedOut, timeouts
from holdbook._error import core_errors, invalid
from holdbook._pool import Link, Place, Pool
from holdbook._scripts import (
    PLACEHOLDERS,
    Script,
    Statement,
    error_code,
    raise_any_interruption,
    run_one_by_one,
)
from holdbook._sqlite_file import SqliteFile
from holdbook._url import DIALECTS, checked_url, is_async, read_url, server_engine, sqlite_engine
from holdbook._wire import encode

T = TypeVar("T")


class ScriptRunner(Protocol):
    def run(self, script: Script) -> dict[str, Any]: ...


class Sessions(Protocol):
    """A `Connector`, or what stands in for one on a framework's own connection."""

    dialect: str
    options: str
    rows_read: int

    def session(self) -> AbstractContextManager[ScriptRunner]: ...

    def close(self) -> None: ...


class _Unreachable(Exception):
    """Whatever was raised in making a connection, away from the caller's signals."""

    def __init__(self, error: Exception) -> None:
        self.orig = getattr(error, "orig", None) or error


class Connector:
    """One book's connections. It adds the dialect and the placeholder style to `options`.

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
        self.pool, schema = self._pool_for(target, options, prepare, allow_async)
        self.pool.books.add(self)
        self.engine = engine = self.pool.engine
        self.dialect, self.is_async = DIALECTS[engine.dialect.name], engine.dialect.is_async
        self.safe_url = engine.url.set(query={}).render_as_string(hide_password=True)
        self.borrowed = engine is target
        self.file = SqliteFile(str(engine.url.database)) if self.dialect == "sqlite" else None
        if self.is_async and not allow_async:
            raise invalid("url", f"has the async driver {engine.driver}: use holdbook.aio")
        if engine.dialect.paramstyle not in PLACEHOLDERS:
            raise invalid("url", f"cannot use the driver {engine.driver}")

        dbapi = engine.dialect.loaded_dbapi
        is_psycopg = engine.driver == "psycopg" and not self.is_async
        self.pipelines = is_psycopg and dbapi.Pipeline.is_supported()
        placeholders = "dollar" if self.pipelines else PLACEHOLDERS[engine.dialect.paramstyle]
        self.fields = options | {"dialect": self.dialect, "placeholders": placeholders}
        self.fields |= {} if schema is None else {"inheritedSchema": schema}
        self.options = encode(self.fields)
        self.timeout, self.margin = timeouts(self.options)
        with core_errors():
            self.setup = msgspec.json.decode(_native.connection_setup(self.options), type=list[str])
        # Anything else is not the database's doing, and may be from a signal's handler.
        self.errors: tuple[type[Exception], ...] = (
            *(dbapi.Error, sqlalchemy.exc.SQLAlchemyError, UnicodeError, _Unreachable),
            *([OSError] if self.is_async else []),
        )
        self.rows_read = 0
        self.exhausted: str | None = None
        """The pool that a session is waiting for, or last waited for in vain."""

    def _pool_for(
        self, target: str | URL | Engine, options: Fields, prepare: bool, allow_async: bool
    ) -> tuple[Pool, str | None]:
        """Gives the schema of the URL or the engine too."""
        schema = None
        if isinstance(target, Engine):
            schema = (target.get_execution_options().get("schema_translate_map") or {}).get(None)
            # It connects as the application has set it up. But the book changes the settings of a
            # SQLite connection, so it never uses the application's own.
            if checked_url(target.url).get_backend_name() != "sqlite":
                return Pool(target), schema
            target = target.url
        url = read_url(target)
        if (server := url.server) is None:
            return Pool(sqlite_engine(url, options)), schema
        if is_async(url) and not allow_async:
            raise invalid("url", f"has the async driver {url.driver}: use holdbook.aio")
        loop = asyncio.get_running_loop() if is_async(url) else None
        key = url.for_sqlalchemy().drivername, server, prepare, loop
        engine = partial(server_engine, url, server, prepare)
        return Pool.shared(self, key, server.connection_limit, engine), url.schema

    def session(self) -> "Session":
        """For a `with` block."""
        return Session(self)

    def note_exhausted(self, wait: str) -> None:
        self.exhausted = wait

    def connect(self, deadline: Deadline) -> Link:
        """A new connection, or one of the application's."""
        if self.file is not None:
            self.file.check()
        if self.dialect == "sqlite" or (self.borrowed and _has_one_ready(self.engine.pool)):
            return self._open()
        if self.borrowed and _is_exhausted(self.engine.pool):
            self.note_exhausted("applicationPool")
        wait = self.exhausted or "connection"
        if self.is_async:
            return deadline.in_task(wait, self._open_elsewhere)
        return deadline.in_thread(wait, self._open_elsewhere, _give_back)

    def _open(self) -> Link:
        if self.borrowed:
            try:
                outer = self.engine.connect()
            except sqlalchemy.exc.TimeoutError:
                raise TimedOut("applicationPool") from None
            return Link(self.engine, outer.connection.dbapi_connection, outer)
        pooled = self.engine.raw_connection()
        pooled.detach()
        return Link(self.engine, pooled.dbapi_connection)

    def _open_elsewhere(self) -> Link:
        try:
            return self._open()
        except TimedOut:
            raise
        except Exception as error:
            raise _Unreachable(error) from None

    def drop_idle_connections(self) -> None:
        """After one was lost or silent, the idle ones are likely to be so too."""
        self.engine.dispose() if self.borrowed else self.pool.drop_idle_connections()

    def close(self) -> None:
        """Waits for the sessions under way, then closes the connections that no other book uses."""
        self.pool.close_for(self)


def _give_back(link: Link) -> None:
    link.close() if link.outer is None else link.outer.close()


def _has_one_ready(pool: Any) -> bool:
    """Whether a checkout needs no wait, no ping and no new connection. SQLAlchemy has no public way
    to ask. Where it cannot be told, another thread does the checkout, which is only slower."""
    try:
        record = pool._pool.queue[-1 if pool._pool.use_lifo else 0]
        oldest = time.time() - pool._recycle if pool._recycle > -1 else 0
        oldest = max(oldest, pool._invalidate_time, record._soft_invalidate_time)
        return bool(not pool._pre_ping and record.dbapi_connection and record.starttime > oldest)
    except (AttributeError, IndexError):
        return False


def _is_exhausted(pool: Any) -> bool:
    overflow = getattr(pool, "_max_overflow", -1)
    return bool(overflow > -1 and pool.checkedout() >= pool.size() + overflow)


class Session:
    """One connection, from a run's first script to its last. After a failure it reconnects.

    `close` waits for it unless it is in the `background`.
    """

    def __init__(
        self, connector: Connector, deadline: float | None = None, *, background: bool = False
    ) -> None:
        self._connector = connector
        self._deadline = Deadline(connector.timeout, deadline)
        self._place = Place(None if background else connector)
        self._link: Link | None = None
        self._has_place = self._has_failed = self._is_reusable = False

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        self._is_reusable = not raised
        self._end()

    def use(self, work: Callable[..., T], *args: object) -> T:
        """Like a `with` block, but it also ends the session if a signal's exception comes just as
        that begins or ends."""
        try:
            result = work(self, *args)
            self._is_reusable = True
            self._end()
        except BaseException:
            self._is_reusable = False
            self._end()
            raise
        return result

    def run(self, script: Script) -> dict[str, Any]:
        """The outcome of a script, as the core takes it."""
        if script.delay_ms:
            time.sleep(script.delay_ms / 1000)
        connector, deadline, wait = self._connector, self._deadline, "connection"
        if script.renews_timeout:
            deadline.renew()
        try:
            if time.monotonic() >= deadline.at:
                raise TimedOut("turn")
            link = self._link or self._connect()
            execute = link.execute or self._watch(self._prepare, link)
            wait = "reply"
            if connector.file is None:
                results = self._watch(execute, script.statements)
            else:
                connector.file.before_script(link.raw, link.log_inode)
                results = execute(script.statements)
                link.log_inode = connector.file.after_script(link.log_inode)
        except TimedOut as timed_out:
            self.discard()
            return {"timeout": timed_out.wait}
        except connector.errors as caught:
            error = caught
        else:
            self._has_failed = False
            if deadline.is_cut():
                self.discard()
                return {"timeout": wait}
            connector.rows_read += sum(map(len, results))
            return {"rows": results}
        raise_any_interruption(error)
        cause = getattr(error, "orig", None) or error
        self._abandon_transaction(cause)
        if deadline.is_cut():
            return {"timeout": wait}
        return {"failure": {"code": error_code(cause), "message": f"{connector.safe_url}: {cause}"}}

    def _watch(self, work: Callable[..., T], *args: object) -> T:
        if self._connector.dialect == "sqlite":
            return work(*args)
        link: Any = self._link
        return self._deadline.watch(lambda: link.raw, work, *args)

    def _connect(self) -> Link:
        connector, pool = self._connector, self._connector.pool
        if not self._has_place:
            pool.enter(self._place, self._deadline, connector.note_exhausted)
            self._has_place = True
        connector.exhausted = None
        link = pool.take_idle(oldest=self._has_failed)
        # The idle ones may be to the same dead or demoted server, so one makes room for a new one.
        if link is not None and self._has_failed:
            link.close()
            link = None
        self._link = link or connector.connect(self._deadline)
        connector.exhausted = None
        return self._link

    def _prepare(self, link: Link) -> Callable[[Any], list[Any]]:
        if link.outer is not None:
            link.outer.execution_options(isolation_level="AUTOCOMMIT")
        if self._connector.pipelines:
            from holdbook._psycopg import Psycopg

            link.execute = partial(Psycopg(link.raw, is_callers=False).pipeline, prepare=True)
        else:
            link.cursor = link.raw.cursor()
            run_one_by_one(link.cursor, [Statement(sql) for sql in self._connector.setup])
            link.execute = partial(run_one_by_one, link.cursor)
        return link.execute

    def _abandon_transaction(self, cause: Any) -> None:
        connector, link = self._connector, self._link
        if link is None:
            return
        if connector.dialect == "sqlite":
            with suppress(sqlite3.Error):
                link.raw.rollback()
                return
        lost = self._deadline.is_cut() or connector.engine.dialect.is_disconnect(
            cause, link.raw, None
        )
        self._has_failed = True
        if connector.dialect == "mysql" and not lost:
            self._release_locks(link)
        self.discard()
        if lost:
            connector.drop_idle_connections()

    def _release_locks(self, link: Link) -> None:
        """MySQL would keep them until it notices that the connection is closed."""
        try:
            self._watch(link.raw.rollback)
        except self._connector.errors as caught:
            error = caught
        else:
            return
        raise_any_interruption(error)

    def discard(self) -> None:
        if self._link is not None:
            self._link.close()
        self._link = None

    def _end(self) -> None:
        """It can be run again after an interruption."""
        try:
            link = self._link
            if link is not None and self._is_reusable:
                if link.outer is None:
                    self._link = None
                    self._connector.pool.keep(link)
                else:
                    self._return(link.outer)
            self.discard()
        finally:
            self._place.has_left = True
            self._connector.pool.leave(self._place)

    def _return(self, outer: sqlalchemy.Connection) -> None:
        """On MySQL this takes round trips. The calls have their answers whatever comes of it."""
        self._deadline.at = max(self._deadline.at, time.monotonic() + self._connector.margin)
        try:
            # So that the rollback is not left to the pool, which swallows any exception.
            outer.begin()
            self._watch(outer.close)
        except self._connector.errors as caught:
            error = caught
        else:
            self._link = None
            return
        raise_any_interruption(error)
