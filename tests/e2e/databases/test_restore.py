"""A database that goes back in time under an open handle, as in a restore or a failover."""

import pytest
from bank import assert_sound, balance, bank, transfer
from hosts import refused

TABLES = ["holdbook_books", "holdbook_log", "holdbook_records"]


def back_up(database):
    for table in TABLES:
        database.sql(f"CREATE TABLE saved_{table} AS SELECT * FROM {table}")


def restore(database):
    for table in TABLES:
        database.sql(f"DELETE FROM {table}")
        database.sql(f"INSERT INTO {table} SELECT * FROM saved_{table}")


@pytest.mark.slow(0)
def test_money_that_a_restore_took_back_is_not_spent(host, other, database):
    book = bank(host.open(database.url))
    back_up(database)
    book.call(*transfer("lost", 100))
    restore(database)
    elsewhere = other.open(database.url)
    for key in "xyz":
        elsewhere.call(*transfer(key, destination="b"))

    with refused("insufficient_funds"):
        book.call(*transfer("spend", 100, source="a", destination="b"))
    assert (balance(book), balance(book, "b")) == (0, 3)
    assert_sound(book)


@pytest.mark.slow(1)
def test_a_handle_never_writes_to_the_book_that_took_its_id(host, database):
    book = bank(host.open(database.url))
    database.sql("UPDATE holdbook_books SET name = 'another'")
    before = database.contents()
    with refused("book_not_found"):
        book.call(*transfer("k"))
    assert database.contents() == before
