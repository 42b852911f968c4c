"""Seating plans from files."""

import os
from pathlib import Path

from holdbook._calls import run_rule
from holdbook._generated import operations
from holdbook._generated.values import SeatPlan


def read_plan(path: str | os.PathLike[str]) -> SeatPlan:
    """Reads a pretix seating plan or a CSV file, in UTF-8, with `parse_plan`."""
    return run_rule(operations.TICKETING_PARSE_PLAN, {"text": Path(path).read_text("utf-8")})
