"""A connection that is cut around a commit."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from bank import assert_sound, balance, bank, transfer
from hosts import Refused, ok, refused
from proxy import Proxy

COMMIT = rb"COMMIT(?!TED)"
# PostgreSQL's commit in one statement is the only request that holds the key itself.
ONE_STATEMENT = b"the key that is cut"
PAYMENT = transfer(ONE_STATEMENT.decode(), 10)
COMMITS = [("postgresql", ONE_STATEMENT), ("postgresql", COMMIT), ("mysql", COMMIT)]
# The server disconnects a writer that keeps locks and says nothing for this long.
SILENCE_SECONDS = 10


def pay(book, payment=PAYMENT):
    return book.call(*payment)


def pay_in_transaction(book, payment=PAYMENT):
    """A commit that relies on a record's absence takes several statements, and then a COMMIT."""
    calls = [payment, ("ledger.account", {"id": "nobody"})]
    commands = [{"operation": operation, "input": input} for operation, input in calls]
    return ok(book.call("batch", {"commands": commands})[0])


@pytest.fixture(params=COMMITS, ids=["postgresql-one-statement", "postgresql", "mysql"])
def scene(request, host, other, empty):
    """A book behind a proxy, the same book without it, what its next commit will look like, and
    how to make that commit."""
    kind, pattern = request.param
    database = empty(kind)
    direct = bank(other.open(database.url))
    with Proxy(database) as proxy:
        book = host.open(proxy.url)
        book.call(*transfer("first"))
        yield book, direct, proxy, pattern, pay_in_transaction if pattern == COMMIT else pay
        assert proxy.cuts == 1
        assert book.call(*PAYMENT)["replayed"]
        assert balance(book) == balance(direct) == 11
        assert_sound(book)


@pytest.mark.parametrize("lose", ["answer", "request"])
def test_the_store_finds_out_what_became_of_its_commit(scene, lose):
    book, _, proxy, pattern, pay = scene
    proxy.cut(pattern, lose)
    assert not pay(book)["replayed"]


@pytest.mark.parametrize("lose", ["answer", "request"])
def test_the_outcome_is_unknown_while_the_server_is_out_of_reach(scene, lose):
    book, direct, proxy, pattern, pay = scene
    proxy.cut(pattern, lose, stay_down=True)
    with refused("outcome_unknown"):
        pay(book)
    with refused("storage_failed"):
        book.call(*transfer("never sent"))
    assert balance(direct) == (11 if lose == "answer" else 1)

    proxy.down = False
    assert book.call(*PAYMENT)["replayed"] == (lose == "answer")


@pytest.mark.on("postgresql", "mysql")
def test_a_commit_that_arrives_during_its_retry_is_the_answer(hosts, database, threads):
    with Proxy(database) as proxy:
        book = bank(hosts["node"].open(proxy.url))
        proxy.cut(COMMIT, "time")
        paying = threads.submit(pay_in_transaction, book)
        database.wait_for_blocked(1, paying)
        proxy.deliver_late()
        assert not paying.result()["replayed"]
        assert balance(book) == 10
        assert_sound(book)


@pytest.mark.on("postgresql")
def test_a_statement_that_outlives_its_connection_is_the_answer(hosts, database, threads):
    with Proxy(database) as proxy:
        book = bank(hosts["python"].open(proxy.url))
        with database.stalling(ONE_STATEMENT.decode()):
            proxy.cut(ONE_STATEMENT, "wait")
            paying = threads.submit(pay, book)
            database.wait_for_blocked(2, paying)
        assert not paying.result()["replayed"]
        assert balance(book) == 10
        assert_sound(book)


@pytest.mark.on("postgresql")
@pytest.mark.parametrize("stay_down", [False, True], ids=["after_its_retry", "before_its_retry"])
def test_a_commit_that_arrives_late_takes_effect_once(host, database, stay_down):
    with Proxy(database) as proxy:
        book = bank(host.open(proxy.url))
        proxy.cut(ONE_STATEMENT, "time", stay_down)
        [result] = book.results([PAYMENT])
        assert result.get("error", {}).get("code") == ("outcome_unknown" if stay_down else None)
        proxy.deliver_late()

        proxy.down = False
        assert book.call(*PAYMENT)["replayed"]
        assert balance(book) == 10
        assert_sound(book)


def test_a_silent_writer_loses_its_locks(hosts, empty):
    """The server still takes it to be connected. Both kinds at once, for the wait of 10 s."""

    def check(host, database):
        direct = bank(host.open(database.url))
        with Proxy(database) as proxy:
            book = host.open(proxy.url, lockTimeoutMs=100)
            for attempt in range(1, 6):
                direct.call(*transfer(f"first {attempt}"))
                proxy.cut(COMMIT, "time")
                payment, start = transfer(f"cut {attempt}", 10), time.monotonic()
                try:
                    pay_in_transaction(book, payment)
                except Refused as refusal:
                    assert re.match("outcome_unknown: .*stayed locked", str(refusal))
                    break
                # After a stall this long the locks are rightly free again, so the test starts over.
                assert time.monotonic() - start >= SILENCE_SECONDS
            assert not direct.call(*payment)["replayed"]
            assert balance(book) == 11 * attempt

    with ThreadPoolExecutor() as threads:
        list(threads.map(check, hosts.values(), [empty("postgresql"), empty("mysql")]))
