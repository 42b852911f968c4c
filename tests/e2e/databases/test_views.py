"""The views say what the API says, about every book that the scenarios leave behind."""

import json
import re
from datetime import datetime, timezone
from decimal import Decimal
from fractions import Fraction

from bank import account, bank, transfer
from conftest import KINDS
from hosts import ok
from test_scenarios import TRANSCRIPTS

AMOUNTS = {"amount", "balance", "held", "captured", "overdraft_limit", "max_balance"}
RENAMED = {"command_key": "key", "transaction_id": "transaction"}


def rows(database, view, book):
    with database.engine.connect() as connection:
        found = connection.exec_driver_sql(f"SELECT * FROM holdbook_{view} WHERE book = '{book}'")
        return [{name: row[name] for name in row if name != "book"} for row in found.mappings()]


def assert_same(database, row, reply):
    for column, value in row.items():
        field = re.sub("_(.)", lambda letter: letter[1].upper(), RENAMED.get(column, column))
        expected = reply[field]
        if column == "metadata" and database.kind != "postgresql":
            value = json.loads(value)
        elif expected is None or database.kind == "sqlite":
            pass
        elif column in AMOUNTS:
            assert isinstance(value, Decimal)
            expected = Decimal(expected)
        elif column.endswith("_at"):
            expected = datetime.fromisoformat(expected[:-1]).replace(tzinfo=timezone.utc)
            value = value if value.tzinfo else value.replace(tzinfo=timezone.utc)
        assert value == expected, (column, reply)


def look_up(database, book, view, name, operation):
    found = rows(database, view, name)
    replies = book.results((operation, {"id": row["id"]}) for row in found)
    return list(zip(found, map(ok, replies), strict=True))


def check_book(database, book, name, export):
    accounts = look_up(database, book, "accounts", name, "ledger.account")
    settings = look_up(database, book, "account_settings", name, "ledger.account")
    assert len(settings) == len(accounts)
    holds = look_up(database, book, "holds", name, "ledger.get_hold")
    transactions = look_up(database, book, "transactions", name, "ledger.transaction")
    entries = {(row["account"], row["number"]): row for row in rows(database, "entries", name)}

    commits = map(json.loads, export.split("\n")[1:-1])
    latest = {each["id"]: each for commit in commits for each in commit["records"]}.values()
    kinds = [each["kind"] for each in latest]
    counts = [kinds.count(kind) for kind in ["account", "hold", "transaction"]]
    counts.append(sum(each["body"][3] for each in latest if each["kind"] == "account"))
    assert list(map(len, [accounts, holds, transactions, entries])) == counts

    # An entry's time is its own, after a wrong clock or in a payment between peers.
    ids = list({id for id, _ in entries})
    pages = book.results(("ledger.statement", {"id": id, "limit": 1000}) for id in ids)
    times = {
        (id, line["number"]): line["at"]
        for id, page in zip(ids, pages, strict=True)
        for line in ok(page)["items"]
    }

    for row, reply in holds:
        left = Fraction(row["amount"]) - Fraction(row["captured"]) - Fraction(row.pop("freed"))
        assert Fraction(reply["remaining"]) == (left if row["status"] == "open" else 0)
    for row, reply in accounts + settings + holds:
        assert_same(database, row, reply)
    for row, reply in transactions:
        capture_of = reply["hold"] if reply["type"] == "internal" else None
        assert_same(database, row, reply | {"captureOf": capture_of})
        for entry in reply["entries"]:
            place = entry["account"], entry["number"]
            expected = entry | {"transaction": reply["id"], "createdAt": times[place]}
            assert_same(database, entries[place], expected)


def test_views_agree_with_the_api(hosts, database, tmp_path, request):
    """Without --all-pairs, each database takes a third of the books."""
    host, path = hosts["python"], tmp_path / "export"
    host.set_clock(0)
    share = TRANSCRIPTS[KINDS.index(database.kind) :: len(KINDS)]
    for transcript in TRANSCRIPTS if request.config.getoption("all_pairs") else share:
        for origin, export in json.loads(transcript.read_bytes())["exports"].items():
            name = f"{transcript.stem} {origin}"
            path.write_bytes(export.encode())
            check_book(
                database, host.open(database.url, path, name=name, ownClock=True), name, export
            )
            host.close_books()


def test_views_keep_every_digit_and_byte(hosts, database, tmp_path):
    book = bank(hosts["rust"].open(database.url))
    book.call("ledger.add_currency", {"code": "FINE", "scale": 24})
    ids = ["x", "X", "x ", '🙂"\\']
    book.batch([account(id, currency="FINE", allowNegative=True, owner=id) for id in ids])
    note = {"reason": "가\n" * 256, "metadata": {"🙂": "\u2028\x01"}}
    book.call(*transfer("most", 2**127 - 1, **note))
    book.call(*transfer("finest", "170141183460469.231731687303715884105727", "x", ids[-1]))

    check_book(database, book, "main", book.export(tmp_path / "export"))
    for id in ids:
        assert database.sql("SELECT owner FROM holdbook_accounts WHERE id = :id", id=id) == [(id,)]
