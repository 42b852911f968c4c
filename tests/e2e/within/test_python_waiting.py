"""While a caller's transaction is open, only those who need its records wait."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy
from callers import pay
from database import wait_until

from holdbook import commands

pytestmark = pytest.mark.on("postgresql", "mysql")


def subjects(book, type):
    return [event.id for event in book.events().items if event.type == type]


@pytest.fixture
def threads(shop):
    """They end after the callers' connections, which they may be waiting for."""
    return shop.enter_context(ThreadPoolExecutor())


def test_other_accounts_and_the_feed_go_on_while_a_thread_waits(shop, threads):
    caller, book = shop.connect(), shop.book
    first = pay(caller.book)
    waiting = threads.submit(pay, book, "waits", 100)
    wait_until(lambda: book._backend._dispatcher(shared=False).busy)
    shop.database.wait_for_blocked(1, waiting)

    other = pay(book, "other", 1, "lee", "cash")
    second = shop.connect()
    within = pay(second.book, "other within", 1, "lee", "cash")
    second.commit()
    assert book.ledger.account("kim").balance == 1000
    assert subjects(book, "transaction.posted")[2:] == [other.id, within.id]
    assert not waiting.done()

    caller.commit()
    last = waiting.result()
    assert subjects(book, "transaction.posted")[2:] == [other.id, within.id, first.id, last.id]
    assert shop.state() == ([], 1000)


def test_a_call_that_waited_for_a_key_gets_it_after_a_rollback(shop, threads):
    caller = shop.connect()
    for key, end, replayed in [("undone", caller.rollback, False), ("kept", caller.commit, True)]:
        pay(caller.book, key, 1)
        waiting = threads.submit(pay, shop.book, key, 1)
        shop.database.wait_for_blocked(1, waiting)
        end()
        assert waiting.result().replayed == replayed
    assert shop.state() == ([], 2)


def test_a_due_hold_of_the_locked_account_holds_up_nobody(shop):
    book, hour = shop.open(clock=shop.clock), timedelta(hours=1)
    kims, lees = (
        book.ledger.hold(key=id, source=id, destination="cash", amount=1, ttl=ttl)
        for id, ttl in [("kim", hour), ("lee", 2 * hour)]
    )
    caller = shop.connect(book=book)
    pay(caller.book)
    shop.clock.now += 3 * hour
    book.ledger.open_account("new", currency="KRW")
    for _ in range(3):
        shop.clock.now += timedelta(seconds=1)
        book.next_work(hour)
    assert subjects(book, "hold.expired") == [lees.id]
    assert pay(book, "other", 1000, "lee", "new").status == "posted"

    caller.commit()
    shop.clock.now += timedelta(seconds=1)
    book.next_work(hour)
    assert subjects(book, "hold.expired") == [lees.id, kims.id]
    assert shop.state() == ([], 900)


def test_the_log_is_numbered_though_nobody_reads_events(shop):
    caller, keys = shop.connect(), iter(range(10**9))
    numbered = (
        "SELECT count(*) FROM holdbook_log WHERE seq > 0 "
        "AND book = (SELECT id FROM holdbook_books WHERE name = :name)"
    )
    before = shop.database.sql(numbered, name=shop.name)

    def pay_and_look():
        caller.book.batch(
            commands.ledger.transfer(
                key=str(next(keys)), source="cash", destination="kim", amount=1
            )
            for _ in range(200)
        )
        caller.commit()
        return shop.database.sql(numbered, name=shop.name) > before

    wait_until(pay_and_look)


@pytest.mark.on("postgresql")
def test_numbering_that_waits_for_the_pool_delays_neither_calls_nor_close(shop):
    engine = sqlalchemy.create_engine(
        shop.database.engine.url, pool_size=1, max_overflow=0, pool_timeout=None
    )
    shop.callback(engine.dispose)
    book = shop.open(engine)
    others = set(threading.enumerate())
    with engine.begin() as connection:
        for _ in range(2):
            book._backend.number_in_background()
        [numbering] = set(threading.enumerate()) - others
        pay(book.within(connection))
        book.close()
        assert numbering.is_alive()
    numbering.join()
    assert engine.pool.checkedout() == 0 and shop.state() == ([], 900)


@pytest.mark.on("postgresql")
@pytest.mark.parametrize("interruption", [KeyboardInterrupt, TimeoutError])
def test_a_signal_ends_a_wait_and_leaves_the_transaction_usable(shop, threads, interruption):
    def interrupt(*_):
        raise interruption

    def signal_once_blocked():
        shop.database.wait_for_blocked(1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

    caller, rival = shop.connect(), shop.connect()
    caller.order()
    pay(rival.book, "rival", 1)
    shop.callback(signal.signal, signal.SIGUSR1, signal.signal(signal.SIGUSR1, interrupt))
    with pytest.raises(interruption):
        threads.submit(signal_once_blocked)
        pay(caller.book)
    rival.rollback()
    pay(caller.book, amount=5)
    caller.commit()
    assert shop.state() == ([17], 5)
