"""The commands that an operator runs on a book in use."""

import io
import json
import threading
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

import pytest

import holdbook
from holdbook import _cli, _cli_backup, commands
from holdbook._connector import Session
from holdbook._deadline import TimedOut


def run(*arguments, status=0):
    output = io.StringIO()
    with (
        mock.patch("sys.argv", ["holdbook", *map(str, arguments)]),
        redirect_stdout(output),
        redirect_stderr(output),
    ):
        assert _cli.main() == status, output.getvalue()
    return output.getvalue()


def test_an_exports_file_may_stand_before_or_after_its_options(fund, sqlite_url, tmp_path):
    fund(holdbook.open(sqlite_url, name="seoul")).close()
    printed = run("export", sqlite_url, "--book", "seoul")
    run("export", sqlite_url, "--book", "seoul", tmp_path / "after")
    run("export", sqlite_url, tmp_path / "before", "--book", "seoul")
    assert [(tmp_path / name).read_text() for name in ("after", "before")] == [printed] * 2


def test_a_stuck_consumer_is_seen_and_steered(durable, url, name):
    def status():
        [only] = json.loads(run("consumers", url, "--book", name, "--json"))
        return only

    def steer(command, *arguments, status=0):
        return run(command, url, "--book", name, *arguments, status=status)

    first, second, *_ = durable.events().items
    durable.acknowledge(consumer="mail", position=first.position)
    page = {"first_position": second.position, "last_position": second.position}
    for attempt, message in enumerate(["Kim is unknown", "\x1b[2J"], 1):
        durable.report_consumer_error(consumer="mail", attempt=attempt, message=message, **page)
    durable.export(export := io.StringIO())
    assert "Kim" not in export.getvalue()
    durable.ledger.open_account(id="latest", currency="KRW")

    assert (status()["lag"], status()["failures"]) == (4, 2)
    assert steer("consumers").endswith(f" {second.position}  \\x1b[2J\n")
    said = steer("skip", "mail", second.position, "--reason", "bad", "--actor", "lee")
    assert said == f"mail skips position {second.position}: account.opened a\n"
    assert second not in durable.unacknowledged("mail")
    assert status()["lastIntervention"]["actor"] == "lee"
    steer("rewind", "mail", 0)
    assert durable.unacknowledged("mail") == durable.events().items

    assert 'no consumer "mial"' in steer("rewind", "mial", 0, status=2)
    assert "has no book" in run("rewind", url, "--book", "typo", "mail", 0, status=2)
    with pytest.raises(SystemExit):
        steer("skip", "mail", second.position)


def test_a_long_lag_is_estimated(book):
    book.acknowledge(consumer="mail", position=book.events().items[-1].position)
    for half in "ab":
        book.batch(
            commands.ledger.open_account(id=f"{half}{n}", currency="KRW") for n in range(510)
        )
    assert [each.lag for each in book.consumers().items] == [1020]


def test_a_backup_under_writers_has_all_that_was_acknowledged(durable, url, name, tmp_path):
    paid, stop, file = [], threading.Event(), tmp_path / "back up 100%.db"

    def pay():
        while not stop.wait(0.005):
            terms = {"source": "cash", "destination": "b", "amount": 1}
            paid.append(durable.ledger.transfer(key=str(len(paid)), **terms))

    writer = threading.Thread(target=pay)
    writer.start()
    try:
        while len(paid) < 5:
            stop.wait(0.005)
        acknowledged = len(paid)
        # Other tests have books on the same server.
        own = [_cli.StoredBook(name, 2, 0, None)]
        with mock.patch("holdbook._cli_backup.stored_books", return_value=own):
            run("backup", url, file)
    finally:
        stop.set()
        writer.join()

    assert [each.name for each in tmp_path.glob("back up*")] == [file.name]
    assert "already exists" in run("backup", url, file, status=2)
    with holdbook.open(f"sqlite:///{file.rename(tmp_path / 'restored.db')}", name=name) as copy:
        assert acknowledged <= copy.ledger.account("b").balance <= len(paid)
        assert copy.ledger.transfer(key="0", source="cash", destination="b", amount=1).replayed
        assert copy.audit().ok


def test_a_backup_of_nothing_leaves_no_file(sqlite_url, tmp_path):
    assert "cannot list the books" in run("backup", sqlite_url, tmp_path / "copy.db", status=2)
    assert list(tmp_path.iterdir()) == []


def test_a_backup_keeps_a_file_that_came_while_it_ran(fund, sqlite_url, tmp_path):
    fund(holdbook.open(sqlite_url)).close()
    file, copy = tmp_path / "copy.db", _cli_backup._copy_file

    def copy_beside_another(*paths):
        copy(*paths)
        file.write_text("another backup")

    with mock.patch.object(_cli_backup, "_copy_file", copy_beside_another):
        assert "already exists" in run("backup", sqlite_url, file, status=2)
    assert [each.read_text() for each in tmp_path.glob("copy.db*")] == ["another backup"]


def test_a_timeout_is_an_error_and_not_an_audits_finding(sqlite_url):
    with mock.patch.object(Session, "_connect", side_effect=TimedOut("connection")):
        said = run("audit", sqlite_url, status=2)
    assert said == "holdbook: cannot list the books: the timeout passed while connecting\n"
