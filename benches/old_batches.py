"""Sends some rows of an old ledger in batches of 1,000. It runs on the last release."""

import csv
import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import holdbook


def send(book: holdbook.Book, commands: Iterator[holdbook.Command[Any]]) -> None:
    while batch := list(islice(commands, 1000)):
        for result in book.batch(batch):
            if isinstance(result, holdbook.HoldbookError) or result.replayed:
                raise AssertionError(result)


def main(url: str, accounts: str, history: str, start: str, stop: str) -> None:
    if hasattr(holdbook.Book, "within"):
        raise AssertionError("this is not the release: `make bench` builds that")
    step = holdbook.commands.ledger
    with holdbook.open(url) as book, Path(history).open(newline="") as file:
        if start == "0":
            book.ledger.add_currency(code="USD", scale=2)
            ids = [line.split(",")[0] for line in Path(accounts).read_text().splitlines()[1:]]
            send(book, (step.open_account(id, currency="USD", allow_negative=True) for id in ids))
        rows = csv.reader(islice(file, 1 + int(start), 1 + int(stop)))
        transfers = (
            step.transfer(
                key=id,
                source=source,
                destination=destination,
                amount=amount,
                kind=kind,
                reason=reason,
                effective_at=datetime.fromisoformat(date),
            )
            for id, date, source, destination, amount, kind, reason in rows
        )
        send(book, transfers)


if __name__ == "__main__":
    main(*sys.argv[1:])
