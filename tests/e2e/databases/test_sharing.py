"""Several processes on one book, and several books in one database."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from bank import START, account, assert_sound, balance, bank, held, hold, transfer
from hosts import PATIENCE_SECONDS, Host, Refused, ok, refused
from servers import find_program


def test_a_read_sees_every_commit_before_it(host, other, database):
    books = [bank(host.open(database.url)), other.open(database.url)]
    for number in range(1, 11):
        writer, reader = books if number % 3 else reversed(books)
        with refused("transaction_key_not_found"):
            reader.call("ledger.transaction_by_key", {"key": f"k{number}"})
        made = writer.call(*transfer(f"k{number}"))
        assert balance(reader) == number
        assert reader.call("ledger.transaction_by_key", {"key": f"k{number}"}) == made


def test_a_refusal_is_never_made_from_a_stale_cache(host, other, database):
    book, elsewhere = bank(host.open(database.url)), other.open(database.url)
    assert balance(book) == 0
    elsewhere.call(*transfer("fund", 5))
    book.call(*transfer("spend", 5, "a", "b"))
    with refused("insufficient_funds"):
        elsewhere.call(*transfer("spend again", 5, "a", "b"))


def test_only_changes_wait_for_the_lock_and_not_for_ever(host, database, tmp_path):
    host.set_clock(START)
    bank(host.open(database.url, ownClock=True)).call(*hold("h"))
    with database.locked():
        book = host.open(database.url, ownClock=True, lockTimeoutMs=50)
        assert held(book) == 1
        assert len(book.call("events")["items"]) == 4
        assert_sound(book)
        assert book.export(tmp_path / "export")
        with refused("lock_timeout", "50 ms"):
            book.call(*transfer("k"))
        assert balance(book) == 0

        host.set_clock(START + 1000)
        with refused("lock_timeout"):
            held(book)
    assert held(book) == 0
    assert not book.call(*transfer("k"))["replayed"]


@pytest.mark.on("postgresql", "mysql")
def test_a_locked_book_blocks_no_other(host, database):
    for name in ["before", "main"]:
        bank(host.open(database.url, name=name))
    with database.locked("main"):
        for name in ["before", "new"]:
            book = bank(host.open(database.url, name=name, lockTimeoutMs=1000))
            book.call(*transfer("k"))
            assert balance(book) == 1


def send_overlapping_keys(books):
    """Each process sends the same keys in its own order, and there is money for only half."""
    bank(books[0]).call(*transfer("fund", 60))
    keys = [f"k{number}" for number in range(120)]

    def send(seed, book):
        order, results = random.Random(seed).sample(keys, len(keys)), []
        for start in range(0, len(order), 10):
            calls = [transfer(key, 1, "a", "b") for key in order[start : start + 10]]
            results += book.results(calls, together=start % 20 == 0)
        return dict(zip(order, results, strict=True))

    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(send, range(len(books)), books))
    paid = 0
    for key in keys:
        replies = [each[key].get("ok") or each[key]["error"] for each in answers]
        assert sorted(reply.pop("replayed") for reply in replies) == [False, True, True], replies
        assert replies[0] == replies[1] == replies[2]
        assert replies[0].get("code") in (None, "insufficient_funds")
        paid += "code" not in replies[0]
    assert paid == 60
    for book in books:
        assert (balance(book, "a"), balance(book, "b")) == (0, 60)
        assert_sound(book)


def test_three_languages_send_overlapping_keys(hosts, database):
    send_overlapping_keys([host.open(database.url) for host in hosts.values()])


@pytest.mark.on("postgresql")
def test_through_pgbouncer(hosts, database, pgbouncer, tmp_path):
    url = pgbouncer.reach(database.url)
    books = [host.open(url, pooler=True) for host in hosts.values()]
    send_overlapping_keys(books)
    export = books[0].export(tmp_path / "export")
    for host in hosts.values():
        copy = host.open(url, tmp_path / "export", name=host.language, pooler=True)
        assert copy.export(tmp_path / "again") == export


@pytest.mark.on("postgresql")
def test_a_pooler_that_loses_prepared_statements_does_no_harm(hosts, database, pgbouncer):
    direct, paid = bank(hosts["rust"].open(database.url)), 0
    url = pgbouncer.reach(database.url)
    for name in ["python", "node"]:
        try:
            book = hosts[name].open(url)
            for number in range(30):
                assert not book.call(*transfer(f"{name}{number}"))["replayed"]
                paid += 1
        except Refused as error:
            assert "turn `prepare` off" in error.error["message"]
    assert balance(direct) == paid
    assert_sound(direct)


@pytest.mark.on("sqlite")
def test_no_writer_starves(host, hosts, database):
    """A writer starves if one call times out ten times, a second each, while the others commit.

    A stall of this writer is one timeout, however long it lasts. While a stalled writer keeps the
    lock nobody commits, so those timeouts do not count.
    """
    book = bank(host.open(database.url, lockTimeoutMs=1000))
    started, done = threading.Barrier(3), threading.Event()
    sent = {name: 0 for name in hosts if name != host.language}

    def hog(name):
        book = hosts[name].open(database.url, lockTimeoutMs=PATIENCE_SECONDS * 1000)
        started.wait()
        while not done.is_set():
            keys = range(sent[name], sent[name] + 100)
            calls = [transfer(f"{name}{number}", destination="b") for number in keys]
            sent[name] += len([ok(result) for result in book.results(calls)])

    def write(key):
        overtaken, give_up = 0, time.monotonic() + PATIENCE_SECONDS
        while overtaken < 10 and time.monotonic() < give_up:
            before = sum(sent.values())
            [result] = book.results([transfer(key)])
            if result.get("error", {}).get("code") != "lock_timeout":
                return ok(result)
            overtaken += sum(sent.values()) > before
        pytest.fail(f"{key} never got the lock, and was overtaken {overtaken} times")

    with ThreadPoolExecutor() as threads:
        hogs = threads.map(hog, sent)
        try:
            started.wait(PATIENCE_SECONDS)
            for number in range(30):
                write(f"k{number}")
        finally:
            done.set()
        list(hogs)
    assert balance(book, "b") == sum(sent.values())
    assert balance(book) == 30


@pytest.mark.on("postgresql", "mysql")
@pytest.mark.parametrize("days", [3650, -3650])
def test_a_wrong_host_clock_changes_nothing(language, other, database, days):
    book = bank(other.open(database.url))
    book.call(*hold("an hour", "PT1H"))
    faketime = [find_program("faketime", "faketime"), "--exclude-monotonic", "-f", f"{days:+}d"]
    with Host(language, faketime) as confused:
        made = confused.open(database.url).call(*hold("another", "PT1H"))
    error = datetime.fromisoformat(made["createdAt"][:-1] + "+00:00") - datetime.now(timezone.utc)
    assert abs(error) < timedelta(minutes=30)
    assert held(book) == 2


@pytest.mark.parametrize("open_holds", [0, 2300], ids=["starts_over", "reads_the_log"])
def test_a_handle_that_is_far_behind_catches_up(hosts, database, open_holds):
    writer = bank(hosts["rust"].open(database.url))
    writer.batch([hold(f"h{number}", "PT1H") for number in range(open_holds)])
    sleepers = [host.open(database.url) for host in hosts.values()]
    assert [balance(book) for book in sleepers] == [0, 0, 0]
    for start in range(0, 2200, 100):
        writer.batch([transfer(f"k{start + number}") for number in range(100)])

    for book in sleepers:
        assert book.call(*transfer("k0"))["replayed"]
        assert (balance(book), held(book)) == (2200, open_holds)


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
    events = []
    while after is not None:
        page = book.call("events", {"after": after, "limit": 1000})
        events, after = events + page["items"], page["next"]
    assert len({event["id"] for event in events}) == len(events) == count
    assert {event["at"] for event in events} == {"2026-01-01T00:00:01.000Z"}
    assert held(writer) == 0
