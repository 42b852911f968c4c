"""A rush on PostgreSQL, and proof that each of its checks can fail."""

import json
import os
import subprocess

import pytest
from servers import Postgresql
from service import PROGRAM

SMALL = (
    "--buyers 200 --blocks 1 --standing 60 --admit-per-second 40 --deadline-seconds 4"
    " --timeout-seconds 600"
)
OPTIONS = os.environ.get("RUSH_OPTIONS", SMALL).split()


@pytest.fixture(scope="module")
def rush(tmp_path_factory):
    """What the rush printed, and its record."""
    record = tmp_path_factory.mktemp("rush") / "record.json"
    with Postgresql() as server:
        command = [PROGRAM, "rush", "--database", server.new_database(), "--record", record]
        with subprocess.Popen([*command, *OPTIONS], stdout=subprocess.PIPE, text=True) as process:
            output = ""
            for line in process.stdout:
                print(line, end="", flush=True)
                output += line
    assert process.returncode == 0
    return output, record.read_text()


def paid(record):
    purchases = (visit["purchase"] for visit in record["visits"])
    return [purchase for purchase in purchases if purchase and purchase["tickets"]]


def test_the_rush_passes_every_check_with_a_process_killed(rush):
    output, record = rush[0], json.loads(rush[1])
    assert "killed one process" in output
    assert sum(line.startswith("ok ") for line in output.splitlines()) == 8
    assert len(record["joined"]) == int(OPTIONS[OPTIONS.index("--buyers") + 1])
    # Without these, the checks would have had nothing to find.
    assert record["paid_back"] and "of which 0 failed" not in output
    assert record["longest_queue"] > len(record["admitted"]) / 8
    assert {"found no seats", "left a hold"} <= {visit["outcome"] for visit in record["visits"]}
    assert record["floor_sold"] > 0
    bots = {"idle", "hasty", "ruled", "metronome", "replaying"}
    assert {visit["bot"] for visit in record["visits"]} == {None, *bots}
    purchases = [visit["purchase"] for visit in record["visits"] if visit["purchase"]]
    assert any(p["late"] for p in purchases) and any(p["twice"] for p in purchases)


def seat_on_two_tickets(record):
    first, second = [p for p in paid(record) if p["tickets"][0]["block"] != "Floor"][:2]
    second["tickets"][0].update({n: first["tickets"][0][n] for n in ["block", "row", "number"]})


def sold_seat_shown_free(record):
    record["seats"] = record["seats"].replace("s", "f", 1)


def seat_sold_to_nobody(record):
    record["seats"] += "s"


def seat_still_held(record):
    record["seats"] += "h"


def admissions_swapped(record):
    record["admitted"][:2] = record["admitted"][1::-1]


def latecomer_put_first(record):
    visits = {visit["buyer"]: visit for visit in record["visits"]}
    first, second = (visits[buyer] for buyer in record["admitted"][:2])
    first["join_sent"] = second["join_answered"] + 1


def let_in_early(record):
    last = next(visit for visit in record["visits"] if visit["buyer"] == record["admitted"][-1])
    last["admitted_at"] = 0


def let_in_without_a_turn(record):
    del record["joined"][0], record["admitted"][0]


def revenue_off_by_one(record):
    record["revenue"] += 1


def charged_twice(record):
    paid(record)[0]["charged"] *= 2


def punctual_payment_refunded(record):
    order = record["paid_back"][0][0]
    purchases = (visit["purchase"] for visit in record["visits"] if visit["purchase"])
    next(purchase for purchase in purchases if purchase["order"] == order)["overdue"] = False


def refunded_and_seated(record):
    paid(record)[0]["overdue"] = True
    for refunds in [record["paid_back"], record["refunded"]]:
        refunds.append([paid(record)[0]["order"], paid(record)[0]["charged"]])


def floor_oversold(record):
    record["floor_capacity"] = record["floor_sold"] - 1


def place_sold_to_nobody(record):
    record["floor_sold"] += 1


def place_still_held(record):
    record["floor_held"] = 1


def bot_let_in(record):
    next(visit for visit in record["visits"] if visit["bot"])["outcome"] = "left a hold"


def bot_with_an_order(record):
    record["ordered"].append(next(visit["buyer"] for visit in record["visits"] if visit["bot"]))


def fees_off_by_one(record):
    record["fees"] += 1


def refund_unknown_to_the_book(record):
    record["refunded"].pop()


def audit_finding(record):
    record["findings"].append("something is off")


@pytest.mark.parametrize(
    ("fault", "claim"),
    [
        (seat_on_two_tickets, "no seat is sold twice"),
        (sold_seat_shown_free, "no seat is sold twice"),
        (seat_sold_to_nobody, "no seat is sold twice"),
        (seat_still_held, "no seat stays held"),
        (admissions_swapped, "nobody is admitted out of turn"),
        (latecomer_put_first, "nobody is admitted out of turn"),
        (let_in_early, "nobody is admitted out of turn"),
        (let_in_without_a_turn, "nobody is admitted out of turn"),
        (revenue_off_by_one, "money equals tickets"),
        (charged_twice, "money equals tickets"),
        (punctual_payment_refunded, "money equals tickets"),
        (refunded_and_seated, "money equals tickets"),
        (fees_off_by_one, "money equals tickets"),
        (floor_oversold, "the floor is not oversold"),
        (place_sold_to_nobody, "the floor is not oversold"),
        (place_still_held, "no seat stays held"),
        (bot_let_in, "no bot gets a seat"),
        (bot_with_an_order, "no bot gets a seat"),
        (refund_unknown_to_the_book, "each refund is paid once"),
        (audit_finding, "the book has nothing to report"),
    ],
)
def test_a_fault_in_the_record_fails_its_check_and_no_other(rush, tmp_path, fault, claim):
    record, path = json.loads(rush[1]), tmp_path / "record.json"
    fault(record)
    path.write_text(json.dumps(record))
    done = subprocess.run([PROGRAM, "check", path], capture_output=True, text=True, check=False)
    failed = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert (done.returncode, [line.split(":")[0] for line in failed]) == (1, [f"FAILED  {claim}"])


def test_a_rush_that_takes_too_long_stops_with_its_services():
    options = "--buyers 500 --blocks 1 --admit-per-second 1 --timeout-seconds 2"
    # The services share the pipe of errors, so this returns only once they have gone too.
    done = subprocess.run(
        [PROGRAM, "rush", *options.split()],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 1
    assert "did not end within --timeout-seconds" in done.stderr
