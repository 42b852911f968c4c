"""Writes are right under every isolation level, whatever was committed after the snapshot."""

from datetime import datetime, timedelta, timezone

import pytest
from callers import SERIALIZATION_FAILURE, code_of, pay

import holdbook

LEVELS = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
# The default from MariaDB 11.6.
STRICT = "REPEATABLE READ with innodb_snapshot_isolation"

pytestmark = pytest.mark.parametrize(
    ("kind", "level"),
    [
        ("sqlite", "SERIALIZABLE"),
        *(("postgresql", level) for level in LEVELS),
        *(("mysql", level) for level in ["READ UNCOMMITTED", *LEVELS, STRICT]),
    ],
)


@pytest.fixture
def after_snapshot(shop, level):
    """Has `rival` commit after the caller's snapshot, and then gives what `work` gave or raised.
    Like an application, it runs the transaction again after a serialization failure."""
    caller = shop.connect(autocommit=True)
    if shop.kind == "mysql":
        caller.sql(f"SET SESSION TRANSACTION ISOLATION LEVEL {level.partition(' with')[0]}")
        if caller.sql("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'"):
            caller.sql(f"SET innodb_snapshot_isolation = {level == STRICT}")
    begin = f"BEGIN ISOLATION LEVEL {level}" if shop.kind == "postgresql" else "BEGIN"
    may_fail = level == STRICT or (shop.kind != "mysql" and level != "READ COMMITTED")

    def attempt(work):
        try:
            result = work(caller.book)
        except holdbook.HoldbookError as refusal:
            result = refusal
        caller.sql("COMMIT")
        return result

    def after_snapshot(rival, work, look=lambda book: book.ledger.account("kim")):
        # It looks first, so its cache is as old as its snapshot. InnoDB would lock what it saw.
        caller.sql(begin)
        look(caller.book)
        if (shop.kind, level) == ("mysql", "SERIALIZABLE"):
            caller.sql(begin)
        rival(shop.book)
        try:
            return attempt(work)
        except caller.errors.OperationalError as error:
            assert may_fail and code_of(error) == SERIALIZATION_FAILURE[shop.kind]
        caller.sql("ROLLBACK")
        caller.sql(begin)
        return attempt(work)

    return after_snapshot


def test_a_row_that_changed(shop, after_snapshot):
    refusal = after_snapshot(lambda book: pay(book, "spent", 600), pay)
    assert isinstance(refusal, holdbook.InsufficientFunds) and refusal.available == 400
    paid = after_snapshot(
        lambda book: pay(book, "top-up", 500, "cash", "kim"), lambda book: pay(book, "again")
    )
    assert paid.status == "posted"
    assert shop.state() == ([], 1500)


def test_a_key_that_was_taken(shop, after_snapshot):
    assert after_snapshot(pay, pay).replayed
    # This rival shares no account with the caller.
    refusal = after_snapshot(
        lambda book: pay(book, "taken", 1, "lee", "cash"), lambda book: pay(book, "taken", 1)
    )
    assert isinstance(refusal, holdbook.KeyReused)
    assert shop.state() == ([], 900)


def test_a_hold_that_ended(shop, after_snapshot):
    hold = shop.book.ledger.hold(key="hold", source="kim", destination="shop", amount=900)
    refusal = after_snapshot(
        lambda book: book.ledger.release(hold.id),
        lambda book: book.ledger.capture(hold.id),
        lambda book: book.ledger.get_hold(hold.id),
    )
    assert isinstance(refusal, holdbook.HoldbookError) and refusal.status == 409
    assert shop.state() == ([], 0)


def test_a_retry_shows_that_its_hold_has_ended(shop, after_snapshot):
    def place(book):
        return book.ledger.hold(key="hold", source="kim", destination="shop", amount=900)

    def look(book):
        """With these cached, the retry takes its key for new and goes straight to the locks."""
        return book.ledger.account("kim"), book.ledger.account("shop"), book.ledger.closed_before()

    hold = place(shop.book)
    again = after_snapshot(lambda book: book.ledger.capture(hold.id), place, look)
    assert (again.replayed, again.status) == (True, "captured")


def test_a_markets_list_that_changed(shop, after_snapshot):
    def offer(key):
        return lambda book: book.matching.place_offer(
            key=key, market="krw", seller=key, amount=100_000
        )

    def order(key):
        return lambda book: book.matching.place_order(
            key=key, market="krw", buyer=key, amount=100_000
        )

    shop.book.matching.add_market(id="krw", currency="KRW")
    look = lambda book: book.matching.open_offers("krw")  # noqa: E731
    assert after_snapshot(offer("new"), order("finds it"), look).status == "matched"
    offer("last")(shop.book)
    assert after_snapshot(order("takes it"), order("too late"), look).legs == []
    assert shop.book.audit().ok


@pytest.mark.parametrize("batched", [False, True])
def test_a_write_that_the_snapshot_needs_no_more(shop, after_snapshot, batched):
    def freeze(book):
        if batched:
            return book.batch([holdbook.commands.ledger.freeze_account("kim", key="again")])
        return book.ledger.freeze_account("kim", key="again")

    shop.book.ledger.freeze_account("kim", key="freeze")
    after_snapshot(lambda book: book.ledger.unfreeze_account("kim", key="thaw"), freeze)
    assert shop.book.ledger.account("kim").status == "frozen"


def place_a_hold_that_is_due(shop):
    """By the clock that places it, it is open."""
    earlier = datetime.now(timezone.utc) - timedelta(hours=1)
    shop.open(clock=lambda: earlier).ledger.hold(
        key="due", source="kim", destination="shop", amount=900, ttl=timedelta(minutes=1)
    )


def test_a_hold_that_came_and_fell_due_cannot_be_captured(shop, after_snapshot):
    hold = shop.book.id_for("due")
    refusal = after_snapshot(
        lambda _: place_a_hold_that_is_due(shop), lambda book: book.ledger.capture(hold)
    )
    assert isinstance(refusal, holdbook.HoldbookError)
    assert shop.state() == ([], 0)


def test_a_hold_that_came_and_fell_due_frees_its_money_for_a_batch(shop, after_snapshot):
    paying = holdbook.commands.ledger.transfer(
        key="k", source="kim", destination="shop", amount=900
    )
    [paid] = after_snapshot(
        lambda _: place_a_hold_that_is_due(shop), lambda book: book.batch([paying])
    )
    assert paid.status == "posted"


def test_a_period_that_was_closed(shop, after_snapshot):
    june, july = (datetime(2020, month, 1, tzinfo=timezone.utc) for month in [6, 7])
    terms = {"source": "kim", "destination": "shop", "amount": 1, "effective_at": june}
    refusal = after_snapshot(
        lambda book: book.ledger.close_period(key="june", before=july),
        lambda book: book.ledger.transfer(key="late", **terms),
    )
    assert isinstance(refusal, holdbook.PeriodClosed)
    assert shop.state() == ([], 0)
