"""Noticing that a SQLite file is no longer the one that a book has open.

SQLite goes on writing to a file that has been deleted or replaced, and reports no error.
"""

import os
import sqlite3
from contextlib import closing

from holdbook._generated.errors import StorageFailed

_REPLACED = (
    "the file or its write-ahead log has been replaced or deleted while the book was open: stop "
    "every process that uses it, restore it, and open the book again"
)
# Whether a file that is smaller than before should not be, as it would be after `VACUUM`.
_LACKS_PAGES = (
    "SELECT 1 FROM pragma_page_count, pragma_page_size, pragma_auto_vacuum "
    "WHERE auto_vacuum = 0 AND page_count * page_size >= ?"
)


class FileReplaced(sqlite3.OperationalError):
    def __init__(self, *, has_run: bool) -> None:
        super().__init__(_REPLACED)
        # SQLite's own code for it, which tells the core that nothing was written.
        self.sqlite_errorname = "" if has_run else "SQLITE_READONLY_DBMOVED"


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except FileNotFoundError:
        return None


class SqliteFile:
    """One handle's file. Once that has been replaced, every check fails."""

    def __init__(self, path: str) -> None:
        self._path = os.path.abspath(path)
        self._log_path = f"{os.path.realpath(path)}-wal"
        self._inode: int | None = None
        self._size = 0
        self._is_replaced = False

    def check(self, log: int | None = None, *, has_run: bool = False) -> os.stat_result | None:
        """`log` is the inode of a connection's log. A new log is made when none has it open."""
        main = _stat(self._path)
        if self._inode is not None and self._inode != (main and main.st_ino):
            self._is_replaced = True
        if log is not None and log != self._log_inode():
            self._is_replaced = True
        if self._is_replaced:
            raise FileReplaced(has_run=has_run)
        return main

    def before_script(self, connection: sqlite3.Connection, log: int | None) -> None:
        """A file that was overwritten in place keeps its inode, but an older copy is smaller."""
        size, main = self._size, self.check(log)
        if main is not None and main.st_size < size:
            with closing(connection.execute(_LACKS_PAGES, [size])) as cursor:
                self._is_replaced |= bool(cursor.fetchall())
            self.check()
            self._size = main.st_size

    def after_script(self, log: int | None) -> int | None:
        """Gives the `log` for the connection's next script."""
        if main := self.check(log, has_run=True):
            self._inode, self._size = main.st_ino, max(self._size, main.st_size)
        return log or self._log_inode()

    def check_for_caller(self) -> None:
        """Before a call in a caller's transaction."""
        try:
            self.after_script(None)
        except FileReplaced:
            message = f"the database failed, and nothing was changed: {_REPLACED}"
            raise StorageFailed(message, detail=_REPLACED) from None

    def _log_inode(self) -> int | None:
        found = _stat(self._log_path)
        return None if found is None else found.st_ino
