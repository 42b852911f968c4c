"""An account's payments between banks that have no entries: those that are pending or reversed."""

import threading
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import holdbook

REVERSALS_KEPT = 20


def _own_account(payment: holdbook.Transaction) -> str | None:
    return payment.source if payment.type == "out" else payment.destination


class Payments:
    """A book lists what is pending. Each worker finds the reversals in its events."""

    def __init__(self, book: holdbook.Book) -> None:
        self._book, self._position, self._lock = book, 0, threading.Lock()
        self._reversed: dict[str | None, deque[str]] = defaultdict(
            lambda: deque(maxlen=REVERSALS_KEPT)
        )

    def of(self, account: str) -> list[holdbook.Transaction]:
        """Newest first."""
        ledger = self._book.ledger
        # These come first, so that one which is reversed meanwhile is not missed.
        pending = holdbook.each(ledger.pending_transactions, limit=1000)
        found = {each.id: each for each in pending if _own_account(each) == account}
        with self._lock:
            for event in holdbook.each(self._book.events, after=self._position, limit=1000):
                if event.type == "transaction.reversed":
                    self._reversed[_own_account(ledger.transaction(event.id))].append(event.id)
                self._position = event.position
            reversals = list(self._reversed.get(account, ()))
        found |= {id: ledger.transaction(id) for id in reversals}
        return sorted(found.values(), key=lambda each: each.created_at, reverse=True)


def with_deadline(payment: holdbook.Transaction, banks: Mapping[str, holdbook.Book]) -> Any:
    """Only the paying bank has a deadline, so the other asks it, by the correlation id."""
    shown, payer = holdbook.to_wire(payment), banks.get(payment.peer or "")
    if payment.type == "in" and payer and payment.correlation_id:
        with suppress(holdbook.HoldbookError):
            deadline = payer.ledger.transaction(payment.correlation_id).expires_at
            shown["expiresAt"] = holdbook.to_wire(deadline)
    return shown
