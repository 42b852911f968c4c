"""A signal's exception, wherever it comes, reaches the caller and leaves the book usable."""

import itertools
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from test_store import engine_for, pay

import holdbook

# The limit of a job is often such an `OSError`, which drivers take for their own.
SIGNALS = [KeyboardInterrupt, TimeoutError, ZeroDivisionError]
# A call that waits for this has hung.
PATIENCE = timedelta(seconds=60)


def interrupted_at(point, signal, call):
    """Raises the signal where Python would run a handler: as a function begins, or after a call of
    a built-in one. Gives whether it got that far."""
    points, raised = itertools.count(), []

    def handler(frame, event, _):
        is_ours = frame.f_globals.get("__name__", "").startswith(("holdbook", "psycopg", "pymysql"))
        # An exception in a finalizer or in the closing of a generator is lost in any program.
        is_plain = frame.f_code.co_name != "__del__" and not frame.f_code.co_flags & 0x20
        if event in ("call", "c_return") and is_ours and is_plain and next(points) == point:
            raised.append(signal())
            raise raised[0]

    try:
        sys.setprofile(handler)
        call()
    except signal as error:
        assert [error] == raised
        return True
    finally:
        sys.setprofile(None)
    assert not raised, f"the exception at point {point} was swallowed"
    return False


@pytest.mark.filterwarnings("ignore:.*MySQLResult.__del__")
@pytest.mark.parametrize("opened_with", ["url", "engine"])
def test_no_exception_is_swallowed_and_nothing_hangs(fund, url, name, opened_with):
    target = url if opened_with == "url" else engine_for(url)
    book = fund(holdbook.open(target, name=name, lock_timeout=PATIENCE))
    # PyMySQL alone has over a thousand points.
    step = 59 if url.startswith("mysql") else 1 if opened_with == "url" else 3
    with ThreadPoolExecutor(1) as other_thread:
        for paid in itertools.count(1):
            key = f"k{paid}"
            signal = SIGNALS[paid % len(SIGNALS)]
            was_interrupted = interrupted_at(paid * step, signal, lambda key=key: pay(book, key))
            other_thread.submit(pay, book, key).result()
            pay(book, f"warm {paid}")
            assert not book._backend.connector.pool.queue
            if not was_interrupted:
                break
        assert paid > 10
        assert book.ledger.account("b").balance == 2 * paid
        assert book.audit().ok
        other_thread.submit(book.close).result()
