"""What the SQL costs and how it fails, which is the same from every language."""

import pytest
from bank import START, assert_sound, balance, bank, held, hold, transfer
from hosts import refused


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
    for table, row in [
        ("log (book, id, seq, size, at, records, events)", f"1, n, n, 1, 0, '{text}', '[]'"),
        ("records (book, id, kind, version, stamp, body)", f"1, {id}, 'link', n, '', '{text}'"),
        ("listings (book, place, id)", f"1, {id}, '{text}'"),
    ]:
        database.sql(f"INSERT INTO holdbook_{table} SELECT {row} FROM {numbers}")

    before = database.rows_read(host)
    book = host.open(database.url, cache=0)
    everyday_calls(book, "late")
    book.close()
    assert 0 < database.rows_read(host) - before < 5000


def test_opening_reconnecting_and_a_transfer_read_no_open_work(hosts, database):
    host = hosts["rust"]

    def rows_for_two_transfers(name):
        host.close_books()
        before = database.rows_read(host)
        book = host.open(database.url)
        book.call(*transfer(f"opened {name}"))
        database.disconnect()
        book.call(*transfer(f"reconnected {name}"))
        return database.rows_read(host) - before

    bank(host.open(database.url)).batch(hold(f"few {n}", "PT1H") for n in range(3))
    few = rows_for_two_transfers("few")
    host.open(database.url).batch(hold(f"many {n}", "PT1H") for n in range(1500))
    # SQLite reads whole pages, and its trees have grown a level.
    slack = 600 if database.kind == "sqlite" else 30
    assert 0 < rows_for_two_transfers("many") < few + slack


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
    """It cannot be told from a conflict, so it is tried again until the lock timeout."""
    book = bank(hosts["rust"].open(database.url, lockTimeoutMs=1))
    database.sql(
        "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"
    )
    for table in ["holdbook_log", "holdbook_records"]:
        database.sql(
            f"CREATE TRIGGER skip BEFORE INSERT ON {table} FOR EACH ROW EXECUTE FUNCTION skip()"
        )
    with refused("lock_timeout"):
        book.call(*transfer("k"))
    assert balance(book) == 0
    assert_sound(book)
