"""Runs the benchmarks, prints their table and draws their plot."""

import argparse
import re
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import disk
import growth
import loading
import machines
import month_end
import open_transaction
import open_work
import report
import seats
import snapshot
import telemetry
import transfers
from databases import Databases, sync_time
from figures import Row


def benchmarks(
    databases: Databases, seconds: float, scale: float
) -> dict[str, Callable[[], Iterable[Row]]]:
    found: dict[str, Callable[[], Iterable[Row]]] = {}
    for language in ["Python", "Rust"]:
        for load in [each for each in transfers.LOADS if language == "Python" or not each.orders]:
            run = partial(transfers.durable, load, language, databases, seconds)
            found[f"{language}, {load}"] = run
    for kind in ["PostgreSQL", "SQLite"]:
        found[f"Disk, {kind}"] = partial(disk.rows, kind, databases)
    for language, batch in transfers.IN_MEMORY:
        run = partial(transfers.in_memory, language, batch, databases, seconds)
        found[f"{language}, in memory{', batches' * (batch > 1)}"] = run
    found["Telemetry"] = partial(telemetry.rows, seconds)
    found["Seats"] = partial(seats.rows, databases)
    for name in machines.NAMES:
        found[name] = partial(machines.rows, name, scale)
    found["Open holds"] = partial(open_work.open_holds, databases, scale)
    found["Due holds"] = partial(open_work.due_holds, databases, scale)
    found["Open transaction"] = partial(open_transaction.rows, databases, scale)
    found["Snapshot"] = partial(snapshot.rows, databases, scale, seconds)
    for kind in ["SQLite", "PostgreSQL"]:
        found[f"Load, {kind}"] = partial(loading.rows, kind, databases, scale)
        for dates in ["back-dated", "on time"]:
            run = partial(month_end.rows, kind, dates == "back-dated", databases, scale)
            found[f"Month end, {kind}, {dates}"] = run
    found["Growth"] = partial(growth.history, databases, scale, seconds)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", help="a regular expression for the names to run")
    parser.add_argument("--seconds", type=float, default=1.5, help="for each ledger in a row")
    parser.add_argument("--scale", type=float, default=1, help="shrinks every count")
    parser.add_argument("--plot", type=Path, help="the picture to write")
    arguments = parser.parse_args()

    rows: list[Row] = []
    with TemporaryDirectory(prefix="holdbook-bench-") as folder, ExitStack() as stack:
        sizes = (int(count * arguments.scale) for count in (10_000, 50_000))
        databases = Databases(stack, Path(folder), *sizes)
        every = benchmarks(databases, arguments.seconds, arguments.scale)
        chosen = [name for name in every if re.search(arguments.rows, name, re.IGNORECASE)]
        if not chosen:
            parser.error("\n  ".join(["no benchmark has such a name. There are:", *every]))
        syncs = [sync_time(Path(folder))]
        for name in chosen:
            start = time.monotonic()
            for row in every[name]():
                print(*filter(None, report.cells(row)), sep=" | ", file=sys.stderr)
                rows.append(row)
            print(f"  That took {time.monotonic() - start:.0f} s.", file=sys.stderr)
        syncs.append(sync_time(Path(folder)))
    print(report.table(rows))
    print(
        "\nSyncing one page to this disk took {:.0f} µs before and {:.0f} µs after.".format(*syncs)
    )
    if arguments.plot:
        report.plot(rows, arguments.plot)


if __name__ == "__main__":
    main()
