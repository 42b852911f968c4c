"""Noticing that the SQLite file of a Django connection has been replaced."""

from collections.abc import Callable
from typing import Any, TypeVar

from holdbook._sqlite_file import SqliteFile

T = TypeVar("T")


class _ConnectionsFile(SqliteFile):
    """Django's next connection opens whatever file is there then, so each has one of these."""

    def __init__(self, raw: object, path: str) -> None:
        super().__init__(path)
        self.raw = raw
        self.log_inode: int | None = None


def _file_of(connection: Any) -> _ConnectionsFile | None:
    raw = connection.connection
    if connection.vendor != "sqlite" or raw is None:
        return None
    file: _ConnectionsFile | None = getattr(connection, "_holdbook_file", None)
    if file is None or file.raw is not raw:
        with connection.wrap_database_errors:
            _, _, path = raw.execute("PRAGMA database_list").fetchall()[0]
        # A database in memory has no path.
        file = connection._holdbook_file = _ConnectionsFile(raw, path) if path else None
    return file


def check_file(connection: Any) -> None:
    """Before a call in a caller's transaction."""
    if file := _file_of(connection):
        file.check_for_caller()


def on_checked_file(connection: Any, script: Callable[[], T]) -> T:
    if (file := _file_of(connection)) is None:
        return script()
    with connection.wrap_database_errors:
        file.before_script(connection.connection, file.log_inode)
        results = script()
        file.log_inode = file.after_script(file.log_inode)
    return results
