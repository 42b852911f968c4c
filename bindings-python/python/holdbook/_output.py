"""How the command prints: tables for people, JSON and CSV for programs, and progress."""

import csv
import json
import sys
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain, islice

from holdbook._wire import to_wire

Row = Sequence[object]
# Columns take their widths from this many rows, so that a long list streams.
_MEASURED_ROWS = 1000


def _text(value: object) -> str:
    return "" if value is None else str(to_wire(value))


def printable(text: str) -> str:
    """Escapes whatever a terminal would obey instead of showing."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def print_table(header: Sequence[str], rows: Iterable[Row]) -> None:
    rows = iter(rows)
    first = [header, *islice(rows, _MEASURED_ROWS)]
    columns = list(zip(*first, strict=True))
    widths = [max(_width(printable(_text(value))) for value in column) for column in columns]
    numeric = [any(isinstance(value, int | Decimal) for value in column) for column in columns]
    for row in chain(first, rows):
        cells = []
        for value, width, right in zip(row, widths, numeric, strict=True):
            text = printable(_text(value))
            padding = " " * (width - _width(text))
            cells.append(padding + text if right else text + padding)
        print("  ".join(cells).rstrip())


def _spreadsheet_cell(value: object) -> str:
    """A spreadsheet would run text that starts like a formula. A leading quote keeps it text."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return "'" * risky + _text(value)


def print_csv(header: Sequence[str], rows: Iterable[Row]) -> None:
    # Quoting all keeps a semicolon or a tab from starting a cell in other locales.
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows([_spreadsheet_cell(value) for value in row] for row in chain([header], rows))


def print_json_list(items: Iterable[object]) -> None:
    print("[", end="")
    for index, item in enumerate(items):
        print("," * bool(index), json.dumps(to_wire(item)), sep="\n", end="")
    print("\n]")


@contextmanager
def progress(describe: Callable[[], str]) -> Iterator[None]:
    """Reports on standard error each second, so work that takes less says nothing."""
    done = threading.Event()
    end = "\r" if sys.stderr.isatty() else "\n"

    def report() -> None:
        last = ""
        while not done.wait(1):
            last = describe()
            print(last, end=end, file=sys.stderr, flush=True)
        if end == "\r":
            print(" " * len(last), end=end, file=sys.stderr, flush=True)

    thread = threading.Thread(target=report, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
