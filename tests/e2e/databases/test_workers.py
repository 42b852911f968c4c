"""The workers of all three languages, on real databases.

No test fails because the machine stalls. Leases go by a clock that the test moves, and an event's
delay is measured until it is short once.
"""

import json
import time

import pytest
from bank import START, account, assert_sound, bank, events, transfer
from database import wait_until
from hosts import Host
from proxy import Proxy

HOUR_MS = 3_600_000


class Mailbox:
    """The file to which the hosts' handlers add each page."""

    def __init__(self, folder):
        self.path, self.stall = folder / "pages", folder / "pages.stall"
        self.path.touch()

    def pages(self):
        return [json.loads(line) for line in self.path.read_text().split("\n")[:-1]]

    def ids(self):
        return [id for page in self.pages() for id in page["ids"]]

    def wait_for(self, id):
        wait_until(lambda: id in self.ids())
        return next(page for page in self.pages() if id in page["ids"])


@pytest.fixture
def mailbox(tmp_path, hosts):
    mailbox = Mailbox(tmp_path)
    yield mailbox
    mailbox.stall.unlink(missing_ok=True)


def work(book, mailbox, lease_ms=HOUR_MS, poll_ms=HOUR_MS):
    options = {"path": str(mailbox.path), "leaseMs": lease_ms, "pollMs": poll_ms}
    book.host.ask("work", handle=book.handle, **options)
    return book


def status(book):
    [only] = book.call("consumers")["items"]
    return only


def wait_until_caught_up(book):
    wait_until(lambda: [each["lag"] for each in book.call("consumers")["items"]] == [0])


def test_workers_under_one_name_deliver_each_event_once(hosts, database, mailbox):
    books = [host.open(database.url) for host in hosts.values()]
    bank(books[0])
    for book in books:
        work(book, mailbox, poll_ms=100)
    for round in range(3):
        for number, book in enumerate(books * 2):
            book.call(*transfer(f"{round}-{number}"))
        wait_until_caught_up(books[0])
        # The lease would last an hour, so the next delivers only if this one gives it up.
        active = next(b for b in books if b.host.language == mailbox.pages()[-1]["by"])
        active.close()
        books[books.index(active)] = active.host.open(database.url)
    assert mailbox.ids() == [event["id"] for event in events(books[0])]
    assert {page["by"] for page in mailbox.pages()} == set(hosts)
    assert status(books[0])["worker"] is None


@pytest.mark.slow(0)
def test_a_slow_worker_keeps_its_lease_and_a_killed_one_loses_it(
    language, other, database, mailbox
):
    def lease_began():
        [(body,)] = database.sql("SELECT body FROM holdbook_records WHERE kind = 'consumer'")
        return json.loads(body)["lease"]["since"]

    mailbox.stall.touch()
    other.set_clock(START)
    standby = bank(other.open(database.url, ownClock=True))
    with Host(language) as doomed:
        try:
            doomed.set_clock(START)
            work(doomed.open(database.url, ownClock=True), mailbox, lease_ms=1000)
            page = mailbox.wait_for("cash")
            work(standby, mailbox, poll_ms=20)
            for ms, since in [(600, "00.600Z"), (1200, "01.200Z")]:
                for host in (doomed, other):
                    host.set_clock(START + ms)
                wait_until(lambda since=since: lease_began().endswith(since))
        finally:
            doomed.process.kill()
    assert mailbox.pages() == [page]

    mailbox.stall.unlink()
    other.set_clock(START + 2200)
    wait_until_caught_up(standby)
    assert [(each["by"], each["ids"]) for each in mailbox.pages()] == [
        (language, page["ids"]),
        (other.language, page["ids"]),
    ]


@pytest.mark.slow(1)
def test_a_commit_wakes_a_worker_but_not_from_its_pause(host, other, database, mailbox):
    book = work(bank(host.open(database.url)), mailbox)

    def delay(writer, id):
        wait_until_caught_up(book)
        # By now the worker has most of a whole sleep ahead of it.
        time.sleep(0.06)
        writer.call(*account(id))
        written = time.time()
        return mailbox.wait_for(id)["atMs"] / 1000 - written

    assert any(delay(host.open(database.url), f"here-{n}") < 0.1 for n in range(20))
    assert any(delay(other.open(database.url), f"there-{n}") < 0.5 for n in range(20))

    book.batch([account(f"many-{n}") for n in range(20)])
    before = mailbox.wait_for("many-0")
    book.call(*account("next"))
    assert mailbox.wait_for("next")["atMs"] - before["atMs"] >= 195


@pytest.mark.on("postgresql")
def test_an_idle_worker_asks_three_times_a_second_and_writes_nothing(hosts, database, tmp_path):
    """Each has a book of its own, so that none is a standby."""
    with Proxy(database) as proxy:
        for language, host in hosts.items():
            (tmp_path / language).mkdir()
            host.set_clock(START)
            book = bank(host.open(proxy.url, name=language, ownClock=True))
            wait_until_caught_up(work(book, Mailbox(tmp_path / language), lease_ms=1000))
            host.set_clock(START + HOUR_MS)
        commits, requests, began = database.commits(), proxy.requests, time.monotonic()
        wait_until(lambda: proxy.requests - requests >= 6 * len(hosts))
        seconds = time.monotonic() - began
        assert (proxy.requests - requests) / len(hosts) <= 3 + seconds / 0.35
        assert database.commits() == commits
        for host in hosts.values():
            host.close_books()


@pytest.mark.slow(2)
def test_an_event_that_always_fails_is_named_skipped_and_given_again(host, database, mailbox):
    book, report = bank(host.open(database.url)), host.open(database.url, readOnly=True)
    book.batch([account("poison"), account("later")])
    before, poison = events(book)[2:4]
    work(book, mailbox, poll_ms=10)

    def failing():
        errors = [each["lastError"] for each in report.call("consumers")["items"]]
        return [error["firstPosition"] for error in errors if error] == [poison["position"]]

    wait_until(failing)
    stuck = status(report)
    assert (stuck["position"], stuck["lag"]) == (before["position"], 2)
    assert stuck["lastError"]["message"].endswith("Kim cannot be mailed")
    assert stuck["lastError"]["lastPosition"] == poison["position"]

    skip = {"consumer": "mail", "position": poison["position"], "reason": "no address"}
    skipped = book.call("skip_event", {"key": "skip", **skip})
    wait_until_caught_up(book)
    delivered = ["cash", "a", "b", "later", skipped["id"]]
    assert mailbox.ids() == delivered

    back = {"key": "back", "consumer": "mail", "position": poison["position"]}
    rewound = book.call("rewind_consumer", back)
    mailbox.wait_for(rewound["id"])
    assert mailbox.ids() == [*delivered, "later", skipped["id"], rewound["id"]]

    assert "Kim" in str(database.contents())
    book.call("ledger.redact", {"owner": "kim"})
    assert "Kim" not in str(database.contents())
    assert_sound(book)
