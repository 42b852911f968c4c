"""Closing a period waits for a caller's transaction that has posted."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from callers import pay

import holdbook

JUNE, JULY = (datetime(2020, month, 1, tzinfo=timezone.utc) for month in [6, 7])


def pay_in_june(handle, key):
    terms = {"source": "kim", "destination": "shop", "amount": 5}
    return handle.ledger.transfer(key=key, effective_at=JUNE, **terms)


def june_balance(book):
    return book.ledger.balance_at("shop", at=JUNE, by="effective_at")


def test_it_closes_nothing_while_even_a_plain_transfer_is_open(shop):
    caller, impatient = shop.connect(), shop.open(lock_timeout=timedelta(milliseconds=50))
    caller.order()
    paid = pay(caller.book)
    with pytest.raises(holdbook.LockTimeout):
        impatient.ledger.close_period(key="now", before=paid.created_at)
    assert shop.book.ledger.closed_before() is None

    with pytest.raises(holdbook.StandaloneOperation):
        caller.book.ledger.close_period(key="now", before=JULY)
    caller.commit()
    assert not impatient.ledger.close_period(key="now", before=paid.created_at).replayed


@pytest.mark.on("postgresql", "mysql")
@pytest.mark.parametrize(("end", "expected"), [("commit", 10), ("rollback", 0)])
def test_it_waits_while_the_caller_goes_on(shop, end, expected):
    caller, closer = shop.connect(), shop.open()
    caller.order()
    pay_in_june(caller.book, "first")
    # Postings share the lock.
    pay(shop.book, "beside", 1, "cash", "lee")
    with ThreadPoolExecutor() as threads:
        closing = threads.submit(closer.ledger.close_period, key="june", before=JULY)
        try:
            shop.database.wait_for_blocked(1, closing)
            pay_in_june(caller.book, "second")
        finally:
            getattr(caller, end)()
    assert closing.result().before == JULY
    assert june_balance(closer) == expected

    caller.order(18)
    with pytest.raises(holdbook.PeriodClosed):
        pay_in_june(caller.book, "third")
