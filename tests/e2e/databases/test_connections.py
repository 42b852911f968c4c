"""A connection that is cut around a commit."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from bank import assert_sound, balance, bank, transfer
from hosts import ok, refused
from proxy import Proxy

COMMIT = rb"COMMIT(?!TED)"
# PostgreSQL's commit in one statement is the only request that holds the key itself.
ONE_STATEMENT = b"the key that is cut"
PAYMENT = transfer(ONE_STATEMENT.decode(), 10)
COMMITS = [("postgresql", ONE_STATEMENT), ("postgresql", COMMIT), ("mysql", COMMIT)]
# The server disconnects a writer that keeps the lock and says nothing for this long.
SILENCE_SECONDS = 10


@pytest.fixture(params=COMMITS, ids=["postgresql-one-statement", "postgresql", "mysql"])
def scene(request, host, other, empty):
    """A book behind a proxy, the same book without it, and what its next commit will look like."""
    kind, pattern = request.param
    database = empty(kind)
    direct = bank(other.open(database.url))
    with Proxy(database) as proxy:
        book = host.open(proxy.url)
        # A handle takes the lock if another wrote last.
        (direct if pattern == COMMIT else book).call(*transfer("first"))
        yield book, direct, proxy, pattern
        assert proxy.cuts == 1
        assert book.call(*PAYMENT)["replayed"]
        assert balance(book) == balance(direct) == 11
        assert_sound(book)


@pytest.mark.parametrize("lose", ["answer", "request"])
def test_the_store_finds_out_what_became_of_its_commit(scene, lose):
    book, _, proxy, pattern = scene
    proxy.cut(pattern, lose)
    assert not book.call(*PAYMENT)["replayed"]


@pytest.mark.parametrize("lose", ["answer", "request"])
def test_the_outcome_is_unknown_while_the_server_is_out_of_reach(scene, lose):
    book, direct, proxy, pattern = scene
    proxy.cut(pattern, lose, stay_down=True)
    with refused("outcome_unknown"):
        book.call(*PAYMENT)
    with refused("storage_failed"):
        book.call(*transfer("never sent"))
    assert balance(direct) == (11 if lose == "answer" else 1)

    proxy.down = False
    assert book.call(*PAYMENT)["replayed"] == (lose == "answer")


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


def test_a_silent_writer_loses_the_lock(hosts, empty):
    """The server still takes it to be connected. Both kinds at once, for the wait of 10 s."""

    def check(host, database):
        direct = bank(host.open(database.url))
        with Proxy(database) as proxy:
            book = host.open(proxy.url, lockTimeoutMs=100)
            for attempt in range(1, 6):
                direct.call(*transfer(f"first {attempt}"))
                proxy.cut(COMMIT, "time")
                payment, start = transfer(f"cut {attempt}", 10), time.monotonic()
                [result] = book.results([payment])
                # After a stall this long the lock is rightly free again, so the test starts over.
                if "error" in result or time.monotonic() - start < SILENCE_SECONDS:
                    break
            with refused("outcome_unknown", "stayed locked"):
                ok(result)
            assert not direct.call(*payment)["replayed"]
            assert balance(book) == 11 * attempt

    with ThreadPoolExecutor() as threads:
        list(threads.map(check, hosts.values(), [empty("postgresql"), empty("mysql")]))
