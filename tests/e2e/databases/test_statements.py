"""How the SQL fails, and what rights it needs."""

import pytest
from bank import START, account, assert_sound, balance, bank, events, held, hold, transfer
from database import TABLES
from hosts import refused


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


@pytest.mark.on("postgresql", "mysql")
def test_the_documented_privileges_are_enough(hosts, database):
    host = hosts["rust"]
    host.open(database.url, name="made by the owner")
    urls = {}
    for user, rights in {"writer": "SELECT, INSERT, UPDATE, DELETE", "reader": "SELECT"}.items():
        who = user if database.kind == "postgresql" else f"{user}@'127.0.0.1'"
        database.sql(f"CREATE USER {who}")
        for table in TABLES:
            database.sql(f"GRANT {rights} ON {table} TO {who}")
        if database.kind == "postgresql":
            database.sql(f"GRANT USAGE ON SCHEMA public TO {who}")
        urls[user] = f"{database.kind}://{user}@{database.url.partition('@')[2]}"

    book = bank(host.open(urls["writer"]))
    book.call(*account("mine", owner="kim", metadata={"name": "secret"}))
    book.call("ledger.capture", {"id": book.call(*hold("h", "PT1H"))["id"]})
    book.call("ledger.redact", {"owner": "kim"})
    feed = events(book)

    reader = host.open(urls["reader"], readOnly=True)
    assert events(reader) == feed
    assert_sound(reader)
