from collections.abc import Callable

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

import holdbook
from shop import payments
from shop.models import Order, Product


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ("name", "seller", "price", "stock")


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Its fields are read-only, so that every order keeps its payment."""

    list_display = ("__str__", "placed_at", "product", "price", "status", "deliver_to")
    readonly_fields = ("status", "payment")
    actions = ("ship", "charge_back")

    def payment(self, order: Order) -> str:
        section, id = ("transaction", sale.id) if (sale := order.sale) else ("hold", order.hold_id)
        url = reverse(f"admin:holdbook_{section}_change", args=[id])
        return format_html('<a href="{}">{}</a>', url, id)

    @admin.action(description="Ship, and pay the seller", permissions=["settle"])
    def ship(self, request: HttpRequest, orders: QuerySet[Order]) -> None:
        self.settle(request, orders, payments.ship)

    @admin.action(description="Charge back", permissions=["settle"])
    def charge_back(self, request: HttpRequest, orders: QuerySet[Order]) -> None:
        self.settle(request, orders, payments.charge_back)

    def settle(
        self,
        request: HttpRequest,
        orders: QuerySet[Order],
        step: Callable[[Order], holdbook.Transaction],
    ) -> None:
        for order in orders:
            try:
                already = "was already" if step(order).replayed else "is"
                messages.success(request, f"Order {order} {already} {order.status}.")
            except holdbook.TransactionKeyNotFound:
                messages.error(request, f"Order {order} has not been shipped.")
            except holdbook.HoldbookError as refusal:
                messages.error(request, f"Order {order}: {refusal}.")

    def has_settle_permission(self, request: HttpRequest) -> bool:
        return super().has_change_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Order | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Order | None = None) -> bool:
        return False
