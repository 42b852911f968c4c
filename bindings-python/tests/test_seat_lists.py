"""Seat lists in workbooks, and in other encodings."""

import io
import zipfile
from datetime import date

import openpyxl
import pytest

import holdbook
from holdbook.ticketing import parse_plan, read_plan

LIST = [["Row", "Seat"], ["A", 1], ["A", 2]]
SHEET = "xl/worksheets/sheet1.xml"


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


def test_a_long_list_of_seats_in_one_cell_is_read_whole_or_refused(workbook):
    def listing(count):
        return workbook(Seats=[LIST[0], ["A", ",".join(map(str, range(1, count + 1)))]])

    assert len(read_plan(listing(150)).seats) == 150
    with pytest.raises(holdbook.InvalidPlan, match="several seats"):
        read_plan(listing(400))


class Pipe(io.BytesIO):
    """A zip that is written to a pipe leaves the sizes out of its parts' headers."""

    def seek(self, *_):
        raise OSError


def edit(path, part, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in parts[part]
    parts[part] = parts[part].replace(old, new + old, 1)
    with zipfile.ZipFile(pipe := Pipe(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    path.write_bytes(pipe.getvalue())
    return path


def test_a_workbook_that_would_unpack_to_too_much_is_refused(workbook):
    path = edit(workbook(Seats=LIST), SHEET, "<sheetData>", " ")
    assert len(read_plan(path).seats) == 2
    with pytest.raises(holdbook.InvalidPlan, match="200 times its size"):
        read_plan(edit(path, SHEET, "<sheetData>", " " * (16 << 20)))


def test_a_long_font_name_in_many_styles_is_refused(workbook):
    path = edit(workbook(Seats=LIST), "xl/styles.xml", "Calibri", "x" * 100_000)
    with pytest.raises(holdbook.InvalidPlan, match="too many styles"):
        read_plan(edit(path, "xl/styles.xml", "</cellXfs>", '<xf fontId="0"/>' * 2000))


def test_one_part_that_is_named_as_many_sheets_is_refused(workbook):
    path = edit(workbook(Notes=[]), SHEET, "<sheetData", " " * 100_000)
    sheets = "".join(f'<sheet name="{n}" r:id="rId1"/>' for n in range(100))
    with pytest.raises(holdbook.InvalidPlan, match="one part many times"):
        read_plan(edit(path, "xl/workbook.xml", "</sheets>", sheets))


def test_a_long_text_in_many_cells_is_refused(workbook):
    path = workbook(Seats=[["x" * 1000]])
    merge = '<mergeCells><mergeCell ref="A1:A100000"/></mergeCells>'
    with pytest.raises(holdbook.InvalidPlan, match="64 MiB of text"):
        read_plan(edit(path, SHEET, "<pageMargins", merge))
