"""`holdbook load`, beside the batches that one would have sent to the last release."""

import csv
import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path

from databases import Databases
from figures import Figure, Row
from workload import Transfer, account, count_gains, draw

import holdbook

# `make bench` builds it from this repository's history.
RELEASE = Path(__file__).parents[1] / "target/format-1-release/package"
START, SPAN = datetime(2022, 1, 1, tzinfo=timezone.utc), timedelta(days=3 * 365)
KINDS = ["purchase", "top-up", "payout", "refund"]
# It is paid a third of all transfers, as a marketplace's fees are.
HOT = account(0)


def history(accounts: int, count: int) -> Iterator[tuple[Transfer, datetime, str]]:
    """Transfers over three years, each with its date and kind."""
    for number in range(count):
        hot = number % 3 == 0
        _, source, destination, amount = draw(accounts, hot)
        at = (START + SPAN * (number / count)).replace(microsecond=0)
        yield (
            (f"T{number}", source, destination, amount),
            at,
            "fee" if hot else random.choice(KINDS),
        )


class OldLedger:
    """Its two files, and the balances that they come to."""

    def __init__(self, folder: Path, accounts: int, count: int) -> None:
        self.files = [folder / f"{name}-{count}.csv" for name in ("accounts", "history")]
        self.gains: dict[str, int] = {}
        lines = (f"{account(number)},yes\n" for number in range(accounts))
        self.files[0].write_text("account,allow_negative\n" + "".join(lines))
        with self.files[1].open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "date", "from", "to", "amount", "kind", "reason"])
            for transfer, at, kind in history(accounts, count):
                id, source, destination, amount = transfer
                row = [id, at.isoformat(), source, destination, f"{amount}.00", kind]
                writer.writerow([*row, f"Invoice {id}"])
                count_gains(self.gains, [transfer])

    def load(self, url: str) -> "Cost":
        program = "import sys; from holdbook._cli import main; sys.exit(main())"
        options = ["--book=main", "--currency=USD:2"]
        return _run([sys.executable, "-c", program, "load", url, *self.files, *options])

    def send_batches(self, url: str, rows: range) -> "Cost":
        program = Path(__file__).with_name("old_batches.py")
        ends = [str(rows.start), str(rows.stop)]
        return _run([sys.executable, program, url, *self.files, *ends], PYTHONPATH=str(RELEASE))

    def check(self, url: str) -> None:
        with holdbook.open(url, read_only=True) as book:
            accounts = holdbook.each(book.ledger.accounts, limit=1000)
            if any(each.balance != self.gains.get(each.id, 0) for each in accounts):
                raise AssertionError("the balances are not those of the file")


# The seconds that a process took, and those of the processor. A server's are not among them.
Cost = tuple[float, float]


def _run(command: list[str | Path], **environment: str) -> Cost:
    def now() -> Cost:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), used.ru_utime + used.ru_stime

    before = now()
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(done.stderr)
    after = now()
    return after[0] - before[0], after[1] - before[1]


@cache
def old_ledger(databases: Databases, count: int) -> OldLedger:
    return OldLedger(databases.folder, databases.accounts, count)


@cache
def loaded(kind: str, databases: Databases, count: int) -> tuple[str, Cost]:
    """The URL of a loaded book, and what that took. The month-end rows read it too."""
    url, files = databases.empty(kind), old_ledger(databases, count)
    cost = files.load(url)
    files.check(url)
    return url, cost


def rows(kind: str, databases: Databases, scale: float) -> Iterator[Row]:
    """The release sends one half of its rows before the load, and the other half after it."""
    count = int(1_000_000 * scale)
    url, files = databases.empty(kind), old_ledger(databases, count)
    first = files.send_batches(url, range(count // 2))
    _, ours = loaded(kind, databases, count)
    second = files.send_batches(url, range(count // 2, count))
    databases.drop(url)
    wall, processor = (one + other for one, other in zip(first, second, strict=True))
    name, baseline = f"Load, {kind}, {count:,} rows", "0f8b654's batches"
    yield Row(name, "/s", Figure(count / ours[0]), baseline, Figure(count / wall))
    used = [Figure(seconds / count * 1e6) for seconds in (ours[1], processor)]
    yield Row(f"{name}: the process's processor time", "µs", used[0], baseline, used[1])
