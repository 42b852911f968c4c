"""A database that goes back in time under an open handle, as in a restore or a failover."""

import pytest
from bank import assert_sound, balance, bank, events, transfer
from database import TABLES
from hosts import refused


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


def test_a_restore_reuses_positions_but_no_version_and_no_uid(hosts, database):
    """The same command runs before and after it, on the same records."""
    book, elsewhere = bank(hosts["rust"].open(database.url)), hosts["node"].open(database.url)
    kept = events(book)
    back_up(database)
    book.call(*transfer("again", 1))
    book.call(*transfer("lost", 100))
    lost = events(book)[len(kept) :]
    restore(database)

    assert not elsewhere.call(*transfer("again", 1))["replayed"]
    elsewhere.call(*transfer("new", 2))
    with refused("insufficient_funds"):
        book.call(*transfer("spend", 100, source="a", destination="b"))
    assert not book.call(*transfer("lost", 100))["replayed"]

    feed = events(book)
    assert feed[: len(kept)] == kept
    assert [each["position"] for each in feed[len(kept) :][:2]] == [e["position"] for e in lost]
    assert len({each["uid"] for each in feed + lost}) == len(feed) + len(lost)
    assert balance(book) == 103
    assert_sound(book)


@pytest.mark.slow(1)
def test_a_handle_never_writes_to_the_book_that_took_its_id(host, database):
    book = bank(host.open(database.url))
    database.sql("UPDATE holdbook_books SET name = 'another'")
    before = database.contents()
    with refused("book_not_found"):
        book.call(*transfer("k"))
    assert database.contents() == before
