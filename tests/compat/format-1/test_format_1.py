"""What the first release's book gains in today's, and that its checks notice a renaming."""

import sqlite3
from contextlib import closing

import pytest
from desk import Desk
from finish import Finish
from frozen import FORMAT_1

import holdbook


@pytest.fixture
def frozen():
    return FORMAT_1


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
    finish = Finish(desk, FORMAT_1.recorded["world"])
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
    assert old in FORMAT_1.export
    FORMAT_1.copy(file)
    with closing(sqlite3.connect(file)) as database, database:
        for table, column in [("records", "body"), ("records", "stamp"), ("log", "records")]:
            replace = f"UPDATE holdbook_{table} SET {column} = replace({column}, ?, ?)"
            database.execute(replace, [old, new])
    return file


@pytest.mark.parametrize(("old", "new"), RENAMES.values(), ids=RENAMES)
def test_a_rename_is_noticed(file, old, new):
    try:
        desk = FORMAT_1.open_file(rewritten(file, old, new))
    except holdbook.StorageError:
        return
    with desk.book:
        assert any(
            FORMAT_1.changed_answers(
                desk, FORMAT_1.recorded["retries"] + FORMAT_1.recorded["reads"]
            )
        )


def test_a_rename_of_an_optional_field_that_no_read_shows_is_noticed():
    export = FORMAT_1.export.replace('"lowest":', '"least":')
    assert FORMAT_1.changed_history(FORMAT_1.import_export(export), export) != []


def test_a_record_may_gain_an_optional_field(file):
    desk = FORMAT_1.open_file(rewritten(file, '"fills":null,', ""))
    with desk.book:
        assert desk.call("audit")["findings"] == []
