from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import F

from holdbook.django import book
from shop.models import Order, Product


class NotOnOffer(Exception):
    """The product is sold out, or no longer has the price that the customer saw."""


@transaction.atomic
def place_order(id: UUID, wallet: str, product: Product, price: Decimal, deliver_to: str) -> Order:
    """The order, the stock and the hold commit together. Any exception takes back all three,
    and frees the key, so the same checkout works after a top-up."""
    details = {"wallet": wallet, "product": product, "price": price, "deliver_to": deliver_to}
    order, is_new = Order.objects.get_or_create(id=id, defaults=details)
    if is_new:
        on_offer = Product.objects.filter(id=product.id, price=price, stock__gt=0)
        if not on_offer.update(stock=F("stock") - 1):
            raise NotOnOffer
        book.ledger.hold(
            key=order.hold_key,
            source=wallet,
            destination=product.seller_account,
            amount=price,
            kind="purchase",
            reason=product.name,
            metadata={"deliver_to": deliver_to},
        )
    return order
