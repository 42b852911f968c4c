"""The command that loads an old ledger from CSV."""

import argparse
import codecs
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import datetime, tzinfo
from tempfile import TemporaryDirectory
from urllib.parse import quote

from holdbook._cli import (
    FAILED,
    Arguments,
    CommandError,
    Database,
    UrlDatabase,
    book_name,
    stored_books,
)
from holdbook._cli_times import add_timezone, timezone_of
from holdbook._connector import Sessions
from holdbook._error import HoldbookError
from holdbook._load import Files, Finding, Loader, Report, offsets
from holdbook._output import printable, progress


def load(arguments: Arguments) -> int:
    """Load accounts, opening balances and history from CSV. If it is interrupted, run it again."""
    zone = timezone_of(arguments)
    settings = {
        "files": len(arguments.files),
        "prefix": arguments.prefix,
        "currencies": [_currency(text) for text in arguments.currency],
        "asOf": arguments.as_of,
        "dateOrder": arguments.date_order,
        "decimalMark": arguments.decimal_mark,
        "zone": offsets(zone),
        "dryRun": arguments.dry_run,
    }
    with ExitStack() as stack:
        connector = stack.enter_context(closing(_connector(arguments, stack)))
        files = Files(stack, arguments.files, arguments.encoding)
        loader = Loader(connector, files, settings)
        try:
            with progress(lambda: _stage(loader.report, files)):
                loader.run()
        except HoldbookError as error:
            if loader.report.stage != "storing":
                raise
            raise CommandError(f"{error}. Run it again, and it goes on from there") from error
        except KeyboardInterrupt:
            raise CommandError("interrupted. Run it again, and it goes on from there") from None
    report = loader.report
    _tell(report.problems or report.notes, arguments.files, "" if report.problems else "note: ")
    if report.problems:
        count = _counted(len(report.problems), "problem")
        more = ", and there may be more" * report.full
        print(f"holdbook: {count}{more}. Nothing was stored", file=sys.stderr)
        return FAILED
    print(_summary(report, zone, "would load" if arguments.dry_run else "loaded"))
    return 0


def _connector(arguments: Arguments, stack: ExitStack) -> Sessions:
    database: Database = arguments.database
    books = stored_books(database, may_be_new=True)
    # Making missing tables would also migrate old ones.
    if any(book.format == 1 for book in books):
        raise CommandError("the database has format 1: run `holdbook migrate` first")
    if not books and not arguments.book:
        raise CommandError("the database has no books: name one to create, as in --book main")
    name = book_name(arguments)
    options = {"name": name, "fieldCase": "snake"}
    if arguments.dry_run:
        if any(book.name == name for book in books):
            return database.connector(options | {"readOnly": True})
        # Any new book gives the same answers.
        folder = stack.enter_context(TemporaryDirectory())
        database = UrlDatabase(f"sqlite:///{quote(folder)}/new.db")
    return database.connector(options | {"create": True})


def _currency(text: str) -> tuple[str, int | None]:
    code, _, scale = text.rpartition(":")
    is_scale = code and scale.isascii() and scale.isdigit() and len(scale) < 10
    return (code, int(scale)) if is_scale else (text, None)


def _encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except LookupError:
        raise argparse.ArgumentTypeError(f"there is no encoding {name!r}") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _stage(report: Report, files: Files) -> str:
    if report.stage == "storing":
        return f"storing: {report.stored:,} of {sum(report.new):,} transactions"
    return f"{report.stage}: {files.percent:2}%"


def _tell(findings: list[Finding], paths: list[str], label: str) -> None:
    for finding in findings:
        place = f"{paths[at.file]}, line {at.line}: " if (at := finding.place) else ""
        print(printable(f"{label}{place}{finding.text}"), file=sys.stderr)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _summary(report: Report, zone: tzinfo, verb: str) -> str:
    def day(time: datetime) -> str:
        return time.astimezone(zone).date().isoformat()

    openings, history = report.new
    summary = (
        f"{verb} {_counted(report.new_accounts, 'account')}, "
        f"{_counted(openings, 'opening balance')} and {_counted(history, 'transaction')}"
    )
    if report.dates:
        summary += f", dated {day(report.dates[0])} to {day(report.dates[1])}"
        summary += f" in {zone}" * report.has_local_times
    return summary + f". The book had {sum(report.found):,} more already" * any(report.found)


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    option = (command := add(load, "url")).add_argument
    option("files", nargs="+", metavar="file", help="accounts, transfers or a journal, or -")
    option("--book", help="its name, if the database has several or it is to be made")
    option("--dry-run", action="store_true", help="check everything, and store nothing")
    option(
        "--currency",
        action="append",
        default=[],
        metavar="CODE[:DECIMALS]",
        help="that of accounts which name none. With its decimals, it is added to the book",
    )
    option("--as-of", metavar="DATE", help="that of the opening balances: the history's first day")
    add_timezone(command)
    option("--date-order", choices=["dmy", "mdy", "ymd"], help="for dates such as 01/02/2026")
    option("--decimal-mark", choices=[".", ","], metavar="MARK", help="for amounts such as 1,250")
    option("--encoding", type=_encoding, default="utf-8", help="such as cp1252 or utf-16")
    option("--prefix", default="load", help="begins each key: another keeps equal ids apart")
