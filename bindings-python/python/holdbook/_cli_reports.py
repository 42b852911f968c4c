"""The commands for month end: a statement, the journal, and an accountant's three reports."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timezone
from tempfile import TemporaryFile
from typing import Any

import msgspec

import holdbook
from holdbook._cli import PAGE, Arguments, open_book, prefetched
from holdbook._cli_times import add_timezone, end_of, time_of, timezone_of
from holdbook._output import Row, print_csv, print_json_list, print_table, printable, progress
from holdbook._reports import Sheet, balance_sheet_of, income_statement_of, trial_balance_of

_Transactions = list[holdbook.Transaction]
_OTHER_ENTRIES = (
    "note: this statement goes by when the book recorded each entry. By business date the period "
    "has other entries, such as loaded ones: give --by effective_at"
)


def _period(arguments: Arguments) -> dict[str, Any]:
    times = {name: time_of(arguments, name) for name in ("since", "until") if name in arguments}
    return times | {"by": arguments.by}


def _print_rows(arguments: Arguments, header: Sequence[str], rows: Iterable[Row]) -> None:
    zone = timezone_of(arguments)

    def cell(value: object) -> object:
        if isinstance(value, dict):
            return json.dumps(value, ensure_ascii=False) if value else None
        if isinstance(value, datetime) and zone is not timezone.utc and 1 < value.year < 9999:
            return value.astimezone(zone).isoformat(timespec="milliseconds")
        return value

    (print_csv if arguments.csv else print_table)(header, ([*map(cell, row)] for row in rows))


def statement(arguments: Arguments) -> None:
    """List an account's entries, oldest first."""
    query = _period(arguments) | {"id": arguments.account, "limit": PAGE}
    since, until = time_of(arguments, "since"), time_of(arguments, "until")
    # Unlike the other commands it goes by created_at, so it warns where that changes the entries.
    may_warn, differs = arguments.by is None and bool(since or until), False

    def is_outside(time: datetime) -> bool:
        return bool((since and time < since) or (until and time >= until))

    def entries(by: str) -> Iterator[holdbook.StatementLine]:
        nonlocal differs
        for line in holdbook.each(book.ledger.statement, **query | {"by": by}):
            differs = differs or is_outside(line.effective_at)
            yield line

    with open_book(arguments) as book:
        lines = prefetched(entries(arguments.by or "created_at"))
        if arguments.json:
            print_json_list(lines)
        else:
            header = ["number", "at", "amount", "balance", "counterparty", "peer", "kind", "reason"]
            header += ["transaction", "effective_at", "metadata"]
            rows = ([getattr(each, name) for name in header] for each in lines)
            _print_rows(arguments, header, rows)
        if may_warn and (differs or any(is_outside(each.at) for each in entries("effective_at"))):
            sys.stdout.flush()
            print(_OTHER_ENTRIES, file=sys.stderr)


def journal(arguments: Arguments) -> None:
    """List transactions with their debits and credits, oldest first."""
    query = _period(arguments) | {"account": arguments.account, "kind": arguments.kind}
    # The book lists the newest first, so the pages wait in a file.
    with TemporaryFile() as pages:
        sizes: list[int] = []
        count = 0
        with open_book(arguments) as book, progress(lambda: f"reading: {count:,} transactions"):
            while not sizes or query["after"] is not None:
                page = book.ledger.transactions(**query, limit=PAGE)
                sizes.append(pages.write(msgspec.json.encode(page.items[::-1])))
                query["after"], count = page.next, count + len(page.items)

        def oldest_first() -> Iterator[holdbook.Transaction]:
            for size in reversed(sizes):
                start = pages.seek(-size, os.SEEK_CUR)
                yield from msgspec.json.decode(pages.read(size), type=_Transactions)
                pages.seek(start)

        if arguments.json:
            return print_json_list(oldest_first())
        header = ["effective_at", "transaction", "account", "debit", "credit", "currency", "kind"]
        header += ["reason", "metadata", "created_at"]
        rows = (row for each in oldest_first() for row in _legs(each, repeat=arguments.csv))
        _print_rows(arguments, header, rows)


def _legs(each: holdbook.Transaction, *, repeat: bool) -> Iterator[Row]:
    """Debits come first. A table says the rest once, and CSV on every row, for sorting."""
    before: Row = [each.effective_at, each.id]
    after: Row = [each.kind, each.reason, each.metadata, each.created_at]
    for entry in sorted(each.entries, key=lambda entry: entry.amount > 0):
        size = entry.amount.copy_abs()
        sides = (None, size) if entry.amount > 0 else (size, None)
        yield [*before, entry.account, *sides, entry.currency, *after]
        if not repeat:
            before, after = [None] * len(before), [None] * len(after)


def _report(arguments: Arguments, name: str, lay_out: Callable[[Any], Sheet]) -> None:
    query = _period(arguments) | end_of(arguments)
    with open_book(arguments) as book, progress(lambda: "adding up the accounts"):
        report = getattr(book.ledger, name)(
            **query, depth=arguments.depth, roll_up=arguments.roll_up
        )
    if arguments.json:
        return print(json.dumps(holdbook.to_wire(report)))
    sheet = lay_out(report)
    if arguments.csv:
        return print_csv(sheet.header, sheet.without_totals())
    words = {"since": "from", "until": "before", "at": "up to and including"}
    given = {word: getattr(arguments, name, None) for name, word in words.items()}
    period = "".join(f" {word} {text}" for word, text in given.items() if text)
    basis = f", by {arguments.by} in {timezone_of(arguments)}" if period else ""
    print(printable(f"{name.replace('_', ' ').capitalize()}{period}{basis}"), end="\n\n")
    print_table(sheet.header, (line.cells for line in sheet.lines))
    if not sheet.balanced:
        print("\nIt does not balance. Run `holdbook audit`")


def trial_balance(arguments: Arguments) -> None:
    """Print each account's debit or credit, at a time or over a period."""
    over_period = arguments.since is not None
    _report(arguments, "trial_balance", lambda report: trial_balance_of(report, over_period))


def balance_sheet(arguments: Arguments) -> None:
    """Print the assets, liabilities and equity."""
    _report(arguments, "balance_sheet", balance_sheet_of)


def income_statement(arguments: Arguments) -> None:
    """Print the revenue and expenses of a period."""
    _report(arguments, "income_statement", income_statement_of)


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    for run in (statement, journal, trial_balance, balance_sheet, income_statement):
        option = (command := add(run, "url", "book", "formats")).add_argument
        if run is not balance_sheet:
            option("--since", metavar="TIME", help="from this date or time, such as 2026-01-01")
        end = command.add_mutually_exclusive_group().add_argument
        end("--until", metavar="TIME", help="before this date or time")
        if run is statement:
            option("account")
        elif run is journal:
            option("--account", help="only transactions with an entry in this account")
            option("--kind", help="only transactions of this kind")
        else:
            end("--at", metavar="TIME", help="up to and including this date or time")
            option("--depth", type=int, help="roll ids up to this many parts, between : or /")
            option("--roll-up", action="append", metavar="PREFIX", help="give these ids one line")
        usual = "created_at" if run is statement else "effective_at"
        option(
            "--by",
            choices=["created_at", "effective_at"],
            default=None if run is statement else "effective_at",
            help=f"the date that counts: {usual} unless given",
        )
        add_timezone(command)
