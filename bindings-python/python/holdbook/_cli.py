"""The `holdbook` command. Those that change nothing open their book read-only."""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timezone
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Any, NoReturn, Protocol, cast

import holdbook
from holdbook import _native
from holdbook._calls import Fields
from holdbook._connector import Connector, Sessions
from holdbook._output import print_csv, print_json_list, print_table, printable, progress
from holdbook._scripts import Script, Statement
from holdbook._store import (
    MIGRATION_TIMEOUT_MS,
    MIGRATION_WAIT_MS,
    MigrationProgress,
    Store,
    import_lines,
    migrate_database,
)
from holdbook._wire import Value, encode

Arguments = argparse.Namespace
FINDINGS, FAILED = 1, 2
PAGE = 1000
# Each has more commands, and is built on this module.
COMMAND_MODULES = ("_cli_reports", "_cli_load", "_cli_backup", "_cli_consumers")

# On PostgreSQL, and on MySQL with or without the SQLSTATE.
_NO_SUCH_TABLE = ("42P01", "1146", "42S02")
_LAST = "FROM holdbook_log WHERE book = b.id AND seq > 0 ORDER BY seq DESC LIMIT 1"
_UNNUMBERED = "FROM holdbook_log WHERE book = b.id AND seq <= 0"
LIST_BOOKS = f"""
SELECT name, format, (SELECT seq {_LAST}), (SELECT at {_LAST}),
  (SELECT sum({{size}}) {_UNNUMBERED}), (SELECT max(at) {_UNNUMBERED})
FROM holdbook_books b ORDER BY name"""


class CommandError(Exception):
    """An error that is shown to the user as one line."""


ERRORS = (holdbook.HoldbookError, CommandError, OSError, UnicodeDecodeError)


class Database(Protocol):
    """What a command works on: that of a URL, or Django's."""

    def connector(self, options: Fields) -> Sessions: ...

    def open(self, name: str, *, read_only: bool) -> holdbook.Book: ...


class UrlDatabase:
    def __init__(self, url: str) -> None:
        self._url = url

    def connector(self, options: Fields) -> Sessions:
        return Connector(self._url, options)

    def open(self, name: str, *, read_only: bool) -> holdbook.Book:
        return holdbook.open(self._url, name=name, read_only=read_only, create=False, prepare=False)


class StoredBook(Value, frozen=True, rename="camel"):
    name: str
    format: int
    position: int
    last_commit: datetime | None


def rows_of(outcome: dict[str, Any], problem: str) -> Any:
    """Those of a script's only statement."""
    if "timeout" in outcome:
        error = json.loads(_native.timed_out(outcome["timeout"]))["error"]
        raise holdbook.StorageFailed(f"{problem}: {error['detail']}", detail=error["detail"])
    if "failure" in outcome:
        raise CommandError(f"{problem}: {outcome['failure']['message']}")
    return outcome["rows"][0]


def _is_new(connector: Sessions, failure: dict[str, str]) -> bool:
    """Whether a query has failed only for want of the tables, or of a file that can be made."""
    if isinstance(connector, Connector) and connector.dialect == "sqlite":
        file = Path(str(connector.engine.url.database))
        if not file.exists():
            return file.parent.is_dir()
    return failure["code"] in _NO_SUCH_TABLE or "no such table: holdbook_" in failure["message"]


def stored_books(database: Database, *, may_be_new: bool = False) -> list[StoredBook]:
    connector = database.connector({"fieldCase": "snake", "readOnly": True})
    query = _native.qualify(connector.options, LIST_BOOKS)
    with connector.session() as session:
        outcome = session.run(Script([Statement(query.format(size="size"))]))
        if "failure" in outcome:
            # Format 1 lacks that column, and has no commit without a position.
            outcome = session.run(Script([Statement(query.format(size=0))]))
    connector.close()
    if may_be_new and "failure" in outcome and _is_new(connector, outcome["failure"]):
        return []
    books = []
    for name, *numbers in rows_of(outcome, "cannot list the books"):
        # An integer may come as text.
        version, seq, at, unnumbered, later = (int(number or 0) for number in numbers)
        position = seq + unnumbered
        time = datetime.fromtimestamp((later or at) / 1000, timezone.utc)
        name = name if isinstance(name, str) else name.decode()
        books.append(StoredBook(name, version, position, time if position else None))
    return books


def book_name(arguments: Arguments) -> str:
    database: Database = arguments.database
    names = [arguments.book] if arguments.book else [b.name for b in stored_books(database)]
    if len(names) != 1:
        some = ", ".join(names[:10])
        raise CommandError(
            f"name a book with --book: {some}" if names else "the database has no books"
        )
    return str(names[0])


def open_book(arguments: Arguments, *, to_write: bool = False) -> holdbook.Book:
    database: Database = arguments.database
    name = book_name(arguments)
    if to_write:
        # A mistyped name must not start a new book.
        database.open(name, read_only=True).close()
    return database.open(name, read_only=not to_write)


def show_list(arguments: Arguments, items: Iterable[object], columns: str) -> None:
    if arguments.json:
        return print_json_list(items)
    header = columns.split()
    rows = ([getattr(item, column) for column in header] for item in items)
    return (print_csv if arguments.csv else print_table)(header, rows)


def books(arguments: Arguments) -> None:
    """List the books in a database."""
    show_list(arguments, stored_books(arguments.database), "name format position last_commit")


def schema(arguments: Arguments) -> None:
    """Print the SQL that makes the tables and views, for your own migrations."""
    options = encode({"fieldCase": "snake", "dialect": arguments.dialect})
    print("\n\n".join(f"{statement};" for statement in json.loads(_native.schema(options))))


def audit(arguments: Arguments) -> int:
    """Check every invariant of a book. Exits with 1 if anything is off."""
    with open_book(arguments) as book:
        store = cast(Store, book._backend)
        with progress(lambda: f"auditing: {store.connector.rows_read:,} rows read"):
            report = book.audit()
    if arguments.json:
        print(json.dumps(holdbook.to_wire(report)))
    elif arguments.csv or report.findings:
        show_list(arguments, report.findings, "kind id problem")
    if not (arguments.json or arguments.csv):
        verdict = "all is well" if report.ok else f"{len(report.findings):,} findings"
        print(f"{report.records:,} records checked: {verdict}")
    return 0 if report.ok else FINDINGS


def balances(arguments: Arguments) -> None:
    """List accounts with their balances."""
    with open_book(arguments) as book:
        accounts = holdbook.each(book.ledger.accounts, owner=arguments.owner, limit=PAGE)
        show_list(
            arguments, prefetched(accounts), "id owner status currency balance held available"
        )


def show(arguments: Arguments) -> None:
    """Show whatever has an id or a key, with its history, newest first."""
    with open_book(arguments) as book:
        if not book.history(arguments.id, limit=1).items:
            raise CommandError(f"nothing has the id or key {arguments.id!r}")
        show_list(arguments, holdbook.each(book.history, arguments.id), "position at kind stored")


def events(arguments: Arguments) -> None:
    """List events, oldest first. The positions of the latest may still change, but no uid."""
    with open_book(arguments) as book:
        listed = holdbook.each(book.events, after=arguments.after, limit=PAGE, provisional=True)
        show_list(arguments, prefetched(listed), "position uid at type id")


def prefetched(items: Iterator[object]) -> Iterator[object]:
    """Fetches the first page now, so that a refusal comes before any output."""
    return chain(list(islice(items, 1)), items)


def export(arguments: Arguments) -> None:
    """Write a whole book to a new file, or to standard output."""
    percents = [0]
    with open_book(arguments) as book, progress(lambda: f"exporting: {percents[-1]}%"):
        file = sys.stdout if arguments.file == "-" else arguments.file
        book.export(file, progress=percents.append)


def import_(arguments: Arguments) -> None:
    """Make a new book from an export, whole or not at all."""
    options = {"name": arguments.book, "fieldCase": "snake", "verify": not arguments.no_verify}
    # First. If the URL and the file were swapped, the error about the file would show the password.
    connector = arguments.database.connector(options | {"create": True})
    count = 0

    def counted(lines: Iterable[str]) -> Iterator[str]:
        nonlocal count
        for line in lines:
            count += 1
            yield line

    source = sys.stdin.fileno() if arguments.file == "-" else Path(arguments.file)
    with open(source, encoding="utf-8") as lines, progress(lambda: f"importing: {count:,} lines"):
        import_lines(connector, counted(lines))
    with open_book(arguments) as book:
        print(f"imported {printable(arguments.book)} up to position {book.about().position:,}")


def migrate(arguments: Arguments) -> None:
    """Migrate every book of a database from format 1. If it is interrupted, run it again."""
    latest = MigrationProgress()

    def report(reached: MigrationProgress) -> None:
        nonlocal latest
        latest = reached

    options: Fields = {"fieldCase": "snake", "lockTimeoutMs": MIGRATION_WAIT_MS}
    options["timeoutMs"] = min(max(arguments.timeout, 0), 2**22) * 1000
    with progress(lambda: f"migrating: {latest.records:,} open records read, {latest.stage:30}"):
        migrate_database(arguments.database.connector(options), report)
    if latest.books is None:
        return print("the database needs no migration")
    print(f"books migrated: {latest.books:,}, open records indexed: {latest.records:,}")
    if latest.damaged:
        print(f"damaged records kept as they are: {latest.damaged:,}. Run `holdbook audit`")


def without_passwords(message: str) -> str:
    """Hides a URL that was given in place of another argument, since errors quote those."""
    for argument in sorted(sys.argv[1:], key=len, reverse=True):
        if url := re.search(r"[\w+]+://.*(@|password=).*", argument, re.DOTALL):
            for quoted in (url[0], repr(url[0])[1:-1], json.dumps(url[0])[1:-1]):
                message = message.replace(quoted, "<URL>")
    return message


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(without_passwords(message))


def add_commands(root: argparse.ArgumentParser, *, with_url: bool) -> list[argparse.ArgumentParser]:
    """Without a URL, the caller gives the arguments their `database`."""
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def add(run: Callable[[Arguments], int | None], *options: str) -> argparse.ArgumentParser:
        about = run.__doc__
        name = run.__name__.rstrip("_").replace("_", "-")
        command = commands.add_parser(name, help=about, description=about)
        command.set_defaults(run=run)
        if "url" in options and with_url:
            example = "the database, such as sqlite:///bank.db"
            command.add_argument("database", type=UrlDatabase, metavar="url", help=example)
        if "book" in options:
            command.add_argument("--book", help="its name, if the database has several")
        if "formats" in options:
            formats = command.add_mutually_exclusive_group()
            formats.add_argument("--json", action="store_true", help="print JSON")
            formats.add_argument("--csv", action="store_true", help="print CSV")
        return command

    usual = ("url", "book", "formats")
    add(books, "url", "formats")
    add(schema).add_argument("dialect", choices=["sqlite", "postgresql", "mysql"])
    add(audit, *usual)
    add(balances, *usual).add_argument("--owner", help="only this owner's accounts")
    add(show, *usual).add_argument("id", help="an id, an account's id, or a key")
    add(events, *usual).add_argument("--after", type=int, help="only past this position")
    # With nargs="?" argparse would settle on the default as soon as it met an option.
    file = add(export, "url", "book").add_argument("file", default="-", metavar="[file]")
    file.required = False
    command = add(import_, "url")
    command.add_argument("file", help="an export, or - for standard input")
    command.add_argument("--book", required=True, help="its name in that database")
    command.add_argument(
        "--no-verify", action="store_true", help="skip the checksums and the audit, for a rescue"
    )
    add(migrate, "url").add_argument(
        "--timeout",
        type=int,
        default=MIGRATION_TIMEOUT_MS // 1000,
        help="for each step, in seconds",
    )
    for module in COMMAND_MODULES:
        import_module(f"holdbook.{module}").add_commands(add)
    return list(commands.choices.values())


def run(arguments: Arguments) -> int:
    """Gives the exit status, or raises one of `ERRORS`."""
    try:
        status: int = arguments.run(arguments) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. Python would otherwise fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    return status


def main() -> int:
    parser = Parser(prog="holdbook", description="Look into Holdbook books.")
    add_commands(parser, with_url=True)
    arguments = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        return run(arguments)
    except ERRORS as error:
        print(f"holdbook: {printable(without_passwords(str(error)))}", file=sys.stderr)
        return FAILED
