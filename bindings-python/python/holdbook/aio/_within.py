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

from holdbook._adapters import Adapter, Rows, Wrapper, adapt, is_of
from holdbook._connector import Statement
from holdbook._error import invalid
from holdbook._within import WithinDrivers

_SQLALCHEMY = "sqlalchemy.ext.asyncio"
# By the id of each session or connection that is in a call.
_turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()


@dataclass
class _Cancellation:
    requested: bool = False
    can_interrupt: bool = False


class _Cancellable(Wrapper):
    """Stops only at a statement that has parameters. The savepoint is known to exist there, and
    on PostgreSQL a rollback to one that does not would fail the caller's transaction."""

    def __init__(self, inner: Adapter, cancellation: _Cancellation) -> None:
        super().__init__(inner)
        self._cancellation = cancellation

    def run(self, statements: Sequence[Statement], prepare: bool) -> list[Rows]:
        cancellation, results = self._cancellation, []
        for statement in statements:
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
    async with _turns.setdefault(id(connection), asyncio.Lock()):
        if is_of(connection, _SQLALCHEMY, "AsyncSession"):
            return await call_within(drivers, await connection.connection(), operation, input)
        if not is_of(connection, _SQLALCHEMY, "AsyncConnection"):
            kind = type(connection).__name__
            problem = f"must be a SQLAlchemy AsyncConnection or AsyncSession, not {kind}"
            raise invalid("connection", problem)
        cancellation = _Cancellation()

        def run(inner: Connection) -> msgspec.Raw:
            return drivers.run(_Cancellable(adapt(inner), cancellation), operation, input)

        return await _to_its_end(asyncio.create_task(connection.run_sync(run)), cancellation)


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
