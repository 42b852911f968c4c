"""Holdbook and the ledgers written by hand, behind one interface."""

import sqlite3
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg
import pymysql
from workload import FUNDS, LedgerName, Transfer, account, draw

import holdbook
from holdbook import commands

SQL = Path(__file__).parent / "sql"
HOLD_TTL = timedelta(minutes=15)
LOCKED = "locked"
CREATE_ORDERS = "CREATE TABLE orders (id text PRIMARY KEY, buyer text, shop text, amount bigint)"
INSERT_ORDER = "INSERT INTO orders VALUES (%s, %s, %s, %s)"


def connect(url: str | None) -> Any:
    if url is not None and url.startswith("postgresql"):
        return psycopg.connect(url, autocommit=True)
    if url is not None and url.startswith("mysql"):
        parts = urlsplit(url)
        address: Any = {"host": parts.hostname, "port": parts.port, "user": parts.username}
        return pymysql.connect(**address, database=parts.path[1:], autocommit=True)
    path = ":memory:" if url is None else url.removeprefix("sqlite:///")
    database = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
    database.executescript((SQL / "settings.sql").read_text())
    return database


class Book:
    def __init__(self, url: str | None) -> None:
        self.url, self.book = url, holdbook.open(url) if url else holdbook.open()

    @cached_property
    def cursor(self) -> Any:
        """The application's own, for its orders."""
        return connect(self.url).cursor()

    def order(self, transfer: Transfer) -> object:
        key, source, destination, amount = transfer
        self.cursor.execute("BEGIN")
        self.cursor.execute(INSERT_ORDER, transfer)
        self.book.within(self.cursor.connection).ledger.transfer(
            key=key, source=source, destination=destination, amount=amount
        )
        return self.cursor.execute("COMMIT")

    def open_accounts(self, count: int) -> None:
        ledger = self.book.ledger
        ledger.add_currency(code="KRW", scale=0)
        ledger.open_account(id="cash", currency="KRW", allow_negative=True)
        for names in _pages(count):
            self.book.batch(commands.ledger.open_account(id=id, currency="KRW") for id in names)
            self.send([(id, "cash", id, FUNDS) for id in names])

    def send(self, transfers: list[Transfer]) -> object:
        if len(transfers) == 1:
            [(key, source, destination, amount)] = transfers
            return self.book.ledger.transfer(
                key=key, source=source, destination=destination, amount=amount
            )
        return self.book.batch(
            commands.ledger.transfer(key=key, source=source, destination=destination, amount=amount)
            for key, source, destination, amount in transfers
        )

    def hold(self, transfer: Transfer) -> Any:
        """Gives what `capture` takes."""
        key, source, destination, amount = transfer
        return self.book.ledger.hold(
            key=key, source=source, destination=destination, amount=amount, ttl=HOLD_TTL
        ).id

    def capture(self, hold: Any) -> object:
        return self.book.ledger.capture(hold)

    def balances(self, accounts: int) -> dict[str, int]:
        balances = {}
        for names in _pages(accounts):
            for found in self.book.batch(commands.ledger.account(id) for id in names):
                if isinstance(found, holdbook.HoldbookError):
                    raise found
                balances[found.id] = int(found.balance)
        return balances

    def transfers(self, accounts: int) -> int:
        """How many transfers and captures there were since the funding."""
        events = holdbook.each(self.book.events, limit=1000)
        return sum(event.type == "transaction.posted" for event in events) - accounts

    def close(self) -> None:
        self.book.close()


def hold_locked_account(book: Any, ttl: timedelta = HOLD_TTL) -> None:
    key, *_ = draw(2)
    book.ledger.hold(key=key, source=LOCKED, destination=f"{LOCKED}-shop", amount=1, ttl=ttl)


def _pages(accounts: int) -> list[list[str]]:
    starts = range(0, accounts, 1000)
    return [list(map(account, range(start, min(start + 1000, accounts)))) for start in starts]


def _legs(transfer: Transfer) -> list[tuple[str, int]]:
    """What each account gains, in the order of their ids, so that two transfers cannot deadlock."""
    _, source, destination, amount = transfer
    return sorted([(source, -amount), (destination, amount)])


class Plain:
    """One transaction of prepared statements for each call, on a connection of its own."""

    transfer_file = "transfer.sql"

    def __init__(self, url: str | None) -> None:
        self.database = connect(url)
        self.cursor = self.database.cursor()
        self.sqlite = isinstance(self.database, sqlite3.Connection)
        self.mark = "?" if self.sqlite else "%s"
        self.statements, self.hold_statements = (
            (SQL / file).read_text().replace("?", self.mark).split(";")
            for file in [self.transfer_file, "hold.sql"]
        )

    def create_tables(self) -> None:
        if self.sqlite:
            self.cursor.executescript((SQL / "sqlite.sql").read_text())
        else:
            self.cursor.execute((SQL / "postgresql.sql").read_text())

    def open_accounts(self, count: int) -> None:
        self.create_tables()
        self.cursor.execute("BEGIN")
        insert = f"INSERT INTO accounts VALUES ({self.mark}, 'KRW', {FUNDS})"
        self.cursor.executemany(insert, [[account(number)] for number in range(count)])
        self.cursor.execute("COMMIT")

    def send(self, transfers: list[Transfer]) -> object:
        self.cursor.execute("BEGIN IMMEDIATE" if self.sqlite else "BEGIN")
        for transfer in transfers:
            self.pay(transfer)
        return self.cursor.execute("COMMIT")

    def order(self, transfer: Transfer) -> object:
        self.cursor.execute("BEGIN")
        self.cursor.execute(INSERT_ORDER, transfer)
        self.pay(transfer)
        return self.cursor.execute("COMMIT")

    def pay(self, transfer: Transfer) -> None:
        execute, (record, move, enter) = self.cursor.execute, self.statements
        if made := execute(record, transfer).fetchone():
            entries = []
            for name, gain in _legs(transfer):
                entries += [made[0], name, gain, execute(move, (gain, name)).fetchone()[0]]
            execute(enter, entries)

    def hold(self, transfer: Transfer) -> Any:
        execute, (record, reserve, _, _) = self.cursor.execute, self.hold_statements
        _, source, _, amount = transfer
        execute("BEGIN")
        [made] = execute(record, transfer).fetchone()
        execute(reserve, (amount, source))
        execute("COMMIT")
        return made

    def capture(self, hold: Any) -> object:
        execute, entries = self.cursor.execute, []
        (record, _, enter), (_, _, end, move) = self.statements, self.hold_statements
        execute("BEGIN")
        transfer = execute(end, [hold]).fetchone()
        [made] = execute(record, transfer).fetchone()
        for name, gain in _legs(transfer):
            entries += [made, name, gain, execute(move, (gain, max(0, -gain), name)).fetchone()[0]]
        execute(enter, entries)
        return execute("COMMIT")

    def balances(self, accounts: int) -> dict[str, int]:
        self.cursor.execute("SELECT id, balance FROM accounts")
        return dict(self.cursor.fetchall())

    def transfers(self, accounts: int) -> int:
        self.cursor.execute("SELECT count(*) / 2 FROM entries")
        return int(self.cursor.fetchone()[0])

    def close(self) -> None:
        self.database.close()


class PlainMysql(Plain):
    """As many statements, but MySQL's `UPDATE` returns no rows, and PyMySQL prepares nothing."""

    transfer_file = "transfer_mysql.sql"

    def create_tables(self) -> None:
        for statement in (SQL / "mysql.sql").read_text().split(";"):
            self.cursor.execute(statement)

    def send(self, transfers: list[Transfer]) -> object:
        execute, (record, move, enter) = self.cursor.execute, self.statements
        execute("BEGIN")
        for transfer in transfers:
            if execute(record, transfer):
                made, entries = self.cursor.lastrowid, []
                for name, gain in _legs(transfer):
                    execute(move, (gain, name))
                    entries += [made, name, gain, name]
                execute(enter, entries)
        return execute("COMMIT")

    def balances(self, accounts: int) -> dict[str, int]:
        self.cursor.execute("SELECT id, balance FROM accounts")
        return {name.decode(): balance for name, balance in self.cursor.fetchall()}


class Function(Plain):
    """The same work in one call of a stored function."""

    def send(self, transfers: list[Transfer]) -> object:
        call = "SELECT transfer(%s, %s, %s, %s)"
        if len(transfers) == 1:
            return self.cursor.execute(call, transfers[0]).fetchone()
        return self.cursor.executemany(call, transfers)

    def pay(self, transfer: Transfer) -> None:
        self.send([transfer])

    def hold(self, transfer: Transfer) -> Any:
        return self.cursor.execute("SELECT hold(%s, %s, %s, %s)", transfer).fetchone()[0]

    def capture(self, hold: Any) -> object:
        return self.cursor.execute("SELECT capture(%s)", [hold]).fetchone()


Ledger = Book | Plain


def open_ledger(name: LedgerName, url: str | None) -> Ledger:
    if name == "holdbook":
        return Book(url)
    if name == "function":
        return Function(url)
    return PlainMysql(url) if url and url.startswith("mysql") else Plain(url)
