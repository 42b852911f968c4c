"""`within` on each kind of Python connection."""

import importlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy
from callers import CONNECTIONS, DEADLOCK, SERIALIZATION_FAILURE, code_of, pay
from sqlalchemy.orm import scoped_session, sessionmaker

import holdbook
from holdbook import commands


def each_connection(*kinds):
    chosen = [each for each in CONNECTIONS if not kinds or each[0] in kinds]
    return pytest.mark.parametrize(("kind", "driver"), chosen)


@each_connection()
def test_an_order_and_its_payment_commit_or_roll_back_together(shop, driver):
    caller = shop.connect(driver)
    pay(caller.book)
    caller.order()
    with pytest.raises(holdbook.InsufficientFunds):
        pay(caller.book, "second", 500)
    assert caller.book.ledger.account("shop").balance == 900
    assert shop.book.ledger.account("shop").balance == 0
    caller.rollback()
    assert caller.book.ledger.account("shop").balance == 0
    assert shop.state() == ([], 0)

    # Both keys are free again, and a refusal leaves the transaction usable.
    assert not pay(caller.book, amount=100).replayed
    assert not pay(caller.book, "second", 500).replayed
    with pytest.raises(holdbook.InsufficientFunds):
        pay(caller.book, "third", 500)
    caller.order()
    caller.commit()
    assert shop.state() == ([17], 600)
    assert pay(shop.book, amount=100).replayed
    with pytest.raises(holdbook.InsufficientFunds) as refusal:
        pay(shop.book, "third", 500)
    assert refusal.value.replayed

    # The connection must know of a transaction in which only the book has written.
    pay(caller.book, "alone", 1)
    caller.commit()
    assert shop.state() == ([17], 601)


@each_connection()
def test_a_savepoint_takes_back_only_what_followed_it(shop, driver):
    caller = shop.connect(driver)
    caller.order()
    pay(caller.book, "kept", 1)
    if caller.errors is sqlalchemy.exc:
        with caller.connection.begin_nested() as savepoint:
            pay(caller.book, "undone", 20)
            savepoint.rollback()
    else:
        caller.sql("SAVEPOINT mine")
        pay(caller.book, "undone", 20)
        caller.sql("ROLLBACK TO SAVEPOINT mine")
    assert not pay(caller.book, "undone", 300).replayed
    caller.commit()
    assert shop.state() == ([17], 301)


@each_connection()
def test_autocommit_is_refused_until_a_transaction_is_begun(shop, driver):
    caller = shop.connect(driver, autocommit=True)
    for call in [pay, lambda book: book.ledger.account("kim")]:
        with pytest.raises(holdbook.NoTransaction, match="no transaction open: begin one"):
            call(caller.book)
    caller.sql("BEGIN")
    pay(caller.book)
    caller.sql("ROLLBACK")
    assert shop.state() == ([], 0)


@each_connection("postgresql", "mysql")
def test_a_deadlock_is_raised_as_the_connections_own_error(shop, driver):
    caller, rival = shop.connect(driver), shop.connect()
    # PostgreSQL ends whichever looks first, and InnoDB the one that has written less.
    if shop.kind == "postgresql":
        caller.sql("SET deadlock_timeout = '10ms'")
        rival.sql("SET deadlock_timeout = '1h'")
    caller.order()
    pay(rival.book, "rival", 1)
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(rival.order)
        try:
            shop.database.wait_for_blocked(1, waiting)
            with pytest.raises(caller.errors.OperationalError) as raised:
                pay(caller.book)
        finally:
            caller.rollback()
    assert code_of(raised.value) == DEADLOCK[shop.kind]
    rival.rollback()
    caller.order()
    pay(caller.book)
    caller.commit()
    assert shop.state() == ([17], 900)


@each_connection("postgresql", "sqlite")
def test_a_serialization_failure_is_raised_as_the_connections_own_error(shop, driver):
    caller = shop.connect(driver)
    caller.sql("BEGIN" if shop.kind == "sqlite" else "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE")
    caller.sql("SELECT * FROM orders")
    pay(shop.book, "rival", 1)
    with pytest.raises(caller.errors.OperationalError) as raised:
        pay(caller.book)
    assert code_of(raised.value) == SERIALIZATION_FAILURE[shop.kind]


@each_connection("postgresql", "mysql")
def test_a_lost_connection_is_raised_as_its_own_error(shop, driver):
    caller = shop.connect(driver)
    pay(caller.book, "lost", 1)
    shop.database.disconnect()
    with pytest.raises(caller.errors.OperationalError) as raised:
        pay(caller.book)
    if caller.errors is sqlalchemy.exc:
        assert raised.value.connection_invalidated
        caller.rollback()
        caller.connection.commit()
    assert shop.state() == ([], 0)


@pytest.mark.parametrize(("kind", "driver"), CONNECTIONS[:5])
def test_the_connections_own_kind_of_row_does_not_matter(shop, driver):
    connection = (caller := shop.connect(driver)).connection
    if driver == "sqlite3":
        connection.row_factory, connection.text_factory = lambda *_: {}, bytes
    elif driver == "psycopg":
        connection.row_factory = importlib.import_module("psycopg.rows").dict_row
    elif driver == "psycopg2":
        connection.cursor_factory = importlib.import_module("psycopg2.extras").RealDictCursor
    else:
        connection.cursorclass = importlib.import_module(f"{driver}.cursors").DictCursor
    key = "월급 💸 '); -- %s ? $1 \\"
    caller.book.ledger.transfer(key=key, source="kim", destination="shop", amount=1, reason=key)
    caller.commit()
    for book in [shop.book, shop.open().within(connection)]:
        assert book.ledger.transaction_by_key(key).reason == key


def test_the_connections_settings_stay_as_they_were(shop):
    caller = shop.connect()
    if shop.kind == "sqlite":
        caller.sql("PRAGMA secure_delete = OFF")
    pragmas = ["secure_delete", "busy_timeout", "synchronous", "cache_size", "temp_store"]
    queries = {
        "sqlite": [f"PRAGMA {pragma}" for pragma in pragmas],
        "postgresql": ["SHOW ALL"],
        "mysql": ["SHOW VARIABLES WHERE variable_name REGEXP 'timeout|isolation|mode|commit|char'"],
    }[shop.kind]
    before = [caller.sql(query) for query in queries]
    pay(caller.book, "first", 1)
    caller.commit()
    # The second call starts from a cache that is out of date.
    pay(shop.book, "rival", 1)
    pay(caller.book)
    assert [caller.sql(query) for query in queries] == before


def test_another_database_is_refused(shop, empty):
    other = empty(shop.kind, "other")
    other.sql("CREATE TABLE orders (id INTEGER PRIMARY KEY)")
    # With a warm cache, nothing is read before the write.
    warm = shop.connect()
    pay(warm.book, "warm", 1)
    warm.commit()

    def refused(caller):
        caller.order()
        for call in [pay, lambda book: book.ledger.account("kim")]:
            with pytest.raises(holdbook.WrongDatabase, match=shop.name):
                call(caller.book)
        assert caller.sql("SELECT * FROM orders") == [(17,)]
        caller.rollback()

    refused(shop.connect(database=other))
    export = []
    shop.book.export(type("Lines", (), {"write": export.append}))
    holdbook.import_book("".join(export).splitlines(), other.url, name=shop.name).close()
    refused(shop.connect(database=other))


@pytest.mark.on("postgresql")
def test_what_cannot_be_the_books_connection_is_refused(shop):
    with pytest.raises(holdbook.WrongDatabase):
        pay(shop.book.within(sqlite3.connect(":memory:")))
    with pytest.raises(holdbook.WrongDatabase):
        pay(shop.connect(book=holdbook.open()).book)
    for wrong in [None, shop.database.engine, shop.connect().connection.cursor()]:
        with pytest.raises(holdbook.InvalidInput, match=r"^connection: must be"):
            pay(shop.book.within(wrong))
    caller = shop.connect()
    with caller.connection.pipeline(), pytest.raises(holdbook.InvalidInput, match="pipeline"):
        pay(caller.book)
    shop.book.close()
    with pytest.raises(holdbook.BookClosed):
        pay(caller.book)


@pytest.mark.on("sqlite")
def test_a_handle_is_refused_after_its_sessions_block(shop):
    with sessionmaker(
        shop.database.engine.execution_options(isolation_level="SERIALIZABLE")
    ).begin() as session:
        handle = shop.book.within(session)
        pay(handle, "in time", 1)
    with pytest.raises(holdbook.NoTransaction, match="closed"):
        pay(handle, "late", 20)
    with session.begin():
        pay(handle, "in another", 300)
    assert shop.state() == ([], 301)


def test_standalone_operations_are_refused(shop):
    caller = shop.connect()
    book = caller.book
    caller.order()
    for operation, call in {
        "events": book.events,
        "audit": book.audit,
        "ledger.messages": book.ledger.messages,
        "ledger.redact": lambda: book.ledger.redact("kim"),
        "chain.claim_steps": lambda: book.chain.claim_steps("net", key="claim"),
        "matching.claim_orders": lambda: book.atomic(
            [commands.matching.claim_orders("krw")], key="claims"
        ),
    }.items():
        with pytest.raises(holdbook.StandaloneOperation) as refusal:
            call()
        assert refusal.value.operation == operation
    transfer = commands.ledger.transfer(key="k", source="kim", destination="shop", amount=900)
    refused, paid = book.batch([commands.ledger.messages(), transfer])
    assert isinstance(refused, holdbook.StandaloneOperation) and paid.status == "posted"
    caller.commit()
    assert shop.state() == ([17], 900)


def test_it_needs_no_second_connection(shop):
    engine = sqlalchemy.create_engine(
        shop.database.engine.url, pool_size=1, max_overflow=0, pool_timeout=0
    )
    shop.callback(engine.dispose)
    book, session = shop.open(engine), scoped_session(sessionmaker(engine))
    pay(book.within(session))
    session.commit()
    assert shop.state() == ([], 900)


def test_threads_take_turns_on_one_connection(shop):
    caller = shop.connect()
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda key: pay(caller.book, str(key), 1), range(24)))
    caller.commit()
    assert shop.state() == ([], 24)


@pytest.mark.parametrize(("kind", "driver"), CONNECTIONS[:4])
def test_an_interrupted_call_is_whole_or_absent_and_the_transaction_goes_on(shop, driver):
    """The book asks its clock after each script."""
    left = [-1]

    def clock():
        left[0] -= 1
        if left[0] == 0:
            raise KeyboardInterrupt
        return shop.clock()

    caller, paid = shop.connect(driver), []
    for step in range(1, 20):
        # A new book takes the same steps each time.
        book = shop.open(clock=clock)
        caller.order(step)
        left[0] = step
        try:
            pay(book.within(caller.connection), str(step), 1)
        except KeyboardInterrupt:
            caller.commit()
            orders, balance = shop.state()
            assert step in orders
            paid.append(balance)
        else:
            break
    # Only the last came after the call was whole.
    assert len(paid) > 2 and not any(paid[:-1]) and left[0] > 0


def prepared(caller):
    query = "SELECT name FROM pg_prepared_statements WHERE starts_with(name, 'holdbook')"
    return set(caller.connection.execute(query, prepare=False).fetchall())


@pytest.mark.on("postgresql")
def test_statements_are_prepared_unless_the_book_or_the_connection_says_no(shop):
    usual = shop.connect()
    others = [shop.connect(prepare_threshold=None), shop.connect(book=shop.open(prepare=False))]
    for number, caller in enumerate([*others, usual]):
        pay(caller.book, str(number), 1)
        caller.commit()
        assert bool(prepared(caller)) == (caller is usual)

    # They outlast a conflict, and come back after psycopg has dropped them.
    before = prepared(usual)
    pay(shop.book, "rival", 1)
    pay(usual.book, "stale", 1)
    assert before <= prepared(usual)
    usual.rollback()
    assert not prepared(usual)
    pay(usual.book, "again", 1)
    assert prepared(usual)


@pytest.mark.on("postgresql")
def test_the_savepoint_costs_psycopg_no_round_trip_to_make(shop, tmp_path):
    caller = shop.connect()
    caller.book.ledger.account("kim")
    with (tmp_path / "trace").open("w") as trace:
        caller.connection.pgconn.trace(trace.fileno())
        caller.book.ledger.account("kim")
        caller.connection.pgconn.untrace()
    first_trip = (tmp_path / "trace").read_text().partition("ReadyForQuery")[0]
    assert "SAVEPOINT holdbook" in first_trip and "DataRow" in first_trip
