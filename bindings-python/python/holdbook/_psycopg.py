"""A script on a psycopg connection, in one round trip.

This uses libpq's pipeline directly. psycopg's own sends each statement by itself, and drops every
prepared statement of the connection at each rollback to a savepoint.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

import psycopg
from psycopg import generators, pq
from psycopg.abc import PQGen
from psycopg.pq.abc import PGconn, PGresult
from psycopg.rows import tuple_row

from holdbook._adapters import Adapter, Rows
from holdbook._error import invalid
from holdbook._scripts import Statement

_CANCEL_SECONDS = 5
_HAS_PIPELINES = psycopg.Pipeline.is_supported()
# How psycopg knows a prepared statement: by its text, and the types of its parameters.
_Key = tuple[bytes, tuple[int, ...]]


def adapt_psycopg(connection: psycopg.Connection[Any]) -> Adapter:
    if _HAS_PIPELINES:
        return Psycopg(connection)
    cursor = partial(psycopg.Cursor, connection, row_factory=tuple_row)
    return Adapter(connection, "postgresql", "percent", cursor)


class Psycopg(Adapter):
    connection: psycopg.Connection[Any]
    pipelines = True

    def __init__(self, connection: psycopg.Connection[Any], is_callers: bool = True) -> None:
        super().__init__(connection, "postgresql", "dollar")
        self._is_callers = is_callers

    def check(self) -> None:
        if not self.connection.closed and self.connection.pgconn.pipeline_status:
            raise invalid("connection", "must not be in pipeline mode")

    def run(self, statements: Sequence[Statement], prepare: bool) -> list[Rows]:
        connection = self.connection
        if connection.closed or connection.pgconn.transaction_status == pq.TransactionStatus.IDLE:
            # psycopg sends its `BEGIN` with this. It is the savepoint, or a rollback to that.
            connection.execute(statements[0].sql.encode(), prepare=False)
            return [[], *self.pipeline(statements[1:], prepare)]
        return self.pipeline(statements, prepare)

    def pipeline(self, statements: Sequence[Statement], prepare: bool) -> list[Rows]:
        connection, pgconn = self.connection, self.connection.pgconn
        encoding = connection.info.encoding
        prepare = prepare and connection.prepare_threshold is not None
        results: list[PGresult] = []
        # For each result, the statement that it prepares, if it is not that of running one.
        prepares: list[tuple[_Key, bytes] | None] = []
        with connection.lock:
            pgconn.enter_pipeline_mode()
            try:
                for statement in statements:
                    sql = statement.sql.encode()
                    params = [str(param).encode(encoding) for param in statement.params]
                    if prepare and params:
                        pgconn.send_query_prepared(self._name(sql, prepares), params)
                    else:
                        pgconn.send_query_params(sql, params)
                    prepares.append(None)
                pgconn.pipeline_sync()
                connection.wait(_exchange(pgconn, results))
                pgconn.exit_pipeline_mode()
            except BaseException as error:
                # One of the book's own is closed instead.
                if self._is_callers:
                    self._abandon_pipeline()
                if not isinstance(error, psycopg.Error):
                    raise
                # A server that ends the connection says why first.
                if not (connection.closed and results and _has_failed(results[-1])):
                    raise

            rows, known = [], len(connection._prepared._names)
            for result, prepared in zip(results, prepares, strict=False):
                if _has_failed(result):
                    break
                if prepared is None:
                    rows.append(_rows(result, encoding))
                else:
                    connection._prepared._names[prepared[0]] = prepared[1]
                    connection._prepared._rotate()
                    known += 1
        for result in filter(_has_failed, results):
            raise psycopg.errors.error_from_result(result, encoding)
        if known > len(connection._prepared._names):
            # psycopg frees the statements that it has evicted only after a query of its own.
            connection.execute(b"SELECT", prepare=False)
        return rows

    def _name(self, sql: bytes, prepares: list[tuple[_Key, bytes] | None]) -> bytes:
        """Prepares a statement, unless that has been done.

        It is kept in psycopg's own list, to which there is no public way. Only that list knows when
        psycopg has dropped the connection's statements, as it does after a rollback.
        """
        key, names = (sql, ()), self.connection._prepared._names
        if key in names:
            names.move_to_end(key)
            return names[key]
        if name := dict(filter(None, prepares)).get(key):
            return name
        # Behind a pooler that does not track them, no other client's statement has this name.
        name = f"holdbook_{uuid4().hex}".encode()
        self.connection.pgconn.send_prepare(name, sql)
        prepares.append((key, name))
        return name

    def _abandon_pipeline(self) -> None:
        """Stops what is running and reads what is left, so that the connection can be used."""
        pgconn = self.connection.pgconn
        with suppress(psycopg.Error):
            if pgconn.transaction_status == pq.TransactionStatus.ACTIVE:
                # The older `cancel` has no timeout.
                cancel = getattr(self.connection, "cancel_safe", None)
                cancel(timeout=_CANCEL_SECONDS) if cancel else self.connection.cancel()
                # It may have been interrupted before its own.
                pgconn.pipeline_sync()
            while pgconn.transaction_status == pq.TransactionStatus.ACTIVE:
                self.connection.wait(_exchange(pgconn, []))
            pgconn.exit_pipeline_mode()


def _exchange(pgconn: PGconn, results: list[PGresult]) -> PQGen[None]:
    """Sends what is queued, and adds to `results` up to the next synchronization point."""
    yield from generators.send(pgconn)
    while pgconn.transaction_status == pq.TransactionStatus.ACTIVE:
        result = yield from generators.fetch(pgconn)
        if result is not None:
            if result.status == pq.ExecStatus.PIPELINE_SYNC:
                return
            results.append(result)
    raise psycopg.OperationalError("the connection is lost")


def _has_failed(result: PGresult) -> bool:
    return result.status == pq.ExecStatus.FATAL_ERROR


def _rows(result: PGresult, encoding: str) -> Rows:
    value, columns = result.get_value, range(result.nfields)
    return [
        [None if (cell := value(row, at)) is None else cell.decode(encoding) for at in columns]
        for row in range(result.ntuples)
    ]
