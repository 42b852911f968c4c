"""Running the core's scripts on Django's connection, outside any transaction of the caller's."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from django.db import Error
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.transaction import TransactionManagementError

from holdbook._calls import Fields
from holdbook._connector import Script, _code, run_one_by_one
from holdbook._generated.errors import StorageFailed
from holdbook._wire import encode
from holdbook.django._settings import Settings

# The driver does its own waiting for the file, and any write may move text that is redacted later.
_PRAGMAS = {"busy_timeout": "0", "secure_delete": "ON"}
# What a migration from format 1 changes besides.
_MIGRATION_PRAGMAS = ("foreign_keys", "legacy_alter_table", "temp_store")
# In a transaction, and in one that has failed.
_LIBPQ_IN_TRANSACTION = (2, 3)
_NO_SUCH_SAVEPOINT = "1305"


def in_transaction(connection: BaseDatabaseWrapper) -> bool:
    if connection.connection is None:
        return connection.in_atomic_block or not connection.settings_dict["AUTOCOMMIT"]
    return connection.in_atomic_block or not connection.autocommit or _begun_by_hand(connection)


def _begun_by_hand(connection: BaseDatabaseWrapper) -> bool:
    """Django knows nothing of a plain `BEGIN`, or of psycopg's `transaction()`."""
    if connection.vendor == "mysql":
        return _has_mysql_transaction(connection)
    raw = connection.connection
    with suppress(Error), connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            return bool(raw.in_transaction)
        return raw.info.transaction_status in _LIBPQ_IN_TRANSACTION
    return False


def _has_mysql_transaction(connection: Any) -> bool:
    """mysqlclient does not give the server's status. Outside a transaction the release fails."""
    try:
        with closing(connection.connection.cursor()) as cursor:
            cursor.execute("SAVEPOINT holdbook_probe")
            cursor.execute("RELEASE SAVEPOINT holdbook_probe")
    except connection.Database.Error as error:
        if _code(error) == _NO_SUCH_SAVEPOINT:
            return False
        # On a new connection the call would commit without the rest of a transaction that is lost.
        with suppress(Error):
            connection.close()
        detail = f"the connection is lost, with any transaction that it had: {error}"
        raise StorageFailed(
            f"the database failed, and nothing was changed: {detail}", detail=detail
        ) from error
    return True


class DjangoConnector:
    """Lends the current thread's connection, and gives it back with the settings that it had."""

    def __init__(self, settings: Settings, options: Fields) -> None:
        self._settings = settings
        self.dialect = settings.connection.vendor
        self.options = encode(options | {"dialect": self.dialect, "placeholders": "percent"})
        self.rows_read = 0

    @contextmanager
    def session(self, *, checked: bool = False) -> Iterator["_Session"]:
        """`checked` says that no transaction is open. On MySQL, asking takes two statements."""
        connection = self._settings.connection
        if not checked and in_transaction(connection):
            raise TransactionManagementError("this cannot be done inside a transaction")
        session = _Session(self, connection)
        try:
            yield session
        except BaseException:
            # Django itself may have refused the call, as it does in async code.
            if session.has_begun:
                session.abandon_transaction(interrupted=True)
            raise
        finally:
            session.restore_pragmas()

    def close(self) -> None:
        pass


class _Session:
    def __init__(self, connector: DjangoConnector, connection: BaseDatabaseWrapper) -> None:
        self._connector, self._connection = connector, connection
        self._pragmas: dict[str, int] = {}
        self.has_begun = False

    def run(self, script: Script) -> dict[str, Any]:
        """The outcome of a script, as the core takes it."""
        if script.delay_ms:
            time.sleep(script.delay_ms / 1000)
        try:
            with self._connection.cursor() as cursor:
                self.has_begun = True
                self._set_pragmas()
                results = run_one_by_one(cursor, script.statements)
        except Error as error:
            self.abandon_transaction(interrupted=False)
            return {"failure": {"code": _code(error.__cause__ or error), "message": str(error)}}
        self._connector.rows_read += sum(map(len, results))
        return {"rows": results}

    def _set_pragmas(self) -> None:
        if self._connection.vendor != "sqlite" or self._pragmas:
            return
        with self._connection.wrap_database_errors:
            self._pragmas = {name: self._pragma(name) for name in (*_PRAGMAS, *_MIGRATION_PRAGMAS)}
            for name, value in _PRAGMAS.items():
                self._connection.connection.execute(f"PRAGMA {name} = {value}")

    def _pragma(self, name: str) -> int:
        return int(self._connection.connection.execute(f"PRAGMA {name}").fetchone()[0])

    def restore_pragmas(self) -> None:
        for name, value in self._pragmas.items():
            if self._pragma(name) != value:
                # This one reads as 2, but takes any number for `ON`.
                text = "FAST" if (name, value) == ("secure_delete", 2) else value
                self._connection.connection.execute(f"PRAGMA {name} = {text}")

    def abandon_transaction(self, *, interrupted: bool) -> None:
        """Keeps the connection where it can, since an `iterator()` may be reading from it. On MySQL
        only a new one is sure to have its settings back. Django reconnects by itself."""
        connection, vendor = self._connection, self._connection.vendor
        if connection.connection is None:
            return
        with suppress(Error), connection.wrap_database_errors:
            if vendor == "sqlite":
                connection.connection.rollback()
                return
            if vendor == "postgresql" and not interrupted:
                # psycopg2's own `rollback` does nothing in autocommit.
                with connection.connection.cursor() as cursor:
                    cursor.execute("ROLLBACK")
                return
        self._pragmas = {}
        with suppress(Error):
            connection.close()
