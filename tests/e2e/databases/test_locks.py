"""Who waits for a lock, and who does not."""

import pytest
from bank import START, account, assert_sound, balance, bank, events, held, hold, transfer
from hosts import FOREVER_MS, ok, refused
from proxy import Proxy


def test_only_changes_wait_for_a_lock_and_not_for_ever(host, database, tmp_path):
    host.set_clock(START)
    bank(host.open(database.url, ownClock=True)).call(*hold("h"))
    with database.locked("cash"):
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
@pytest.mark.slow(1)
def test_locks_in_one_book_block_no_other(host, database):
    for name in ["before", "main"]:
        bank(host.open(database.url, name=name))
    with database.locked("cash", "a"):
        for name in ["before", "new"]:
            book = bank(host.open(database.url, name=name, lockTimeoutMs=1000))
            book.call(*transfer("k"))
            assert balance(book) == 1


@pytest.mark.on("postgresql", "mysql")
def test_a_locked_account_blocks_neither_other_transfers_nor_the_feed(hosts, database, threads):
    waiter = bank(hosts["rust"].open(database.url))
    waiter.call(*transfer("before", destination="b"))
    with database.locked("b"):
        waiting = threads.submit(waiter.call, *transfer("waits", 1, "b", "a"))
        database.wait_for_blocked(1, waiting)
        book = hosts["python"].open(database.url, lockTimeoutMs=FOREVER_MS)
        book.call(*account("c"))
        made = book.call(*transfer("passes", destination="c"))
        last = book.call("unacknowledged", {"consumer": "mail"})[-1]
        assert last["id"] == made["id"]
        book.call("acknowledge", {"consumer": "mail", "position": last["position"]})
        assert balance(book, "b") == 1
    assert waiting.result()["id"] == events(book)[-1]["id"]


@pytest.mark.on("postgresql", "mysql")
@pytest.mark.parametrize("place", [0, 2], ids=["first", "between"])
def test_calls_that_share_a_commit_with_one_that_times_out_succeed(hosts, database, place):
    book = bank(hosts["rust"].open(database.url, lockTimeoutMs=50))

    def send(name):
        calls = [transfer(f"{name} {number}") for number in range(4)]
        calls.insert(place, transfer(name, destination="b"))
        return book.results(calls, together=True)

    before = database.commits()
    send("free")
    assert database.commits() == before + 1

    with database.locked("b"):
        results = send("locked")
    with refused("lock_timeout"):
        ok(results.pop(place))
    assert [ok(result)["replayed"] for result in results] == [False] * 4
    assert (balance(book, "a"), balance(book, "b")) == (8, 1)
    assert_sound(book)


@pytest.mark.on("mysql")
def test_a_call_that_timed_out_keeps_no_lock_until_its_connection_is_closed(host, database):
    """Otherwise the calls that shared its commit would find that lock in their way."""
    bank(host.open(database.url))
    with Proxy(database) as proxy, database.locked("cash"):
        proxy.lingers = True
        with refused("lock_timeout"):
            host.open(proxy.url, lockTimeoutMs=50).call(*transfer("k"))
        assert database.sql(
            "SELECT id FROM holdbook_records WHERE id = 'a/a' AND book = 1 FOR UPDATE NOWAIT"
        )


@pytest.mark.on("postgresql")
def test_conflicts_leave_no_error_in_the_servers_log(hosts, database, threads):
    books = [bank(host.open(database.url)) for host in hosts.values()]
    logged = len(database.server.log())
    # Each of these finds its cache stale.
    for number in range(6):
        books[number % 3].call(*transfer(f"in turn {number}"))

    def send(book):
        return book.results(transfer(f"{book.host.language} {number}") for number in range(30))

    with database.locked("a"):
        sending = [threads.submit(send, book) for book in books]
        database.wait_for_blocked(3, *sending)
    assert all(ok(result) for each in sending for result in each.result())
    assert balance(books[0]) == 96
    assert "ERROR" not in database.server.log()[logged:]
