"""A call costs the same whatever the history and the open work, counted in rows and requests."""

import itertools
import math
import os
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from bank import START, account, balance, bank, held, hold, transfer
from database import Database
from evm_node import EvmNode
from proxy import Proxy

import holdbook

keys = (f"key {number}" for number in itertools.count())


@contextmanager
def reading_at_most(rows, database, pid):
    """Opening costs SQLite a few dozen pages, and MySQL itself counts its catalog's rows."""
    opening = {"sqlite": 800, "postgresql": 0, "mysql": 500}[database.kind]
    before = database.rows_read(pid)
    yield
    assert 0 < database.rows_read(pid) - before <= rows + opening


@pytest.fixture(scope="module")
def large_books():
    return {}


@pytest.fixture
def large(kind, hosts, large_books, request, tmp_path_factory):
    """A database in which `cash` has many open holds, each with 4 KB of metadata."""
    if kind not in large_books:
        server = None if kind == "sqlite" else request.getfixturevalue(kind)
        file = tmp_path_factory.mktemp("large") / "book.db"
        database = Database(kind, server.new_database() if server else f"sqlite:///{file}", server)
        book = bank(hosts["rust"].open(database.url))
        for _ in range(request.config.getoption("open_holds") // 250):
            book.batch(hold(next(keys), "P30D", metadata={"text": "x" * 4000}) for _ in range(250))
        book.close()
        large_books[kind] = database
    return large_books[kind]


def test_opening_reconnecting_and_a_transfer_read_no_open_work(host, large, request):
    # SQLite's count is of the bytes that it reads, and a soak's larger book has deeper trees.
    depth = math.log(request.config.getoption("open_holds"), 1000)
    deeper = 800 * (depth - 1) if large.kind == "sqlite" else 0
    # The first time, a host reads its driver's files.
    host.open(large.url).close()
    with reading_at_most(200 + deeper, large, host.process.pid):
        book = host.open(large.url)
        book.call(*transfer(next(keys)))
        large.disconnect()
        book.call(*transfer(next(keys)))


def test_a_trial_balance_reads_no_open_work(hosts, large, request):
    host = hosts["rust"]
    with reading_at_most(200, large, host.process.pid):
        [line] = host.open(large.url).call("ledger.trial_balance")["currencies"]
    assert int(line["held"]) == request.config.getoption("open_holds")


class RequestTimeout(BaseException):
    """What a web server raises in a request that takes too long."""


def test_a_request_timeout_anywhere_leaves_the_next_call_nothing_to_reload(large):
    """The timeout comes from the clock, which is read after each exchange with the database."""
    readings_left = None

    def clock():
        nonlocal readings_left
        if readings_left is not None:
            if readings_left == 0:
                raise RequestTimeout
            readings_left -= 1
        return datetime.now(UTC)

    with holdbook.open(large.url, clock=clock, cache=0) as book:
        before = balance(book)
        for readings in itertools.count():
            payment, readings_left = transfer(next(keys)), readings
            try:
                book.call(*payment)
                break
            except RequestTimeout:
                readings_left = None
            with reading_at_most(200, large, os.getpid()):
                book.call(*payment)
        readings_left = None
        assert readings > 2
        assert balance(book) == before + readings + 1


def everyday_calls(book):
    # PostgreSQL keeps a plan from a statement's sixth run on.
    for _ in range(7):
        payment = transfer(next(keys))
        made = book.call(*payment)
        assert book.call(*payment)["replayed"]
        book.call("history", {"id": made["id"]})
        book.call("ledger.accounts")
        book.call("events", {"limit": 1})


def add_history(database):
    """Gives each table 10,000 rows that nothing refers to, between and after those of the book."""
    digits = " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10))
    joined = ", ".join(f"({digits}) {name}" for name in "abcd")
    numbers = f"(SELECT 1000 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d AS n FROM {joined}) numbers"
    id = "'k/8' || n" if database.kind == "sqlite" else "concat('k/8', n)"
    text = "[" + " " * 200 + "]"
    for table, row in [
        ("log (book, id, seq, size, at, records, events)", f"1, n, n, 1, 0, '{text}', '[]'"),
        ("records (book, id, kind, version, stamp, body)", f"1, {id}, 'link', n, '', '{text}'"),
        ("listings (book, place, id)", f"1, {id}, '{text}'"),
    ]:
        database.sql(f"INSERT INTO holdbook_{table} SELECT {row} FROM {numbers}")


def give_kim_entries(book):
    book.call(*account("kim", owner="kim"))
    for _ in range(40):
        book.call(*transfer(next(keys), destination="kim", reason="secret"))


def test_no_statement_reads_the_whole_history(hosts, database):
    host = hosts["rust"]
    book = bank(host.open(database.url, cache=0))
    give_kim_entries(book)
    everyday_calls(book)
    book.close()
    add_history(database)

    with reading_at_most(4000, database, host.process.pid):
        everyday_calls(book := host.open(database.url, cache=0))
        book.close()
    with reading_at_most(2000, database, host.process.pid):
        host.open(database.url).call("ledger.redact", {"owner": "kim"})
    assert database.sql("SELECT id FROM holdbook_log WHERE records LIKE '%secret%'") == []


def test_a_strangers_tokens_are_not_read_again(hosts, database):
    host, rows = hosts["rust"], []
    node = EvmNode(host)
    book = node.add_treasury(host.open(database.url, ownClock=True))
    for count in [200, 800]:
        for unknown_tokens in [count, 0, 0, 0]:
            node.mine(book, unknown_tokens)
        book.close()

        before = database.rows_read(host.process.pid)
        book = host.open(database.url, ownClock=True)
        report = book.call("chain.reconcile_treasury", {"key": next(keys), "network": "net"})
        node.mine(book)
        assert book.call("chain.treasury_report", {"id": report["id"]})["status"] == "done"
        rows.append(database.rows_read(host.process.pid) - before)
    assert 0 < rows[1] < rows[0] + 400

    parked = book.call("chain.open_deposits", {"network": "net", "status": "parked", "limit": 1000})
    assert [each["parkReason"] for each in parked["items"]] == ["unknown_token"] * 1000


@pytest.mark.on("postgresql")
def test_a_transfer_on_a_current_cache_is_one_request(host, database):
    host.set_clock(START)
    with Proxy(database) as proxy:
        book = bank(host.open(proxy.url, ownClock=True))
        # The first ones prepare the statement.
        for _ in range(2):
            before = proxy.requests
            for _ in range(10):
                book.call(*transfer(next(keys)))
        assert proxy.requests - before == 10


@pytest.mark.on("postgresql")
def test_expiries_and_redactions_take_no_request_for_each_record(hosts, database):
    host = hosts["rust"]
    host.set_clock(START)
    with Proxy(database) as proxy:
        book = bank(host.open(proxy.url, ownClock=True, cache=0))
        give_kim_entries(book)
        book.batch(hold(next(keys)) for _ in range(200))

        before = proxy.requests
        host.set_clock(START + 1000)
        assert held(book) == 0
        assert proxy.requests - before < 40

        before = proxy.requests
        book.call("ledger.redact", {"owner": "kim"})
        # Each of the 40 commits is rewritten by a statement of its own.
        assert proxy.requests - before < 40 + 30
