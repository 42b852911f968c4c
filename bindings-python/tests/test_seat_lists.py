"""Seat lists in workbooks, and in other encodings."""

import zipfile
from datetime import date

import openpyxl
import pytest

import holdbook
from holdbook.ticketing import parse_plan, read_plan

LIST = [["Row", "Seat"], ["A", 1], ["A", 2]]


@pytest.fixture
def workbook(tmp_path):
    def save(merges=(), hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
            for cells in merges:
                sheet.merge_cells(cells)
        book.save(tmp_path / "hall.XLSX")
        return tmp_path / "hall.XLSX"

    return save


def test_an_encoding_and_headings_are_passed_on(tmp_path):
    path = tmp_path / "hall.csv"
    path.write_text("좌석구분,열,번호\n1층,가,1~3\n", "cp949")
    plan = read_plan(path, encoding="cp949", columns=holdbook.PlanColumns(block="좌석구분"))
    assert [(s.block, s.row, s.number) for s in plan.seats] == [("1층", "가", n) for n in "123"]


def test_the_sheet_with_seats_is_found_among_others(workbook):
    path = workbook(Notes=[["Call the fire brigade"]], Old=LIST[:2], Seats=LIST, hidden=["Old"])
    plan = read_plan(path)
    assert plan.seats == parse_plan("Row,Seat\nA,1\nA,2").seats
    assert ["Notes" in plan.warnings[-2], "Old" in plan.warnings[-1]] == [True, True]


def test_two_sheets_with_seats_are_read_only_on_request(workbook):
    path = workbook(Stalls=LIST, Circle=[["A1", "A2"]])
    with pytest.raises(holdbook.InvalidPlan, match=r"Stalls.*Circle.*`sheets`"):
        read_plan(path)
    with pytest.raises(holdbook.InvalidInput, match="Balcony"):
        read_plan(path, sheets=["Balcony"])
    seats = read_plan(path, sheets=["Stalls", "Circle"]).seats
    assert [seat.block for seat in seats] == ["Stalls", "Stalls", "Circle", "Circle"]
    assert len({(seat.x, seat.y) for seat in seats}) == 4


def test_a_grid_may_have_seats_of_several_cells(workbook):
    rows = [[1, None, 2, None, 3], [], [1, None, 2, None, 3], [], [1, None, 2, None, 3]]
    merges = [f"{a}{top}:{b}{top + 1}" for a, b in ["AB", "CD", "EF"] for top in [1, 3, 5]]
    seats = read_plan(workbook(Plan=rows, merges=merges)).seats
    assert [(s.depth, s.column) for s in seats] == [(d, c) for d in [1, 2, 3] for c in [1, 2, 3]]


@pytest.mark.parametrize(
    ("cell", "problem"),
    [(date(2026, 1, 20), "turns 1-20 into"), ("#REF!", "#REF!"), (1, "repeated")],
)
def test_a_faulty_cell_is_refused_with_its_sheet_and_line(workbook, cell, problem):
    with pytest.raises(holdbook.InvalidPlan, match=f'sheet "Seats".*{problem}') as refusal:
        read_plan(workbook(Seats=[*LIST, [], ["A", cell]]))
    assert refusal.value.line == 5


def test_a_file_that_is_not_what_its_name_says_is_refused(workbook, tmp_path):
    with pytest.raises(holdbook.InvalidPlan, match="is a workbook"):
        read_plan(workbook(Seats=LIST).rename(tmp_path / "hall.csv"))
    (tmp_path / "text.xlsx").write_text("Row,Seat\nA,1\n")
    with pytest.raises(holdbook.InvalidPlan, match=r"not an \.xlsx"):
        read_plan(tmp_path / "text.xlsx")


def test_a_workbook_that_would_unpack_to_too_much_is_refused(workbook):
    path = workbook(Seats=LIST)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("large.xml", "")
        archive.getinfo("large.xml").file_size = 1 << 30
    with pytest.raises(holdbook.InvalidPlan, match="at most 256 MiB"):
        read_plan(path)
