"""Many deadlines at once."""

import pytest
from bank import START, account, assert_sound, balance, bank, events, held, hold, transfer
from hosts import FOREVER_MS

# How many deadlines that it does not depend on a call settles, at most.
SHARE = 32


@pytest.mark.slow(0)
def test_thousands_of_deadlines_at_once(host, hosts, database):
    count = 2000
    for each in hosts.values():
        each.set_clock(START)
    writer = bank(hosts["rust"].open(database.url, ownClock=True))
    writer.batch([account(f"n{number}") for number in range(200)])
    writer.batch([hold(f"h{number}", destination=f"n{number % 200}") for number in range(count)])
    after = writer.call("about")["position"]

    book = host.open(database.url, ownClock=True, cache=0)
    host.set_clock(START + 5000)
    assert held(book) == 0
    expiries = events(book, after)
    assert len({event["id"] for event in expiries}) == len(expiries) == count
    assert {event["at"] for event in expiries} == {"2026-01-01T00:00:01.000Z"}
    assert held(writer) == 0


def expired(database):
    return database.sql("SELECT count(*) FROM holdbook_holds WHERE status <> 'open'")[0][0]


def leave_holds_due(host, database, count):
    """Spreads them over twenty payers. The first to fall due is that of `payer 0`."""
    host.set_clock(START)
    book = bank(host.open(database.url, ownClock=True))
    book.batch(account(f"payer {number}", allowNegative=True) for number in range(20))
    book.batch(
        hold(f"h{n}", "PT2S" if n else "PT1S", source=f"payer {n % 20}", destination="b")
        for n in range(count)
    )
    book.close()
    host.set_clock(START + 5000)


def test_a_transfer_settles_a_bounded_share_of_others_deadlines(hosts, kind, empty):
    host, rows = hosts["rust"], []
    for count in [300, 2000]:
        host.close_books()
        leave_holds_due(host, database := empty(kind), count)
        before = database.rows_read(host.process.pid)
        book = host.open(database.url, ownClock=True)
        book.call(*transfer("k"))
        rows.append(database.rows_read(host.process.pid) - before)
    # SQLite reads whole pages, and the same records now lie on more of them.
    assert 0 < rows[1] < rows[0] * (3 if kind == "sqlite" else 1.2)
    # Opening is a call too.
    assert 0 < expired(database) <= 2 * SHARE

    assert held(book, "payer 7") == 0
    assert 100 <= expired(database) <= 100 + 3 * SHARE


@pytest.mark.on("postgresql", "mysql")
def test_only_a_call_that_depends_on_a_locked_deadline_waits(hosts, database, threads):
    host = hosts["rust"]
    leave_holds_due(host, database, 200)
    with database.locked("payer 0"):
        book = host.open(database.url, ownClock=True, lockTimeoutMs=FOREVER_MS)
        for number in range(3):
            book.call(*transfer(f"k{number}"))
        assert held(book, "payer 1") == 0
        assert events(book)

        reading = threads.submit(held, book, "payer 0")
        database.wait_for_blocked(1, reading)
    assert reading.result() == 0
    assert balance(book) == 3
    assert_sound(book)
