"""Running the core's scripts on Django's connection, outside any transaction of the caller's."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from django.db import Error
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.transaction import TransactionManagementError

from holdbook._calls import Fields
from holdbook._deadline import Deadline, TimedOut, timeouts
from holdbook._generated.errors import StorageFailed
from holdbook._scripts import Script, error_code, raise_any_interruption, run_one_by_one
from holdbook._wire import encode
from holdbook.django._settings import Settings
from holdbook.django._sqlite_file import on_checked_file

T = TypeVar("T")

# The driver does its own waiting for the file, and its own checkpoints. Any write may move text
# that is redacted later.
_PRAGMAS = {"busy_timeout": "0", "wal_autocheckpoint": "0", "secure_delete": "ON"}
# What a migration from format 1 changes besides.
_MIGRATION_PRAGMAS = ("foreign_keys", "legacy_alter_table", "temp_store")
# In a transaction, and in one that has failed.
_LIBPQ_IN_TRANSACTION = (2, 3)
_NO_SUCH_SAVEPOINT = "1305"


def in_transaction(connection: BaseDatabaseWrapper, deadline: Deadline) -> bool:
    if connection.connection is None:
        return connection.in_atomic_block or not connection.settings_dict["AUTOCOMMIT"]
    if connection.in_atomic_block or not connection.autocommit:
        return True
    if connection.vendor == "mysql":
        return deadline.watch(lambda: connection.connection, _has_mysql_transaction, connection)
    return _begun_by_hand(connection)


def _begun_by_hand(connection: BaseDatabaseWrapper) -> bool:
    """Django knows nothing of a plain `BEGIN`, or of psycopg's `transaction()`."""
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
    except connection.Database.Error as caught:
        error = caught
    else:
        return True
    if error_code(error) == _NO_SUCH_SAVEPOINT:
        return False
    # On a new connection the call would commit without the rest of a transaction that is lost.
    with suppress(Error):
        connection.close()
    raise_any_interruption(error)
    detail = f"the connection is lost or silent, with any transaction that it had: {error}"
    raise StorageFailed(
        f"the database failed, and nothing was changed: {detail}", detail=detail
    ) from error


class DjangoConnector:
    """Lends the current thread's connection, and gives it back with the settings that it had."""

    def __init__(self, settings: Settings, options: Fields) -> None:
        self._settings = settings
        self.dialect = settings.connection.vendor
        self.options = encode(options | {"dialect": self.dialect, "placeholders": "percent"})
        self.timeout, _ = timeouts(self.options)
        self.rows_read = 0

    @contextmanager
    def session(self) -> Iterator["DjangoSession"]:
        connection, deadline = self._settings.connection, Deadline(self.timeout)
        if in_transaction(connection, deadline):
            raise TransactionManagementError("this cannot be done inside a transaction")
        session = DjangoSession(self, connection, deadline)
        try:
            yield session
        except BaseException:
            session.end_interrupted()
            raise
        session.restore_pragmas()

    def close(self) -> None:
        pass


def _discard(late: Any) -> None:
    """With Django's option `pool`, a connection belongs to psycopg's."""
    pool = getattr(late, "_pool", None)
    pool.putconn(late) if pool else late.close()


class DjangoSession:
    """No transaction may be open when it begins."""

    def __init__(
        self, connector: DjangoConnector, connection: BaseDatabaseWrapper, deadline: Deadline
    ) -> None:
        self._connector, self._connection, self._deadline = connector, connection, deadline
        self._pragmas: dict[str, int] = {}
        self._has_begun = False
        self._wait = "connection"

    def use(self, work: Callable[..., T], *args: object) -> T:
        """It ends the session even if a signal's exception comes just as `work` ends."""
        try:
            result = work(self, *args)
            self.restore_pragmas()
        except BaseException:
            self.end_interrupted()
            raise
        return result

    def end_interrupted(self) -> None:
        # Django itself may have refused the call, as it does in async code.
        if self._has_begun:
            self.abandon_transaction(interrupted=True)
        self.restore_pragmas()

    def run(self, script: Script) -> dict[str, Any]:
        """The outcome of a script, as the core takes it."""
        if script.delay_ms:
            time.sleep(script.delay_ms / 1000)
        deadline, connection = self._deadline, self._connection
        if script.renews_timeout:
            deadline.renew()
        try:
            if not deadline.left():
                raise TimedOut("turn")
            if connection.vendor == "sqlite":
                return self._run(script)
            outcome = deadline.watch(lambda: connection.connection, self._run, script)
            if deadline.is_cut():
                raise TimedOut(self._wait)
        except TimedOut as timed_out:
            self.abandon_transaction(interrupted=True)
            return {"timeout": timed_out.wait}
        return outcome

    def _run(self, script: Script) -> dict[str, Any]:
        self._wait = "connection"
        try:
            self._connect()
            with self._connection.cursor() as cursor:
                self._has_begun, self._wait = True, "reply"
                self._set_pragmas()
                run = partial(run_one_by_one, cursor, script.statements)
                results = on_checked_file(self._connection, run)
        except Error as caught:
            error = caught
        else:
            self._connector.rows_read += sum(map(len, results))
            return {"rows": results}
        raise_any_interruption(error)
        self.abandon_transaction(interrupted=False)
        return {"failure": {"code": error_code(error.__cause__ or error), "message": str(error)}}

    def _connect(self) -> None:
        """As Django would, but with only the driver's own `connect` in another thread. The rest
        uses a socket that can be cut."""
        connection: Any = self._connection
        connection.close_if_health_check_failed()
        if connection.connection is not None or connection.vendor == "sqlite":
            return
        usual, deadline = connection.get_new_connection, self._deadline
        try:
            connection.get_new_connection = lambda params: deadline.note_socket(
                deadline.in_thread("connection", partial(usual, params), _discard)
            )
            connection.ensure_connection()
        finally:
            vars(connection).pop("get_new_connection", None)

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
                if interrupted:
                    # This fails unless a checkpoint was under way.
                    connection.connection.execute("DETACH holdbook_lock")
                return
            if not interrupted:
                # psycopg2's own `rollback` does nothing in autocommit. MySQL would keep the locks
                # until it notices that the connection is closed.
                with closing(connection.connection.cursor()) as cursor:
                    cursor.execute("ROLLBACK")
                if vendor == "postgresql":
                    return
        self._pragmas = {}
        with suppress(Error):
            connection.close()
