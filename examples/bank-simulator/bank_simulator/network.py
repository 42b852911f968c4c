"""The network between the banks, and the switches that make it a bad one."""

import random
import time
from collections import deque
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import msgspec

import holdbook

from .banks import CUSTOMERS, HOUSE, BankName, opening_balance
from .shared import Shared, locked

DELAY_SECONDS = 2.0

Percent = Annotated[int, msgspec.Meta(ge=0, le=100)]


class Faults(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The share of messages that meets each fault, and the banks that are down."""

    lose: Percent = 0
    delay: Percent = 0
    repeat: Percent = 0
    down: frozenset[BankName] = frozenset()


class Outages(msgspec.Struct, frozen=True):
    """The banks whose databases do not answer."""

    banks: frozenset[str] = frozenset()


class Money(msgspec.Struct, frozen=True, rename="camel"):
    """`in_flight` has left one bank and not reached the other. Nothing explains `missing`."""

    start: Decimal
    now: Decimal
    in_flight: Decimal
    missing: Decimal


class Network:
    """Carries messages in rounds. A lock keeps them apart from what needs a still network."""

    def __init__(self, books: Mapping[str, holdbook.Book], folder: Path) -> None:
        self._books = books
        self._lock = folder / "network.lock"
        self._faults = Shared(folder / "faults.json", Faults())
        self._outages = Shared(folder / "outages.json", Outages())
        self._delayed: deque[tuple[float, holdbook.Message]] = deque()

    def faults(self) -> Faults:
        return self._faults.read()

    def set_faults(self, faults: Faults) -> None:
        """Waits for the round in progress, so a bank that is down hears nothing from then on."""
        with locked(self._lock):
            self._faults.write(faults)

    def reachable(self) -> dict[str, holdbook.Book]:
        """The books of the banks that are up."""
        down = self.faults().down | self._outages.read().banks
        return {name: book for name, book in self._books.items() if name not in down}

    def check_databases(self) -> None:
        """Counts a bank as down while its database is, so that the others go on without it."""
        outages = Outages(frozenset(name for name, book in self._books.items() if _fails(book)))
        if outages != self._outages.read():
            self._outages.write(outages)

    def relay(self) -> int:
        """Runs one round, and returns how many messages arrived."""
        with locked(self._lock):
            return holdbook.ledger.relay(list(self.reachable().values()), carry=self.carry)

    def carry(self, messages: list[holdbook.Message]) -> list[holdbook.Message]:
        """What arrives on a hop on which `messages` were sent."""
        faults, now = self.faults(), time.monotonic()
        arriving = []
        while self._delayed and self._delayed[0][0] <= now:
            arriving.append(self._delayed.popleft()[1])
        for message in messages:
            for _ in range(2 if _happens(faults.repeat) else 1):
                if _happens(faults.lose):
                    continue
                if _happens(faults.delay):
                    self._delayed.append((now + DELAY_SECONDS, message))
                else:
                    arriving.append(message)
        return arriving

    def reconcile(self) -> tuple[holdbook.Reconciliation, list[str]]:
        """Compares the banks that are up, and names the others.

        It is exact only while no message is being received.
        """
        with locked(self._lock):
            up = self.reachable()
            return _reconcile(up), [name for name in self._books if name not in up]

    def count_money(self) -> Money | None:
        """A transfer within a bank does not change its total, so only messages have to wait."""
        with locked(self._lock):
            up = self.reachable()
            if len(up) < len(self._books):
                return None
            in_flight = sum((pair.in_flight for pair in _reconcile(up).pairs), Decimal(0))
            now = sum(map(_deposits, up.values()), Decimal(0))
        start = Decimal(len(up) * sum(map(opening_balance, CUSTOMERS)))
        return Money(start, now, in_flight, start - now - in_flight)


def _fails(book: holdbook.Book) -> bool:
    try:
        book.next_deadline()
    except holdbook.StorageError:
        return True
    return False


def _reconcile(books: Mapping[str, holdbook.Book]) -> holdbook.Reconciliation:
    return holdbook.ledger.reconcile([book.ledger.position() for book in books.values()])


def _deposits(book: holdbook.Book) -> Decimal:
    """They all fit on one page, which is one moment."""
    accounts = book.ledger.accounts(limit=1000).items
    return sum((each.balance for each in accounts if not each.id.startswith(HOUSE)), Decimal(0))


def _happens(percent: int) -> bool:
    return random.randrange(100) < percent
