"""The rows that time transfers, in a database and in memory."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import msgspec
from databases import Databases
from figures import Figure, Row
from ledgers import CREATE_ORDERS, SQL, connect
from race import Entrant, race
from workload import Job, LedgerName

BATCH = 100
# As the workers of a web server, which have more to do for a request than its transfer.
REST_SECONDS = 0.003
# The part of a target that is left to reach beside a consumer.
WITH_CONSUMER = 0.9


@dataclass
class Load:
    """How many call at once, and for each language the ratio to plain SQL to reach."""

    kind: str
    targets: dict[str, float] = field(default_factory=dict)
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


def _both(ratio: float) -> dict[str, float]:
    return {"Python": ratio, "Rust": ratio}


def _near(format_1: float) -> float:
    """A tenth below a ratio that format 1 reached."""
    return 0.9 * format_1


LOADS = [
    Load("PostgreSQL", _both(1.2), processes=8, delays=True),
    Load("PostgreSQL", _both(1.2), processes=32, delays=True),
    Load("PostgreSQL", _both(1), processes=8, delays=True, holds=True),
    Load("PostgreSQL", _both(1), processes=8, delays=True, hot=True),
    Load("PostgreSQL", {"Python": 1}, processes=8, delays=True, orders=True),
    Load("PostgreSQL", _both(0.8), processes=8),
    Load("PostgreSQL", {"Python": _near(2.13), "Rust": _near(1.76)}),
    Load("PostgreSQL", {"Python": _near(1.62), "Rust": _near(1.85)}, hot=True),
    Load("PostgreSQL", {"Python": _near(3.90), "Rust": _near(3.09)}, callers=64),
    Load("PostgreSQL", {"Python": _near(7.42), "Rust": _near(8.02)}, callers=64, hot=True),
    Load("SQLite", {"Python": 0.8, "Rust": _near(1.03)}),
    Load("SQLite", {"Python": 0.8, "Rust": _near(1.06)}, hot=True),
    Load("SQLite", {"Python": 2.5, "Rust": _near(5.66)}, callers=64),
    Load("SQLite", {"Python": 2.5, "Rust": _near(5.18)}, callers=64, hot=True),
    Load("SQLite", _both(0.5), processes=8),
    Load("MySQL"),
    Load("MySQL", callers=64),
    Load("MySQL", processes=8),
]
# For each language and size of batch, the ratio to reach.
IN_MEMORY = {
    ("Rust", 1): _near(3.30),
    ("Python", 1): _near(1.85),
    ("Python", BATCH): _near(1.84),
    ("Node", 1): _near(1.72),
    ("Node", BATCH): _near(1.67),
    ("wasm", 1): _near(0.40),
    ("wasm", BATCH): _near(0.71),
}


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
    for ours, suffix, share in [(alone, "", 1), (followed, ", consumer", WITH_CONSUMER)]:
        for baseline in load.baselines():
            tried = [each for each in others if each.job.ledger == baseline]
            best = max(tried, key=lambda each: each.rate.value)
            label = f"{baseline}, {best.job.callers} at once" if len(tried) > 1 else baseline
            row = Row(f"{language}, {load}{suffix}", "/s", ours.rate, label, best.rate)
            row.flaw = ours.flaw
            if baseline == "plain" and language in load.targets:
                row.at_least = share * load.targets[language]
            yield row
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
    yield Row(name, "µs", ours, "plain", theirs, at_least=IN_MEMORY[language, batch])
