"""Commits while another connection keeps a snapshot open, as a report or a backup does."""

from collections.abc import Iterator
from contextlib import ExitStack, closing

from databases import Databases
from figures import Figure, Row
from ledgers import connect
from race import Entrant, race, send_more
from workload import Job, LedgerName

LANGUAGES = ["Python", "Rust"]


def rows(databases: Databases, scale: float, seconds: float) -> Iterator[Row]:
    """Each ledger has two copies, and one has taken the commits under a snapshot that stays open.
    PostgreSQL keeps old rows only in the database of the snapshot, so the two can take turns."""
    commits, sizes = int(20_000 * scale), (databases.accounts, databases.history)
    used: list[Entrant] = []

    def entrant(ledger: LedgerName, url: str, consumer: bool = False) -> Entrant:
        used.append(Entrant(Job(ledger, url, *sizes), consumer=consumer))
        return used[-1]

    with ExitStack() as stack:

        def two_copies(ledger: LedgerName, consumer: bool = False) -> list[str]:
            copies = (databases.copy("PostgreSQL", ledger == "holdbook", used) for _ in range(2))
            free, held = map(stack.enter_context, copies)
            reader = stack.enter_context(closing(connect(held)))
            reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            reader.execute("SELECT 1")
            send_more("Rust", entrant(ledger, held, consumer), commits)
            return [free, held]

        alone, followed = two_copies("holdbook"), two_copies("holdbook", consumer=True)
        by_hand = two_copies("function")
        for language in LANGUAGES:
            pairs = [
                [entrant("holdbook", url) for url in alone],
                [entrant("holdbook", url, consumer=True) for url in followed],
                [entrant("plain", url) for url in by_hand],
                [entrant("function", url) for url in by_hand],
            ]
            race(language, [each for pair in pairs for each in pair], seconds)
            ours, with_consumer, plain, function = (
                Figure(free.rate.value / held.rate.value, held.latencies) for free, held in pairs
            )
            name = f"{language}, PostgreSQL, {commits:,} commits under a snapshot"
            for label, figure, flaw in [
                (name, ours, ""),
                (f"{name}, consumer", with_consumer, pairs[1][1].flaw),
            ]:
                for baseline, theirs in [("plain", plain), ("function", function)]:
                    yield Row(f"{label}: slowdown", "x", figure, baseline, theirs, flaw)
