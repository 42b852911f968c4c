"""A real format 1 process meets a migrated database. `make soak-compat` builds it and runs this."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import pytest
from bank import assert_sound, balance, bank, held, hold, transfer
from format_1 import FROZEN, everything
from hosts import ROOT, Host, Refused, refused

OLD_PACKAGE = ["env", f"PYTHONPATH={ROOT / 'target/format-1/package'}"]


@pytest.fixture
def old():
    with Host("python", OLD_PACKAGE) as host:
        yield host


@pytest.fixture
def new():
    with Host("python") as host:
        yield host


def test_it_is_refused_and_changes_nothing(old, new, database):
    # One handle for each call, since a handle forgets its memory after a failure.
    calls = [transfer("after"), hold("after"), ("ledger.account", {"id": "a"}), ("audit", {})]
    handles = [bank(old.open(database.url)) for _ in calls]
    handles[0].call(*transfer("before", 5))
    handles[0].call(*hold("open", "P1D"))
    assert [balance(handle) for handle in handles] == [5] * len(calls)
    assert database.sql("SELECT format FROM holdbook_books") == [(1,)]

    book = new.open(database.url)
    before = everything(database)
    for handle, call in zip(handles * 2, calls * 2, strict=True):
        with refused("(storage_failed|outcome_unknown)"):
            handle.call(*call)
    for options in [{}, {"create": False}, {"readOnly": True}]:
        with refused("book_unsupported", "format 2"):
            old.open(database.url, **options)
    for export in [None, FROZEN / "book.jsonl"]:
        with refused("storage_failed"):
            old.open(database.url, export, name="another")
    assert everything(database) == before

    assert book.call(*transfer("before", 5))["replayed"]
    assert not book.call(*transfer("after"))["replayed"]
    assert (balance(book), held(book)) == (6, 1)
    assert_sound(book)


def test_it_cannot_use_a_new_database(old, new, database):
    new.open(database.url)
    before = everything(database)
    for name, code in [("main", "book_unsupported"), ("another", "storage_failed")]:
        with refused(code):
            old.open(database.url, name=name)
    assert everything(database) == before


def test_nothing_that_it_was_told_during_the_migration_is_lost(old, new, database):
    handle, busy = bank(old.open(database.url)), Event()

    def write():
        for number in count():
            try:
                handle.batch([transfer(f"transfer {number}"), hold(f"hold {number}", "P1D")])
            except Refused:
                return number
            if number == 20:
                busy.set()

    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write)
        assert busy.wait(120)
        book = new.open(database.url)
    assert balance(book) == held(book) == writer.result()
    assert_sound(book)
