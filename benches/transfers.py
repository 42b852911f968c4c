"""The rows that time transfers, in a database and in memory."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import product

import msgspec
from databases import Databases
from figures import Figure, Row
from ledgers import CREATE_ORDERS, SQL, connect
from race import Entrant, race
from workload import Job, LedgerName

BATCH = 100
# As the workers of a web server, which have more to do for a request than its transfer.
REST_SECONDS = 0.003


@dataclass
class Load:
    """How many call at once, and what they do."""

    kind: str
    callers: int = 1
    processes: int = 1
    delays: bool = False
    hot: bool = False
    holds: bool = False
    orders: bool = False

    def __str__(self) -> str:
        words = [self.kind, f"{self.callers} caller{'s' * (self.callers > 1)}"]
        if self.processes > 1:
            words[1] = f"{self.processes} processes"
            words += ["delays" if self.delays else "loopback"] * (self.kind != "SQLite")
        words += ["hot"] * self.hot + ["hold and capture"] * self.holds
        return ", ".join(words + ["an order and its payment"] * self.orders)

    def baselines(self) -> list[LedgerName]:
        return ["plain", "function"] if self.kind == "PostgreSQL" else ["plain"]

    def baseline_callers(self) -> list[int]:
        """More connections can make a baseline slower, so it gets the better of two counts."""
        if self.callers == 1:
            return [1]
        return [1, 8] if self.kind == "SQLite" else [2, 8]


LOADS = [
    Load("PostgreSQL", processes=8, delays=True),
    Load("PostgreSQL", processes=32, delays=True),
    Load("PostgreSQL", processes=8, delays=True, holds=True),
    Load("PostgreSQL", processes=8, delays=True, hot=True),
    Load("PostgreSQL", processes=8, delays=True, orders=True),
    Load("PostgreSQL", processes=8),
    Load("PostgreSQL"),
    Load("PostgreSQL", hot=True),
    Load("PostgreSQL", callers=64),
    Load("PostgreSQL", callers=64, hot=True),
    Load("SQLite"),
    Load("SQLite", hot=True),
    Load("SQLite", callers=64),
    Load("SQLite", callers=64, hot=True),
    Load("SQLite", processes=8),
    Load("MySQL"),
    Load("MySQL", callers=64),
    Load("MySQL", processes=8),
]
IN_MEMORY = [("Rust", 1), *product(["Python", "Node", "wasm"], [1, BATCH])]


def _run(load: Load, language: str, databases: Databases, seconds: float) -> list[Entrant]:
    """Holdbook's entrant, the same with a consumer, and then those of the baselines."""
    entrants: list[Entrant] = []
    with ExitStack() as stack:
        alone, followed, theirs = (
            stack.enter_context(databases.copy(load.kind, holdbook, entrants))
            for holdbook in [True, True, False]
        )
        if load.holds:
            with closing(connect(theirs)) as database:
                database.execute((SQL / "postgresql_holds.sql").read_text())
        for url in [alone, followed, theirs] * load.orders:
            databases.postgresql.sql(url, CREATE_ORDERS)
        delays = stack.enter_context(databases.postgresql.delayed()) if load.delays else None

        def enter(ledger: LedgerName, url: str, callers: int) -> None:
            sizes, shared = (databases.accounts, databases.history), load.processes > 1
            # Among many processes, a cache that had just been filled would be fresher than in use.
            rest, warm = REST_SECONDS * shared, not shared
            job = Job(ledger, url, *sizes, callers, load.hot, load.holds, rest=rest, warm=warm)
            job = msgspec.structs.replace(job, orders=load.orders)
            entrants.append(Entrant(job, load.processes, url == followed, delays))

        enter("holdbook", alone, load.callers)
        enter("holdbook", followed, load.callers)
        for baseline in load.baselines():
            for callers in load.baseline_callers():
                enter(baseline, theirs, callers)
        race(language, entrants, seconds)
    return entrants


def durable(load: Load, language: str, databases: Databases, seconds: float) -> Iterator[Row]:
    alone, followed, *others = entrants = _run(load, language, databases, seconds)
    for ours, suffix in [(alone, ""), (followed, ", consumer")]:
        for baseline in load.baselines():
            tried = [each for each in others if each.job.ledger == baseline]
            best = max(tried, key=lambda each: each.rate.value)
            label = f"{baseline}, {best.job.callers} at once" if len(tried) > 1 else baseline
            yield Row(f"{language}, {load}{suffix}", "/s", ours.rate, label, best.rate, ours.flaw)
    if load.delays:
        counts = (f"{each} {each.round_trips / len(each.latencies):.2f}" for each in entrants)
        print("  Round trips for each:", "; ".join(counts), file=sys.stderr)


def in_memory(language: str, batch: int, databases: Databases, seconds: float) -> Iterator[Row]:
    ledgers: list[LedgerName] = ["holdbook", "plain"]
    sizes = databases.accounts, databases.history
    entrants = [Entrant(Job(ledger, None, *sizes, batch=batch)) for ledger in ledgers]
    race(language, entrants, seconds)
    ours, theirs = (Figure.mean_of(each.latencies, per=batch) for each in entrants)
    name = f"{language}, in memory" + (f", batches of {batch}" if batch > 1 else "")
    yield Row(name, "µs", ours, "plain", theirs)
