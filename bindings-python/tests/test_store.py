"""Threads, processes and forks sharing a book, and the application's own connections."""

import multiprocessing
import signal
import sqlite3
import threading
import time
from concurrent import futures
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy

import holdbook
from holdbook._scripts import Script, Statement, error_code

THREADS = 32


def at_once(work):
    """The reply or the refusal of each thread."""
    barrier = threading.Barrier(THREADS)

    def run(index):
        barrier.wait()
        try:
            return work(index)
        except holdbook.HoldbookError as error:
            return error

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


def pay(book, key, amount=1):
    return book.ledger.transfer(key=key, source="a", destination="b", amount=amount)


def engine_for(url, **settings):
    drivers = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}
    url = sqlalchemy.make_url(url)
    driver = drivers.get(url.get_backend_name(), url.drivername)
    return sqlalchemy.create_engine(url.set(drivername=driver), **settings)


@pytest.fixture(params=["in memory", "durable"])
def shared(request, book, durable):
    return book if request.param == "in memory" else durable


def test_threads_with_one_key_make_one_transaction(shared):
    replies = at_once(lambda _: pay(shared, "one key", 700))
    assert len({reply.id for reply in replies}) == 1
    assert sum(not reply.replayed for reply in replies) == 1
    assert [line.amount for line in shared.ledger.statement("b").items] == [700]


def test_threads_draining_an_account_never_overdraw_it(shared):
    replies = at_once(lambda index: pay(shared, f"drain {index}", 3000))
    refused = [each for each in replies if isinstance(each, holdbook.InsufficientFunds)]
    assert (len(refused), shared.ledger.account("a").balance) == (THREADS - 16, 2000)
    assert shared.audit().ok


def test_of_racing_endings_one_wins(shared):
    hold = shared.ledger.hold(key="h", source="a", destination="b", amount=700)
    endings = [shared.ledger.capture, shared.ledger.release]
    replies = at_once(lambda index: endings[index % 2](hold.id))
    won = [each for each in replies if not isinstance(each, holdbook.HoldbookError)]
    assert (len(won), len({type(each) for each in won})) == (THREADS // 2, 1)
    assert sum(not each.replayed for each in won) == 1


def test_waiting_threads_share_a_commit(fund, sqlite_url):
    book = fund(holdbook.open(sqlite_url))
    dispatcher = book._backend._dispatcher()
    with engine_for(sqlite_url).connect() as rival, ThreadPoolExecutor(THREADS) as pool:
        count = "SELECT count(*) FROM holdbook_log"
        before = rival.exec_driver_sql(count).scalar()
        rival.exec_driver_sql("BEGIN IMMEDIATE")
        replies = [pool.submit(pay, book, "first")]
        while not dispatcher.busy:
            time.sleep(0.001)
        replies += [pool.submit(pay, book, str(index)) for index in range(THREADS - 1)]
        while len(dispatcher.waiting) < THREADS - 1:
            time.sleep(0.001)
        rival.rollback()
        assert not any(reply.result().replayed for reply in replies)
        assert rival.exec_driver_sql(count).scalar() == before + 2


def test_a_call_that_gave_up_waiting_is_not_run_by_a_later_one(fund, sqlite_url):
    book = fund(holdbook.open(sqlite_url))
    dispatcher = book._backend._dispatcher()

    def interrupt():
        while not dispatcher.waiting:
            time.sleep(0.001)
        with dispatcher.lock:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

    with engine_for(sqlite_url).connect() as rival, ThreadPoolExecutor(2) as pool:
        rival.exec_driver_sql("BEGIN IMMEDIATE")
        pool.submit(pay, book, "first")
        while not dispatcher.busy:
            time.sleep(0.001)
        usual = signal.signal(signal.SIGUSR1, signal.default_int_handler)
        pool.submit(interrupt)
        with pytest.raises(KeyboardInterrupt):
            pay(book, "given up", 700)
        signal.signal(signal.SIGUSR1, usual)
        rival.rollback()
    assert book.ledger.account("b").balance == 1


def test_a_fork_waits_only_for_the_calls_under_way(fund, sqlite_url):
    book = fund(holdbook.open(sqlite_url))
    connector = book._backend.connector
    child = multiprocessing.get_context("fork").Process(target=int)
    with ThreadPoolExecutor(2) as pool:
        with connector.session() as session:
            session.run(Script([Statement("SELECT 1")]))
            forked = pool.submit(child.start)
            while not connector.pool.is_forking:
                time.sleep(0.001)
            later = pool.submit(pay, book, "later")
            with pytest.raises(futures.TimeoutError):
                later.result(timeout=0.5)
        forked.result()
        assert not later.result().replayed
    child.join()


def test_a_locked_file_is_known_without_its_error_name():
    """Python 3.10 gives SQLite's errors no code."""
    assert error_code(sqlite3.OperationalError("database is locked")) == "SQLITE_BUSY"


def pay_forty(book, fresh):
    fresh.put(sum(not pay(book, f"key {index}").replayed for index in range(40)))


@pytest.mark.parametrize("opened_with", ["url", "engine"])
def test_a_book_opened_before_a_fork_works_in_the_children(fund, url, name, opened_with):
    book = fund(holdbook.open(url if opened_with == "url" else engine_for(url), name=name))
    context, stop = multiprocessing.get_context("fork"), threading.Event()
    fresh = context.SimpleQueue()

    def keep_busy():
        paid = 0
        while not stop.is_set():
            paid += not pay(book, f"parent {paid}").replayed
        return paid

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        children = [context.Process(target=pay_forty, args=(book, fresh)) for _ in range(4)]
        for child in children:
            child.start()
        for child in children:
            child.join(120)
        stop.set()

    assert [child.exitcode for child in children] == [0] * 4
    assert sum(fresh.get() for _ in children) == 40
    assert book.ledger.account("b").balance == 40 + busy.result()
    assert book.audit().ok


def test_the_applications_connections_come_back_as_they_were(fund, url, name):
    engine = engine_for(url, pool_size=1, max_overflow=0)
    with fund(holdbook.open(engine, name=name)) as book:
        assert book.audit().ok
    with engine.connect() as connection:
        rename = sqlalchemy.text("UPDATE holdbook_books SET name = 'gone' WHERE name = :name")
        assert connection.execute(rename, {"name": name}).rowcount == 1
        connection.rollback()
    with holdbook.open(engine, name=name, read_only=True) as book:
        assert book.ledger.account("a").balance == 50_000


@pytest.mark.parametrize(
    "url", ["bank.db", "sqlite://", "sqlite:///:memory:", "redis://x", "mysql+nothing://x/y"]
)
def test_a_bad_url_is_named(url):
    with pytest.raises(holdbook.InvalidInput, match=r"^url: "):
        holdbook.open(url)


@pytest.mark.parametrize("option", [{"read_only": True}, {"create": False}])
def test_a_missing_file_is_named_and_not_made(sqlite_url, tmp_path, option):
    with pytest.raises(holdbook.StorageFailed, match=r"bank\.db"):
        holdbook.open(sqlite_url, **option)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("url", ["postgresql", "mysql"], indirect=True)
def test_a_password_stays_out_of_errors(url):
    wrong = sqlalchemy.make_url(url).set(username="nobody", password="hunter2")
    with pytest.raises(holdbook.StorageFailed, match="nobody") as failed:
        holdbook.open(wrong)
    assert "hunter2" not in str(failed.value)


@pytest.mark.parametrize("password", ["p@hunter2", "p@hunter2/x"])
def test_a_password_that_sqlalchemy_split_stays_out_of_errors(password):
    url = sqlalchemy.make_url(f"mysql+pymysql://user:{password}@127.0.0.1/bank")
    for target in [url, sqlalchemy.create_engine(url)]:
        with pytest.raises(holdbook.InvalidInput, match="%40") as failed:
            holdbook.open(target)
        assert "hunter2" not in str(failed.value)


@pytest.mark.parametrize("url", ["mysql"], indirect=True)
def test_tls_is_asked_of_no_driver_that_would_do_without(url, monkeypatch):
    asking = sqlalchemy.make_url(url).set(query={"ssl-mode": "REQUIRED"})
    with pytest.raises(holdbook.StorageFailed, match="SSL is required"):
        holdbook.open(asking)
    monkeypatch.setattr("pymysql.VERSION", (1, 1, 1, "final", 1))
    for driver in ["mysql", "mysql+mysqldb"]:
        with pytest.raises(holdbook.InvalidInput, match=r"PyMySQL 1\.2"):
            holdbook.open(asking.set(drivername=driver))


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_a_pool_full_of_dead_connections_costs_no_call(fund, url, name):
    engine = engine_for(url, connect_args={"application_name": name})
    book = fund(holdbook.open(engine, name=name))
    for connection in [engine.connect() for _ in range(5)]:
        connection.close()
    with engine_for(url).connect() as admin:
        ended = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity"
        admin.exec_driver_sql(f"{ended} WHERE application_name = %s", (name,))
    assert not pay(book, "k").replayed


@pytest.mark.parametrize("url", ["mysql"], indirect=True)
def test_a_charset_that_would_lose_text_is_refused(url, name):
    with pytest.raises(holdbook.StorageFailed, match="utf8mb4"):
        holdbook.open(engine_for(f"{url}?charset=utf8"), name=name)


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_statements_that_are_evicted_are_freed_on_the_server(url, name):
    count = Statement("SELECT count(*) FROM pg_prepared_statements")
    with holdbook.open(url, name=name) as book, book._backend.connector.session() as session:
        for number in range(150):
            assert "rows" in session.run(Script([Statement(f"SELECT {number} + $1::int", (1,))]))
        [[[prepared]]] = session.run(Script([count]))["rows"]
    assert int(prepared) == 100


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_no_two_connections_prepare_statements_of_one_name(url, name):
    def names(book):
        for _ in range(10):
            book.audit()
        connection = book._backend.connector.pool.idle[-1].raw
        query = "SELECT name, statement FROM pg_prepared_statements"
        prepared = dict(connection.execute(query).fetchall())
        assert all("$1" in statement for statement in prepared.values())
        for _ in range(10):
            book.advance()
        return set(dict(connection.execute(query).fetchall()))

    urls = [f"{url}?application_name={each}" for each in "ab"]
    with holdbook.open(urls[0], name=name) as one, holdbook.open(urls[1], name=name) as other:
        first, second = names(one), names(other)
    assert first and second and not first & second
