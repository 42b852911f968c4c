"""The rate on other accounts, while a caller's transaction keeps one account locked."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import timedelta

from databases import Databases
from figures import Figure, Row
from ledgers import LOCKED, Book, connect, hold_locked_account
from race import Entrant, Team
from transfers import REST_SECONDS
from workload import Job

PROCESSES = 8
SECONDS = 5


def rows(databases: Databases, scale: float) -> Iterator[Row]:
    """The turn with the open transaction lies between two without. A hold of the locked account
    falls due during it."""
    seconds, sizes = SECONDS * scale, (databases.accounts, databases.history)
    for callers, waiter in [(1, False), (7, True)]:
        entrants: list[Entrant] = []
        with ExitStack() as stack:
            url = stack.enter_context(databases.copy("PostgreSQL", True, entrants))
            delays = stack.enter_context(databases.postgresql.delayed())
            book = stack.enter_context(closing(Book(url))).book
            book.ledger.open_account(id=LOCKED, currency="KRW", allow_negative=True)
            book.ledger.open_account(id=f"{LOCKED}-shop", currency="KRW")
            job = Job(
                "holdbook", url, *sizes, callers, rest=REST_SECONDS, warm=False, waiter=waiter
            )
            entrants.append(Entrant(job, PROCESSES, delays=delays))
            team = Team(stack, "Python", entrants[0])
            team.wait_until_ready()
            team.warm_up(seconds)

            before = team.rate_of_turn(seconds / 2)
            hold_locked_account(book, timedelta(seconds=1))
            with closing(connect(url)) as connection, connection.transaction():
                hold_locked_account(book.within(connection))
                during = team.rate_of_turn(seconds)
            after = team.rate_of_turn(seconds / 2)

        usual = Figure((before.value + after.value) / 2, before.latencies + after.latencies)
        name = f"Python, PostgreSQL, {PROCESSES} processes, delays, a transaction held open"
        name += ", 8 threads of which one waits" * waiter
        yield Row(name, "/s", during, "none open", usual)
