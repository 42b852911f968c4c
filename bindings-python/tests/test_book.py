"""What `Book` adds by hand to the generated methods."""

import io
import sqlite3
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial
from queue import Empty, Queue

import msgspec
import pytest
from msgspec.structs import replace

import holdbook
from holdbook import commands


def pay(amount, **fields):
    return commands.ledger.transfer(source="a", destination="b", amount=amount, **fields)


def test_a_batch_has_a_typed_result_for_each_command(book):
    paid, refused, malformed, account = book.batch(
        [pay(1, key="1"), pay(99_000, key="2"), pay(0.5, key="3"), commands.ledger.account("b")]
    )
    assert (paid.amount, account.balance) == (1, 1)
    assert isinstance(refused, holdbook.InsufficientFunds)
    assert malformed.field == "amount"


def test_an_atomic_batch_is_all_or_nothing(book):
    with pytest.raises(holdbook.InsufficientFunds) as refused:
        book.atomic([pay(1), pay(50_000)], key="too much")
    assert (refused.value.step, book.ledger.account("b").balance) == (1, 0)

    made = book.atomic([pay(1), pay(2)], key="k")
    assert [each.amount for each in made.results] == [1, 2]
    assert made.results[1].id == str(uuid.uuid5(uuid.UUID(made.id), "1"))
    assert (made.replayed, book.atomic([pay(1), pay(2)], key="k").replayed) == (False, True)


def test_a_replayed_refusal_tells_a_traceback_so(book):
    def refused():
        with pytest.raises(holdbook.InsufficientFunds) as caught:
            book.ledger.transfer(key="k", source="b", destination="a", amount=10**9)
        return caught.value

    first, again = refused(), refused()
    assert not hasattr(first, "__notes__") and "new key" in again.__notes__[0]
    assert again.to_wire() == first.to_wire() | {"replayed": True}


def test_a_batch_takes_only_commands(book):
    with pytest.raises(holdbook.InvalidInput, match=r"^commands\[0\]"):
        book.batch([book.ledger.account("a")])


def test_each_walks_every_page(book):
    assert [each.id for each in holdbook.each(book.ledger.accounts, limit=1)] == ["a", "b", "cash"]


def test_a_closed_book_says_so(durable):
    durable.close()
    durable.close()
    with pytest.raises(holdbook.BookClosed):
        durable.ledger.account("a")


def test_an_export_moves_a_book_with_its_keys(book, url, name, tmp_path):
    book.export(tmp_path / "book.jsonl")
    with holdbook.import_book(tmp_path / "book.jsonl", url, name=name) as moved:
        again = moved.ledger.transfer(key="fund-a", source="cash", destination="a", amount=50_000)
        assert again.replayed
        moved.export(copy := io.StringIO())
    assert copy.getvalue() == (tmp_path / "book.jsonl").read_text(encoding="utf-8")
    assert holdbook.import_book(io.StringIO(copy.getvalue())).ledger.account("a").balance == 50_000


def test_a_cut_export_imports_nothing(book, url, name):
    book.export(whole := io.StringIO())
    with pytest.raises(holdbook.InvalidExport, match="ends at position"):
        holdbook.import_book(whole.getvalue().splitlines()[:-1], url, name=name)
    with pytest.raises((holdbook.BookNotFound, holdbook.SchemaMissing)):
        holdbook.open(url, name=name, read_only=True)


def test_an_export_replaces_no_file_and_leaves_none_when_it_fails(book, tmp_path):
    (path := tmp_path / "bank.db").write_text("the only copy")
    with pytest.raises(holdbook.InvalidInput, match="already exists"):
        book.export(path)
    book.close()
    with pytest.raises(holdbook.BookClosed):
        book.export(tmp_path / "book.jsonl")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["the only copy"]


def test_the_relay_ends_payments_once_the_network_lets_it(fund, clock):
    seoul, busan = (fund(holdbook.open(name=name, clock=clock)) for name in ("seoul", "busan"))
    seoul.ledger.open_settlement_account(id="busan", peer="busan", currency="KRW")
    busan.ledger.open_settlement_account(id="seoul", peer="seoul", currency="KRW")
    sent = seoul.ledger.send(key="k", source="a", peer="busan", destination="b", amount=700)

    def lose_decisions(messages):
        return [each for each in messages * 2 if each.type != "settle"]

    holdbook.ledger.relay([seoul, busan], lose_decisions)
    stuck = holdbook.ledger.reconcile([seoul.ledger.position(), busan.ledger.position()])
    assert (stuck.ok, stuck.open, stuck.pairs[0].in_flight) == (True, 1, 700)

    assert holdbook.ledger.relay([seoul, busan]) == 2
    assert seoul.ledger.transaction(sent.id).status == "settled"
    assert busan.ledger.account("b").balance == 700
    assert holdbook.ledger.relay([seoul, busan]) == 0


def test_the_relay_serves_the_rest_and_raises_the_first_error(fund, clock):
    seoul, busan = (fund(holdbook.open(name=name, clock=clock)) for name in ("seoul", "busan"))
    seoul.ledger.open_settlement_account(id="busan", peer="busan", currency="KRW")
    busan.ledger.open_settlement_account(id="seoul", peer="seoul", currency="KRW")
    (closed := holdbook.open()).close()

    def adding(**changes):
        return lambda messages: [replace(messages[0], **changes), *messages]

    for books, carry, error, payments in [
        ([closed, seoul, busan], adding(type="nonsense"), "is closed", 501),
        ([seoul, busan], adding(type="nonsense"), "^message: unknown variant", 1),
        ([seoul, busan], adding(type="cancel"), "^message.reason: ", 1),
    ]:
        before = busan.ledger.account("b").balance
        for _ in range(payments):
            key = str(uuid.uuid4())
            seoul.ledger.send(key=key, source="a", peer="busan", destination="b", amount=1)
        with pytest.raises(holdbook.HoldbookError, match=error):
            holdbook.ledger.relay(books, carry)
        assert busan.ledger.account("b").balance == before + payments


def test_the_worker_wakes_for_a_deadline_and_repeats_a_failed_page(durable):
    pages, errors, failing = Queue(), [], threading.Event()
    failing.set()

    def handle(events):
        pages.put([event.type for event in events])
        if failing.is_set():
            failing.clear()
            raise RuntimeError("the broker is down")

    ttl, poll = timedelta(milliseconds=300), timedelta(milliseconds=50)
    durable.ledger.hold(key="h", source="a", destination="b", amount=1, ttl=ttl)
    with holdbook.Worker(durable, "mail", handle, poll=poll, on_error=errors.append):
        failed, seen = pages.get(timeout=60), []
        while "hold.expired" not in seen:
            seen += pages.get(timeout=60)

    assert seen[: len(failed)] == failed
    assert seen == [event.type for event in durable.events().items]
    assert [str(error) for error in errors] == ["the broker is down"]
    assert durable.unacknowledged("mail") == []


async def coroutine(_):
    pass


def generator(_):
    yield


async def async_generator(_):
    yield


@pytest.mark.parametrize("callback", [coroutine, generator, async_generator, partial(generator), 5])
def test_the_worker_refuses_a_callback_that_would_never_run(book, callback):
    with pytest.raises(holdbook.InvalidInput, match=r"^handle: "):
        holdbook.Worker(book, "mail", callback)
    with pytest.raises(holdbook.InvalidInput, match=r"^on_error: "):
        holdbook.Worker(book, on_error=callback)


@pytest.mark.parametrize(
    "handle",
    [
        lambda events: coroutine(events),
        lambda events: generator(events),
        lambda events: async_generator(events),
        lambda events: map(print, events),
        lambda events: [coroutine(event) for event in events],
    ],
)
def test_the_worker_acknowledges_nothing_that_was_returned_undone(book, handle):
    errors = []
    holdbook.Worker(book, "mail", handle, on_error=errors.append)._work()
    assert [(error.code, error.field) for error in errors] == [("invalid_input", "handle")]
    assert book.unacknowledged("mail") == book.events().items


def test_the_worker_waits_for_a_future_and_takes_a_cursor_as_done(book):
    errors, results = [], []
    worker = holdbook.Worker(book, "mail", lambda _: results.pop(), on_error=errors.append)
    with ThreadPoolExecutor() as pool:
        failing = pool.submit(divmod, 1, 0)
        for result in [failing, [failing], {failing: "event"}, {"event": failing}]:
            results.append(result)
            worker._work()
    assert [type(error) for error in errors] == [ZeroDivisionError] * 4
    assert book.unacknowledged("mail") == book.events().items

    with closing(sqlite3.connect(":memory:")) as own:
        results.append(own.execute("SELECT 1"))
        holdbook.Worker(book, "other", lambda _: results.pop())._work()
    assert book.unacknowledged("other") == []


def test_the_worker_outlives_whatever_its_callbacks_raise(book, caplog):
    failures, handled = [SystemExit(), RuntimeError("the broker is down")], threading.Event()

    def handle(events):
        if failures:
            raise failures.pop()
        handled.set()

    poll = timedelta(milliseconds=1)
    with holdbook.Worker(book, "mail", handle, poll=poll, on_error=lambda _: 1 / 0):
        assert handled.wait(60)
    assert book.unacknowledged("mail") == []
    for logged in ["the broker is down", "ZeroDivisionError", "SystemExit"]:
        assert logged in caplog.text


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_the_relay_runs_a_generator_and_loses_nothing_to_an_async_carry(fund):
    seoul, busan = (fund(holdbook.open(name=name)) for name in ("seoul", "busan"))
    seoul.ledger.open_settlement_account(id="busan", peer="busan", currency="KRW")
    busan.ledger.open_settlement_account(id="seoul", peer="seoul", currency="KRW")
    seoul.ledger.send(key="k", source="a", peer="busan", destination="b", amount=700)
    for carry in [coroutine, async_generator]:
        with pytest.raises(TypeError):
            holdbook.ledger.relay([seoul, busan], carry)
    holdbook.ledger.relay([seoul, busan], lambda messages: (each for each in messages))
    assert busan.ledger.account("b").balance == 700


def test_an_unset_url_is_no_book_in_memory(book):
    book.export(export := io.StringIO())
    for opening in [holdbook.open, partial(holdbook.import_book, export.getvalue().splitlines())]:
        for url in [None, ""]:
            with pytest.raises(holdbook.InvalidInput, match=r"^url: "):
                opening(url)
        for option in ["create", "prepare"]:
            with pytest.raises(holdbook.InvalidInput, match=f"^{option}: needs a database"):
                opening(**{option: True})
    for option, value in {"read_only": False, "lock_timeout": timedelta(1), "cache": 0}.items():
        with pytest.raises(holdbook.InvalidInput, match=f"^{option}: needs a database"):
            holdbook.open(**{option: value})


def test_a_url_in_place_of_a_file_is_not_repeated(book):
    for use in [book.export, holdbook.import_book]:
        with pytest.raises(holdbook.InvalidInput, match=r"^file: must be a path, not a URL$"):
            use("postgresql://user:hunter2@127.0.0.1/bank")


def test_the_worker_sleeps_only_until_the_next_deadline(book):
    worker = holdbook.Worker(book)
    assert worker._work() == (200, 350)
    book.ledger.hold(key="h", source="a", destination="b", amount=1, ttl=timedelta(seconds=0.1))
    assert worker._work() == (100, 100)


def test_the_worker_sleeps_only_until_the_next_deadline_after_an_error(book, clock):
    def handle(events):
        clock.skip(seconds=1)
        raise RuntimeError("the broker is down")

    errors = []
    worker = holdbook.Worker(book, "mail", handle, on_error=errors.append)
    assert worker._work() == (5000, 5000)
    book.ledger.hold(key="h", source="a", destination="b", amount=1, ttl=timedelta(seconds=3))
    assert worker._work() == (2000, 2000)
    assert len(errors) == 2


def test_the_worker_takes_a_poll_from_a_millisecond_to_weeks(book):
    failing = holdbook.Worker(book, "mail", lambda _: 1 / 0, poll=timedelta(days=24), on_error=id)
    assert failing._work() == (24 * 86_400_000,) * 2
    for poll in [timedelta(microseconds=999), timedelta(days=25), 5]:
        with pytest.raises(holdbook.InvalidInput, match=r"^poll: "):
            holdbook.Worker(book, poll=poll)


def test_a_write_wakes_the_worker_and_its_own_bookkeeping_does_not(book, monkeypatch):
    rounds, pages, next_work = Queue(), Queue(), book.next_work

    def never_looks(*arguments, **fields):
        work = next_work(*arguments, **fields)
        if work.claim or work.events:
            return work
        rounds.put(work)
        return msgspec.structs.replace(work, sleep_ms=3_600_000)

    monkeypatch.setattr(book, "next_work", never_looks)
    with holdbook.Worker(book, "mail", pages.put):
        assert pages.get(timeout=60) and rounds.get(timeout=60)
        book.batch([holdbook.commands.ledger.open_account(id="new", currency="KRW")])
        assert [event.id for event in pages.get(timeout=60)] == ["new"]
        rounds.get(timeout=60)
        book.acknowledge(consumer="other", position=1)
        with pytest.raises(Empty):
            rounds.get(timeout=0.05)
