"""The network between the banks, and the switches that make it a bad one."""

import random
import time
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec

import holdbook

from .banks import BankName
from .shared import Shared, locked

DELAY_SECONDS = 2.0

Percent = Annotated[int, msgspec.Meta(ge=0, le=100)]


class Faults(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The share of messages that meets each fault, and the banks that are down."""

    lose: Percent = 0
    delay: Percent = 0
    repeat: Percent = 0
    down: frozenset[BankName] = frozenset()


class Network:
    """Carries messages in rounds. A lock keeps them apart from what needs a still network."""

    def __init__(self, books: Mapping[str, holdbook.Book], folder: Path) -> None:
        self._books = books
        self._lock = folder / "network.lock"
        self._faults = Shared(folder / "faults.json", Faults())
        self._delayed: deque[tuple[float, holdbook.Message]] = deque()

    def faults(self) -> Faults:
        return self._faults.read()

    def set_faults(self, faults: Faults) -> None:
        """Waits for the round in progress, so a bank that is down hears nothing from then on."""
        with locked(self._lock):
            self._faults.write(faults)

    def reachable(self) -> dict[str, holdbook.Book]:
        """The books of the banks that are up."""
        down = self.faults().down
        return {name: book for name, book in self._books.items() if name not in down}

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

    def reconcile(self) -> holdbook.Reconciliation:
        """Compares the banks that are up. It is exact only while no message is being received."""
        with locked(self._lock):
            positions = [book.ledger.position() for book in self.reachable().values()]
        return holdbook.ledger.reconcile(positions)


def _happens(percent: int) -> bool:
    return random.randrange(100) < percent
