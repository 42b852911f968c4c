"""A book that the first release wrote opens, answers as it did, and can be finished."""

import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from desk import Desk, select
from finish import Finish

import holdbook

FOLDER = Path(__file__).parent
RECORDED = json.loads((FOLDER / "recorded.json").read_bytes())
EXPORT = (FOLDER / "book.jsonl").read_text(encoding="utf-8")


def differences(recorded, actual, path):
    """Where `actual` does not contain `recorded`. An object may have gained members."""
    if isinstance(recorded, dict) and isinstance(actual, dict):
        for name, value in recorded.items():
            if name in actual:
                yield from differences(value, actual[name], f"{path}.{name}")
            else:
                yield f"{path}.{name} is missing from {actual}"
    elif isinstance(recorded, list) and isinstance(actual, list) and len(recorded) == len(actual):
        for index, pair in enumerate(zip(recorded, actual, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif type(recorded) is not type(actual) or recorded != actual:
        yield f"{path} was {recorded!r}, and is {actual!r}"


def corrected(exchange, finished):
    """The first release gave a split no `refunded`, and still gave a ticket payment as open once it
    was resolved."""
    payment = exchange["result"].get("ok")
    if exchange["call"] == "audit":
        # It also checks the rows that the migration adds for search and the reports.
        return {"ok": payment | {"records": payment["records"] + 46}}
    if exchange["input"] == {"id": "d0895125-a2e5-5f69-a7af-4bc437117ae3"}:
        return {"ok": payment | {"refunded": "0.00"}}
    if exchange["call"] != "ticketing.payment" or not (finished or payment["resolvedAt"]):
        return exchange["result"]
    statuses = {"refund_due": "refunded", "parked": "resolved"}
    return {"ok": payment | {"status": statuses.get(payment["status"], payment["status"])}}


def changed_answers(desk, exchanges, finished=False):
    for each in exchanges:
        result = desk.result(each["call"], each["input"])
        yield from differences(corrected(each, finished), result, f"{each['call']} {each['input']}")


def log_of(export):
    """Every version of every record, and every event. Format 2 no longer marks live records."""
    header, *commits = (json.loads(line) for line in export.splitlines())
    for record in (record for commit in commits for record in commit["records"]):
        record.pop("live", None)
    members = ["after", "seq", "at", "records", "events"]
    return [header["origin"], header["seq"], *({m: each[m] for m in members} for each in commits)]


def changed_log(actual, export=EXPORT):
    return list(differences(log_of(export), log_of(actual), "export"))


def changed_history(desk, export=EXPORT):
    """Memory exports what it has read, so this finds any stored field that it dropped."""
    desk.book.export(again := io.StringIO())
    return changed_log(again.getvalue(), export)


def open_file(file):
    return Desk(RECORDED["now"], holdbook.open, f"sqlite:///{file}")


def import_export(text, *url):
    return Desk(RECORDED["now"], holdbook.import_book, text.splitlines(), *url)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "copy.sqlite"


@pytest.fixture(params=["file", "export in SQLite", "export in memory"])
def desk(request, file):
    if request.param == "file":
        desk = open_file(shutil.copy(FOLDER / "book.sqlite", file))
    else:
        desk = import_export(EXPORT, *([f"sqlite:///{file}"] if "SQLite" in request.param else []))
    with desk.book:
        yield desk


def test_it_is_as_it_was_left(desk):
    assert desk.call("audit")["findings"] == []
    assert list(changed_answers(desk, RECORDED["reads"])) == []
    assert changed_history(desk) == []


@pytest.mark.parametrize("desk", ["file", "export in SQLite"], indirect=True)
def test_its_views_answer(desk, file):
    for view in RECORDED["views"]:
        assert select(file, view["query"]) == view["rows"], view["query"]


def test_its_keys_replay(desk):
    before = desk.call("about")
    assert list(changed_answers(desk, RECORDED["retries"])) == []
    for retry in RECORDED["retries"]:
        for change in retry.get("changes", []):
            with pytest.raises(holdbook.KeyReused) as refusal:
                desk.call(retry["call"], retry["input"] | change)
            assert len(refusal.value.fields) == 1
    assert desk.call("about") == before


def test_its_open_work_can_be_finished(desk):
    finish = Finish(desk, RECORDED["world"])
    assert finish.still_open() != []
    finish.run()
    assert finish.still_open() == []
    assert list(changed_answers(desk, RECORDED["outcomes"], finished=True)) == []
    assert desk.call("audit")["findings"] == []


def test_its_tickets_have_ids_and_get_in_once(desk):
    orders = desk.call("ticketing.orders", {"performance": "gala"})["items"]
    tickets = [(order, ticket) for order in orders for ticket in order["tickets"]]
    assert len({ticket["id"] for _, ticket in tickets}) == len(tickets)
    seen = set()
    for order, ticket in tickets:
        scan = {"ticket": ticket["id"], "performance": "gala"}
        results = [
            desk.result("ticketing.check_in", scan | {"key": gate + ticket["id"]}) for gate in "ab"
        ]
        codes = tuple(result.get("error", {}).get("code") for result in results)
        seen.add((order["status"] == "paid", ticket["refund"] is None, *codes))
    assert seen == {
        (True, True, None, "ticket_already_checked_in"),
        (True, False, "ticket_cancelled", "ticket_cancelled"),
        (False, True, "ticket_order_not_paid", "ticket_order_not_paid"),
    }
    assert desk.call("audit")["findings"] == []


def test_no_solana_payment_is_made_again_on_the_strength_of_a_null_status(desk: Desk) -> None:
    """Some were stored between a null status and the expiry that it was taken to prove."""
    finish = Finish(desk, RECORDED["world"])
    before = finish.items("chain.open_intents", network="solana")
    finish.run()
    after = [desk.call("chain.intent", {"id": intent["id"]}) for intent in before]
    assert {(intent["status"], len(intent["attempts"])) for intent in after} == {("confirmed", 1)}


# To a build that has renamed something, the book looks as these copies do to this one.
RENAMES = {
    "required field": ('"captured":"', '"taken":"'),
    "optional field": ('"correlationId":', '"trace":'),
    "variant": ('"fillGap"', '"fill"'),
    "operation": ("ledger.force ", "ledger.compel "),
}


def rewritten(file, old, new):
    """A copy of the book with one text in place of another."""
    assert old in EXPORT
    shutil.copy(FOLDER / "book.sqlite", file)
    with closing(sqlite3.connect(file)) as database, database:
        for table, column in [("records", "body"), ("records", "stamp"), ("log", "records")]:
            replace = f"UPDATE holdbook_{table} SET {column} = replace({column}, ?, ?)"
            database.execute(replace, [old, new])
    return file


@pytest.mark.parametrize(("old", "new"), RENAMES.values(), ids=RENAMES)
def test_a_rename_is_noticed(file, old, new):
    try:
        desk = open_file(rewritten(file, old, new))
    except holdbook.StorageError:
        return
    with desk.book:
        assert any(changed_answers(desk, RECORDED["retries"] + RECORDED["reads"]))


def test_a_rename_of_an_optional_field_that_no_read_shows_is_noticed():
    export = EXPORT.replace('"lowest":', '"least":')
    assert changed_history(import_export(export), export) != []


def test_a_record_may_gain_an_optional_field(file):
    desk = open_file(rewritten(file, '"fills":null,', ""))
    with desk.book:
        assert desk.call("audit")["findings"] == []
