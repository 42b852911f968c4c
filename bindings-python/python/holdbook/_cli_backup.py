"""The command that backs a database up while it is in use."""

import argparse
import os
import sqlite3
import stat
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import holdbook
from holdbook._book import new_file
from holdbook._cli import Arguments, CommandError, Database, UrlDatabase, rows_of, stored_books
from holdbook._output import printable, progress
from holdbook._scripts import Script, Statement
from holdbook._store import import_lines


def backup(arguments: Arguments) -> None:
    """Copy every book to a new SQLite file. Writers may go on meanwhile."""
    database: Database = arguments.database
    names = [book.name for book in stored_books(database)]
    if not names:
        raise CommandError("the database has no books")
    source = _sqlite_file(database)
    with new_file(arguments.file) as partial:
        partial.touch(stat.S_IMODE(source.stat().st_mode) | 0o600 if source else 0o600)
        try:
            with progress(lambda: f"backing up: {partial.stat().st_size >> 20:,} MiB"):
                _copy_file(source, partial) if source else _copy_books(database, names, partial)
            with closing(sqlite3.connect(partial)) as copy:
                # Then it is one file, and reading it makes no other.
                copy.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.Error as error:
            raise CommandError(f"cannot make the backup: {error}") from error
        finally:
            for suffix in ("-wal", "-shm", "-journal"):
                Path(f"{partial}{suffix}").unlink(missing_ok=True)
    print(f"books backed up to {printable(os.fspath(arguments.file))}: {len(names):,}")


def _sqlite_file(database: Database) -> Path | None:
    connector = database.connector({"fieldCase": "snake", "readOnly": True})
    with closing(connector), connector.session() as session:
        if connector.dialect != "sqlite":
            return None
        outcome = session.run(Script([Statement("PRAGMA database_list")]))
    _, _, file = rows_of(outcome, "cannot find the file")[0]
    return Path(file) if file else None


def _copy_file(source: Path, destination: Path) -> None:
    """All pages in one step, which reads one snapshot. In several, each commit would restart it."""
    with (
        closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as live,
        closing(sqlite3.connect(destination)) as copy,
    ):
        live.backup(copy)


def _copy_books(database: Database, names: list[str], destination: Path) -> None:
    """Without the audit, since a damaged book needs its backup most."""
    copy = UrlDatabase(f"sqlite:///{quote(os.fspath(destination))}")
    for name in names:
        options = {"name": name, "fieldCase": "snake", "verify": False, "create": True}
        with database.open(name, read_only=True) as book:
            import_lines(copy.connector(options), _exported_lines(book))


def _exported_lines(book: holdbook.Book) -> Iterator[str]:
    page = book.export_page()
    yield from page.text.split("\n")
    while page.next is not None:
        page = book.export_page(after=page.next)
        yield from page.text.split("\n")


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    add(backup, "url").add_argument("file", help="the new file")
