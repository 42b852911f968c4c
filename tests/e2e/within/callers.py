"""A shop with orders and a book, and every kind of Python connection to its database."""

import importlib
import os
import sqlite3
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from uuid import uuid4

import pytest
import sqlalchemy
from servers import PATIENCE_SECONDS
from sqlalchemy.orm import Session

import holdbook

USUAL = {"sqlite": "sqlite3", "postgresql": "psycopg", "mysql": "pymysql"}
CONNECTIONS = [
    *USUAL.items(),
    ("postgresql", "psycopg2"),
    ("mysql", "MySQLdb"),
    *((kind, "Connection") for kind in USUAL),
    *((kind, "Session") for kind in USUAL),
]
# What a caller's retry looks for.
DEADLOCK = {"postgresql": "40P01", "mysql": 1213}
SERIALIZATION_FAILURE = {"sqlite": "SQLITE_BUSY_SNAPSHOT", "postgresql": "40001", "mysql": 1020}


def code_of(error):
    error = getattr(error, "orig", error)
    if error.args and isinstance(error.args[0], int):
        return error.args[0]
    names = ["sqlite_errorname", "sqlstate", "pgcode"]
    return next((getattr(error, name) for name in names if hasattr(error, name)), None)


def pay(handle, key="order-17", amount=900, source="kim", destination="shop"):
    return handle.ledger.transfer(key=key, source=source, destination=destination, amount=amount)


class Clock:
    def __init__(self):
        self.now = datetime.now(timezone.utc)

    def __call__(self):
        return self.now


class Caller:
    """A connection as an application has it. `errors` is the module of its exceptions."""

    def __init__(self, book, database, driver, autocommit=False, **settings):
        url = database.engine.url
        if driver in ("Connection", "Session"):
            settings |= {"isolation_level": "AUTOCOMMIT"} if autocommit else {}
            engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, **settings)
            self.errors = sqlalchemy.exc
            self.connection = Session(engine) if driver == "Session" else engine.connect()
        elif driver == "sqlite3":
            settings |= {"isolation_level": None} if autocommit else {}
            self.errors = sqlite3
            self.connection = sqlite3.connect(url.database, check_same_thread=False, **settings)
        else:
            load = importlib.import_module if os.environ.get("CI") else pytest.importorskip
            self.errors = load(driver)
            settings |= {"host": url.host, "port": url.port, "user": url.username}
            if database.kind == "postgresql":
                self.connection = self.errors.connect(dbname=url.database, **settings)
                self.connection.autocommit = autocommit
            else:
                settings = {"charset": "utf8mb4", "autocommit": autocommit} | settings
                self.connection = self.errors.connect(database=url.database, **settings)
        self.commit, self.rollback = self.connection.commit, self.connection.rollback
        self.book = book.within(self.connection)

    def sql(self, text):
        if self.errors is sqlalchemy.exc:
            result = self.connection.execute(sqlalchemy.text(text))
            return [tuple(row) for row in result] if result.returns_rows else []
        cursor = self.connection.cursor()
        cursor.execute(text)
        return list(cursor.fetchall()) if cursor.description else []

    def order(self, id=17):
        self.sql(f"INSERT INTO orders VALUES ({id})")


class Shop(ExitStack):
    """Kim and Lee have 1,000 each."""

    def __init__(self, database):
        super().__init__()
        self.database, self.kind, self.name = database, database.kind, str(uuid4())
        database.sql("DELETE FROM orders")
        self.book = self.open()
        ledger = holdbook.commands.ledger
        commands = [ledger.add_currency(code="KRW", scale=0)]
        commands += [ledger.open_account("cash", currency="KRW", allow_negative=True)]
        commands += [ledger.open_account(id, currency="KRW") for id in ["kim", "lee", "shop"]]
        for id in ["kim", "lee"]:
            commands += [ledger.transfer(source="cash", destination=id, amount=1000)]
        self.book.atomic(commands, key="opening")
        self.clock = Clock()

    def open(self, url=None, **options):
        options = {"lock_timeout": timedelta(seconds=PATIENCE_SECONDS)} | options
        return self.enter_context(
            holdbook.open(url or self.database.url, name=self.name, **options)
        )

    def connect(self, driver=None, *, book=None, database=None, **settings):
        database = database or self.database
        caller = Caller(book or self.book, database, driver or USUAL[database.kind], **settings)
        self.callback(caller.connection.close)
        return caller

    def orders(self):
        return [id for (id,) in self.database.sql("SELECT id FROM orders ORDER BY id")]

    def state(self):
        """The orders and what has been paid for them, as committed, if the book is sound."""
        assert self.book.audit().ok
        return self.orders(), self.book.ledger.account("shop").balance
