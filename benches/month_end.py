"""Balances by date, searches and reports, at a million transactions beside 100,000."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta
from itertools import islice

from databases import Databases
from figures import Figure, Row
from loading import HOT, SPAN, START, history, loaded
from workload import account

import holdbook

PAGE = 50
Read = Callable[[holdbook.Book, datetime], object]


def _page(at: datetime, book: holdbook.Book, account: str | None, kind: str | None) -> None:
    page = book.ledger.transactions(
        account=account, kind=kind, since=START, until=at, by="effective_at", limit=PAGE
    )
    if len(page.items) != PAGE or page.items[0].effective_at >= at:
        raise AssertionError("the search did not give a full page from before that time")


def _balance(book: holdbook.Book, at: datetime) -> None:
    if not book.ledger.balance_at(HOT, at=at, by="effective_at"):
        raise AssertionError("the account has no balance at that time")


def _report(book: holdbook.Book, at: datetime) -> None:
    month = book.ledger.trial_balance(since=at - timedelta(days=30), until=at, by="effective_at")
    if not (month.balanced and month.lines):
        raise AssertionError("the trial balance is empty, or does not balance")


READS: dict[str, tuple[int, Read]] = {
    "a balance by effective date": (300, _balance),
    "a page by account": (100, lambda book, at: _page(at, book, HOT, None)),
    "a page by kind": (100, lambda book, at: _page(at, book, None, "refund")),
    "a page by time": (100, lambda book, at: _page(at, book, None, None)),
    "a month's trial balance": (3, _report),
}


def _posted_on_time(kind: str, databases: Databases, count: int) -> str:
    """The same history, from batches whose clock goes through its three years."""
    url, now, step = databases.empty(kind), START, holdbook.commands.ledger
    with holdbook.open(url, clock=lambda: now) as book:
        book.ledger.add_currency(code="USD", scale=2)
        ids = map(account, range(databases.accounts))
        while some := list(islice(ids, 1000)):
            book.batch(step.open_account(id, currency="USD", allow_negative=True) for id in some)
        transfers = history(databases.accounts, count)
        while batch := list(islice(transfers, min(1000, count // 100))):
            now = batch[0][1]
            results = book.batch(
                step.transfer(key=key, source=source, destination=to, amount=amount, kind=label)
                for (key, source, to, amount), _, label in batch
            )
            if refused := [each for each in results if isinstance(each, holdbook.HoldbookError)]:
                raise refused[0]
    return url


def rows(kind: str, back_dated: bool, databases: Databases, scale: float) -> Iterator[Row]:
    """The two books take turns call by call, and neither has a cache."""
    counts = [int(count * scale) for count in (1_000_000, 100_000)]
    urls = [
        loaded(kind, databases, count)[0] if back_dated else _posted_on_time(kind, databases, count)
        for count in counts
    ]
    title = f"Month end, {kind}, {counts[0]:,} {'back-dated' if back_dated else 'on time'}"
    with ExitStack() as stack:
        for url in urls:
            databases.tidy(url, holdbook=True)
            stack.callback(databases.drop, url)
        books = [stack.enter_context(holdbook.open(url, cache=0)) for url in urls]
        for name, (calls, read) in READS.items():
            latencies: list[list[float]] = [[], []]
            for _ in range(calls):
                at = START + SPAN * random.uniform(0.5, 1)
                for book, own in zip(books, latencies, strict=True):
                    start = time.perf_counter()
                    read(book, at)
                    own.append((time.perf_counter() - start) * 1e6)
            large, small = (Figure(Figure.mean_of(each).percentile(50), each) for each in latencies)
            yield Row(f"{title}: {name}", "µs", large, f"{counts[1]:,}", small)
