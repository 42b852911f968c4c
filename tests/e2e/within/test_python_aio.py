"""`holdbook.aio`, on each of SQLAlchemy's usual async drivers."""

import asyncio
import functools
import inspect
import io
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import count, product

import msgspec
import pytest
import sqlalchemy
from callers import DEADLOCK, code_of, pay
from database import wait_until
from servers import PATIENCE_SECONDS
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine

import holdbook
from holdbook import aio, commands

DRIVERS = [
    ("sqlite", "aiosqlite"),
    ("postgresql", "asyncpg"),
    ("postgresql", "psycopg"),
    ("mysql", "aiomysql"),
]
each_driver = pytest.mark.parametrize(("kind", "driver"), DRIVERS)
on_servers = pytest.mark.parametrize(("kind", "driver"), DRIVERS[1:])
PATIENCE = timedelta(seconds=PATIENCE_SECONDS)
ORDER = sqlalchemy.text("INSERT INTO orders VALUES (17)")


def run(test):
    @functools.wraps(test)
    def in_a_loop(*args, **kwargs):
        asyncio.run(asyncio.wait_for(test(*args, **kwargs), PATIENCE_SECONDS))

    return in_a_loop


def url_for(shop, driver):
    return shop.database.engine.url.set(drivername=f"{shop.kind}+{driver}")


@asynccontextmanager
async def opened(shop, driver, **options):
    engine = create_async_engine(url_for(shop, driver))
    try:
        async with await aio.open(engine, name=shop.name, lock_timeout=PATIENCE, **options) as book:
            yield engine, book
    finally:
        await engine.dispose()


async def blocked(shop, *tasks):
    await asyncio.to_thread(shop.database.wait_for_blocked, 1, *tasks)


def test_it_has_every_method_of_the_plain_book():
    def methods(owner):
        found = inspect.getmembers(owner, inspect.ismethod)
        return {name: each for name, each in found if name[0] != "_" and name != "within"}

    plain, book = holdbook.open(), asyncio.run(aio.open())
    machines = ["ledger", "matching", "ticketing", "chain"]
    for one, other in [(plain, book), *((getattr(plain, m), getattr(book, m)) for m in machines)]:
        assert methods(one).keys() == methods(other).keys()
        for name, method in methods(other).items():
            assert inspect.iscoroutinefunction(method) and method.__doc__
            assert inspect.signature(method) == inspect.signature(getattr(one, name))


@each_driver
@run
async def test_an_order_and_its_payment_commit_or_roll_back_together(shop, driver):
    async with opened(shop, driver) as (engine, book):
        for paid, connect in enumerate([engine.connect, lambda: AsyncSession(engine)]):
            async with connect() as connection:
                handle = book.within(connection)
                await pay(handle, f"{paid} key")
                await connection.execute(ORDER)
                await connection.rollback()
                assert shop.state() == ([], 4 * paid)

                await asyncio.gather(*(pay(handle, f"{paid} {key}", 1) for key in range(3)))
                async with connection.begin_nested() as savepoint:
                    await pay(handle, f"{paid} key", 20)
                    await savepoint.rollback()
                with pytest.raises(holdbook.InsufficientFunds):
                    await pay(handle, f"{paid} too much", 5000)
                with pytest.raises(holdbook.StandaloneOperation):
                    await handle.events()
                await pay(handle, f"{paid} key", 1)
                await connection.commit()
                assert shop.state() == ([], 4 * paid + 4)
        with pytest.raises(holdbook.NoTransaction, match="closed"):
            await pay(handle, "after the session's block", 1)

        async with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
            with pytest.raises(holdbook.NoTransaction):
                await pay(book.within(connection))
        with pytest.raises(holdbook.InvalidInput, match="AsyncSession, not AsyncEngine"):
            await pay(book.within(engine))


@pytest.mark.parametrize(("kind", "driver"), [*DRIVERS, ("mysql", "pymysql")])
@run
async def test_a_book_by_its_url(shop, driver):
    url = url_for(shop, driver)
    async with await aio.open(url, name=shop.name) as book:
        before = shop.database.commits()
        await asyncio.gather(*(pay(book, str(key), 1) for key in range(20)))
        assert shop.database.commits() == before + 1
        transfer = functools.partial(commands.ledger.transfer, source="kim", destination="shop")
        [refusal] = await book.batch([transfer(key="batch", amount=5000)])
        assert isinstance(refusal, holdbook.InsufficientFunds)
        assert (await book.atomic([transfer(amount=2)], key="atomic")).results[0].amount == 2
        assert (await book.call("ledger.account", {"id": "shop"}))["balance"] == "22"
        assert len([each async for each in aio.each(book.ledger.accounts, limit=3)]) == 4
        await book.export(export := io.StringIO())
        last = asyncio.ensure_future(pay(book, "under way", 1))
        await asyncio.sleep(0)
    assert (await last).status == "posted"
    with pytest.raises(holdbook.BookClosed):
        await book.about()
    for target in [[], [url]]:
        lines = export.getvalue().splitlines()
        async with await aio.import_book(lines, *target, name=f"{shop.name} copy") as copy:
            assert (await copy.ledger.account("shop")).balance == 22 and (await copy.audit()).ok


@on_servers
@run
async def test_a_deadlock_is_raised_as_sqlalchemys_error(shop, driver):
    rival = shop.connect()
    async with opened(shop, driver) as (engine, book), engine.connect() as connection:
        if shop.kind == "postgresql":
            await connection.exec_driver_sql("SET deadlock_timeout = '10ms'")
            rival.sql("SET deadlock_timeout = '1h'")
        await connection.execute(ORDER)
        pay(rival.book, "rival", 1)
        waiting = asyncio.ensure_future(asyncio.to_thread(rival.order))
        await blocked(shop, waiting)
        with pytest.raises(sqlalchemy.exc.DBAPIError) as raised:
            await pay(book.within(connection))
    await waiting
    assert code_of(raised.value) == DEADLOCK[shop.kind]


@on_servers
@run
async def test_other_tasks_go_on_while_one_waits_for_a_lock(shop, driver):
    rival = shop.connect()
    pay(rival.book, "rival", 1)
    async with opened(shop, driver) as (_, book):
        try:
            waiting = asyncio.ensure_future(pay(book))
            await asyncio.to_thread(wait_until, lambda: book._backend._shared._patient._task)
            await blocked(shop, waiting)
            await pay(book, "other", 1, "lee", "cash")
            assert (await book.events()).items and not waiting.done()
        finally:
            rival.commit()
        await waiting
    assert shop.state() == ([], 901)


@each_driver
@run
async def test_a_cancelled_call_of_the_book_is_whole_or_absent(shop, driver):
    async with opened(shop, driver) as (_, book):
        rival = shop.connect()
        pay(rival.book, "rival", 1)
        keys = ["under way", "beside it", "queued"]
        tasks = [asyncio.ensure_future(pay(book, key, 1)) for key in keys[:2]]
        for _ in range(2):
            await asyncio.sleep(0)
        tasks.append(asyncio.ensure_future(pay(book, keys[2], 100)))
        await asyncio.sleep(0)
        tasks[0].cancel()
        tasks[2].cancel()
        rival.rollback()
        assert not (await tasks[1]).replayed
    assert shop.state() in [([], 1), ([], 2)]


@each_driver
@pytest.mark.parametrize("session", [False, True])
@run
async def test_the_end_of_a_transaction_waits_for_its_calls(shop, driver, session):
    async def fail_beside_others(connection, key):
        handle = book.within(connection)

        async def twice():
            await pay(handle, f"{key} first", 1)
            await pay(handle, f"{key} late", 100)

        calls[:] = map(asyncio.ensure_future, [pay(handle, key, 5000), twice()])
        await asyncio.gather(*calls)

    calls, paid = [], 0
    async with opened(shop, driver) as (engine, book):
        for nested, end in product([False, True], ["rollback", "commit"]):
            async with AsyncSession(engine) if session else engine.connect() as connection:
                await connection.execute(sqlalchemy.text("DELETE FROM orders"))
                transaction = await connection.begin_nested() if nested else connection
                with pytest.raises(holdbook.InsufficientFunds):
                    await fail_beside_others(connection, f"{nested} {end}")
                await getattr(transaction, end)()
                with pytest.raises(holdbook.NoTransaction):
                    await calls[1]
                await connection.commit()
            paid += end == "commit"
            assert shop.state() == ([], paid)


@each_driver
@run
async def test_a_call_does_not_follow_its_connection_into_the_pool(shop, driver):
    async with opened(shop, driver) as (engine, book):
        async with engine.connect() as connection:
            forgotten = asyncio.ensure_future(pay(book.within(connection)))
        await asyncio.gather(forgotten, return_exceptions=True)
        async with engine.begin() as connection:
            await connection.execute(ORDER)
    assert shop.state() == ([17], 0)


@on_servers
@run
async def test_a_commit_that_is_cancelled_while_it_waits_stores_nothing(shop, driver):
    rival = shop.connect()
    pay(rival.book, "rival", 1)
    async with opened(shop, driver) as (engine, book), engine.connect() as connection:
        await connection.execute(ORDER)
        calls = [asyncio.ensure_future(pay(book.within(connection), key, 1)) for key in "ab"]
        await blocked(shop, *calls)
        commit = asyncio.ensure_future(connection.commit())
        await asyncio.sleep(0)
        await cancel_again_and_again(commit)
        rival.rollback()
        await connection.rollback()
        ends = await asyncio.gather(*calls, return_exceptions=True)
        assert isinstance(ends[0], Exception) and isinstance(ends[1], holdbook.NoTransaction)
        await connection.commit()
    assert shop.state() == ([], 0)


@pytest.mark.on("sqlite")
@run
async def test_sessions_that_share_a_connection_do_not_freeze_the_loop(shop):
    engine = create_async_engine(url_for(shop, "aiosqlite"), poolclass=sqlalchemy.StaticPool)
    one, other = AsyncSession(engine), AsyncSession(engine)
    async with await aio.open(shop.database.url, name=shop.name) as book, one, other:
        await one.connection()
        await other.connection()
        calls = pay(book.within(one), "a", 1), pay(book.within(other), "b", 2)
        _, refusal = await asyncio.gather(*calls, return_exceptions=True)
        await one.commit()
    await engine.dispose()
    assert isinstance(refusal, holdbook.InvalidInput) and "StaticPool" in str(refusal)
    assert shop.state() == ([], 1)


async def cancel_again_and_again(task):
    """As anyio does, and so FastAPI."""
    while task.cancel():
        await asyncio.sleep(0)


@each_driver
@run
async def test_a_call_within_that_is_cancelled_at_any_statement_is_whole_or_absent(
    shop, driver, monkeypatch
):
    run_statements, stop, outcomes = holdbook._adapters.Adapter.run, {}, []

    def run_and_cancel(*arguments):
        if next(stop["statements"]) == stop["at"]:
            stop["cancelling"] = asyncio.ensure_future(cancel_again_and_again(stop["task"]))
        return run_statements(*arguments)

    monkeypatch.setattr(holdbook._adapters.Adapter, "run", run_and_cancel)
    async with opened(shop, driver) as (engine, book):
        for at in count():
            async with engine.connect() as connection:
                await connection.execute(ORDER)
                task = asyncio.ensure_future(pay(book.within(connection), str(at), 1))
                stop |= {"statements": count(), "at": at, "task": task}
                await asyncio.wait([task])
                if not task.cancelled():
                    task.result()
                    break
                # aiomysql closes a connection whose statement is cancelled.
                lost = connection.invalidated
                assert not lost or driver == "aiomysql"
                await (connection.rollback() if lost else connection.commit())
            orders, paid = shop.state()
            assert orders == ([] if lost else [17])
            outcomes.append(paid - sum(outcomes))
            shop.database.sql("DELETE FROM orders")
    assert set(outcomes) == {0, 1} or outcomes == [0] * at
    assert at >= 3 and outcomes[0] == 0


@on_servers
@run
async def test_cancelling_ends_a_wait_for_a_lock(shop, driver):
    rival = shop.connect()
    pay(rival.book, "rival", 1)
    async with opened(shop, driver) as (engine, book), engine.connect() as connection:
        await connection.execute(ORDER)
        waiting = asyncio.ensure_future(pay(book.within(connection)))
        await blocked(shop, waiting)
        waiting.cancel()
        await asyncio.wait([waiting])
        assert waiting.cancelled()
        rival.rollback()
        if driver == "aiomysql":
            with pytest.raises(sqlalchemy.exc.PendingRollbackError):
                await connection.commit()
        else:
            await connection.commit()
    assert shop.state() == ([] if driver == "aiomysql" else [17], 0)


@pytest.mark.on("postgresql")
@run
async def test_the_log_is_numbered_in_a_task_that_close_does_not_wait_for(shop):
    engine = create_async_engine(
        url_for(shop, "asyncpg"), pool_size=1, max_overflow=0, pool_timeout=None
    )
    unnumbered = (
        "SELECT 1 FROM holdbook_log WHERE seq <= 0 "
        "AND book = (SELECT id FROM holdbook_books WHERE name = :name)"
    )
    book = await aio.open(engine, name=shop.name)
    await pay(book)
    store = book._backend
    store.number_in_background()
    await store._numbering
    assert shop.database.sql(unnumbered, name=shop.name) == []
    async with engine.connect():
        store.number_in_background()
        await asyncio.sleep(0)
        await book.close()
    assert store._numbering.cancelled()
    await engine.dispose()


@pytest.mark.on("sqlite")
@run
async def test_the_worker_acknowledges_only_what_its_handler_has_finished(shop):
    failures = [ValueError("no mail today"), asyncio.CancelledError()]
    pages, errors, entered, may_finish = [], [], asyncio.Event(), asyncio.Event()

    async def handle(events):
        pages.append(events)
        if failures:
            raise failures.pop(0)
        entered.set()
        await may_finish.wait()

    async def on_error(error):
        errors.append(type(error))

    async with await aio.open(shop.database.url, name=shop.name) as book:
        poll = timedelta(milliseconds=1)
        async with aio.Worker(book, "mail", handle, poll=poll, on_error=on_error):
            await entered.wait()
            assert pages == [await book.unacknowledged("mail")] * 3
            may_finish.set()
        assert await book.unacknowledged("mail") == []
        assert errors == [ValueError, RuntimeError]

        async def generator(events):
            yield

        with pytest.raises(holdbook.InvalidInput, match="generator"):
            aio.Worker(book, "mail", generator)


@pytest.mark.on("sqlite")
@run
async def test_one_of_two_workers_delivers_and_a_write_in_a_thread_wakes_it(shop, monkeypatch):
    pages, idle = asyncio.Queue(), asyncio.Event()
    async with await aio.open(shop.database.url, name=shop.name) as book:
        next_work = book.next_work

        async def never_looks(*arguments, **fields):
            work = await next_work(*arguments, **fields)
            if work.claim or work.events:
                return work
            idle.set()
            return msgspec.structs.replace(work, sleep_ms=3_600_000)

        monkeypatch.setattr(book, "next_work", never_looks)
        one, two = (aio.Worker(book, "mail", pages.put, lease=timedelta(hours=1)) for _ in "12")
        async with one:
            assert await pages.get() == (await book.events()).items
            await idle.wait()
            async with two:
                with holdbook.open(shop.database.url, name=shop.name) as other:
                    await asyncio.to_thread(other.ledger.open_account, id="new", currency="KRW")
                assert [event.id for event in await pages.get()] == ["new"]
        assert pages.empty()
        assert [(each.lag, each.worker) for each in (await book.consumers()).items] == [(0, None)]
