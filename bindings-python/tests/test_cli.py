"""The `holdbook` command, as an operator runs it."""

import csv
import io
import json
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

import holdbook
from holdbook._output import progress


def run(*arguments, status=0, input=None):
    command = [Path(sys.executable).with_name("holdbook"), *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", input=input)
    assert done.returncode == status, done.stderr
    return done.stdout if status < 2 else done.stdout + done.stderr


@pytest.fixture
def bank(fund, sqlite_url, clock):
    with fund(holdbook.open(sqlite_url, name="seoul", clock=clock)) as book:
        clock.skip(days=1)
        hold = book.ledger.hold(
            key="order-17", source="a", destination="b", amount=700, reason="=cmd()\x1b[2J"
        )
        book.ledger.capture(hold.id)
    return sqlite_url


def test_balances_for_people_and_programs(bank):
    assert run("balances", bank).splitlines() == [
        "id    owner  status  currency  balance  held  available",
        "a     kim    active  KRW         49300     0      49300",
        "b            active  KRW           700     0        700",
        "cash         active  KRW        -50000     0     -50000",
    ]
    listed = json.loads(run("balances", bank, "--owner", "kim", "--json"))
    assert [(each["id"], each["balance"]) for each in listed] == [("a", "49300")]
    assert json.loads(run("balances", bank, "--owner", "nobody", "--json")) == []


def test_users_text_stays_text(bank):
    since = "2026-01-02T09:00:00+09:00"
    (line,) = csv.DictReader(io.StringIO(run("statement", bank, "a", "--csv", "--since", since)))
    assert (line["amount"], line["reason"]) == ("-700", "'=cmd()\x1b[2J")
    assert "=cmd()\\x1b[2J" in run("statement", bank, "a")


def test_show_finds_a_key_or_an_id_with_its_history(bank):
    versions = json.loads(run("show", bank, "order-17", "--json"))
    stored = [json.loads(version["stored"]) for version in versions]
    assert [each["captured"] for each in stored] == ["700", "0"]
    assert json.loads(run("show", bank, stored[0]["id"], "--json")) == versions
    assert "49300" in run("show", bank, "a")


def test_show_names_an_accounts_fields_and_gives_a_damaged_version_as_it_is(bank, tmp_path):
    def latest():
        return json.loads(json.loads(run("show", bank, "b", "--json"))[0]["stored"])

    assert latest()["balance"] == "700"
    with sqlite3.connect(tmp_path / "bank.db") as database:
        database.execute("""UPDATE holdbook_log SET records = replace(records, '"700"', '"7x"')""")
    assert "7x" in latest()


def test_events_go_on_from_a_position(bank):
    events = json.loads(run("events", bank, "--json"))
    assert [each["type"] for each in events[-2:]] == ["hold.captured", "transaction.posted"]
    after = str(events[-2]["position"])
    assert json.loads(run("events", bank, "--json", "--after", after)) == events[-1:]


def test_a_failed_audit_names_the_account_and_exits_with_1(bank, tmp_path):
    assert "all is well" in run("audit", bank)
    with sqlite3.connect(tmp_path / "bank.db") as database:
        database.execute(
            "UPDATE holdbook_records SET body = replace(body, '700', '900') WHERE id = 'a/b'"
        )
    assert "its balance is 900" in run("audit", bank, status=1)
    findings = json.loads(run("audit", bank, "--json", status=1))["findings"]
    assert ("account", "b") in [(each["kind"], each["id"]) for each in findings]


def test_a_book_moves_to_any_database_under_a_new_name(bank, url, name, tmp_path):
    run("export", bank, tmp_path / "seoul.jsonl")
    assert "already exists" in run("export", bank, tmp_path / "seoul.jsonl", status=2)
    export = (tmp_path / "seoul.jsonl").read_text(encoding="utf-8")

    run("import", url, "-", "--book", name, input=export)
    assert run("export", url, "--book", name) == export
    assert name in [each["name"] for each in json.loads(run("books", url, "--json"))]
    assert "already has" in run("import", url, tmp_path / "seoul.jsonl", "--book", name, status=2)


def test_the_printed_schema_serves_a_book_that_may_not_create(fund, sqlite_url, tmp_path):
    sqlite3.connect(tmp_path / "bank.db").executescript(run("schema", "sqlite"))
    with fund(holdbook.open(sqlite_url, create=False)) as book:
        assert book.audit().ok


def test_mistakes_get_one_line(bank, tmp_path):
    def refusal(*arguments):
        (line,) = run(*arguments, status=2).splitlines()
        return line

    assert 'no account "x"' in refusal("statement", bank, "x", "--json")
    assert "since: " in refusal("statement", bank, "a", "--since", "yesterday")
    assert "nothing has" in refusal("show", bank, "x")
    assert 'no book "busan"' in refusal("audit", bank, "--book", "busan")
    assert "typo.db" in refusal("audit", f"sqlite:///{tmp_path}/typo.db")
    assert "line 1" in refusal("import", bank, __file__, "--book", "x")
    assert "secret" not in refusal("import", "a.jsonl", "postgresql://u:secret@/db", "--book", "x")
    holdbook.open(bank, name="busan").close()
    assert "--book: busan, seoul" in refusal("audit", bank)


def test_a_url_in_the_wrong_place_is_not_repeated(bank):
    url = "postgresql://u:se'\\cret@127.0.0.1/db"
    for arguments in [(url, "audit"), ("audit", bank, url), ("show", bank, url), ("schema", url)]:
        assert "cret" not in run(*arguments, status=2)


def test_long_work_reports_its_progress(capsys):
    told = []
    with progress(lambda: told.append(1) or "halfway"):
        while not told:
            time.sleep(0.05)
    assert capsys.readouterr().err.startswith("halfway\n")
