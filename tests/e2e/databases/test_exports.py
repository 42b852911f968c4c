"""Exports, imports and large replies, where the database makes a difference."""

import io
import itertools
import json
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from bank import START, account, assert_sound, balance, hold, transfer

import holdbook

FROZEN = (Path(__file__).parents[2] / "compat/format-1/book.jsonl").read_text(encoding="utf-8")
TABLES = ["holdbook_books", "holdbook_log", "holdbook_records", "holdbook_listings"]


def clock():
    return datetime.fromtimestamp(START / 1000, UTC)


def export(book):
    book.export(text := io.StringIO())
    return text.getvalue()


def batch(book, calls):
    commands = [{"operation": operation, "input": input} for operation, input in calls]
    return book.call("batch", {"commands": commands})


def fill(book, transfers=0):
    """Its last three commits have no position, unless the database gives them at once."""
    book.call("ledger.add_currency", {"code": "KRW", "scale": 0})
    batch(book, [account("cash", allowNegative=True), account("a", owner="kim")])
    for first in range(0, transfers, 100):
        batch(book, [transfer(f"k{n}", reason="secret") for n in range(first, first + 100)])
    book.about()
    for call in [transfer("x"), hold("h", ttl="P1D", reason="secret"), transfer("y")]:
        book.call(*call)
    return book


def is_empty(database):
    return all(database.sql(f"SELECT count(*) FROM {table}") == [(0,)] for table in TABLES)


def unnumbered(database):
    order = "ticket" if database.kind == "mysql" else "seq"
    return database.sql(f"SELECT id, size FROM holdbook_log WHERE seq <= 0 ORDER BY {order}")


def number(database, commit):
    [(last,)] = database.sql("SELECT max(seq) FROM holdbook_log")
    database.sql(f"UPDATE holdbook_log SET seq = {last + commit.size} WHERE id = {commit.id}")


@pytest.fixture
def writer(database):
    with holdbook.open(database.url, clock=clock) as book:
        yield book


@pytest.fixture
def reader(database, writer):
    with holdbook.open(database.url, read_only=True) as book:
        yield book


def test_every_handle_exports_what_memory_does(database, writer, reader):
    memory = holdbook.open(clock=clock)
    assert export(reader) == export(writer) == export(memory)
    expected = export(fill(memory, 1200))
    fill(writer, 1200)
    assert database.kind == "sqlite" or unnumbered(database)
    assert export(reader) == expected
    assert export(writer) == expected
    with holdbook.import_book(expected.splitlines(), database.url, name="b", clock=clock) as copy:
        assert export(copy) == expected


@pytest.mark.on("postgresql", "mysql")
@pytest.mark.parametrize("numbered", ["none", "some", "all"])
def test_a_read_only_export_is_one_cut_while_others_write(database, writer, reader, numbered):
    fill(writer, 2200)
    text, after = "", None
    for round in itertools.count():
        page = reader.export_page(after=after)
        text, after = text + page.text, page.next
        if after is None:
            break
        writer.call(*account(f"late{round}"))
        if numbered == "all":
            writer.about()
        elif numbered == "some" and round == 0:
            # A later commit that depends on none of the others can be numbered among them.
            first, *_, late = unnumbered(database)
            number(database, first)
            number(database, late)

    copy = holdbook.import_book(text.splitlines(), clock=clock)
    assert round >= 2
    assert (balance(copy), len(copy.ledger.open_holds().items)) == (2202, 1)


def test_a_redaction_between_pages_leaves_an_export_that_imports(writer, reader):
    fill(writer, 1200)
    pages = [book.export_page() for book in [writer, reader]]
    writer.ledger.redact("kim")
    for book, first in zip([writer, reader], pages, strict=True):
        rest = book.export_page(after=first.next)
        assert "secret" in first.text and "secret" not in rest.text
        assert balance(holdbook.import_book((first.text + rest.text).splitlines())) == 1202


def test_format_1_gives_the_same_book_as_in_memory(database):
    with holdbook.import_book(FROZEN.splitlines(), database.url, clock=clock) as book:
        assert export(book) == export(holdbook.import_book(FROZEN.splitlines(), clock=clock))
        assert_sound(book)
    assert database.sql("SELECT format, base FROM holdbook_books") == [(2, 1480)]
    assert database.sql("SELECT id FROM holdbook_log WHERE id <> seq") == []


def test_a_book_that_fails_its_audit_is_imported_only_on_request(database):
    lines = FROZEN.replace('["EUR","0.00","0.00",0,{}]', '["EUR","7.00","0.00",0,{}]').splitlines()
    with pytest.raises(holdbook.InvalidExport, match=r"fails its audit: account .* is 7.00"):
        holdbook.import_book(lines, database.url)
    assert is_empty(database)
    with holdbook.import_book(lines, database.url, clock=clock, verify=False) as book:
        assert not book.audit().ok


def test_a_commit_is_checked_against_those_that_are_written_already(database):
    """The lines are far enough apart for a store to pass them on separately."""
    book = fill(holdbook.open(clock=clock))
    for index in range(600):
        book.call(*transfer(f"k{index}"))
    *lines, last = export(book).splitlines()
    repeated = json.loads(last) | {"id": json.loads(lines[1])["id"]}
    with pytest.raises(holdbook.InvalidExport, match=f"line {len(lines) + 1} .* the same id"):
        holdbook.import_book([*lines, json.dumps(repeated)], database.url, verify=False)

    *lines, last = FROZEN.splitlines()
    unlinked = json.loads(last)
    next(record for record in unlinked["records"] if "previous" in record)["previous"] = 1
    with pytest.raises(holdbook.InvalidExport, match=r"line 280 .* version before"):
        holdbook.import_book([*lines, json.dumps(unlinked)], database.url)
    assert is_empty(database)


def test_an_export_and_an_import_repair_damaged_records(database, writer):
    fill(writer)
    database.sql("DELETE FROM holdbook_records WHERE id = 'a/a'")
    database.sql("DELETE FROM holdbook_listings")
    lines = export(writer).splitlines()
    with holdbook.import_book(lines, database.url, name="repaired", clock=clock) as copy:
        assert (balance(copy), len(copy.ledger.open_holds().items)) == (2, 1)


def test_a_worker_skips_nothing_after_a_restore(database, writer):
    fill(writer).about()
    for table in TABLES[1:]:
        database.sql(f"CREATE TABLE saved_{table} AS SELECT * FROM {table}")
    writer.call(*transfer("lost"))
    seen, errors, done = [], [], threading.Event()

    def handle(events):
        seen.append(events[-1])
        if len(seen) > 1:
            return done.set()
        for table in TABLES[1:]:
            database.sql(f"DELETE FROM {table}")
            database.sql(f"INSERT INTO {table} SELECT * FROM saved_{table}")
        writer.call(*transfer("new"))
        writer.about()

    with holdbook.Worker(
        writer, "mail", handle, poll=timedelta(milliseconds=10), on_error=errors.append
    ):
        assert done.wait(120)
    lost, new = seen
    assert (new.id, new.position) == (writer.id_for("new"), lost.position)
    assert [error.field for error in errors] == ["uid"]


@pytest.mark.on("postgresql")
def test_a_batch_of_large_reads_is_refused_and_one_of_small_reads_is_not(writer):
    fill(writer)
    batch(writer, [account(f"b{n:03}", metadata={"note": "x" * 4000}) for n in range(500)])
    reads = [("ledger.accounts", {"after": f"a{n}", "limit": 1000}) for n in range(999)]
    with pytest.raises(holdbook.HoldbookError, match="64 MiB"):
        batch(writer, [transfer("undone"), *reads])
    assert balance(writer) == 2

    # These wait for more rows than a batch loads at once.
    batch(writer, [account(f"c{n:03}") for n in range(200)])
    reads = [("ledger.accounts", {"after": f"c{n:03}", "limit": 20}) for n in range(200)]
    results = batch(writer, reads)
    assert all("ok" in result for result in results)
