"""Orders and payments agree, wherever a process is killed."""

import multiprocessing
import os
import signal
import sys
from itertools import count

from callers import USUAL, Caller, pay

import holdbook


def checkout(shop, order, kill_at=None):
    """Counts the calls and returns of the whole transaction, and dies at one of them."""
    caller, points = Caller(shop.book, shop.database, USUAL[shop.kind]), count()

    def reach(*_):
        if next(points) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(reach)
    try:
        caller.order(order)
        pay(caller.book, str(order), 1, "cash")
        caller.commit()
    finally:
        sys.setprofile(None)
    caller.connection.close()
    return next(points)


def test_orders_and_payments_agree_wherever_a_process_is_killed(shop, request):
    kills = 12 * request.config.getoption("rounds")
    points = checkout(shop, 0)
    for order in range(1, kills + 1):
        # A child's way can be longer or shorter, so some points lie past the end.
        arguments = shop, order, points * order * 3 // (2 * kills)
        child = multiprocessing.get_context("fork").Process(target=checkout, args=arguments)
        child.start()
        child.join()
        assert child.exitcode in (0, -signal.SIGKILL)
    # This waits for a commit that is still on its way.
    checkout(shop, kills + 1)

    orders, paid = shop.state()
    payments = shop.book.batch(
        holdbook.commands.ledger.transaction_by_key(str(order)) for order in range(kills + 2)
    )
    found = [at for at, each in enumerate(payments) if isinstance(each, holdbook.Transaction)]
    assert orders == found and paid == len(orders) < kills + 2
