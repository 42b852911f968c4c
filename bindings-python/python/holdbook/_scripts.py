"""The core's scripts, and what a database's driver makes of them."""

import sqlite3
import sys
from collections.abc import Sequence
from traceback import walk_tb
from typing import Any

import msgspec

PLACEHOLDERS = {
    "qmark": "question",
    "format": "percent",
    "pyformat": "percent",
    "numeric_dollar": "dollar",
}
_BELOW_PYMYSQL = ("pymysql", "socket", "ssl", "gevent", "eventlet")


class Statement(msgspec.Struct):
    sql: str
    params: tuple[int | str, ...] = ()


class Script(msgspec.Struct, rename="camel"):
    statements: list[Statement]
    delay_ms: int = 0
    renews_timeout: bool = False


def run_one_by_one(cursor: Any, statements: Sequence[Statement]) -> list[Any]:
    results = []
    for statement in statements:
        cursor.execute(statement.sql, statement.params)
        # asyncpg's rows are no sequences.
        results.append(list(map(tuple, cursor.fetchall())) if cursor.description else [])
    return results


def error_code(error: BaseException) -> str:
    # Before Python 3.11, SQLite's errors have only their text.
    if isinstance(error, sqlite3.OperationalError) and str(error) == "database is locked":
        return "SQLITE_BUSY"
    for name in ("sqlite_errorname", "sqlstate", "pgcode"):
        if (code := getattr(error, name, None)) and not isinstance(error.args[0], int):
            return str(code)
    # MySQL's drivers put its error number first.
    return str(error.args[0]) if error.args and isinstance(error.args[0], int) else ""


def raise_any_interruption(error: BaseException) -> None:
    """Raises a signal's exception that a driver has hidden behind this error of its own.

    psycopg can fail as it tidies up after a `KeyboardInterrupt`, and PyMySQL takes any `OSError`,
    such as a time limit's `TimeoutError`, for a lost connection. Call this outside the `except`.
    """
    callers = sys.exc_info()[1]
    while (earlier := error.__context__) is not None and earlier is not callers:
        if isinstance(earlier, KeyboardInterrupt | SystemExit):
            raise earlier
        if type(error).__module__ == "pymysql.err" and isinstance(earlier, OSError):
            modules = [frame.f_globals["__name__"] for frame, _ in walk_tb(earlier.__traceback__)]
            if modules and modules[-1].partition(".")[0] not in _BELOW_PYMYSQL:
                raise earlier
        error = earlier
