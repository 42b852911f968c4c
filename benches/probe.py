"""Opens a book from Python, sends some transfers, and prints a `Probe`."""

import re
import sys
import time
from contextlib import closing
from pathlib import Path

import msgspec
from figures import timed
from ledgers import Book
from workload import Probe, draw


def main() -> None:
    url, accounts, transfers = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    start = time.perf_counter()
    with closing(Book(url)) as book:
        opening = (time.perf_counter() - start) * 1e6
        sent = timed(transfers, lambda _: book.send([draw(accounts)]))
    [peak] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(msgspec.json.encode(Probe(opening, sent.latencies, int(peak))).decode())


if __name__ == "__main__":
    main()
