"""What must not be left behind: redacted text in SQLite's files, and passwords in errors."""

import random
import re
import sqlite3
from contextlib import closing

import pytest
from bank import account, bank, hold, transfer
from hosts import Refused, refused
from servers import free_port


def secrets_in(folder):
    return {
        (file.name, text)
        for file in folder.iterdir()
        for text in re.findall(rb"secret-\d+", file.read_bytes())
    }


def secrets_between_pointers_and_cells(file):
    """SQLite does not clear this part of a leaf page that it rebuilds, whatever its settings."""
    data = file.read_bytes()
    size = int.from_bytes(data[16:18])
    pages = [data[start : start + size] for start in range(0, len(data), size)]
    gaps = b" ".join(page[: int.from_bytes(page[5:7])] for page in pages if page[0] == 13)
    return {(file.name, text) for text in re.findall(rb"secret-\d+", gaps)}


@pytest.mark.on("sqlite")
def test_redacted_text_is_overwritten_in_every_file(host, database, tmp_path):
    book, chance = bank(host.open(database.url)), random.Random(0)
    book.call(*account("mine", owner="o", allowNegative=True, metadata={"name": "secret-0"}))
    for start in range(0, 600, 20):
        calls = []
        for number in range(start, start + 20):
            # Some are longer than a page.
            text = {"metadata": {"note": f"secret-{number} " * chance.choice([1, 3, 20, 350])}}
            calls += [
                hold(f"h{number}", "PT1H", source="mine", **text)
                if number % 3 == 0
                else transfer(f"k{number}", source="mine", **text),
                transfer(f"other{number}"),
            ]
        made = book.batch(calls)
        book.batch([("ledger.capture", {"id": it["id"]}) for it in made if it["status"] == "open"])
    assert secrets_in(tmp_path)

    book.call("ledger.redact", {"owner": "o"})

    left = secrets_in(tmp_path)
    assert left == secrets_between_pointers_and_cells(tmp_path / "book.db")
    assert len(left) < 6
    database.sql("VACUUM")
    database.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    assert secrets_in(tmp_path) == set()


@pytest.mark.on("sqlite")
def test_a_redaction_that_a_reader_holds_up_says_so_and_can_be_finished(host, database, tmp_path):
    book = bank(host.open(database.url, lockTimeoutMs=20))
    book.call(*account("mine", owner="o", metadata={"name": "secret-0"}))
    with closing(sqlite3.connect(tmp_path / "book.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM holdbook_books").fetchall()
        calls = [transfer("k"), ("ledger.redact", {"owner": "o"})]
        paid, redacted = book.results(calls, together=True)
        assert "ok" in paid
        assert redacted["error"]["code"] == "outcome_unknown"
        with refused("outcome_unknown", "may still be in SQLite's files"):
            book.call(*calls[1])

    book.call(*calls[1])
    assert secrets_in(tmp_path) == set()


@pytest.mark.parametrize("scheme", ["postgresql", "mysql"])
def test_no_part_of_a_password_is_in_an_error(host, scheme):
    address = f"127.0.0.1:{free_port()}/bank"
    for url, code in [
        (f"user:hunter@hunter@{address}", "storage_failed"),
        (f"user:hunter/hunter?hunter#hunter:%hunter@{address}", "storage_failed"),
        (f"user:hunter@hunter/hunter@{address}", "invalid_input"),
        (f"user:hunter@hunter?ssl_hunter@{address}", "invalid_input"),
        (f"{address}?password=hunter@hunter", "invalid_input"),
        (f"user@{address}?password=hunter", "storage_failed"),
        ("user:hunter/bank", "invalid_input"),
    ]:
        with pytest.raises(Refused) as refusal:
            host.open(f"{scheme}://{url}")
        assert refusal.value.error["code"] == code, url
        assert "hunter" not in str(refusal.value.error), url


@pytest.mark.on("mysql")
def test_a_password_reaches_the_server_as_it_was_written(host, database):
    user, password = f"{host.language}@'127.0.0.1'", "p/a?s#s:%w +@rd"
    grant = f"CREATE USER {user} IDENTIFIED BY '{password}'; GRANT ALL ON *.* TO {user}"
    database.server.sql(database.url, grant)
    host.open(database.url.replace("root@", f"{host.language}:{password}@"))
