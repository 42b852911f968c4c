"""Seating plans from files."""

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
