"""Replies as the admin's cells. A cell holds plain text, which the template escapes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.utils import timezone

from holdbook._reports import Sheet
from holdbook._wire import Value, to_wire

# From a section of the admin and an id to the URL of its page, if there is one.
Link = Callable[[str, str], str | None]

_SECTIONS = {
    "account": "account",
    "source": "account",
    "destination": "account",
    "counterparty": "account",
    "transaction": "transaction",
    "refund_of": "transaction",
    "hold": "hold",
}
_AMOUNTS = ("amount", "opening", "debit", "credit", "closing")


@dataclass(frozen=True)
class Cell:
    label: str
    text: str
    url: str | None
    style: str


@dataclass(frozen=True)
class Table:
    rows: list[list[Cell]]
    empty: str


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S}"
        case dict():
            return "\n".join(f"{name}: {text}" for name, text in value.items())
        case _:
            return str(to_wire(value))


def _section(item: Value, name: str) -> str | None:
    if name == "id":
        return type(item).__name__.lower()
    # A payment between banks names one account that is in the other bank's book.
    theirs = "source" if getattr(item, "type", None) == "in" else "destination"
    is_theirs = getattr(item, "peer", None) and name in (theirs, "counterparty")
    return None if is_theirs else _SECTIONS.get(name)


def _cell(item: Value, name: str, link: Link) -> Cell:
    value, section = getattr(item, name), _section(item, name)
    if isinstance(value, Decimal | int):
        style = "number"
    elif isinstance(value, datetime):
        style = "time"
    else:
        style = "uuid" if section in ("transaction", "hold") else "text"
    url = link(section, value) if section and value else None
    return Cell(name.replace("_", " "), _text(value), url, style)


def table_of(items: Sequence[Value], columns: list[str], link: Link, empty: str) -> Table:
    return Table([[_cell(item, name, link) for name in columns] for item in items], empty)


def table_of_sheet(sheet: Sheet, limit: int) -> Table:
    """It has every total, and the first `limit` of the other lines."""
    rows, others = [], 0
    for line in sheet.lines:
        others += not line.is_total
        if line.is_total or others <= limit:
            # A phone shows only the first columns.
            pairs = zip(sheet.header, line.cells, strict=True)
            cells = sorted(pairs, key=lambda pair: pair[0] in ("currency", "type"))
            weight = " total" * line.is_total
            rows.append(
                [
                    Cell(
                        name,
                        _text(value),
                        None,
                        ("number" if name in _AMOUNTS else "text") + weight,
                    )
                    for name, value in cells
                ]
            )
    return Table(rows, "There is nothing to report.")


def fields_of(item: Value, link: Link) -> list[Cell]:
    names = [name for name in item.__struct_fields__ if name not in ("id", "entries", "replayed")]
    return [cell for name in names if (cell := _cell(item, name, link)).text]
