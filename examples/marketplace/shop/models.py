from decimal import Decimal
from typing import Any

from django.core.validators import MinValueValidator
from django.db import models, transaction

import holdbook
from holdbook.django import book


class Product(models.Model):
    name = models.CharField(max_length=80)
    seller = models.SlugField()
    price = models.DecimalField(
        max_digits=8, decimal_places=2, validators=[MinValueValidator(Decimal("0.01"))]
    )
    stock = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, **options: Any) -> None:
        account = self.seller_account
        book.ledger.open_account(account, currency="USD", owner=self.seller, type="liability")
        super().save(**options)

    @property
    def seller_account(self) -> str:
        return f"sellers:{self.seller}"


class Order(models.Model):
    """It exists only if its price was held. Its id comes from the checkout's address."""

    id = models.UUIDField(primary_key=True)
    wallet = models.CharField(max_length=40, db_index=True)
    product = models.ForeignKey(Product, on_delete=models.PROTECT)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    deliver_to = models.CharField(max_length=100)
    placed_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        ordering = ("-placed_at",)

    def __str__(self) -> str:
        return self.id.hex[:8]

    @property
    def hold_key(self) -> str:
        return f"order-{self.id}"

    @property
    def hold_id(self) -> str:
        return book.id_for(self.hold_key)

    @property
    def sale_key(self) -> str:
        return f"sale-{self.id}"

    @property
    def sale(self) -> holdbook.Transaction | None:
        try:
            return book.ledger.transaction_by_key(self.sale_key)
        except holdbook.TransactionKeyNotFound:
            return None

    @property
    def status(self) -> str:
        """It is read from the book, so the two cannot disagree."""
        if (sale := self.sale) is None:
            return "placed"
        return "charged back" if sale.refunded else "shipped"
