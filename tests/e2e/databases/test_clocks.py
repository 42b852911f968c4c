"""Clocks that are wrong. libfaketime moves those of the servers and of the hosts."""

from datetime import datetime, timedelta, timezone

import pytest
from bank import account, assert_sound, bank, held, hold, transfer
from database import wait_until
from hosts import Host, refused
from servers import find_program
from workload import hall


def with_wrong_clock(language, offset):
    faketime = find_program("faketime", "faketime")
    return Host(language, [faketime, "--exclude-monotonic", "-f", offset])


def assert_made_now(record):
    made = datetime.fromisoformat(record["createdAt"][:-1] + "+00:00")
    assert abs(made - datetime.now(timezone.utc)) < timedelta(minutes=30)


@pytest.mark.on("postgresql", "mysql")
@pytest.mark.parametrize("offset", ["+3650d", "-23h"])
@pytest.mark.slow(2)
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


def open_queue(book):
    """It admits a buyer each second."""
    show = {"id": "queued", "venue": "queued hall", "currency": "XTS", "admitPerSecond": 1}
    prices = [{"category": "standard", "amount": "1"}]
    book.batch(
        [
            ("ledger.add_currency", {"code": "XTS", "scale": 0}),
            account("payer", currency="XTS", allowNegative=True),
            account("payee", currency="XTS"),
            hall("queued hall", seats=1),
            ("ticketing.add_performance", show | {"prices": prices}),
        ]
    )


def join(book, name):
    buyer = {"performance": "queued", "buyer": name}
    book.call("ticketing.save_options", {"key": f"options of {name}", "count": 1, **buyer})
    book.call("ticketing.join_queue", buyer)


def is_admitted(book, name):
    place = book.call("ticketing.queue_place", {"performance": "queued", "buyer": name})
    return place["status"] == "admitted"


@pytest.mark.on("postgresql", "mysql")
def test_deadlines_and_queues_go_on_after_a_year_that_both_clocks_believed(hosts, database):
    """As when they are on one machine. Nothing can tell that reading from a true one."""
    book = hosts["rust"].open(database.url)
    open_queue(book)
    with database.server.clock_ahead(days=365), with_wrong_clock("rust", "+365d") as confused:
        ahead = confused.open(database.url)
        join(ahead, "early")
        made = ahead.call(*transfer("a year ahead", 1, "payer", "payee"))
        assert made["createdAt"] > (datetime.now(timezone.utc) + timedelta(days=364)).isoformat()

    assert_made_now(book.call(*transfer("k", 1, "payer", "payee")))
    assert_made_now(book.call(*hold("h", "PT0.001S", source="payer", destination="payee")))
    wait_until(lambda: held(book, "payer") == 0)
    join(book, "late")
    wait_until(lambda: is_admitted(book, "late"))
    assert_sound(book)
