"""What becomes of an order's money after the checkout, and the end of a month."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

import holdbook
from holdbook import Leg
from holdbook.django import book
from shop.models import Order

BANK, FEES = "bank", "revenue:fees"
# The seller's share of a price, and the shop's.
SHARES = [90, 10]


@transaction.atomic
def ship(order: Order, on: datetime | None = None) -> holdbook.Transaction:
    """Pays the seller and the shop's fee from the order's hold, as one transaction."""
    parts = holdbook.ledger.allocate(amount=order.price, weights=SHARES, scale=2)
    accounts = [order.product.seller_account, FEES]
    return book.ledger.capture_part(
        order.hold_id,
        key=order.sale_key,
        amount=order.price,
        rest="release",
        legs=[Leg(account=to, amount=part) for to, part in zip(accounts, parts, strict=True)],
        effective_at=on,
    )


@transaction.atomic
def charge_back(order: Order) -> holdbook.Transaction:
    """The customer has won a dispute. Seller and shop each give back their share, even from an
    empty or frozen account. It is dated today, so the month of the sale stays as it was."""
    return book.ledger.refund(
        book.ledger.transaction_by_key(order.sale_key).id,
        key=f"chargeback-{order.id}",
        force=True,
        kind="chargeback",
        reason=f"Chargeback: {order.product.name}",
    )


def start_of_month() -> datetime:
    return timezone.localtime().replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def close_last_month() -> holdbook.ClosedPeriod:
    """It waits for the transactions that are open, so it cannot run inside one."""
    before = start_of_month()
    return book.ledger.close_period(key=f"close-before-{before:%Y-%m}", before=before)
