"""Many deadlines at once, and clocks that are wrong."""

from datetime import datetime, timedelta, timezone

import pytest
from bank import START, account, assert_sound, balance, bank, events, held, hold, transfer
from database import wait_until
from hosts import FOREVER_MS, Host, refused
from servers import find_program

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


def test_a_transfer_settles_a_bounded_share_of_others_deadlines(hosts, database):
    host = hosts["rust"]
    leave_holds_due(host, database, 2000)
    before = database.rows_read(host)
    book = host.open(database.url, ownClock=True)
    book.call(*transfer("k"))
    assert database.rows_read(host) - before < (4000 if database.kind == "sqlite" else 2000)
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


def with_wrong_clock(language, offset):
    faketime = find_program("faketime", "faketime")
    return Host(language, [faketime, "--exclude-monotonic", "-f", offset])


def assert_made_now(record):
    made = datetime.fromisoformat(record["createdAt"][:-1] + "+00:00")
    assert abs(made - datetime.now(timezone.utc)) < timedelta(minutes=30)


@pytest.mark.on("postgresql", "mysql")
@pytest.mark.parametrize("offset", ["+3650d", "-23h"])
def test_a_wrong_host_clock_changes_nothing(language, other, database, offset):
    book = bank(other.open(database.url))
    book.call(*hold("an hour", "PT1H"))
    with with_wrong_clock(language, offset) as confused:
        assert_made_now(confused.open(database.url).call(*hold("another", "PT1H")))
    assert held(book) == 2


@pytest.mark.on("postgresql")
def test_a_host_that_is_over_a_day_behind_is_refused(database):
    with with_wrong_clock("rust", "-25h") as confused, refused("clock_skew"):
        confused.open(database.url)


@pytest.mark.on("postgresql", "mysql")
def test_a_database_that_is_a_year_ahead_expires_nothing(hosts, database):
    books = [bank(host.open(database.url)) for host in hosts.values()]
    books[0].call(*hold("a month", "P30D"))
    before = database.contents()

    with database.server.clock_ahead(days=365):
        for book in books:
            for call in [("ledger.account", {"id": "cash"}), transfer("k"), ("advance", {})]:
                with refused("clock_skew", r"\d{4}-\d\d-\d\dT.*\d{4}-\d\d-\d\dT"):
                    book.call(*call)
        assert database.contents() == before

    for book in books:
        assert held(book) == 1
        brief = book.call(*hold(book.host.language, "PT0.001S"))
        assert_made_now(brief)
        wait_until(lambda book=book: held(book) == 1)
    assert not books[0].call(*transfer("k"))["replayed"]
    assert_sound(books[0])


def test_deadlines_come_again_once_a_wrong_clock_is_right(hosts, database):
    host = hosts["rust"]
    host.set_clock(START + 365 * 86_400_000)
    book = bank(host.open(database.url, ownClock=True))
    book.call(*transfer("a year ahead"))

    host.set_clock(START)
    assert book.call(*hold("h"))["expiresAt"] == "2026-01-01T00:00:01.000Z"
    host.set_clock(START + 1000)
    assert held(book) == 0
    assert_sound(book)
