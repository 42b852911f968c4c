"""Seating plans from files."""

import os
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from holdbook._calls import Fields, run_rule
from holdbook._generated import operations
from holdbook._generated.values import PlanColumns, SeatPlan


def read_plan(
    path: str | os.PathLike[str],
    *,
    wheelchair_categories: Sequence[str] | None = None,
    columns: PlanColumns | None = None,
    sheets: Sequence[str] | None = None,
    encoding: str = "utf-8",
) -> SeatPlan:
    """Reads an `.xlsx` file with `parse_workbook`, and CSV or a pretix plan with `parse_plan`.

    Args:
        path: The file.
        wheelchair_categories: Marks every seat of these categories as a wheelchair seat.
        columns: The headings of a list, where they are not the usual ones.
        sheets: The sheets to read, if more than one of a workbook has seats.
        encoding: The encoding of a text file, such as `cp949` or `cp1252`.
    """
    file = Path(path)
    fields: Fields = {
        "wheelchairCategories": wheelchair_categories,
        "columns": columns,
        "sheets": sheets,
    }
    if file.suffix.lower() == ".xlsx":
        fields["content"] = b64encode(file.read_bytes()).decode()
        return run_rule(operations.TICKETING_PARSE_WORKBOOK, fields)
    # The core refuses a replacement character, with its line.
    fields["text"] = file.read_text(encoding, errors="replace")
    return run_rule(operations.TICKETING_PARSE_PLAN, fields)
