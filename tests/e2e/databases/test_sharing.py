"""Several processes on one book, and several books in one database."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from bank import assert_sound, balance, bank, held, hold, transfer
from hosts import PATIENCE_SECONDS, Refused, ok, refused


@pytest.mark.slow(1)
def test_a_read_sees_every_commit_before_it(host, other, database):
    books = [bank(host.open(database.url)), other.open(database.url)]
    for number in range(1, 11):
        writer, reader = books if number % 3 else reversed(books)
        with refused("transaction_key_not_found"):
            reader.call("ledger.transaction_by_key", {"key": f"k{number}"})
        made = writer.call(*transfer(f"k{number}"))
        assert balance(reader) == number
        assert reader.call("ledger.transaction_by_key", {"key": f"k{number}"}) == made


@pytest.mark.slow(2)
def test_a_refusal_is_never_made_from_a_stale_cache(host, other, database):
    book, elsewhere = bank(host.open(database.url)), other.open(database.url)
    assert balance(book) == 0
    elsewhere.call(*transfer("fund", 5))
    book.call(*transfer("spend", 5, "a", "b"))
    with refused("insufficient_funds"):
        elsewhere.call(*transfer("spend again", 5, "a", "b"))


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


def test_a_handle_that_is_far_behind_answers_as_any_other(hosts, database):
    writer = bank(hosts["rust"].open(database.url))
    sleepers = [host.open(database.url) for host in hosts.values()]
    assert [(balance(book), held(book)) for book in sleepers] == [(0, 0)] * 3
    for start in range(0, 200, 10):
        writer.batch([hold(f"h{start}", "PT1H"), *(transfer(f"k{start + n}") for n in range(10))])

    for book in sleepers:
        assert book.call(*transfer("k0"))["replayed"]
        assert (balance(book), held(book)) == (200, 20)
