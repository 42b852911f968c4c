"""Seating plans from files, and what a closed performance leaves listed."""

import sqlite3
from contextlib import closing

import pytest

import holdbook


def test_a_file_is_read_and_its_seats_can_be_given_back(tmp_path):
    path = tmp_path / "hall.csv"
    rows = [f"Ä;1;{number};{column}" for column, number in enumerate([5, 3, 1, 2, 4])]
    path.write_bytes("\r\n".join(["block;row;seat;column", *rows]).encode("utf-8-sig"))
    plan = holdbook.ticketing.read_plan(path)

    found = holdbook.ticketing.best_seats(plan=plan, block="Ä", count=3, taken=[])
    assert [seat.number for seat in found.seats] == ["5", "3", "1"]
    assert holdbook.ticketing.best_seats(plan=plan, block="Ä", count=3, taken=found.seats) is None


def test_a_repeated_seat_is_refused_with_its_line(tmp_path):
    path = tmp_path / "hall.csv"
    path.write_text("Block,Row,Seat\nA,1,1\n\nA,1,1\n")
    with pytest.raises(holdbook.InvalidPlan) as refusal:
        holdbook.ticketing.read_plan(str(path))
    assert refusal.value.line == 4


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 3), ("utf-16", 1), ("utf-16-le", 1)])
def test_a_file_that_is_not_utf_8_is_refused_with_the_remedy(tmp_path, encoding, line):
    path = tmp_path / "hall.csv"
    path.write_text("Block,Row,Seat\nA,1,1\nÄ,1,1\n", encoding)
    with pytest.raises(holdbook.InvalidPlan, match=r"not UTF-8.*CSV UTF-8") as refusal:
        holdbook.ticketing.read_plan(path)
    assert refusal.value.line == line


def test_a_category_of_a_file_can_be_for_wheelchairs(tmp_path):
    path = tmp_path / "hall.csv"
    path.write_text("Block,Row,Seat,Category\nA,1,1,ramp\nA,1,2,stalls\n")
    plan = holdbook.ticketing.read_plan(path, wheelchair_categories=["ramp"])
    assert [list(seat.marks) for seat in plan.seats] == [["wheelchair"], []]


def test_a_closed_performance_leaves_nothing_listed(tmp_path):
    def listed():
        """The records that have a listing or a deadline. The places before `!` name kinds."""
        query = "SELECT count(DISTINCT id) FROM holdbook_listings WHERE place >= '!'"
        with closing(sqlite3.connect(tmp_path / "book.db")) as database:
            return database.execute(query).fetchone()[0]

    with holdbook.open(f"sqlite:///{tmp_path}/book.db", cache=0) as book:
        desk, block = book.ticketing, holdbook.GridBlock(block="A", rows=2, seats_per_row=4)
        book.ledger.add_currency(code="KRW", scale=0)
        desk.add_venue("hall", plan=holdbook.ticketing.grid_plan([block]))
        prices = [holdbook.SetTicketPrice(category="standard", amount=1)]
        desk.add_performance("show", venue="hall", currency="KRW", prices=prices, max_inside=1)
        for buyer in "abc":
            desk.save_options(key=buyer, performance="show", buyer=buyer, count=2)
            desk.join_queue(performance="show", buyer=buyer)
        desk.hold_seats(key="hold", performance="show", buyer="a", block="A")
        assert listed() == 4  # The buyers and the hold. A full room has no deadline.

        desk.close_performance("show")
        assert book.audit().ok
        assert listed() == 0
