"""One call at a time on a caller's connection, and no end of its transaction in the midst of one.

A call's statements bypass SQLAlchemy. After a rollback, as when `gather` has failed, the rest of
them would run in the transaction of whoever had the connection next.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakKeyDictionary, WeakSet

from sqlalchemy import Connection, Transaction, event
from sqlalchemy.util import await_only

from holdbook._generated.errors import NoTransaction

_ENDS = ("commit", "rollback", "prepare_twophase", "commit_twophase", "rollback_twophase")
_SAVEPOINT_ENDS = ("release_savepoint", "rollback_savepoint")


def transaction_ended() -> NoTransaction:
    return NoTransaction("the transaction ended before this call had its turn: await it sooner")


class Turns:
    """It must not keep its connection alive."""

    def __init__(self, connection: Connection) -> None:
        self._lock = asyncio.Lock()
        self._calls = 0
        self._invalidations = 0
        # SQLAlchemy counts each of these as active until the database has answered.
        self._ending: WeakSet[Transaction] = WeakSet()
        for name in _ENDS:
            event.listen(connection, name, self._before_end)
        for name in _SAVEPOINT_ENDS:
            event.listen(connection, name, self._before_savepoint_end)

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        if any(transaction.is_active for transaction in self._ending):
            raise transaction_ended()
        invalidations = self._invalidations
        self._calls += 1
        try:
            async with self._lock:
                if invalidations != self._invalidations:
                    raise transaction_ended()
                yield
        finally:
            self._calls -= 1

    def _before_end(self, connection: Connection, *_: object) -> None:
        self._wait_for_calls(connection, connection.get_transaction())

    def _before_savepoint_end(self, connection: Connection, *_: object) -> None:
        self._wait_for_calls(connection, connection.get_nested_transaction())

    def _wait_for_calls(self, connection: Connection, transaction: Transaction | None) -> None:
        # SQLAlchemy also rolls back after a `begin` that failed, which may be a call's own.
        if transaction is None:
            return
        self._ending.add(transaction)
        if not self._calls:
            return
        try:
            await_only(self._lock.acquire())
        except BaseException as error:
            # The end will not be sent now, and SQLAlchemy would pool the connection as it is.
            self._invalidations += 1
            connection.invalidate(error)
            raise
        self._lock.release()


_turns: WeakKeyDictionary[Connection, Turns] = WeakKeyDictionary()


def turns_on(connection: Connection) -> Turns:
    """All books share a connection's turns."""
    if connection not in _turns:
        _turns[connection] = Turns(connection)
    return _turns[connection]
