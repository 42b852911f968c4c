"""Sixteen processes in three languages mix all four machines on a few hot records, while they and
the server are killed."""

import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from bank import assert_sound, balance, events, held
from conftest import LANGUAGES
from database import wait_until
from hosts import Died, Host, Refused, ok
from workload import FLOWS, FUNDS, set_up

WRITERS = 16
KILLS_IN_A_ROUND = 6
ANSWERS_BETWEEN_KILLS = 20


class Client:
    """One of an application's workers. It sends a call again until it has an answer, and starts a
    new process whenever its own has died."""

    outage_codes = ("storage_failed", "outcome_unknown")

    def __init__(self, name, language, database, outages, seed=0, **options):
        self.name, self.language, self.url, self.options = name, language, database.url, options
        self.chance, self.numbers = random.Random(f"{seed} {name}"), itertools.count()
        self.host, self.book = Host(language), None
        # The server's kills and restarts, and how many there had been before the last answer.
        self.outages, self.outages_before = outages, 0
        self.answered, self.balances = [], Counter()

    def close(self):
        self.host.__exit__()

    def key(self):
        return f"{self.name} {next(self.numbers)}"

    def moved(self, amount, source, destination):
        self.balances.update({source: -amount, destination: amount})

    def call(self, operation, input, event=None):
        return self.send([(operation, input)], event)[0]

    def send(self, calls, event=None, may_refuse=()):
        """Gives each reply, or `None` for a refusal that may happen."""
        results = self.until_answered(calls)
        self.answered.append((event, calls, results))
        refusals = [result.get("error", {}).get("code") in may_refuse for result in results]
        return [None if no else ok(result) for no, result in zip(refusals, results, strict=True)]

    def until_answered(self, calls):
        while True:
            outages = len(self.outages)
            try:
                self.book = self.book or self.host.open(self.url, **self.options)
                results = self.book.results(calls, together=True)
                for result in results:
                    if result.get("error", {}).get("code") in self.outage_codes:
                        ok(result)
            except Died:
                self.close()
                self.host, self.book = Host(self.language), None
            except Refused as refusal:
                # Contention alone must never fail a call.
                excused = len(self.outages) > self.outages_before or outages % 2
                if refusal.error["code"] not in self.outage_codes or not excused:
                    raise
                time.sleep(0.2)
            else:
                self.outages_before = outages
                return results


def write(client, done):
    while True:
        for flow in client.chance.sample(FLOWS, len(FLOWS)):
            flow(client)
            if done.is_set():
                return


def consume(client, done):
    """Gives the events that it was handed. It reads once more after `done`."""
    seen, consumer = [], {"consumer": client.name}
    while True:
        last = done.is_set()
        if page := client.call("unacknowledged", consumer):
            seen += page
            client.call("acknowledge", consumer | {"position": page[-1]["position"]})
        elif last:
            return seen
        time.sleep(0.05)


def follow(client, done):
    """The same for a reader that keeps its own position."""
    seen = []
    while True:
        last = done.is_set()
        page = client.call("events", {"after": seen[-1]["position"] if seen else 0})["items"]
        if last and not page:
            return seen
        seen += page
        time.sleep(0.05)


def check_answers(book, writers):
    """Every key is answered again as it was."""
    for writer in writers:
        answers = [
            (call, result)
            for _, calls, results in writer.answered
            for call, result in zip(calls, results, strict=True)
            if "key" in call[1]
        ]
        again = book.results([call for call, _ in answers], together=True)
        for (call, first), second in zip(answers, again, strict=True):
            assert first.keys() == second.keys(), call
            [first], [second] = first.values(), second.values()
            assert second["replayed"] and second.get("id") == first.get("id"), call


def check_order(feed, writers):
    """Each answer has its one event, which comes after those of the writer's earlier answers."""
    positions = {}
    for event in feed:
        positions.setdefault((event["type"], event["id"]), []).append(event["position"])
    assert len({event["uid"] for event in feed}) == len(feed)
    for writer in writers:
        last = 0
        for event, _, results in writer.answered:
            ids = [result["ok"]["id"] for result in results if event and "ok" in result]
            found = [position for id in ids for position in positions[event, id]]
            assert len(found) == len(ids) and all(position > last for position in found)
            last = max(found, default=last)


@pytest.mark.on("postgresql", "mysql")
def test_nothing_is_lost_under_contention_and_kills(hosts, database, request):
    seed, rounds = request.config.getoption("seed"), request.config.getoption("rounds")
    chance, outages = random.Random(seed), []
    book = hosts["rust"].open(database.url)
    balances = Counter(set_up(book, seats=WRITERS))
    written, numbered = threading.Event(), threading.Event()

    def run(work, client, done):
        with closing(client):
            return work(client, done)

    languages = zip(range(WRITERS), itertools.cycle(reversed(LANGUAGES)), strict=False)
    writers = [Client(f"w{n}", language, database, outages, seed) for n, language in languages]
    readers = [
        (consume, Client("consumer", "node", database, outages)),
        (follow, Client("follower", "rust", database, outages)),
        (follow, Client("read-only", "rust", database, outages, readOnly=True)),
    ]
    with ThreadPoolExecutor(len(writers) + len(readers)) as threads:
        writing = [threads.submit(run, write, each, written) for each in writers]
        reading = [threads.submit(run, work, each, numbered) for work, each in readers]

        def wait_for_answers(in_all=0, from_each=0):
            before = [len(each.answered) for each in writers]

            def enough():
                for future in writing + reading:
                    assert not future.done(), future.result()
                new = [len(each.answered) - was for each, was in zip(writers, before, strict=True)]
                return sum(new) >= in_all and min(new) >= from_each

            wait_until(enough)

        try:
            wait_for_answers(from_each=1)
            for _ in range(rounds):
                for number, victim in enumerate(chance.sample(writers, KILLS_IN_A_ROUND)):
                    victim.host.process.kill()
                    wait_for_answers(in_all=ANSWERS_BETWEEN_KILLS)
                    if number == KILLS_IN_A_ROUND // 2:
                        outages.append("killed")
                        database.server.kill()
                        database.server.start()
                        outages.append("started")
                        wait_for_answers(from_each=1)
                readers[0][1].host.process.kill()
            wait_for_answers(from_each=1)
            written.set()
            for future in writing:
                future.result()
            # Only the escrow is held once the brief holds have expired.
            offer = {"id": book.call("id_for", {"key": "offer"})}
            unsold = FUNDS // 2 - int(book.call("matching.offer", offer)["sold"])
            wait_until(lambda: held(book, "a") == unsold)
            feed = events(book)
        finally:
            written.set()
            numbered.set()

    for future in reading:
        assert future.result() == feed
    check_order(feed, writers)
    for writer in writers:
        balances.update(writer.balances)
    assert {id: balance(book, id) for id in balances} == dict(balances)
    assert book.call("ticketing.performance", {"id": "show"})["free"] == WRITERS
    check_answers(book, writers)
    assert_sound(book)
