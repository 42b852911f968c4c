"""A book that a release wrote, with what it answered then, and how to compare that with today."""

import io
import json
import shutil
from functools import cached_property
from pathlib import Path

from desk import Desk

import holdbook


def differences(recorded, actual, path):
    """Where `actual` does not contain `recorded`. An object may have gained members."""
    if isinstance(recorded, dict) and isinstance(actual, dict):
        for name, value in recorded.items():
            if name in actual:
                yield from differences(value, actual[name], f"{path}.{name}")
            else:
                yield f"{path}.{name} is missing from {actual}"
    elif isinstance(recorded, list) and isinstance(actual, list) and len(recorded) == len(actual):
        for index, pair in enumerate(zip(recorded, actual, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif type(recorded) is not type(actual) or recorded != actual:
        yield f"{path} was {recorded!r}, and is {actual!r}"


def log_of(export):
    """Every version of every record, and every event. Only format 1 marks live records."""
    header, *commits = (json.loads(line) for line in export.splitlines())
    for record in (record for commit in commits for record in commit["records"]):
        record.pop("live", None)
    members = ["after", "seq", "at", "records", "events"]
    return [header["origin"], header["seq"], *({m: each[m] for m in members} for each in commits)]


class FrozenBook:
    def __init__(self, format):
        self.folder = Path(__file__).with_name(f"format-{format}")

    @cached_property
    def recorded(self):
        return json.loads((self.folder / "recorded.json").read_bytes())

    @cached_property
    def export(self):
        return (self.folder / "book.jsonl").read_text(encoding="utf-8")

    def schema(self, dialect):
        """The statements that made the tables on a server."""
        text = (self.folder / f"schema.{dialect}.sql").read_text(encoding="utf-8")
        return [statement.strip() for statement in text.split(";\n")[:-1]]

    def copy(self, file):
        return shutil.copy(self.folder / "book.sqlite", file)

    def open_file(self, file, **options):
        return Desk(self.recorded["now"], holdbook.open, f"sqlite:///{file}", **options)

    def import_export(self, text, *url):
        return Desk(self.recorded["now"], holdbook.import_book, text.splitlines(), *url)

    def expected(self, exchange, finished):
        """The result that a recorded call must have today."""
        return exchange["result"]

    def changed_answers(self, desk, exchanges, finished=False):
        for each in exchanges:
            result, call = (
                desk.result(each["call"], each["input"]),
                f"{each['call']} {each['input']}",
            )
            yield from differences(self.expected(each, finished), result, call)

    def changed_log(self, actual, export=None):
        return list(differences(log_of(export or self.export), log_of(actual), "export"))

    def changed_history(self, desk, export=None):
        """Memory exports what it has read, so this finds any stored field that it dropped."""
        desk.book.export(again := io.StringIO())
        return self.changed_log(again.getvalue(), export)


class Format1(FrozenBook):
    def expected(self, exchange, finished):
        """The first release gave a split no `refunded`, and still gave a ticket payment as open
        once it was resolved."""
        payment = exchange["result"].get("ok")
        if exchange["call"] == "audit":
            # It also checks the rows that the migration adds for search and the reports.
            return {"ok": payment | {"records": payment["records"] + 46}}
        if exchange["input"] == {"id": "d0895125-a2e5-5f69-a7af-4bc437117ae3"}:
            return {"ok": payment | {"refunded": "0.00"}}
        if exchange["call"] != "ticketing.payment" or not (finished or payment["resolvedAt"]):
            return exchange["result"]
        statuses = {"refund_due": "refunded", "parked": "resolved"}
        return {"ok": payment | {"status": statuses.get(payment["status"], payment["status"])}}


FORMAT_1, FORMAT_2 = Format1(1), FrozenBook(2)
