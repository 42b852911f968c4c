"""Timeouts on the application's own engines and connections, and on async drivers."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy
from callers import pay
from proxy import Proxy, patiently
from sqlalchemy.ext.asyncio import create_async_engine

import holdbook
from holdbook import aio

TIMEOUT = timedelta(milliseconds=400)
pytestmark = pytest.mark.on("postgresql", "mysql")


def timing_out(saying=""):
    return pytest.raises(holdbook.StorageFailed, match=f"the timeout passed .*{saying}")


def through(proxy, shop, driver=None):
    url = shop.database.engine.url.set(port=sqlalchemy.make_url(proxy.url).port)
    return url.set(drivername=f"{shop.kind}+{driver}") if driver else url


@pytest.mark.parametrize("settings", [{}, {"pool_pre_ping": True}], ids=["plain", "ping"])
def test_an_engine_whose_connections_are_silent(shop, settings):
    with Proxy(shop.database) as proxy:
        engine = sqlalchemy.create_engine(through(proxy, shop), **settings)
        book = patiently(lambda: shop.open(engine, timeout=TIMEOUT))
        proxy.freeze(new_ones_too=True)
        for _ in ["its idle connection", "a new one"]:
            with timing_out():
                pay(book)
        proxy.is_frozen = False
        patiently(pay, book)
        engine.dispose()
    assert shop.state() == ([], 900)


@pytest.mark.on("postgresql")
def test_callers_that_hold_the_whole_pool_are_told_so(shop):
    url = shop.database.engine.url
    engine = sqlalchemy.create_engine(url, pool_size=3, max_overflow=0, pool_timeout=None)
    book = patiently(lambda: shop.open(engine, timeout=TIMEOUT))

    def is_told(key):
        with timing_out() as raised:
            pay(book, key)
        return "book.within" in str(raised.value)

    held = [engine.connect() for _ in range(3)]
    with ThreadPoolExecutor() as threads:
        # After a stall, a call may never get as far as the pool.
        assert any(all(list(threads.map(is_told, "abc"))) for _ in range(20))
    for connection in held:
        connection.close()
    patiently(pay, book)
    engine.dispose()


@pytest.mark.parametrize(
    ("kind", "driver"),
    [
        *[("postgresql", driver) for driver in ["Session", "psycopg", "psycopg2"]],
        *[("mysql", driver) for driver in ["pymysql", "MySQLdb"]],
    ],
)
def test_a_call_in_a_transaction_ends_with_that_transaction(shop, driver):
    book = patiently(lambda: shop.open(timeout=TIMEOUT))
    caller = shop.connect(driver, book=book)
    caller.order()
    with shop.database.locked("kim", book=shop.name):
        with timing_out("roll your transaction back"):
            pay(caller.book)
        with pytest.raises(Exception, match=r"(?i)closed|lost|gone|invalid|roll|^\(0, "):
            caller.commit()
    assert shop.state() == ([], 0)


async def until_through(call):
    for _ in range(50):
        try:
            return await call()
        except holdbook.StorageError as error:
            assert "the timeout passed" in str(error)
    raise AssertionError


@pytest.mark.parametrize(
    ("kind", "driver"),
    [("postgresql", "asyncpg"), ("postgresql", "psycopg"), ("mysql", "aiomysql")],
)
def test_async_calls_end_and_the_book_recovers(shop, driver):
    async def check(target, proxy):
        book = await until_through(lambda: aio.open(target, name=shop.name, timeout=TIMEOUT))
        proxy.freeze(new_ones_too=True)
        first = asyncio.ensure_future(pay(book))
        await asyncio.sleep(TIMEOUT.total_seconds() / 2)
        for error in await asyncio.gather(first, book.about(), return_exceptions=True):
            assert isinstance(error, holdbook.StorageFailed) and "timeout passed" in str(error)
        proxy.is_frozen = False
        await until_through(book.about)
        proxy.freeze(new_ones_too=False)
        await book.close()

    async def main():
        with Proxy(shop.database) as one, Proxy(shop.database) as other:
            engine = create_async_engine(through(other, shop, driver))
            await asyncio.gather(check(through(one, shop, driver), one), check(engine, other))
        await engine.dispose()

        engine = create_async_engine(shop.database.engine.url.set(drivername=engine.url.drivername))
        book = await until_through(lambda: aio.open(engine, name=shop.name, timeout=TIMEOUT))
        with shop.database.locked("kim", book=shop.name), timing_out("roll your transaction back"):
            async with engine.begin() as connection:
                await pay(book.within(connection))
        await book.close()
        await engine.dispose()

    asyncio.run(main())
    assert shop.state() == ([], 0)


@pytest.mark.on("postgresql")
def test_async_books_share_a_urls_connections(shop):
    async def main():
        url = shop.database.engine.url.set(
            drivername="postgresql+asyncpg", query={"connection_limit": "2"}
        )
        books = await asyncio.gather(*(aio.open(url, name=shop.name) for _ in range(6)))
        await asyncio.gather(*(pay(book, f"k{at}", 1) for at, book in enumerate(books)))
        [pool] = {book._backend.database.connector.pool for book in books}
        assert len(pool.idle) <= 2
        await asyncio.gather(*(book.close() for book in books))
        assert pool.idle == []

    asyncio.run(main())
    assert shop.state() == ([], 6)


@pytest.mark.on("postgresql")
def test_an_engines_schema_translate_map_chooses_the_schema(database):
    engine = sqlalchemy.create_engine(database.engine.url)
    database.sql("DROP SCHEMA IF EXISTS north, south CASCADE")
    for tenant in ["north", "south"]:
        mapped = engine.execution_options(schema_translate_map={None: tenant})
        with holdbook.open(mapped) as book, engine.begin() as connection:
            book.within(connection).ledger.add_currency(code=tenant.upper(), scale=0)
    for tenant in ["north", "south"]:
        with holdbook.open(f"{database.url}?schema={tenant}", must_exist=True) as book:
            assert [each.code for each in book.ledger.currencies().items] == [tenant.upper()]
    assert database.tables() == []
    engine.dispose()
