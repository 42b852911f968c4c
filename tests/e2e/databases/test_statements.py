"""What the SQL costs and how it fails, which is the same from every language."""

import re
import time
from pathlib import Path

import pytest
from bank import START, assert_sound, balance, bank, held, hold, transfer
from hosts import refused


def rows_read(database, host):
    """A count that rises with what the database reads."""
    if database.kind == "sqlite":
        io = Path(f"/proc/{host.process.pid}/io").read_text()
        return int(re.search(r"rchar: (\d+)", io)[1]) // 200
    if database.kind == "mysql":
        return sum(
            int(count) for _, count in database.sql("SHOW GLOBAL STATUS LIKE 'Handler_read%'")
        )
    # A backend reports its counts as it ends.
    others = (
        "SELECT pid FROM pg_stat_activity "
        "WHERE datname = current_database() AND backend_type = 'client backend'"
    )
    # PgBouncer keeps the ones that an earlier test opened.
    database.sql(
        f"SELECT pg_terminate_backend(pid) FROM ({others}) o WHERE pid <> pg_backend_pid()"
    )
    deadline = time.monotonic() + 60
    while len(database.sql(others)) > 1:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return database.sql("SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables")[0][0]


def everyday_calls(book, name):
    # PostgreSQL keeps a plan from a statement's sixth run on.
    for number in range(7):
        made = book.call(*transfer(f"{name}{number}"))
        assert book.call(*transfer(f"{name}{number}"))["replayed"]
        book.call("history", {"id": made["id"]})
        book.call("ledger.accounts")
        book.call("events", {"limit": 1})


def test_no_statement_reads_the_whole_history(hosts, database):
    host = hosts["rust"]
    book = bank(host.open(database.url, cache=0))
    everyday_calls(book, "early")
    book.close()
    # Rows that nothing refers to, between and after those of the book.
    digits = " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10))
    joined = ", ".join(f"({digits}) {name}" for name in "abcd")
    numbers = f"(SELECT 1000 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d AS n FROM {joined}) numbers"
    id = "'k/8' || n" if database.kind == "sqlite" else "concat('k/8', n)"
    text = "[" + " " * 200 + "]"
    database.sql(f"INSERT INTO holdbook_log SELECT 1, n, 0, '[]', '{text}' FROM {numbers}")
    database.sql(
        f"INSERT INTO holdbook_records SELECT 1, {id}, 'link', n, 0, '', '{text}' FROM {numbers}"
    )
    database.sql("UPDATE holdbook_books SET seq = 10999")

    before = rows_read(database, host)
    book = host.open(database.url, cache=0)
    everyday_calls(book, "late")
    book.close()
    assert 0 < rows_read(database, host) - before < 5000


@pytest.fixture
def small_packets(mysql):
    mysql.sql(mysql.url, f"SET GLOBAL max_allowed_packet = {5 << 20}")
    yield
    mysql.sql(mysql.url, "SET GLOBAL max_allowed_packet = DEFAULT")


@pytest.mark.on("mysql")
def test_commits_are_cut_to_fit_a_packet(hosts, database, small_packets, tmp_path):
    host = hosts["rust"]
    host.set_clock(START)
    book = bank(host.open(database.url, ownClock=True))
    # Each of these takes six bytes in JSON.
    metadata = {"text": "\x01" * 4000}
    for start in range(0, 240, 80):
        book.batch([hold(f"h{start + number}", metadata=metadata) for number in range(80)])

    host.set_clock(START + 1000)
    assert held(book) == 0

    with refused("storage_failed"):
        book.batch([transfer(f"k{number}", metadata=metadata) for number in range(240)])
    assert balance(book) == 0


@pytest.mark.on("postgresql")
def test_a_commit_that_the_server_turns_down_is_known_to_have_failed(host, database):
    book = bank(host.open(database.url))
    database.sql("ALTER TABLE holdbook_log ADD CONSTRAINT shut CHECK (false) NOT VALID")
    with refused("storage_failed", "shut"):
        book.call(*transfer("k"))
    database.sql("ALTER TABLE holdbook_log DROP CONSTRAINT shut")
    assert not book.call(*transfer("k"))["replayed"]


@pytest.mark.on("postgresql")
def test_a_commit_that_writes_nothing_is_not_acknowledged(hosts, database):
    book = bank(hosts["rust"].open(database.url))
    database.sql(
        "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'; "
        "CREATE TRIGGER skip BEFORE UPDATE ON holdbook_books FOR EACH ROW EXECUTE FUNCTION skip()"
    )
    with refused("storage_failed"):
        book.call(*transfer("k"))
    assert balance(book) == 0
    assert_sound(book)
