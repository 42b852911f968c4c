"""Migrating a database from format 1."""

import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
import sqlalchemy
from bank import assert_sound, balance, bank, hold, transfer
from format_1 import (
    COMMAND,
    FROZEN,
    catalog,
    copy_book,
    everything,
    load,
    printed_schema,
    rows,
    run_all,
)
from hosts import Refused, refused

import holdbook
from holdbook import _native
from holdbook._connector import Connector
from holdbook._scripts import Script
from holdbook._store import _step
from holdbook._wire import encode

# isort: split
from finish import Finish
from frozen import FORMAT_1, FORMAT_2

RECORDED = FORMAT_1.recorded


class HostDesk:
    """What the frozen book's checks need, from a book in any language."""

    def __init__(self, host, url, **options):
        self.host, self.now = host, RECORDED["now"]
        host.set_clock(self.now)
        self.book = host.open(url, ownClock=True, **options)

    def call(self, operation, input=None):
        self.host.set_clock(self.now)
        return self.book.call(operation, input)

    def result(self, operation, input):
        try:
            return {"ok": self.call(operation, input)}
        except Refused as refusal:
            return {"error": refusal.error}


def assert_as_it_was_left(desk):
    assert_sound(desk)
    assert list(FORMAT_1.changed_answers(desk, RECORDED["reads"])) == []


def command(*arguments, status=0):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def migrate(database, stop_after=None):
    """Gives the statements that it ran. After the one to stop at, it drops its connection."""
    connector, ran = Connector(database.url, {"fieldCase": "snake"}), []
    migration, step = _native.Migration.start(connector.options)
    with closing(connector), connector.session() as session:
        while script := _step(step).run:
            results = []
            for statement in script.statements:
                results += session.run(Script([statement]))["rows"]
                ran.append(statement.sql)
                if statement.sql == stop_after:
                    session.discard()
                    return ran
            step = migration.resume(encode({"rows": results}))
    return ran


@pytest.fixture
def old(database):
    return load(database)


@pytest.mark.slow(0)
def test_a_book_opens_whole_and_its_work_can_be_finished(host, old, tmp_path):
    desk = HostDesk(host, old.url)
    assert_as_it_was_left(desk)
    assert FORMAT_1.changed_log(desk.book.export(tmp_path / "export")) == []
    before = desk.call("about")
    assert list(FORMAT_1.changed_answers(desk, RECORDED["retries"])) == []
    assert desk.call("about") == before

    finish = Finish(desk, RECORDED["world"])
    finish.run()
    assert finish.still_open() == []
    assert list(FORMAT_1.changed_answers(desk, RECORDED["outcomes"], finished=True)) == []
    assert desk.call("events", {"after": before["position"]})["items"] != []
    assert_sound(desk)


def test_the_views_keep_their_columns_and_rows(old):
    def views():
        names = ["accounts", "transactions", "entries", "holds"]
        found = [old.sql(f"SELECT * FROM holdbook_{name}") for name in names]
        assert all(found)
        return [sorted(repr(row._asdict()) for row in each) for each in found]

    before = views()
    migrate(old)
    assert views() == before


def test_deadlines_and_queues_work_although_format_1_was_a_year_ahead(hosts, old):
    desk = HostDesk(hosts["python"], old.url)
    desk.now -= 365 * 86_400_000
    placed = desk.call(*hold("new", destination="bob"))
    desk.now += 1000
    assert desk.call("ledger.get_hold", {"id": placed["id"]})["status"] == "released"

    buyer = {"performance": "gala", "buyer": "new"}
    desk.call("ticketing.save_options", {"key": "options", "count": 1, **buyer})
    desk.call("ticketing.join_queue", buyer)
    desk.now += 2000
    assert desk.call("ticketing.queue_place", buyer)["status"] == "admitted"


def test_the_migrated_schema_is_a_new_one(kind, empty):
    old = load(empty(kind))
    migrate(old)
    migrated = catalog(old)
    if kind == "sqlite":
        Path(old.engine.url.database).unlink()
    new = empty(kind)
    holdbook.open(new.url).close()
    assert migrated == catalog(new)


@pytest.mark.on("postgresql", "mysql")
def test_a_new_schema_is_the_frozen_one(kind, empty):
    run_all(frozen := empty(kind), FORMAT_2.schema(kind))
    released = catalog(frozen)
    holdbook.open((new := empty(kind)).url).close()
    assert catalog(new) == released


@pytest.mark.slow(1)
def test_it_takes_create_and_a_handle_that_writes(host, old):
    before = everything(old)
    for options in [{"create": False}, {"readOnly": True}, {"create": False, "name": "new"}]:
        with refused("migration_needed", "`holdbook migrate URL`"):
            host.open(old.url, **options)
    with refused("migration_needed"):
        host.open(old.url, FROZEN / "book.jsonl", name="new", create=False)
    assert everything(old) == before


@pytest.mark.slow(2)
@pytest.mark.parametrize("export", [None, FROZEN / "book.jsonl"], ids=["new name", "import"])
def test_adding_a_book_migrates_all_the_others(host, old, export):
    copy_book(old, "second")
    assert_sound(HostDesk(host, old.url, name="new", import_from=export))
    for name in ["main", "second"]:
        assert_sound(host.open(old.url, name=name, readOnly=True))


def test_the_command_migrates_after_the_printed_schema_has_run(old, hosts):
    run_all(old, printed_schema(old.kind))
    # As a restored format 1 backup would leave it.
    old.sql("INSERT INTO holdbook_listings VALUES (1, 'stale', 'k/gone')")
    [listed] = json.loads(command("books", old.url, "--json"))
    assert (listed["format"], listed["position"]) == (1, 1480)
    assert "`holdbook migrate URL`" in command("audit", old.url, status=2)

    assert "books migrated: 1, open records indexed: 149" in command("migrate", old.url)
    assert json.loads(command("books", old.url, "--json")) == [listed | {"format": 2}]
    assert "needs no migration" in command("migrate", old.url)
    run_all(old, printed_schema(old.kind))
    assert_as_it_was_left(HostDesk(hosts["python"], old.url, create=False))


def test_the_command_shows_commits_that_have_no_position_yet(database):
    with holdbook.open(database.url) as book:
        book.ledger.add_currency(code="KRW", scale=0)
        book.ledger.open_account(id="a", currency="KRW")
        [listed] = json.loads(command("books", database.url, "--json"))
        shown = json.loads(command("events", database.url, "--json"))
        assert shown == book.call("events")["items"] != []
        assert listed["position"] == book.about().position


def test_a_database_without_books_is_migrated(old):
    run_all(old, [f"DELETE FROM holdbook_{table}" for table in ["books", "records", "log"]])
    assert "books migrated: 0" in command("migrate", old.url)
    holdbook.open(old.url, create=False).close()


def test_a_migration_that_is_cut_off_anywhere_can_be_run_again(kind, empty, hosts):
    database = load(empty(kind))
    before = everything(database)
    statements, after = migrate(database), everything(database)
    changes = [each for each in statements if not each.startswith(("SELECT", "SET", "PRAGMA"))]
    database = load(empty(kind))
    for statement in dict.fromkeys(changes):
        migrate(database, stop_after=statement)
        if kind != "mysql" and statement != "COMMIT":
            assert everything(database) == before, statement
            continue
        try:
            holdbook.open(database.url, read_only=True).close()
        except holdbook.MigrationNeeded:
            HostDesk(hosts["python"], database.url)
            hosts["python"].close_books()
        assert everything(database) == after, statement
        database = load(empty(kind))


def test_migrations_can_race(hosts, old):
    def first_open(host):
        host.set_clock(RECORDED["now"])
        bank(host.open(old.url, name="new", ownClock=True)).call(*transfer(host.language))

    with ThreadPoolExecutor() as threads:
        commands = [threads.submit(command, "migrate", old.url) for _ in range(2)]
        list(threads.map(first_open, hosts.values()))
    assert sum("books migrated" in each.result() for each in commands) <= 1
    assert balance(hosts["python"].open(old.url, name="new")) == len(hosts)
    assert_as_it_was_left(HostDesk(hosts["python"], old.url))


def test_a_migration_waits_for_a_format_1_writer(hosts, old):
    with closing(old.engine.raw_connection()) as connection:
        cursor = connection.cursor()
        cursor.execute("BEGIN")
        cursor.execute("UPDATE holdbook_books SET time = time + 1")
        with refused("lock_timeout"):
            hosts["python"].open(old.url, lockTimeoutMs=50)
        cursor.execute("UPDATE holdbook_books SET seq = seq")
        cursor.execute("COMMIT")
    assert old.sql("SELECT format, seq FROM holdbook_books") == [(1, 1480)]
    assert_sound(HostDesk(hosts["python"], old.url))


@pytest.mark.parametrize(
    ("change", "problem"),
    [("format = 3", "format 3"), ("kinds = 'account starship'", "kind starship")],
)
def test_one_book_of_another_build_stops_it_all(old, change, problem):
    copy_book(old, "other")
    old.sql(f"UPDATE holdbook_books SET {change} WHERE name = 'other'")
    before = everything(old)
    # The application's pool keeps the connection, which must not keep the lock.
    pool = sqlalchemy.create_engine(old.engine.url)
    with pytest.raises(holdbook.BookUnsupported, match=f'"other".*{problem}'):
        holdbook.open(pool)
    assert problem in command("migrate", old.url, status=2)
    assert everything(old) == before
    pool.dispose()


def test_a_damaged_record_is_kept_and_is_open_work_again_once_repaired(hosts, old):
    [(id, body)] = old.sql(
        "SELECT id, body FROM holdbook_records WHERE kind = 'hold' AND live = 1 ORDER BY id LIMIT 1"
    )
    rewrite = "UPDATE holdbook_records SET body = :body WHERE id = :id"
    old.sql(rewrite, id=id, body=body[:-9])
    assert "damaged records kept as they are: 1" in command("migrate", old.url)
    assert old.sql("SELECT body FROM holdbook_records WHERE id = :id", id=id) == [(body[:-9],)]
    assert "its body cannot be read" in command("audit", old.url, status=1)

    old.sql(rewrite, id=id, body=body)
    assert_as_it_was_left(HostDesk(hosts["python"], old.url))


@pytest.mark.on("postgresql", "mysql")
def test_a_user_who_may_not_alter_the_tables_shuts_nobody_out(old):
    user, schema = "clerk", old.engine.url.database
    who, what = {
        "postgresql": (user, "ALL TABLES IN SCHEMA public"),
        "mysql": (f"{user}@'127.0.0.1'", f"{schema}.*"),
    }[old.kind]
    grants = [f"GRANT SELECT, INSERT, UPDATE, DELETE ON {what} TO {who}"]
    if old.kind == "postgresql":
        grants.append(f"GRANT USAGE ON SCHEMA public TO {who}")
    secret = "PASSWORD" if old.kind == "postgresql" else "IDENTIFIED BY"
    run_all(old, [f"CREATE USER {who} {secret} 'hunter2'", *grants])
    url = f"{old.kind}://{user}:hunter2@{old.url.partition('@')[2]}"

    before = rows(old)
    with pytest.raises(holdbook.StorageFailed, match="`holdbook migrate URL`") as refusal:
        holdbook.open(url)
    assert "hunter2" not in str(refusal.value) + command("migrate", url, status=2)
    assert rows(old) == before

    # These are all the privileges that a migrated book needs.
    command("migrate", old.url)
    run_all(old, grants)
    with holdbook.open(url) as book:
        assert book.audit().ok
        assert book.events(after=1480).items != []


def test_open_work_of_many_pages_is_listed(old):
    with closing(old.engine.raw_connection()) as connection:
        cursor = connection.cursor()
        cursor.execute(
            "SELECT body FROM holdbook_records WHERE kind = 'hold' AND live = 1 ORDER BY id LIMIT 1"
        )
        hold = json.loads(cursor.fetchall()[0][0])
        ids = [f"00000000-0000-8000-8000-{number:012}" for number in range(1200)]
        values = ", ".join(
            f"(1, 'k/{id}', 'hold', 1, 1, '', '{json.dumps(hold | {'id': id, 'note': {}})}')"
            for id in ids
        )
        cursor.execute(f"INSERT INTO holdbook_records VALUES {values}")
    assert "open records indexed: 1,349" in command("migrate", old.url)
    listed = (
        "SELECT count(DISTINCT id) FROM holdbook_listings WHERE id < 'k/00000001' AND id > 'k/'"
    )
    assert old.sql(listed) == [(len(ids),)]


def test_search_and_reports_cover_what_format_1_stored(hosts, old):
    desk = HostDesk(hosts["python"], old.url)
    moved = "SELECT transaction_id, account, amount FROM holdbook_entries"
    entries = [(id, account, Decimal(amount)) for id, account, amount in old.sql(moved)]
    found = desk.call("ledger.transactions", {"by": "effective_at", "limit": 1000})["items"]
    dates = {each["id"]: each["effectiveAt"] for each in found}
    assert dates.keys() == {id for id, _, _ in entries}
    assert list(dates.values()) == sorted(dates.values(), reverse=True)

    back_dated = [each["effectiveAt"] for each in found if each["effectiveAt"] < each["createdAt"]]
    for at in [back_dated[0], found[len(found) // 2]["effectiveAt"]]:
        expected = Counter()
        for id, account, amount in entries:
            expected[account] += Fraction(amount) * (dates[id] <= at)
        lines = desk.call("ledger.trial_balance", {"by": "effective_at", "at": at})["lines"]
        closing = {line["account"]: Fraction(line["closing"]) for line in lines}
        assert closing == {account: sum for account, sum in expected.items() if sum} != {}
