"""Limits and closed periods hold against many processes, and reads by date stay cheap."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from bank import account, assert_sound, balance, bank, hold, transfer
from database import wait_until
from hosts import FOREVER_MS, Host, ok, refused

PROCESSES = 16
BY_DATE = {"by": "effective_at"}
servers = pytest.mark.on("postgresql", "mysql")


def day(number):
    return (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)).isoformat()


def close(number):
    return "ledger.close_period", {"key": f"close {number}", "before": day(number)}


@pytest.fixture
def crowd(hosts, database):
    """Runs `work` in 16 processes at once. One is in Python, one in Node, and the rest in Rust."""
    with ExitStack() as stack, ThreadPoolExecutor(PROCESSES) as threads:
        first = bank(stack.enter_context(Host("rust")).open(database.url))
        others = [stack.enter_context(Host("rust")) for _ in range(PROCESSES - len(hosts))]
        books = list(threads.map(lambda host: host.open(database.url), [*hosts.values(), *others]))
        yield first, lambda work: [threads.submit(work, *each) for each in enumerate(books)]


def code_of(book, call):
    return book.results([call])[0].get("error", {}).get("code")


@servers
def test_sixteen_processes_cannot_overrun_a_limit(crowd):
    book, start = crowd
    book.batch([account("card", overdraftLimit="100"), account("wallet", maxBalance="100")])

    def work(process, book):
        terms = [{"source": "card"}, {"destination": "wallet"}]
        calls = [transfer(f"{process} {n}", 7, **each) for n, each in enumerate(terms)]
        calls += [
            hold(f"{process} {n}", "P1D", amount=7, upTo=True, **each)
            for n, each in enumerate(terms, 2)
        ]
        return [code_of(book, call) for call in calls]

    codes = {code for each in start(work) for code in each.result()}
    assert codes == {None, "insufficient_funds", "max_balance_exceeded"}
    assert book.call("ledger.account", {"id": "card"})["available"] == "-100"
    incoming = book.call("ledger.open_holds", {"account": "cash"})["items"]
    assert balance(book, "wallet") + sum(int(each["amount"]) for each in incoming) == 100
    assert_sound(book)


@servers
def test_sixteen_processes_cannot_post_into_a_closed_period(crowd):
    """They share no account, so only the closing stands between them and the period."""
    book, start = crowd
    book.batch(
        account(f"{side} {n}", allowNegative=True) for side in "xy" for n in range(PROCESSES)
    )
    days, posted, done = 3, [], threading.Event()

    def work(process, book):
        today, keys = 0, itertools.count()
        while today < days and not done.is_set():
            ends = f"x {process}", f"y {process}"
            code = code_of(
                book, transfer(f"{process} {next(keys)}", 1, *ends, effectiveAt=day(today))
            )
            assert code in (None, "period_closed")
            posted.extend([] if code else [today])
            today += bool(code)

    def report(number):
        return book.call("ledger.trial_balance", {"until": day(number), **BY_DATE})

    running, reports = start(work), []
    try:
        for number in range(1, days + 1):
            wait_until(lambda: posted.count(number - 1) >= PROCESSES)  # noqa: B023
            book.call(*close(number))
            reports.append(report(number))
    except BaseException:
        done.set()
        raise
    for each in running:
        each.result()
    assert reports == [report(number) for number in range(1, days + 1)]
    assert int(reports[-1]["currencies"][0]["credits"]) == len(posted)
    assert_sound(book)


@servers
def test_a_closing_waits_for_a_commit_that_is_under_way(hosts, database, threads):
    poster, closer = bank(hosts["python"].open(database.url)), hosts["node"].open(database.url)
    with database.stalling("slow"):
        posting = threads.submit(poster.call, *transfer("slow", effectiveAt=day(0)))
        database.wait_for_blocked(1, posting)
        closing = threads.submit(closer.call, *close(1))
        database.wait_for_blocked(2, posting, closing)
    assert posting.result()["effectiveAt"] < closing.result()["before"]
    # Its cache still has the period open.
    with refused("period_closed"):
        poster.call(*transfer("late", effectiveAt=day(0)))


@servers
def test_a_posting_waits_for_a_closing_that_is_under_way(hosts, database, threads):
    poster, closer = bank(hosts["python"].open(database.url)), hosts["node"].open(database.url)
    with database.stalling("closing"):
        closing = threads.submit(closer.call, *close(1))
        database.wait_for_blocked(1, closing)
        posting = threads.submit(poster.results, [transfer("late", effectiveAt=day(0))])
        database.wait_for_blocked(2, posting, closing)
    with refused("period_closed"):
        ok(posting.result()[0])


@pytest.mark.on("postgresql")
def test_transfers_leave_no_lock_in_the_row_that_they_all_read(hosts, database):
    book = bank(hosts["rust"].open(database.url, lockTimeoutMs=FOREVER_MS))
    header = "SELECT xmin::text, xmax::text FROM holdbook_records WHERE id = 'period'"
    for number in range(2):
        before = database.sql(header)
        book.call(*transfer(f"plain {number}"))
        assert database.sql(header) == before
        book.call(*close(number))


@pytest.mark.on("postgresql")
def test_transfers_stop_locking_that_row_after_a_race_with_a_closing(hosts, database):
    book, keys = bank(hosts["rust"].open(database.url)), itertools.count()
    header = "SELECT xmax::text FROM holdbook_records WHERE id = 'period'"
    # The commit that loses such a race leaves this lock behind.
    database.sql(f"{header} FOR SHARE")

    def writes_nothing():
        before = database.sql(header)
        book.call(*transfer(f"plain {next(keys)}"))
        return database.sql(header) == before != [("0",)]

    wait_until(writes_nothing)


def test_reads_by_date_read_no_more_of_a_longer_history(hosts, database):
    host, counts, made = hosts["rust"], [], 0
    bank(host.open(database.url))
    middle = {"until": day(30), **BY_DATE}
    reads = [
        ("ledger.balance_at", {"id": "a", "at": day(30), **BY_DATE}),
        ("ledger.trial_balance", middle),
        *(
            ("ledger.transactions", {"limit": 10, **filter})
            for filter in [{}, middle, {"kind": "sale", **middle}, {"account": "a", **middle}]
        ),
    ]
    for size in [60, 600]:
        book = host.open(database.url)
        book.batch(
            transfer(f"dated {n}", kind="sale", effectiveAt=day(n % 60)) for n in range(made, size)
        )
        # Those of one batch share a millisecond, within which a page has to sort them all.
        for first in range(made, size, 30):
            book.batch(transfer(f"plain {n}") for n in range(first, first + 30))
        made = size
        host.close_books()
        before = database.rows_read(host.process.pid)
        assert all(map(ok, host.open(database.url).results(reads)))
        host.close_books()
        counts.append(database.rows_read(host.process.pid) - before)
    assert 0 < counts[1] <= 2 * counts[0]


EDITS = {
    "DELETE FROM holdbook_records WHERE kind = 'sums' AND id < 'e'": "not indexed by its effective",
    "DELETE FROM holdbook_records WHERE kind = 'listed'": "not as the log implies",
    "UPDATE holdbook_records SET body = replace(body, '5', '6') WHERE id LIKE 'str%'": "its sums",
    "UPDATE holdbook_records SET body = '{}' WHERE id = 'period'": "its period is open",
    "UPDATE holdbook_records SET at = NULL": "not indexed by their time",
}


@pytest.mark.on("sqlite")
@pytest.mark.parametrize("edit", EDITS)
def test_the_audit_finds_a_damaged_index_and_an_import_repairs_it(hosts, database, edit, tmp_path):
    host = hosts["rust"]
    book = bank(host.open(database.url))
    book.batch([transfer("dated", 5, effectiveAt=day(0)), transfer("plain"), close(1)])
    assert database.sql(edit) > 0
    assert EDITS[edit] in str(host.open(database.url).call("audit")["findings"])

    book.export(tmp_path / "export")
    copy = host.open(database.url, tmp_path / "export", name="copy")
    assert copy.call("ledger.balance_at", {"id": "a", "at": day(0), **BY_DATE}) == "5"
    with refused("period_closed"):
        copy.call(*transfer("late", effectiveAt=day(0)))
