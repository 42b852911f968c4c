"""What a transfer costs beside much open work: holds that last, and holds that all fall due."""

import statistics
import subprocess
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta, timezone

import msgspec
from databases import Databases
from figures import Figure, Row
from ledgers import Book
from race import HERE, PROGRAM, PYTHON
from workload import Probe, account, draw

import holdbook
from holdbook import commands

PROBES = {"Python": [PYTHON, str(HERE / "probe.py")], "Rust": [PROGRAM, "probe"]}
OPENINGS = 5


def _probe(language: str, url: str, accounts: int, transfers: int) -> Probe:
    output = subprocess.check_output([*PROBES[language], url, str(accounts), str(transfers)])
    return msgspec.json.decode(output, type=Probe)


def _funded(databases: Databases, accounts: int) -> str:
    url = databases.empty("PostgreSQL")
    with closing(Book(url)) as book:
        book.open_accounts(accounts)
    databases.tidy(url, holdbook=True)
    return url


def _place_holds(book: holdbook.Book, holders: range, holds: int, ttl: timedelta) -> None:
    def hold(index: int) -> holdbook.Command[object]:
        key, _, _, amount = draw(2)
        source, destination = (account(holders[(index + n) % len(holders)]) for n in (0, 1))
        return commands.ledger.hold(
            key=key, source=source, destination=destination, amount=amount, ttl=ttl
        )

    for start in range(0, holds, 1000):
        for answer in book.batch(map(hold, range(start, start + 1000))):
            if isinstance(answer, holdbook.HoldbookError):
                raise answer


def open_holds(databases: Databases, scale: float) -> Iterator[Row]:
    """A new process opens the book and sends one transfer, between two accounts with holds."""
    holds = 1000 * max(1, int(500 * scale))
    full, empty = _funded(databases, databases.accounts), _funded(databases, 2)
    with holdbook.open(full) as book:
        _place_holds(book, range(databases.accounts), holds, timedelta(days=30))
    databases.tidy(full, holdbook=True)

    for language in PROBES:
        probes = [_probe(language, url, 2, 1) for url in [full, empty] * OPENINGS]
        times, peaks = (
            [Figure(statistics.median(values[n::2]) / 1000) for n in (0, 1)]
            for values in (
                [each.opening + each.latencies[0] for each in probes],
                [float(each.peak_kb) for each in probes],
            )
        )
        name = f"{language}, PostgreSQL, {holds:,} open holds: opening and a transfer"
        yield Row(name, "ms", times[0], "an empty book", times[1])
        yield Row(f"{name}, memory", "MB", peaks[0], "an empty book", peaks[1])
    databases.drop(full)


def due_holds(databases: Databases, scale: float) -> Iterator[Row]:
    """The first transfers to find that holds of other accounts are due, beside earlier ones."""
    holds, accounts = 1000 * max(1, int(100 * scale)), databases.accounts // 2
    # Each call settles a few. These are too few calls to settle them all.
    transfers = max(5, holds // 500)
    url, holders = _funded(databases, 2 * accounts), range(accounts, 2 * accounts)
    usual = {language: _probe(language, url, accounts, transfers) for language in PROBES}

    # By this clock they are open, and by the database's they are due, with no wait.
    earlier = datetime.now(timezone.utc) - timedelta(hours=1)
    with holdbook.open(url, clock=lambda: earlier) as book:
        _place_holds(book, holders, holds, timedelta(minutes=5))
        book.about()
    databases.tidy(url, holdbook=False)

    for language in PROBES:
        probes = _probe(language, url, accounts, transfers), usual[language]
        name = f"{language}, PostgreSQL, {holds:,} holds fall due"
        ours, theirs = (Figure.mean_of(each.latencies) for each in probes)
        yield Row(f"{name}: a transfer", "µs", ours, "none due", theirs)
        ours, theirs = (Figure((each.opening + max(each.latencies)) / 1000) for each in probes)
        name = f"{name}: opening and the slowest transfer"
        yield Row(name, "ms", ours, "none due", theirs)

    def still_open() -> int:
        query = "SELECT count(*) FROM holdbook_holds WHERE status = 'open'"
        return int(databases.postgresql.sql(url, query)[0][0])

    if still_open() == 0:
        raise AssertionError("the holds were all settled before the transfers ended")
    with holdbook.open(url) as book:
        book.advance()
    if still_open() != 0:
        raise AssertionError("not every hold has expired")
    databases.drop(url)
