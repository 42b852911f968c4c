"""Killed writers, restarted servers and a full disk.

Every acknowledged command is there. Any other is whole or absent, and its key is safe to retry.
"""

import itertools
import math
import random
import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from bank import assert_sound, balance, bank, transfer
from conftest import KINDS, LANGUAGES
from hosts import Died, Host, ok


def payment(key):
    """Passes through `a`, so half of one would leave money there."""
    steps = [transfer(key, 1, "cash", "a"), transfer(key, 1, "a", "b")]
    for _, input in steps:
        del input["key"]
    commands = [{"operation": operation, "input": input} for operation, input in steps]
    return "atomic", {"key": key, "commands": commands}


class Payments:
    """What the senders of payments were told."""

    def __init__(self):
        self.numbers = itertools.count()
        self.told = {}

    def send(self, book, count=1):
        """Returns whether all were acknowledged."""
        keys = [f"k{next(self.numbers)}" for _ in range(count)]
        self.told.update(dict.fromkeys(keys, "outcome_unknown"))
        results = book.results(map(payment, keys), together=True)
        for key, result in zip(keys, results, strict=True):
            self.told[key] = result["error"]["code"] if "error" in result else "done"
        return all("ok" in result for result in results)

    def check(self, book):
        assert_sound(book)
        assert balance(book, "a") == 0
        before, there = balance(book, "b"), 0
        keys = list(self.told)
        for start in range(0, len(keys), 500):
            some = keys[start : start + 500]
            for key, result in zip(some, book.results(map(payment, some), True), strict=True):
                replayed = ok(result)["replayed"]
                fits = {"done": True, "storage_failed": False, "outcome_unknown": replayed}
                assert replayed == fits[self.told[key]], key
                there += replayed
        assert (before, balance(book, "b")) == (there, len(keys))
        assert "done" in self.told.values()


def test_writers_are_killed(hosts, database, request):
    kills = math.ceil(request.config.getoption("kills") / len(KINDS) / len(LANGUAGES))
    seed = request.config.getoption("seed")
    survivor, payments = bank(hosts["rust"].open(database.url)), Payments()

    def live_and_die(language):
        chance = random.Random(f"{seed} {language}")
        for _ in range(kills):
            with Host(language) as host, suppress(Died):
                book = host.open(database.url)
                assert payments.send(book)
                threading.Timer(chance.uniform(0, 0.05), host.process.kill).start()
                while True:
                    assert payments.send(book, chance.choice([1, 1, 5]))

    with ThreadPoolExecutor() as threads:
        list(threads.map(live_and_die, LANGUAGES))
    payments.check(survivor)


@pytest.mark.on("postgresql", "mysql")
@pytest.mark.parametrize("how", ["stop", "kill"])
def test_the_server_restarts_under_load(hosts, database, how):
    books = [bank(host.open(database.url)) for host in hosts.values()]
    payments, done = Payments(), threading.Event()
    outcomes = [[] for _ in books]

    def load(book, outcomes):
        while not done.is_set():
            outcomes.append(payments.send(book, 1 + len(outcomes) % 3))
            if not outcomes[-1]:
                time.sleep(0.1)

    def until_each_handle(succeeds):
        deadline = time.monotonic() + 120
        while any(each[-3:] != [succeeds] * 3 for each in outcomes):
            assert time.monotonic() < deadline, outcomes
            time.sleep(0.01)

    with ThreadPoolExecutor() as threads:
        loads = threads.map(load, books, outcomes)
        try:
            until_each_handle(succeeds=True)
            getattr(database.server, how)()
            try:
                until_each_handle(succeeds=False)
            finally:
                database.server.start()
            until_each_handle(succeeds=True)
        finally:
            done.set()
        list(loads)
    payments.check(books[0])


@pytest.mark.on("sqlite")
def test_the_disk_is_full(language, database, tmp_path):
    with Host(language) as host:
        book, payments = bank(host.open(database.url)), Payments()
        room = max(path.stat().st_size for path in tmp_path.iterdir()) + 300_000
        limits = resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (room, limits[1]))

        sent = [payments.send(book, 1 + number % 3) for number in range(40)]
        assert sent[0] and not sent[-1]
        assert set(payments.told.values()) == {"done", "storage_failed"}
        assert balance(book, "b") == list(payments.told.values()).count("done")

        resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, limits)
        payments.check(book)
