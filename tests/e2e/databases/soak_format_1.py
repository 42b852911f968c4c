"""A real format 1 process meets a migrated database. `make soak-compat` builds it and runs this."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, cycle
from threading import Event

import pytest
from bank import assert_sound, balance, bank, events, held, hold, transfer
from format_1 import COMMAND, FROZEN, catalog, everything, load
from hosts import ROOT, Host, Refused, refused

OLD_PACKAGE = ["env", f"PYTHONPATH={ROOT / 'target/format-1/package'}"]

TRANSCRIPTS = sorted((ROOT / "target/transcripts").glob("*.json"))
assert TRANSCRIPTS, "run: make target/transcripts"


@pytest.fixture(scope="module")
def old_host():
    with Host("python", OLD_PACKAGE) as host:
        yield host


@pytest.fixture
def old(old_host):
    yield old_host
    old_host.close_books()


@pytest.fixture
def new(hosts):
    return hosts["python"]


@pytest.mark.on("postgresql", "mysql")
def test_the_frozen_schema_is_the_one_that_it_makes(old, kind, empty):
    frozen = catalog(load(empty(kind)))
    database = empty(kind)
    old.open(database.url)
    assert catalog(database) == frozen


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
        with refused("(storage_failed|outcome_unknown|book_unsupported)"):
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


def test_its_wrong_clock_stops_no_deadline_and_no_queue(old, new, database):
    def join(book, buyer):
        who = {"performance": "rush", "buyer": buyer}
        book.call("ticketing.save_options", {"key": buyer, "count": 1, **who})
        book.call("ticketing.join_queue", who)
        return who

    now = json.loads((FROZEN / "recorded.json").read_bytes())["now"]
    old.set_clock(now + 365 * 86_400_000)
    join(old.open(load(database).url, ownClock=True), "a year ahead")

    new.set_clock(now)
    book = new.open(database.url, ownClock=True)
    placed, who = book.call(*hold("short", destination="bob")), join(book, "on time")
    new.set_clock(now + 2000)
    assert book.call("ledger.get_hold", {"id": placed["id"]})["status"] == "released"
    assert book.call("ticketing.queue_place", who)["status"] == "admitted"
    assert_sound(book)


def test_a_command_that_is_killed_again_and_again_loses_nothing(old, new, database):
    handle = bank(old.open(database.url))
    handle.batch([call for n in range(3000) for call in [transfer(f"t{n}"), hold(f"h{n}", "P1D")]])
    # Each run lives longer, until one finishes. Any moment will do for a kill.
    for seconds in (0.3 * 1.2**run for run in count()):
        with suppress(subprocess.TimeoutExpired):
            subprocess.run([COMMAND, "migrate", database.url], timeout=seconds, check=True)
            break
    book = new.open(database.url, create=False)
    assert balance(book) == held(book) == 3000
    assert_sound(book)


@pytest.mark.parametrize(
    ("path", "store"),
    list(zip(TRANSCRIPTS, cycle(["sqlite", "postgresql", "mysql"]))),
    ids=lambda each: getattr(each, "stem", each),
)
def test_a_scenario_that_it_began_goes_on_as_in_its_export(old, new, empty, path, store, tmp_path):
    transcript, database = json.loads(path.read_bytes()), empty(store)
    steps = [step for step in transcript["steps"] if step["book"]]
    half = len(steps) // 2

    def play(host, books, step):
        host.set_clock(step["at"])
        return books[step["book"]].results([(step["call"], step["input"])])

    old.set_clock(0)
    begun = {name: old.open(database.url, name=name, ownClock=True) for name in transcript["books"]}
    for step in steps[:half]:
        play(old, begun, step)
    told = {name: events(book) for name, book in begun.items()}
    for name, book in begun.items():
        book.export(tmp_path / name)

    new.set_clock(old.clock)
    migrated = {name: new.open(database.url, name=name, ownClock=True) for name in begun}
    imported = {
        name: new.open(database.url, tmp_path / name, name=f"{name}-copy", ownClock=True)
        for name in begun
    }
    for name, book in migrated.items():
        kept = [{k: v for k, v in event.items() if k != "uid"} for event in events(book)]
        assert kept == told[name]
    for step in steps[half:]:
        assert play(new, migrated, step) == play(new, imported, step), step
    for book in migrated.values():
        assert_sound(book)
