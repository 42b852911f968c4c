"""Random transfers, sent over HTTP."""

import random
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Annotated, Literal

import msgspec

from .banks import BANKS, CUSTOMERS
from .client import Address, Answer, Client

MIN_AMOUNT, MAX_AMOUNT = 1_000, 100_000
SHORT_TTL_SECONDS, USUAL_TTL_SECONDS = 1, 30
NO_SUCH_ACCOUNT = "9999"

# Shares of the transfers.
BETWEEN_BANKS, MISADDRESSED, REPEATED = 0.5, 0.02, 0.05
# The share of the payments between banks that has the short deadline.
IMPATIENT = 0.2

Outcome = Literal["accepted", "refused", "replayed", "unanswered"]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The seed fixes accounts and amounts. Keys are always new, so no run replays another."""

    running: bool = False
    rate: Annotated[int, msgspec.Meta(ge=1, le=5_000)] = 50
    concurrency: Annotated[int, msgspec.Meta(ge=1, le=32)] = 8
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**32 - 1)] = 1


class Order(msgspec.Struct, frozen=True):
    """One transfer that a customer of `bank` wants. Without a `peer` it stays within the bank."""

    key: str
    bank: str
    source: str
    destination: str
    amount: int
    peer: str | None = None
    ttl_seconds: int = USUAL_TTL_SECONDS

    def send(self, client: Client) -> Answer:
        body = {"source": self.source, "destination": self.destination, "amount": str(self.amount)}
        if self.peer:
            body |= {"peer": self.peer, "ttl": f"PT{self.ttl_seconds}S"}
        path = f"/api/banks/{self.bank}/transfers"
        return client.request("POST", path, body, {"Idempotency-Key": self.key})


def outcome(answer: Answer) -> Outcome:
    if answer.status >= 500:
        return "unanswered"
    if answer.body.get("replayed"):
        return "replayed"
    return "accepted" if answer.status < 400 else "refused"


def random_orders(seed: int) -> Iterator[Order]:
    """New orders without end."""
    dice = random.Random(seed)
    while True:
        bank, peer = dice.sample(BANKS, 2)
        source, destination = dice.sample(CUSTOMERS, 2)
        yield Order(
            key=str(uuid.uuid4()),
            bank=bank,
            source=source,
            destination=NO_SUCH_ACCOUNT if dice.random() < MISADDRESSED else destination,
            amount=dice.randint(MIN_AMOUNT, MAX_AMOUNT),
            peer=peer if dice.random() < BETWEEN_BANKS else None,
            ttl_seconds=SHORT_TTL_SECONDS if dice.random() < IMPATIENT else USUAL_TTL_SECONDS,
        )


def with_repeats(orders: Iterable[Order], seed: int) -> Iterator[Order]:
    """Now and then repeats a recent order, which may still be on its way."""
    dice = random.Random(f"repeats {seed}")
    recent: deque[Order] = deque(maxlen=50)
    for order in orders:
        recent.append(order)
        yield order
        if dice.random() < REPEATED:
            yield dice.choice(recent)


def send_all(
    address: Address,
    orders: Iterable[Order],
    settings: Settings,
    record: Callable[[Order, Answer], None],
) -> None:
    """Sends `orders` at no more than the set rate. Calls of `record` do not overlap."""
    waiting, next_turn = iter(orders), time.monotonic()
    taking, recording, ended = threading.Lock(), threading.Lock(), threading.Event()
    failures: list[Exception] = []

    def take() -> Order | None:
        nonlocal next_turn
        with taking:
            if ended.wait(next_turn - time.monotonic()):
                return None
            # A late turn is made up for, but only within a tenth of a second.
            next_turn = max(next_turn, time.monotonic() - 0.1) + 1 / settings.rate
            return next(waiting, None)

    def work() -> None:
        try:
            with closing(Client(address)) as client:
                while order := take():
                    answer = order.send(client)
                    with recording:
                        record(order, answer)
        except Exception as error:
            failures.append(error)
        ended.set()

    # Not an executor: a worker that is told to quit would wait for answers that it no longer gives.
    senders = [threading.Thread(target=work, daemon=True) for _ in range(settings.concurrency)]
    for sender in senders:
        sender.start()
    try:
        ended.wait()
    finally:
        ended.set()
        for sender in senders:
            sender.join()
    if failures:
        raise failures[0]
