"""Running a call inside a caller's async transaction, wholly or not at all.

The call has a task of its own, which a cancelled caller waits for. So the rollback to its savepoint
is finished before the caller goes on, however often that is cancelled.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import msgspec
from sqlalchemy import Connection

from holdbook._adapters import Rows, Wrapper, adapt, is_of
from holdbook._error import invalid
from holdbook._scripts import Statement
from holdbook._within import WithinDrivers
from holdbook.aio._turns import transaction_ended, turns_on

_SQLALCHEMY = "sqlalchemy.ext.asyncio"
# By the id of each session that is being asked for its connection.
_asking: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()


@dataclass
class _Cancellation:
    requested: bool = False
    can_interrupt: bool = False


class _Cancellable(Wrapper):
    """Stops only at a statement that has parameters. The savepoint is known to exist there, and
    on PostgreSQL a rollback to one that does not would fail the caller's transaction."""

    def __init__(self, outer: Connection, cancellation: _Cancellation) -> None:
        super().__init__(adapt(outer))
        self._outer, self._cancellation = outer, cancellation

    def run(self, statements: Sequence[Statement], prepare: bool) -> list[Rows]:
        cancellation, results = self._cancellation, []
        for statement in statements:
            if self._outer.closed or self._outer.invalidated:
                raise transaction_ended()
            if statement.params and cancellation.requested:
                raise asyncio.CancelledError
            # SQLite's thread would go on with the statement.
            cancellation.can_interrupt = bool(statement.params) and self.dialect != "sqlite"
            try:
                results += self.inner.run([statement], prepare)
            finally:
                cancellation.can_interrupt = False
        return results


async def call_within(
    drivers: WithinDrivers, connection: Any, operation: str, input: str
) -> msgspec.Raw:
    if is_of(connection, _SQLALCHEMY, "async_scoped_session"):
        connection = connection()
    if is_of(connection, _SQLALCHEMY, "AsyncSession"):
        connection = await _connection_of(connection)
    if not is_of(connection, _SQLALCHEMY, "AsyncConnection"):
        kind = type(connection).__name__
        problem = f"must be a SQLAlchemy AsyncConnection or AsyncSession, not {kind}"
        raise invalid("connection", problem)
    cancellation = _Cancellation()

    def run(inner: Connection) -> msgspec.Raw:
        return drivers.run(_Cancellable(inner, cancellation), operation, input)

    async with turns_on(connection._proxied).take():
        # Before anything else can run, since closing waits for calls only in a transaction.
        if not connection.in_transaction():
            await connection.begin()
        return await _to_its_end(asyncio.create_task(connection.run_sync(run)), cancellation)


async def _connection_of(session: Any) -> Any:
    """A session can be asked by only one task at a time."""
    inner = session.sync_session
    transaction = inner.get_nested_transaction() or inner.get_transaction()
    async with _asking.setdefault(id(session), asyncio.Lock()):
        if transaction is not None and not transaction.is_active:
            raise transaction_ended()
        return await session.connection()


async def _to_its_end(task: asyncio.Task[msgspec.Raw], cancellation: _Cancellation) -> msgspec.Raw:
    cancelled = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            if cancellation.can_interrupt and not cancellation.requested:
                task.cancel()
            cancellation.requested, cancelled = True, error
    if cancelled is None:
        return task.result()
    # This keeps asyncio from logging it as never retrieved.
    if not task.cancelled():
        task.exception()
    raise cancelled
