"""The banks, their network and the generator, as one worker process has them."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import takewhile
from pathlib import Path

import msgspec

from .banks import open_bank
from .client import Address, Answer
from .generator import Order, Outcome, Settings, outcome, random_orders, send_all, with_repeats
from .network import Network
from .payments import Payments
from .shared import Shared, locked

PAUSE_SECONDS = 0.2

log = logging.getLogger(__name__)


class Progress(msgspec.Struct, frozen=True):
    """The generator's answers since its worker started, and when they were counted."""

    at: float = 0.0
    answers: dict[Outcome, int] = {}


class Simulator:
    """Every worker serves requests. Each background job runs in one of them at a time."""

    def __init__(self, folder: Path, urls: Mapping[str, str]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.books = {name: open_bank(name, url) for name, url in urls.items()}
        self.network = Network(self.books, folder)
        self.payments = {name: Payments(book) for name, book in self.books.items()}
        self.settings = Shared(folder / "generator.json", Settings())
        self.progress = Shared(folder / "progress.json", Progress())
        self._folder = folder
        self._answers: Counter[Outcome] = Counter()
        self._published = 0.0

    def start(self, own_address: Address) -> None:
        """Starts the background work. It needs no orderly end: a book survives any crash."""
        self._in_one_worker("relay", self.network.relay)
        self._in_one_worker("watch", self.network.check_databases)
        self._in_one_worker("generator", lambda: self._generate(own_address))

    def _in_one_worker(self, name: str, step: Callable[[], object]) -> None:
        """Repeats `step` in the worker that gets the lock. If that one dies, another takes over."""

        def run() -> None:
            with locked(self._folder / f"{name}.lock"):
                while True:
                    try:
                        step()
                    except Exception:
                        log.exception("the %s failed, and will try again", name)
                    time.sleep(PAUSE_SECONDS)

        threading.Thread(target=run, name=name, daemon=True).start()

    def _generate(self, address: Address) -> None:
        """Sends transfers until the settings change."""
        settings = self.settings.read()
        if not settings.running:
            return

        def still_wanted(_: Order) -> bool:
            return self.settings.read() == settings

        orders = with_repeats(random_orders(settings.seed), settings.seed)
        send_all(address, takewhile(still_wanted, orders), settings, self._count)
        self._publish()

    def _count(self, _: Order, answer: Answer) -> None:
        self._answers[outcome(answer)] += 1
        if time.time() - self._published > PAUSE_SECONDS:
            self._publish()

    def _publish(self) -> None:
        self._published = time.time()
        self.progress.write(Progress(self._published, dict(self._answers)))
