"""`holdbook load` in large commits, and a second run that doubles nothing."""

import random
import signal
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

import holdbook
from holdbook import _load
from holdbook._connector import Session

NAMES = [f"a{number}" for number in range(20)]
ACCOUNTS = "account,owner,allow_negative\n" + "".join(f"{id},{id},yes\n" for id in NAMES)
# Halfway through the statements of the third commit, while the fourth is being prepared.
KILLED = """
import os, signal, sys
from holdbook import _cli, _connector
run = _connector.Session.run
def run_or_die(session, script):
    if any("load/1600" in str(each.params) for each in script.statements):
        run(session, _connector.Script(script.statements[:-2]))
        os.kill(os.getpid(), signal.SIGKILL)
    return run(session, script)
_connector.Session.run = run_or_die
sys.exit(_cli.main())
"""


def history(count):
    draw, start = random.Random(count), datetime(2025, 1, 13)

    def pair(id):
        """One account has enough entries for a tree of three levels."""
        return ("a0", draw.choice(NAMES[1:])) if id % 10 else draw.sample(NAMES, 2)

    return [
        (f"{id:05}", start + timedelta(seconds=draw.randrange(10**7)), *pair(id), id)
        for id in range(1, count + 1)
    ]


def save(rows, header="id,date,from,to,amount,memo"):
    lines = [",".join(map(str, row)) + f",{'private ' * 10}" for row in rows]
    Path("history.csv").write_text("\n".join([header, *lines]))


def save_from_a_spreadsheet(rows):
    """It has dropped the zeros of the ids and the seconds, and the rows are sorted anew."""
    lines = [f"{int(id)};{at:%d.%m.%Y %H:%M};{a};{b};{n},00" for id, at, a, b, n in rows[::-1]]
    Path("history.csv").write_text("\r\n".join(["ID;Date;From;To;Amount", *lines]), "utf-8-sig")


def assert_holds(book, rows):
    balances = Counter(dict.fromkeys(NAMES, 0))
    for *_, source, destination, amount in rows:
        balances.update({source: -amount, destination: amount})
    assert {each.id: each.balance for each in book.ledger.accounts().items} == dict(balances)
    events = list(holdbook.each(book.events, limit=1000))
    posted = [each.id for each in events if each.type == "transaction.posted"]
    assert len(posted) == len(set(posted)) == len(rows)
    assert len({each.uid for each in events}) == len({each.position for each in events})


@pytest.fixture
def arguments(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("accounts.csv").write_text(ACCOUNTS)
    return ["accounts.csv", "history.csv", "--book", name, "--currency=USD:2"]


def test_a_killed_load_goes_on_from_a_file_that_was_saved_again(command, url, name, arguments):
    rows = history(2600)
    save(rows)
    killed = subprocess.run([sys.executable, "-c", KILLED, "load", url, *arguments], check=False)
    assert killed.returncode == -signal.SIGKILL
    with holdbook.open(url, name=name) as book:
        kept = sum(each.type == "transaction.posted" for each in holdbook.each(book.events))
        assert 1000 < kept < 1600
        assert_holds(book, rows[:kept])

        rows[-1] = (*rows[-1][:-1], 5)
        save_from_a_spreadsheet(rows)
        assert f"The book had {kept:,} more already" in command("load", url, *arguments)
        assert_holds(book, rows)

        # It was indexed in bulk, in no order of dates, and a transfer can follow.
        middle = datetime(2025, 3, 1, tzinfo=timezone.utc)
        book.ledger.transfer(key="t", source="a0", destination="a1", amount=3, effective_at=middle)
        rows.append(("", middle.replace(tzinfo=None), "a0", "a1", 3))
        early = [row for row in rows if row[1].replace(second=0) <= middle.replace(tzinfo=None)]
        expected = sum(amount * ((to == "a0") - (by == "a0")) for *_, by, to, amount in early)
        at = middle + timedelta(seconds=59)
        assert book.ledger.balance_at("a0", at=at, by="effective_at") == expected

        # A commit in parts reads like any other.
        paid = book.ledger.transaction_by_key("load/900")
        [version] = book.history(paid.id).items
        assert "private" in version.stored
        book.ledger.redact(owner=paid.source)
        assert "private" not in str(book.history(paid.id).items)
        book.export("book.jsonl")
        assert book.audit().ok
    with holdbook.import_book("book.jsonl") as copy:
        assert_holds(copy, rows)


def test_a_dry_run_of_a_new_book_does_not_make_it(command, url, name, arguments):
    save(history(2))
    assert "would load 20 accounts" in command("load", url, *arguments, "--dry-run")
    with pytest.raises(holdbook.HoldbookError):
        holdbook.open(url, name=name, read_only=True)


def test_a_load_has_the_timeout_for_each_step(command, sqlite_url, name, arguments, monkeypatch):
    rows, run = history(5), Session.run
    save(rows)

    def run_for_a_whole_timeout(session, script):
        outcome = run(session, script)
        session._deadline.at = 0
        return outcome

    holdbook.open(sqlite_url, name=name).close()
    with monkeypatch.context() as patch:
        patch.setattr(Session, "run", run_for_a_whole_timeout)
        command("load", sqlite_url, *arguments)
    with holdbook.open(sqlite_url, name=name) as book:
        assert_holds(book, rows)


@pytest.mark.parametrize("locked", [False, True])
def test_a_checkpoint_and_the_preparing_of_the_next_commit_do_not_wait_for_each_other(
    command, sqlite_url, name, arguments, monkeypatch, locked
):
    rows, run, work_ahead, now = history(2000), Session.run, _load.Loader._work_ahead, _load._now
    prepared, checkpoints, checkpointed = [], [], threading.Semaphore(0)
    save(rows)

    def note_prepared(loader):
        step = work_ahead(loader)
        assert checkpointed.acquire(timeout=120)
        prepared.append(step[1] and step[1][0][0][0][0])
        return step

    def run_beside_a_writer(session, script):
        first, last = script.statements[0].sql, script.statements[-1].sql
        if not (first.startswith("ATTACH") and last == "ROLLBACK"):
            return run(session, script)
        with closing(sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))) as other:
            other.execute("BEGIN IMMEDIATE" if locked else "BEGIN")
            outcome = run(session, script)
        checkpoints.append("rows" in outcome)
        checkpointed.release()
        return outcome

    with monkeypatch.context() as patch:
        # Each commit seems to take long enough for a checkpoint to fall due.
        patch.setattr(_load, "_now", lambda: now() + 2000 * len(prepared))
        patch.setattr(_load.Loader, "_work_ahead", note_prepared)
        patch.setattr(Session, "run", run_beside_a_writer)
        command("load", sqlite_url, *arguments)
    assert prepared == ["BEGIN IMMEDIATE", "BEGIN IMMEDIATE", None]
    assert checkpoints == [not locked] * 3
    with holdbook.open(sqlite_url, name=name) as book:
        assert_holds(book, rows)
        assert book.audit().ok


@pytest.mark.parametrize("mishap", ["another writer", "a lost reply"])
def test_a_commit_that_was_taken_for_stored_is_made_good(
    command, url, name, arguments, monkeypatch, mishap
):
    rows, run, met = history(2000), Session.run, []
    save(rows)

    def run_with_mishap(session, script):
        if met or not any("load/900" in str(each.params) for each in script.statements):
            return run(session, script)
        met.append(mishap)
        if mishap == "a lost reply":
            run(session, script)
            session.discard()
            return {"failure": {"code": "", "message": "the connection is lost"}}
        if not url.startswith("mysql"):  # There the load holds its locks already.
            rows.append(("a0", "a1", 7))
            with holdbook.open(url, name=name) as book:
                book.ledger.transfer(key="live", source="a0", destination="a1", amount=7)
        return run(session, script)

    monkeypatch.setattr(Session, "run", run_with_mishap)
    assert "and 2,000 transactions" in command("load", url, *arguments)
    with holdbook.open(url, name=name) as book:
        assert met
        assert_holds(book, rows)


@pytest.fixture
def again(command, sqlite_url, arguments):
    """Loads some rows, and gives what the command has said."""

    def again(rows, *options, status=0, **header):
        save(rows, **header)
        return command("load", sqlite_url, *arguments, *options, status=status)

    return again


def test_a_stored_row_cannot_change_its_money_its_date_or_its_id(again, sqlite_url, name):
    rows = history(4)
    again(rows[:3])
    first, second, third, fourth = rows
    changed = [(*first[:-1], 99), (second[0], datetime(2024, 1, 1), *second[2:]), third, fourth]
    money, date, _ = again(changed, status=2).splitlines()
    assert money.startswith('history.csv, line 2: "load/1" is in the book with other accounts or')
    assert date.startswith('history.csv, line 3: "load/2" is in the book with the date 2025-')
    told = again([first, second, ("3-Jan", *third[1:]), fourth], status=2)
    assert "stored 3 transactions, and these files have 2" in told
    without_ids = [row[1:] for row in rows]
    assert "these files have 0" in again(without_ids, header="date,from,to,amount,memo", status=2)

    assert "and 1 transaction," in again(rows)
    assert "and 0 transactions. The book had 4" in again(rows)
    with holdbook.open(sqlite_url, name=name) as book:
        assert_holds(book, rows)


def test_a_later_file_follows_and_a_prefix_keeps_equal_ids_apart(again, sqlite_url, name):
    rows, others = history(6), history(2)
    again(rows[:2])
    again(rows[2:5])
    assert "and 0 transactions" in again(rows[:2])
    assert "and 1 transaction," in again(rows)
    assert "--prefix would store every row again" in again(others, status=2)
    again(others, "--prefix=2026")
    with holdbook.open(sqlite_url, name=name) as book:
        assert_holds(book, rows + others)


def test_rows_without_ids_are_known_by_their_order(again, sqlite_url, name):
    [first, second], header = [row[1:] for row in history(2)], "date,from,to,amount,memo"
    again([first, first], header=header)
    assert '"load/#1" is in the book with' in again([second, first, first], header=header, status=2)
    again([first, first, second], header=header)
    with holdbook.open(sqlite_url, name=name) as book:
        assert_holds(book, [first, first, second])
