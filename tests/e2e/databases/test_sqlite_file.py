"""A SQLite book's files, as an operator copies, replaces and vacuums them."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from bank import START, assert_sound, balance, bank, transfer
from hosts import refused

import holdbook

pytestmark = pytest.mark.on("sqlite")


@pytest.fixture
def file(database):
    return Path(database.url.removeprefix("sqlite:///"))


def grow(book, name):
    book.batch([transfer(f"{name}-{n}", metadata={"note": "x" * 2000}) for n in range(20)])


def back_up(file):
    with closing(sqlite3.connect(file)) as live:
        live.execute("VACUUM INTO ?", [str(backup := file.with_name("backup.db"))])
    return backup


def test_the_main_file_has_each_commit_that_came_a_second_after_the_last(host, database, file):
    def in_main_file():
        copy = shutil.copy(file, file.with_name("copy.db"))
        with holdbook.open(f"sqlite:///{copy}") as book:
            return book.ledger.account("a").balance

    host.set_clock(START)
    book = bank(host.open(database.url, ownClock=True))
    for ms, expected in [(999, 0), (1000, 2), (1999, 2), (10**10, 4)]:
        host.set_clock(START + ms)
        book.call(*transfer(str(ms)))
        assert in_main_file() == expected


def move_over(file, backup):
    backup.replace(file)


def delete_and_copy(file, backup):
    for each in file.parent.glob(f"{file.name}*"):
        each.unlink()
    shutil.copy(backup, file)


def overwrite(file, backup):
    shutil.copy(backup, file)


def delete_the_log(file, _):
    Path(f"{file}-wal").unlink()


@pytest.mark.parametrize("replace", [move_over, delete_and_copy, overwrite, delete_the_log])
def test_a_handle_whose_file_was_replaced_acknowledges_nothing(host, database, file, replace):
    host.set_clock(START)
    book = bank(host.open(database.url, ownClock=True))
    backup = back_up(file)
    host.set_clock(START + 1000)
    grow(book, "lost")
    replace(file, backup)

    for call in [transfer("gone"), transfer("also gone"), ("ledger.account", {"id": "a"})]:
        with refused("storage_failed", "has been replaced or deleted"):
            book.call(*call)
    with refused("storage_failed", "has been replaced or deleted"):
        book.call("audit")
    if replace is delete_and_copy:
        restored = host.open(database.url)
        book.close()
        restored.call(*transfer("kept"))
        assert balance(restored) == 1
        assert_sound(restored)


def test_a_vacuum_is_no_replacement(host, database, file):
    database.sql("CREATE TABLE own AS SELECT zeroblob(500000)")
    book = bank(host.open(database.url))
    size = file.stat().st_size
    for statement in ["DROP TABLE own", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"]:
        database.sql(statement)
    assert file.stat().st_size < size
    grow(book, "after")
    assert balance(book) == 20
    assert_sound(book)


@pytest.fixture
def watched(monkeypatch, file):
    """Has a function called as each statement of the book's begins, with a rival connection."""
    connect, watchers = sqlite3.connect, []

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: [watch(sql, rival) for watch in watchers])
        return connection

    with closing(connect(file, timeout=0, isolation_level=None)) as rival:
        monkeypatch.setattr(sqlite3, "connect", traced)
        yield watchers.append


def test_no_commit_can_reset_the_log_as_a_checkpoint_begins(database, file, watched):
    """That is what SQLite's WAL-reset bug takes: a writer, and a log that has all been copied."""
    found = []

    def watch(sql, rival):
        if "PASSIVE" in sql:
            try:
                rival.executescript("BEGIN IMMEDIATE; ROLLBACK")
            except sqlite3.OperationalError:
                found.append("locked")
        elif "TRUNCATE" in sql:
            # The header of the log's index has its length, and how much of it has been copied.
            index = (
                f"import sys; sys.stdout.buffer.write(open({str(file) + '-shm'!r}, 'rb').read(100))"
            )
            header = memoryview(subprocess.check_output([sys.executable, "-c", index])).cast("I")
            found.append("uncopied" if header[24] < header[4] else "copied")
        elif "wal_autocheckpoint" in sql:
            found.append(sql)

    watched(watch)
    with holdbook.open(database.url) as book:
        book.ledger.add_currency(code="KRW", scale=0)
        book.ledger.redact("nobody")
    assert found == ["PRAGMA wal_autocheckpoint = 0", "locked", "uncopied"]


def test_a_checkpoint_gives_way_to_another_writer_and_comes_with_the_next_commit(database, watched):
    statements = []

    def watch(sql, rival):
        statements.append(sql)
        if sql.startswith("ATTACH") and statements.count(sql) == 1:
            rival.execute("BEGIN IMMEDIATE")
        elif sql.startswith("DETACH"):
            rival.rollback()

    watched(watch)
    with holdbook.open(database.url, clock=lambda: datetime(2026, 1, 1, tzinfo=UTC)) as book:
        for code, checkpoints in [("KRW", 0), ("USD", 1), ("EUR", 1)]:
            book.ledger.add_currency(code=code, scale=0)
            assert sum("wal_checkpoint" in sql for sql in statements) == checkpoints


def test_a_file_that_goes_during_a_commit_leaves_its_outcome_unknown(database, file, watched):
    with holdbook.open(database.url) as book:
        watched(lambda sql, _: sql == "COMMIT" and file.unlink())
        with pytest.raises(holdbook.OutcomeUnknown, match="has been replaced or deleted"):
            book.ledger.add_currency(code="KRW", scale=0)
    assert not file.exists()


def test_a_callers_transaction_on_a_replaced_file_is_refused(database, file):
    with holdbook.open(database.url) as book, closing(sqlite3.connect(file)) as own:
        own.execute("BEGIN")
        file.unlink()
        with pytest.raises(holdbook.StorageFailed, match="has been replaced or deleted"):
            book.within(own).ledger.add_currency(code="KRW", scale=0)
