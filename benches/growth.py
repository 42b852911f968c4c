"""A book with a long history."""

import multiprocessing
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from databases import Databases, sqlite_file
from figures import Figure, Row, Unit, timed
from ledgers import Book
from race import PROGRAM, Entrant, race
from workload import Job, draw

import holdbook


def _position(url: str) -> int:
    with holdbook.open(url) as book:
        return int(book.about().position)


def _send_and_weigh(url: str, accounts: int, transfers: int) -> Figure:
    """The peak memory of this process, once it has opened the book and sent some transfers."""
    with closing(Book(url)) as book:
        for _ in range(transfers // 100):
            book.send([draw(accounts) for _ in range(100)])
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Figure(int(peak[0]) / 1000)


def _peak_memory(url: str, accounts: int, transfers: int) -> Figure:
    with multiprocessing.get_context("spawn").Pool(1) as new_process:
        return new_process.apply(_send_and_weigh, (url, accounts, transfers))


def history(databases: Databases, scale: float, seconds: float) -> Iterator[Row]:
    """A book of a million accounts on SQLite, after one million transfers and after ten."""
    million = int(1_000_000 * scale)
    small, large = databases.empty("SQLite"), databases.empty("SQLite")
    # The first million fund the accounts.
    subprocess.run([PROGRAM, "fill", sqlite_file(small), str(million), "0"], check=True)
    shutil.copy(sqlite_file(small), sqlite_file(large))
    subprocess.run(
        [PROGRAM, "fill", sqlite_file(large), str(million), str(9 * million)], check=True
    )
    os.sync()

    def row(name: str, unit: Unit, figures: list[Figure]) -> Row:
        name = f"Growth, {10 * million:,} transfers: {name}"
        return Row(name, unit, figures[0], f"{million:,} transfers", figures[1])

    urls = [large, small]
    positions = list(map(_position, urls))
    yield row("opening", "µs", [timed(50, partial(_open, url)) for url in urls])
    for callers in [1, 64]:
        entrants = [Entrant(Job("holdbook", url, million, 0, callers, warm=False)) for url in urls]
        race("Rust", entrants, 4 * seconds)
        positions = [
            position + each.sent for position, each in zip(positions, entrants, strict=True)
        ]
        if positions != list(map(_position, urls)):
            raise AssertionError("the books do not hold what was sent")
        yield row(f"{callers} at once", "/s", [each.rate for each in entrants])
    yield row("memory", "MB", [_peak_memory(url, million, million // 20) for url in urls])


def _open(url: str, _: int) -> None:
    holdbook.open(url).close()
