"""The transfers that every ledger is given, and the job that a worker is started with."""

import random
from typing import Literal

import msgspec

Transfer = tuple[str, str, str, int]
"""Key, source, destination and amount."""

LedgerName = Literal["holdbook", "plain", "function"]

FUNDS = 1_000_000
"""What each account starts with."""


class Job(msgspec.Struct, frozen=True):
    """A worker's argument. It prints a line when it is ready, and then answers each line of its
    input, a number of seconds, with a `Slice`."""

    ledger: LedgerName
    url: str | None
    """None for a ledger in memory, which the worker fills and checks by itself."""
    accounts: int
    history: int
    callers: int = 1
    hot: bool = False
    holds: bool = False
    """Whether each payment is a hold and then its capture, with a rest between them."""
    batch: int = 1
    rest: float = 0
    """Seconds that a caller sleeps between its calls. From Rust, only for a lone caller."""
    warm: bool = True
    """Whether a book reads its accounts before the clock starts."""
    orders: bool = False
    """Whether each payment is in a transaction that also inserts an order. Only from Python."""
    waiter: bool = False
    """Whether one more thread begins each turn with a call on the account that may be locked."""

    @property
    def events(self) -> int:
        """How many a book emits for each latency."""
        return 3 if self.holds else self.batch


class Slice(msgspec.Struct):
    latencies: list[float]
    """Of each call, or of a hold and its capture together, in microseconds."""
    gains: dict[str, int]
    """What each account should have gained."""


class Probe(msgspec.Struct):
    """What a new process took to open a book and to send some transfers."""

    opening: float
    """In microseconds, as are the latencies."""
    latencies: list[float]
    peak_kb: int


def account(number: int) -> str:
    return f"acct-{number}"


def draw(accounts: int, hot: bool = False) -> Transfer:
    destination = 0 if hot else random.randrange(accounts)
    source = (destination + random.randrange(1, accounts)) % accounts
    key = f"{random.getrandbits(128):032x}"
    return key, account(source), account(destination), random.randrange(1, 100)


def count_gains(gains: dict[str, int], transfers: list[Transfer]) -> None:
    for _, source, destination, amount in transfers:
        gains[source] = gains.get(source, 0) - amount
        gains[destination] = gains.get(destination, 0) + amount


def add_gains(gains: dict[str, int], more: dict[str, int]) -> None:
    for name, gain in more.items():
        gains[name] = gains.get(name, 0) + gain


def check_balances(balances: dict[str, int], gains: dict[str, int], accounts: int) -> None:
    for name in map(account, range(accounts)):
        if balances[name] != FUNDS + gains.get(name, 0):
            raise AssertionError(f"{name} has {balances[name]}, not {FUNDS + gains.get(name, 0)}")
